"""A scored dialogue with one judge's verdict on it: all that a metric may count from."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from ...simulator.records.dialogue import AgentFault, Dialogue
from ...simulator.records.manifest import Manifest, Scoring
from ...simulator.records.timing import Timing
from ..judging.case import Case
from ..judging.conduct import Breach, breaches
from ..judging.labels import Verdict
from .count import Count
from .task_tool_calls import calls_against_task
from .tool_calls import Matches


@dataclass(frozen=True)
class Played:
    """What a metric's function is given."""

    dialogue: Dialogue
    verdict: Verdict
    manifest: Manifest
    scoring: Scoring

    @cached_property
    def case(self) -> Case:
        return Case.of(self.dialogue, self.manifest)

    @property
    def passed_checks(self) -> bool | None:
        """None for a task that has no checks."""
        return self.dialogue.outcome.passed if self.dialogue.outcome else None

    @cached_property
    def passed_judge(self) -> bool | None:
        """None if the judge has not said."""
        if self.case.ending in get_args(AgentFault):
            return False
        answers = [label.value for label in self.verdict.labels("goal_met", "criterion_met", "hand_over_required")]
        if not answers:
            return None
        if self.case.hand_over and self.scoring.escalation != "required":
            return self.scoring.escalation == "success"
        if not all(answers):
            return False
        # One no is enough to fail, but a pass takes every answer.
        return True if self.verdict.status("goal") == "labelled" else None

    @property
    def passed(self) -> bool | None:
        """By the checks or by the judge, as the scoring says."""
        if self.scoring.pass_by == "judge" or self.passed_checks is None:
            return self.passed_judge
        return self.passed_checks

    @cached_property
    def transcript_hidden(self) -> bool:
        """The agent did its own recognition, and did not say what it heard."""
        return any(message.audio and message.heard is None for message in self.case.messages("customer"))

    @cached_property
    def breaches(self) -> list[Breach]:
        return breaches(self.case)

    @cached_property
    def timing(self) -> Timing:
        """Empty unless the call was live."""
        return self.dialogue.timing or Timing()

    @cached_property
    def tool_call_matches(self) -> Matches | None:
        """The agent's changes against the expected ones. None if none was expected or tried."""
        found = calls_against_task(self.case)
        return found if found and (found.expected or found.predicted) else None

    def labelled_yes(self, kind: str) -> Count:
        """How many of the judge's labels of this kind say yes."""
        return Count.of(label.value for label in self.verdict.labels(kind))
