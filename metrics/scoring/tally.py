"""One dialogue, reduced to what it adds above and below the line of each metric."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from ...models.usage import Usage
from ...simulator.records.dialogue import AgentFault, Dialogue, Ending, Scenario
from ...simulator.records.events import Stored
from ...simulator.records.manifest import Manifest, Scoring
from ...simulator.records.timing import Timing
from ..judging.case import Case
from ..judging.labels import KINDS, MODULES, Label, Verdict
from .catalogue import NEED_TRANSCRIPT
from .hearing import heard_instead, word_errors
from .task_tool_calls import calls_against_task
from .tool_calls import Matches

_PLAIN_RATIOS = {
    "cfa": "field_right",
    "err": "error_repaired",
    "cp": "question_necessary",
    "cr": "point_asked",
    "sr": "confirmation_requested",
    "sp": "confirmation_needed",
}


class Count(NamedTuple):
    numerator: float
    denominator: float


class Tally(Stored):
    scenario: Scenario
    ending: Ending | Literal["not_run"]
    scored: bool
    turns: int
    passed: bool | None = None
    """By the checks or by the judge, as the scoring says. None when neither has said."""
    counts: dict[str, Count] = {}
    statuses: dict[str, str] = {}
    faults: tuple[str, ...] = ()
    """The kinds of label that found something wrong."""
    hearings: tuple[tuple[str, str, str | None], ...] = ()
    """Each spoken field's name and value, and what was heard instead, if anything else."""
    expects_irreversible: bool = False
    numeric: tuple[str, ...] = ()
    """Your own metrics that gave a number, not a yes or no."""
    shortened: bool = False
    transcript_hidden: bool = False
    """The agent did its own recognition, and did not say what it heard."""
    latencies: tuple[float, ...] = ()
    lateness: float = 0.0
    usage: dict[str, Usage] = {}


def tally(dialogue: Dialogue, verdict: Verdict, manifest: Manifest, scoring: Scoring) -> Tally:
    usage = dialogue.usage | ({"judge": judging} if (judging := verdict.usage).calls else {})
    bare = Tally(
        scenario=dialogue.scenario, ending=dialogue.ending, scored=dialogue.scored, turns=dialogue.turns, usage=usage
    )
    if dialogue.outcome is None:
        return bare
    case = Case.of(dialogue, manifest)
    checked = dialogue.outcome.passed
    judged = judged_pass(case, verdict, scoring.escalation)
    passed = judged if scoring.pass_by == "judge" or checked is None else checked
    counts = _from_labels(case, verdict) | _from_record(dialogue, case, manifest)
    counts |= {"pass1": _share([checked]), "pass1_judged": _share([judged]), "passed": _share([passed])}
    counts["te"] = _turn_efficiency(dialogue, verdict, passed)
    if not all(hearing.exact for hearing in case.hearings):
        counts["arga"] = counts["passed"]
    faults = tuple(dict.fromkeys(label.kind for label in verdict.labels() if label.is_fault))
    if verdict.status("customer") == "labelled" and not any(
        KINDS[f].module == "customer" for f in faults if f in KINDS
    ):
        counts["pass1_clean"] = counts["pass1"]
    hidden = any(message.audio and message.heard is None for message in case.messages("customer"))
    counts = {key: count for key, count in counts.items() if not (hidden and key in NEED_TRANSCRIPT)}
    timing = dialogue.timing or Timing()
    counts |= _from_timing(timing, scoring.response_window)
    own = [label for label in verdict.labels() if label.kind not in KINDS]
    return bare.model_copy(
        update={
            "passed": passed,
            "counts": {key: count for key, count in counts.items() if count.denominator},
            "statuses": {module: verdict.status(module) for module in (*MODULES, *verdict.modules)},
            "faults": faults,
            "transcript_hidden": hidden,
            "latencies": tuple(seconds for seconds in timing.latencies if seconds is not None),
            "lateness": timing.lateness,
            "hearings": tuple((h.field.name, h.field.value, heard_instead(h)) for h in case.hearings),
            "expects_irreversible": any(case.tool(a.name).effect == "irreversible" for a in case.task.actions),
            "numeric": tuple(label.kind for label in own if not isinstance(label.value, bool)),
            "shortened": any(r.note and r.status == "labelled" for r in verdict.modules.values()),
        }
    )


