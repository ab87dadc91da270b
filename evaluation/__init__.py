"""Playing, judging and gating an experiment in one call."""

from .evaluating import evaluate
from .forking import fork
from .progress import Crashed, DialogueDone, Finished, Happened, Progress, Started, Warned

__all__ = ["Crashed", "DialogueDone", "Finished", "Happened", "Progress", "Started", "Warned", "evaluate", "fork"]
