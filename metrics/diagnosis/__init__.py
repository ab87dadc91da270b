"""Why dialogues fail: what went wrong first in each, and whose fault that was."""
