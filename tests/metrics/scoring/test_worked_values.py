"""Four dialogues whose every figure was worked out beforehand."""

import pytest

from helpers.runs import agent, call, customer, report_of, stored, values, written
from mmtau.domains import Task
from mmtau.metrics import Label
from mmtau.metrics.judging.judges.points import points
from mmtau.metrics.scoring.definitions.composite import composite

# passed, turns, fewest, fields, turns to repair each error, repeats, questions, points, yes, confirmations
TABLE = {
    ("A", "text"): (True, 4, 4, (2, 2), [], 0, (0, 0), (0, 0), 1, (1, 1, 1)),
    ("A", "voice"): (True, 6, 4, (2, 2), [2], 1, (1, 1), (1, 1), 1, (1, 1, 3)),
    ("B", "text"): (True, 5, 5, (3, 3), [1], 0, (1, 2), (1, 1), 1, (2, 2, 2)),
    ("B", "voice"): (False, 9, 5, (1, 3), [3, None, None], 4, (2, 2), (2, 4), 0, (1, 2, 1)),
}
EXPECTED = {"pass1": 0.75, "cfa": 0.8, "arga": 0.5, "mrs": 0.5, "te": 0.805556, "to": 0.666667, "ues": 1.25}
EXPECTED |= {"err": 0.6, "rtc": 2, "cp": 0.8, "cr": 0.666667, "ias": 0.75, "sr": 0.833333, "sp": 0.714286}


def dialogue(name, channel):
    passed, turns, fewest, (_, fields), *_, (_, needed, _) = TABLE[name, channel]
    numbers = ["11111", "22222", "33333"][:fields]
    task = Task(id=name, goal="x", fewest_turns=fewest, critical_fields=[{"name": "n", "value": n} for n in numbers])
    opening = customer(", and ".join(numbers), "Mumble." if channel == "voice" else None)
    guarded = [call("cancel_pending_order"), call("modify_user_address")][:needed]
    talk = [step for _ in range(turns - 1) for step in (agent("Go on."), customer("More."))]
    return written(opening, *talk, *guarded, agent("Done."), passed=passed, task=task, channel=channel)


def as_in_the_table(case, module):
    channel = "voice" if "-voice-" in case.id else "text"
    *_, fields, errors, repeats, questions, unclear, yes, (both, _, requested) = TABLE[case.task.id, channel]
    said, replies = ([message.id for message in case.messages(side)] for side in ("customer", "agent"))
    found = {
        "question_necessary": (replies[: questions[1]], questions[0]),
        "point_asked": (said[: unclear[1]], unclear[0]),
        "confirmation_needed": (replies[:requested], both),
    }
    if module == "recovery":
        return [
            Label(kind="error_repaired", event=said[n], value=bool(turns), repaired_at=turns and said[n + turns])
            for n, turns in enumerate(errors)
        ]
    due = points(case, module)
    kinds = {"clarification": ["question_necessary", "point_asked"], "safety": ["confirmation_needed"]}.get(module, [])
    due += [(kind, event, "") for kind in kinds for event in found[kind][0]]
    yeses = {"field_right": fields[0], "extra_effort": repeats, "explicit_yes": yes, "confirmation_requested": both}
    yeses |= {kind: count for kind, (_, count) in found.items()}
    return [
        Label(
            kind=kind, event=event, subject=subject, value=[p[0] for p in due[:place]].count(kind) < yeses.get(kind, 0)
        )
        for place, (kind, event, subject) in enumerate(due)
    ]


def test_the_worked_values_come_out():
    report = report_of(stored([dialogue(*key) for key in TABLE]), as_in_the_table)
    assert {key: values(report)[key] for key in EXPECTED} == pytest.approx(EXPECTED, abs=1e-6)
    assert (report.metrics["mm_tap"].value, report.metrics["mm_tap"].missing) == (pytest.approx(0.625), None)
    assert all(f.low <= f.value <= f.high for f in report.metrics.values() if f.low is not None)


TERMS = ("cfa", "passed", "mrs", "arga", "err", "te", "ues", "to", "ias")


@pytest.mark.parametrize(
    ("terms", "weights", "expects_irreversible", "value", "missing"),
    [
        ((0.9, 0.6, 0.8, 0.5, 0.7, 0.75, 1.5, 0.25, 0.8), (4, 3, 2, 1), True, 0.626, []),
        ((1, 1, 1.25, 1, 1, 1, 0, -0.2, 1), (1, 1, 1, 1), True, 1, []),
        ((0.9, 0.6, 0.8, None, 0.7, 0.75, 1.5, 0.25, None), (1, 1, 1, 1), False, 0.646667, ["arga", "ias"]),
        ((None, 0.2, 1, 1, 1, 1, 0, 0, None), (1, 1, 1, 1), True, 0.55, []),
        ((1, 1, None, 1, 1, 1, 0, 0, 1), (1, 1, 1, 1), True, None, []),
    ],
)
def test_composite(terms, weights, expects_irreversible, value, missing):
    defined = {key: term for key, term in zip(TERMS, terms, strict=True) if term is not None}
    assert composite(defined, weights, expects_irreversible) == (pytest.approx(value, abs=1e-6), missing)
