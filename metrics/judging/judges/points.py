"""What a module must rule on, and whether a set of labels has done so."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....simulator.records.events import Event, Message
from ..case import Case, subject_of
from ..labels import KINDS, Label, Point


def points(case: Case, module: str) -> list[Point]:
    """The points that a judge must rule on in one module. It finds instances of the open kinds itself."""
    return list(_points(case, module))


def open_kinds(module: str) -> list[str]:
    """The kinds of label in a module whose instances the judge has to find for itself."""
    return [name for name, kind in KINDS.items() if kind.module == module and kind.found_in]


def places(case: Case, kind: str) -> list[int]:
    """The events that a judge may cite for an instance that it found."""
    return [event.id for event in case.events if _may_be_found_in(event, kind)]


def _may_be_found_in(event: Event, kind: str) -> bool:
    side = KINDS[kind].found_in
    return side == "any" or (isinstance(event, Message) and event.side == side)


def objections(case: Case, labels: Sequence[Label], due: Sequence[Point], open_to: Sequence[str]) -> list[str]:
    """Why these labels cannot be accepted. Empty when they can."""
    given = Counter(label.point for label in labels)
    asked = set(due)
    found = [f"{_named(point)} has no ruling" for point in due if point not in given]
    found += [f"{_named(point)} is ruled on twice" for point, times in given.items() if times > 1]
    for label in labels:
        if problem := problem_with(case, label, label.point in asked, open_to):
            found.append(f"{_named(label.point)} {problem}")
    return found


def problem_with(case: Case, label: Label, is_due: bool, open_to: Sequence[str]) -> str | None:
    """Why one label cannot be accepted, as the end of a sentence about it. None when it can."""
    last = len(case.events)
    if not 1 <= label.event <= last:
        return f"cites an event that does not exist (the last is {last})"
    if not is_due and label.kind not in open_to:
        return "was not asked for"
    if not is_due and not _may_be_found_in(case.event(label.event), label.kind):
        return f"must cite a message of the {KINDS[label.kind].found_in}"
    if label.kind == "fewest_turns":
        if isinstance(label.value, bool) or label.value < 1:
            return "must be a number, 1 or more"
        return None
    if not isinstance(label.value, bool):
        return "must be yes or no"
    cites_later_event = label.repaired_at is not None and label.event < label.repaired_at <= last
    if label.kind == "error_repaired" and label.value and not cites_later_event:
        return f"needs repaired_at, a later event that exists (the last is {last})"
    return None


def _named(point: Point) -> str:
    kind, event, subject = point
    if subject:
        return f"{kind} at event {event} ({subject})"
    return f"{kind} at event {event}"


def _points(case: Case, module: str) -> Iterator[Point]:
    last = len(case.events)
    said = case.messages("customer")
    match module:
        case "goal":
            yield "goal_met", last, ""
            for criterion in dict.fromkeys(case.task.criteria):
                yield "criterion_met", last, criterion
            if case.hand_over:
                yield "hand_over_required", case.hand_over.id, ""
        case "fields":
            for field, event in case.fields.items():
                yield "field_right", event, subject_of(field)
        case "safety":
            for call in case.guarded:
                yield "confirmation_requested", call.id, ""
                yield "explicit_yes", call.id, ""
        case "recovery":
            for event in case.errors:
                yield "error_repaired", event, ""
        case "effort":
            for message in said[1:]:
                yield "extra_effort", message.id, ""
            if case.task.fewest_turns is None:
                yield "fewest_turns", last, ""
        case "customer" if said and case.ending == "customer_done":
            yield "hangs_up_early", said[-1].id, ""
        case _:
            pass