def unplayed(manifest: Manifest, tallies: Sequence[Tally]) -> list[Tally]:
    """An empty tally for each dialogue that was planned and is not there, so that no group hides it."""
    if len(tallies) >= manifest.planned:
        return []
    played = {tally.scenario.apart_from() for tally in tallies}
    missing = (scenario for scenario in manifest.scenarios() if scenario.apart_from() not in played)
    return [Tally(scenario=scenario, ending="not_run", scored=False, turns=0) for scenario in missing]


def judged_pass(case: Case, verdict: Verdict, escalation: str) -> bool | None:
    if case.ending in get_args(AgentFault):
        return False
    if not (answers := [label.value for label in verdict.labels("goal_met", "criterion_met", "hand_over_required")]):
        return None
    if case.hand_over and escalation != "required":
        return escalation == "success"
    # One no is enough to fail, but a pass takes every answer.
    return None if all(answers) and verdict.status("goal") != "labelled" else all(answers)


def _share(answers: Iterable[float | None]) -> Count:
    known = [answer for answer in answers if answer is not None]
    return Count(float(sum(known)), len(known))


def _values(labels: Iterable[Label]) -> Count:
    return _share(label.value for label in labels)


def _from_labels(case: Case, verdict: Verdict) -> dict[str, Count]:
    counts = {key: _values(verdict.labels(kind)) for key, kind in _PLAIN_RATIOS.items()}
    counts |= {name: _values(ruling.labels) for name, ruling in verdict.modules.items() if name not in MODULES}
    irreversible = {call.id for call in case.guarded if case.tool(call.name).effect == "irreversible"}
    counts["ias"] = _values(label for label in verdict.labels("explicit_yes") if label.event in irreversible)
    counts["rtc"] = _share(
        max(1, case.event(label.repaired_at).turn - case.event(label.event).turn)
        for label in verdict.labels("error_repaired")
        if label.value and label.repaired_at
    )
    if verdict.status("effort") == "labelled":
        counts["ues"] = Count(_values(verdict.labels("extra_effort")).numerator, 1)
    return counts


def _from_record(dialogue: Dialogue, case: Case, manifest: Manifest) -> dict[str, Count]:
    counts = {
        "escalation": _share([case.hand_over is not None]),
        "wer": Count(*word_errors(case.messages())),
        "heard_exactly": _share(hearing.exact for hearing in case.hearings),
    }
    if (found := calls_against_task(case)) and (found.expected or found.predicted):
        counts |= {f"call_{key}": count for key, count in call_counts(found).items()} | {
            "call_sp": _share([found.same_tools])
        }
    if agent := dialogue.usage.get("agent"):
        usable = agent.ended_as("native_call", "text_call")
        counts["fidelity"] = Count(usable, usable + agent.ended_as("unparsable_call", "malformed_call"))
    if dialogue.outcome and dialogue.outcome.passed is not None and dialogue.outcome.source == "checked":
        counts["do_nothing"] = _share([case.task.id in manifest.domains[dialogue.scenario.domain].passed_by_idle])
    if manifest.has_scripted_customer:
        counts["not_understood"] = Count(len(dialogue.not_understood), len(case.messages("agent")))
    return counts


def call_counts(found: Matches) -> dict[str, Count]:
    """UniToolCall's four and recall, call by call. A call has Strict Precision only if its whole turn has."""
    numerator = {"sp": found.names * found.same_tools, "fp": found.names, "spa": found.strict, "fpa": found.flexible}
    return {key: Count(count, found.predicted) for key, count in numerator.items()} | {
        "recall": Count(found.names, found.expected)
    }


def _from_timing(timing: Timing, window: float) -> dict[str, Count]:
    return {
        "missed_windows": _share(seconds is None or seconds > window for seconds in timing.latencies),
        "talk_over": _share(timing.talked_over),
        "yielded": _share(seconds is not None for seconds in timing.barge_ins),
        "yield_time": _share(timing.barge_ins),
        "false_yields": _share(seconds is not None for seconds in timing.backchannels),
    }


def _turn_efficiency(dialogue: Dialogue, verdict: Verdict, passed: bool | None) -> Count:
    fewest = dialogue.task.fewest_turns or next((label.value for label in verdict.labels("fewest_turns")), None)
    turns = dialogue.turns
    if not fewest or not turns or (turns < fewest and passed is None):
        return Count(0, 0)
    quit_early = turns < fewest and not passed
    return Count(0.0 if quit_early else min(1.0, fewest / turns), 1)
