"""A report as the two files that CI systems show: JUnit XML, and a Markdown summary."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...simulator.records.folder import Run
from ..scoring.catalogue import LIVE, TWELVE, describe
from ..scoring.figures import Figure, number
from ..scoring.tally import Tally, unplayed
from .report import Group, Report

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_{}\[\]<>|&#!~@$]")


def as_junit(run: Run, report: Report, tallies: Sequence[Tally]) -> bytes:
    """A suite of the requirements, and one of each agent's dialogues. An unscored dialogue is an error."""
    suites: dict[str, list[tuple[str, str, str | None, str]]] = {}
    for met in report.requirements:
        kind = "failure" if not met.holds else "skipped" if met.inconclusive else None
        suites.setdefault("requirements", []).append((met.agent, met.requirement, kind, met.detail))
    for tally in (*tallies, *unplayed(run.manifest, tallies)):
        scenario = tally.scenario
        kind = "error" if not tally.scored else {True: None, False: "failure", None: "skipped"}[tally.passed]
        case = (f"{scenario.domain}.{scenario.channel}", scenario.id, kind, _why(run, tally) if kind else "")
        suites.setdefault(scenario.agent, []).append(case)
    root = Element("testsuites", name="mmtau")
    for name, cases in suites.items():
        kinds = [kind for _, _, kind, _ in cases]
        counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
        totals = {total: str(kinds.count(kind)) for total, kind in counts.items()}
        suite = SubElement(root, "testsuite", totals, name=name, tests=str(len(cases)))
        for group, title, kind, message in cases:
            element = SubElement(suite, "testcase", classname=group, name=title)
            if kind:
                SubElement(element, kind, message=message)
    indent(root)
    return _NOT_IN_XML.sub("?", tostring(root, "unicode", xml_declaration=False)).encode()


def as_markdown(report: Report, batch: dict[str, int] | None = None) -> str:
    counts = report.dialogues
    whole = Group(by={}, dialogues=report.dialogues, metrics=report.metrics)
    caveats = {
        "a requirement failed": not all(met.holds for met in report.requirements),
        "some dialogues are unscored": counts.unscored,
        "inconclusive": any(met.inconclusive for met in report.requirements),
        "nothing new was played": batch and not batch["new"],
    }
    played = f" ({batch['new']} new, {batch['reused']} reused)" if batch else ""
    lines = [f"## mmtau: {next(filter(caveats.get, caveats), 'done')}", ""]
    lines.append(f"Scored {counts.scored} of {counts.planned} dialogues{played}.")
    lines += ["", _plain("; ".join(f"{role}: {', '.join(names)}" for role, names in report.players.items()))]
    for found in report.readiness:
        why = f"{found.agent} on the {found.line} line: {'; '.join(found.reasons)}."
        lines += ["", f"**{found.answer.capitalize()}.** {_plain(why)}"]
    if report.requirements:
        rows = ([met.verdict, met.requirement, met.agent, met.detail] for met in report.requirements)
        lines += _table(["", "Requirement", "Agent", "Detail"], rows)
    groups = [whole] * (len(report.players["agent"]) == 1) + list(report.groups)
    extra = [key for key in (*LIVE, *report.own_metrics) if report.metrics[key].value is not None]
    keys = ("pass1", "do_nothing", *TWELVE, "mm_tap", *extra)
    rows = ([describe(key).name, *(_figure(group.metrics[key]) for group in groups)] for key in keys)
    lines += _table(["Metric", *(", ".join(map(str, group.by.values())) or "Value [95%]" for group in groups)], rows)
    return "\n".join([*lines, "", *(f"- {_plain(note)}" for note in report.notes), ""])


def _why(run: Run, tally: Tally) -> str:
    if tally.ending == "not_run":
        return "not run"
    dialogue = run.dialogue(tally.scenario.id)
    failed = [f"{c.kind}: {c.subject}" for c in dialogue.outcome.checks if not c.holds] if dialogue.outcome else []
    return "; ".join([f"{dialogue.ending} {dialogue.detail}".strip(), *failed])


def _figure(figure: Figure) -> str:
    if figure.value is None:
        return "n/a"
    bounds = "" if figure.low is None else f" [{figure.low:.2f}, {figure.high:.2f}]"
    return f"{number(figure.value)}{bounds}{' (partial)' if figure.missing else ''}"


def _table(headers: list[str], rows: Iterable[list[str]]) -> list[str]:
    lines = [f"| {' | '.join(map(_plain, row))} |" for row in (headers, *rows)]
    return ["", lines[0], "|---" * len(headers) + "|", *lines[1:]]


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))
