"""The pages that only read."""

import re
from functools import lru_cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ..inputs.errors import InputError
from ..metrics.calibration.review import Review, review
from ..metrics.calibration.sample import stored_sample
from ..metrics.judging.case import Case
from ..metrics.reporting.comparison import compare_tallies
from ..metrics.reporting.report import Report, summarise
from ..simulator.records.mixdown import mix_down
from .index import Snapshot
from .labelling import form_for, unlabelled
from .listing import FILTERS, listing, matching
from .overview import Overview, overview
from .transcript import transcript
from .visit import Visit

PAGES_REMEMBERED = 16


def show_overview(request: Request) -> Response:
    visit = Visit(request)
    snapshot = visit.snapshot
    agents = list(visit.run.manifest.players["agent"])
    agent = next((name for name in agents if name == visit.query.get("agent")), agents[0])
    # Figures from half of a run would be wrong, so they wait until all of it is read.
    kept = _worked_out(snapshot)
    if agent not in kept and not snapshot.unread:
        tallies = list(snapshot.tallies.values())
        report = summarise(visit.run, visit.viewed.verdicts, tallies, visit.run.manifest.scoring)
        kept[agent] = report, overview(visit.run.manifest, report, tallies, agent)
    report, figures = kept.get(agent, (None, None))
    return visit.page("overview.html", snapshot=snapshot, report=report, overview=figures, agents=agents)


@lru_cache(PAGES_REMEMBERED)
def _worked_out(_: Snapshot) -> dict[str, tuple[Report, Overview]]:
    return {}


def show_list(request: Request) -> Response:
    visit = Visit(request)
    filters = {name: visit.query[name] for name in FILTERS if name in visit.query}
    return visit.page(
        "list.html", snapshot=visit.snapshot, listing=listing(visit.snapshot, visit.query), filters=filters
    )


def show_dialogue(request: Request) -> Response:
    visit = Visit(request)
    dialogue = visit.dialogue()
    snapshot = visit.viewed.index.current(patience=0.05)
    filters = {name: visit.query[name] for name in FILTERS if name in visit.query}
    order = [key for key, _ in matching(snapshot, filters)]
    place = order.index(dialogue.id) if dialogue.id in order else None
    twin_id = dialogue.scenario.model_copy(update={"channel": "text", "line": None}).id
    twin = None
    problems = list[str]()
    if twin_id != dialogue.id and visit.run.has(twin_id):
        try:
            twin = transcript(visit.run, visit.run.dialogue(twin_id), {})
        except InputError as problem:
            problems.append(str(problem))
    shown = transcript(visit.run, dialogue, visit.viewed.judges)
    return visit.page(
        "dialogue.html",
        shown=shown,
        twin=twin,
        filters=filters,
        problems=[*problems, *(text for judge in visit.viewed.judges.values() for text in judge.problems.values())],
        previous=order[place - 1] if place else None,
        following=order[place + 1] if place is not None and place + 1 < len(order) else None,
        form=form_for(visit, Case.of(dialogue, visit.run.manifest), every_point=True) if dialogue.scored else None,
    )


def send_call(request: Request) -> Response:
    """With ranges, or a browser could not seek in it."""
    visit = Visit(request)
    sound = mix_down(visit.run, visit.dialogue(), forgiving=True).as_file(".wav")
    headers = {"Accept-Ranges": "bytes"}
    if not (asked := re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("range", ""))):
        return Response(sound, media_type="audio/wav", headers=headers)
    first = int(asked[1])
    last = min(int(asked[2] or len(sound)), len(sound) - 1)
    if first > last:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{len(sound)}"})
    headers["Content-Range"] = f"bytes {first}-{last}/{len(sound)}"
    return Response(sound[first : last + 1], 206, headers, "audio/wav")


def show_judges(request: Request) -> Response:
    visit = Visit(request)
    snapshot = visit.snapshot
    judges = visit.viewed.judges
    found: Review | None = None
    if judges and snapshot.tallies and not snapshot.unread:
        kept = _reviewed(snapshot)
        state = tuple(v.folder.stat().st_mtime_ns for v in judges.values())
        found = kept[state] = kept.get(state) or review(visit.run, judges, ids=list(snapshot.tallies))
    sample = stored_sample(visit.run).dialogues
    return visit.page("judges.html", snapshot=snapshot, review=found, sample=sample, unlabelled=unlabelled(visit))


@lru_cache(PAGES_REMEMBERED)
def _reviewed(_: Snapshot) -> dict[tuple[int, ...], Review]:
    return {}


def show_comparison(request: Request) -> Response:
    visit = Visit(request)
    other = visit.query.get("with", "")
    shelves = [visit.viewed, *([visit.runs.viewed(int(other[:6]))] if other.isdecimal() else [])]
    played = [(s.run, s.verdicts, list(s.index.current(patience=None).tallies.values())) for s in shelves]
    several = sum(len(viewed.run.manifest.players["agent"]) for viewed in shelves) > 1
    comparison = compare_tallies(played, visit.query.get("on")) if several else None
    return visit.page("compare.html", snapshot=visit.snapshot, comparison=comparison)


def send_version(request: Request) -> Response:
    """A page polls this, and fetches itself again when it changes."""
    return JSONResponse(Visit(request).snapshot.version)
