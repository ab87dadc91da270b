"""From recorded dialogues to labels, and from labels to scores."""

from ..values.matching import was_heard
from .judge_run import judge
from .judging.case import Case
from .judging.labels import Label, OpenPoint
from .reporting.report import Report, score

__all__ = ["Case", "Label", "OpenPoint", "Report", "judge", "score", "was_heard"]
