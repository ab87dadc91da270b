"""Making tasks: from a policy with a model, or from dialogues."""
