"""What to run: the settings, and the plan of scenarios that they ask for."""
