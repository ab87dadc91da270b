"""Who plays the agent and the customer."""
