"""Judges label the events of recorded dialogues, and their verdicts are kept in the run folder."""
