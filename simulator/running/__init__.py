"""Playing a plan into a run folder, or resuming it there."""
