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
from ..metrics.scoring.tally import Tally
from ..simulator.records.dialogue import Dialogue
from ..simulator.records.folder import Run
from ..simulator.records.mixdown import mix_down
from .index import Snapshot
from .labelling import form_for, unlabelled
from .listing import FILTERS, listing, matching
from .overview import Overview, overview
from .runs import ViewedRun
from .transcript import Transcript, transcript
from .visit import Visit

PAGES_REMEMBERED = 16


def show_overview(request: Request) -> Response:
    """The page of one agent's figures and plots."""
    visit = Visit(request)
    snapshot = visit.snapshot
    agents = list(visit.run.manifest.players["agent"])
    agent = next((name for name in agents if name == visit.query.get("agent")), agents[0])
    # Figures from half of a run would be wrong, so they wait until all of it is read.
    kept = _cached_overviews(snapshot)
    if agent not in kept and not snapshot.unread:
        tallies = list(snapshot.tallies.values())
        report = summarise(visit.run, visit.viewed.verdicts, tallies, visit.run.manifest.scoring)
        kept[agent] = report, overview(visit.run.manifest, report, tallies, agent)
    report, figures = kept.get(agent, (None, None))
    return visit.page("overview.html", snapshot=snapshot, report=report, overview=figures, agents=agents)


@lru_cache(PAGES_REMEMBERED)
def _cached_overviews(_: Snapshot) -> dict[str, tuple[Report, Overview]]:
    return {}


def show_list(request: Request) -> Response:
    """The page that lists the dialogues which match the filters in the URL."""
    visit = Visit(request)
    shown = listing(visit.snapshot, visit.query)
    return visit.page("list.html", snapshot=visit.snapshot, listing=shown, filters=_filters(visit))


def _filters(visit: Visit) -> dict[str, str]:
    return {name: visit.query[name] for name in FILTERS if name in visit.query}


def show_dialogue(request: Request) -> Response:
    """The page of one dialogue, with every judge's labels, its text twin, and a form to label it."""
    visit = Visit(request)
    dialogue = visit.dialogue()
    snapshot = visit.viewed.index.current(patience=0.05)
    filters = _filters(visit)
    order = [key for key, _ in matching(snapshot, filters)]
    previous, following = _neighbours(dialogue.id, order)
    twin = None
    problems: list[str] = []
    try:
        twin = _text_twin(visit.run, dialogue)
    except InputError as problem:
        problems.append(str(problem))
    shown = transcript(visit.run, dialogue, visit.viewed.judges)
    for judge in visit.viewed.judges.values():
        problems.extend(judge.problems.values())
    form = None
    if dialogue.scored:
        form = form_for(visit, Case.of(dialogue, visit.run.manifest), every_point=True)
    return visit.page(
        "dialogue.html",
        shown=shown,
        twin=twin,
        filters=filters,
        problems=problems,
        previous=previous,
        following=following,
        form=form,
    )


def _neighbours(dialogue_id: str, order: list[str]) -> tuple[str | None, str | None]:
    if dialogue_id not in order:
        return None, None
    place = order.index(dialogue_id)
    previous = order[place - 1] if place > 0 else None
    following = order[place + 1] if place + 1 < len(order) else None
    return previous, following


def _text_twin(run: Run, dialogue: Dialogue) -> Transcript | None:
    twin_id = dialogue.scenario.model_copy(update={"channel": "text", "line": None}).id
    if twin_id == dialogue.id or not run.has(twin_id):
        return None
    return transcript(run, run.dialogue(twin_id), {})


def send_call(request: Request) -> Response:
    """A call's audio. It answers requests for a range of bytes, or a browser could not seek in it."""
    visit = Visit(request)
    sound = mix_down(visit.run, visit.dialogue(), forgiving=True).as_file(".wav")
    headers = {"Accept-Ranges": "bytes"}
    asked = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("range", ""))
    if not asked:
        return Response(sound, media_type="audio/wav", headers=headers)
    first = int(asked[1])
    last = min(int(asked[2] or len(sound)), len(sound) - 1)
    if first > last:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{len(sound)}"})
    headers["Content-Range"] = f"bytes {first}-{last}/{len(sound)}"
    return Response(sound[first : last + 1], 206, headers, "audio/wav")


def show_judges(request: Request) -> Response:
    """The page on where a run's judges agree and differ."""
    visit = Visit(request)
    snapshot = visit.snapshot
    judges = visit.viewed.judges
    found: Review | None = None
    if judges and snapshot.tallies and not snapshot.unread:
        kept = _cached_reviews(snapshot)
        state = tuple(verdicts.folder.stat().st_mtime_ns for verdicts in judges.values())
        if state not in kept:
            kept[state] = review(visit.run, judges, ids=list(snapshot.tallies))
        found = kept[state]
    sample = stored_sample(visit.run).dialogues
    return visit.page("judges.html", snapshot=snapshot, review=found, sample=sample, unlabelled=unlabelled(visit))


@lru_cache(PAGES_REMEMBERED)
def _cached_reviews(_: Snapshot) -> dict[tuple[int, ...], Review]:
    return {}


def show_comparison(request: Request) -> Response:
    """The page that ranks a run's agents, together with those of a second run if the URL names one."""
    visit = Visit(request)
    compared = [visit.viewed]
    other = visit.query.get("with", "")
    if other.isdecimal():
        compared.append(visit.runs.viewed(int(other[:6])))
    played = [(viewed.run, viewed.verdicts, _all_tallies(viewed)) for viewed in compared]
    agents = sum(len(viewed.run.manifest.players["agent"]) for viewed in compared)
    comparison = None
    if agents > 1:
        comparison = compare_tallies(played, visit.query.get("on"))
    return visit.page("compare.html", snapshot=visit.snapshot, comparison=comparison)


def _all_tallies(viewed: ViewedRun) -> list[Tally]:
    return list(viewed.index.current(patience=None).tallies.values())


def send_version(request: Request) -> Response:
    """The version of the run's index. A page polls this, and fetches itself again when it changes."""
    return JSONResponse(Visit(request).snapshot.version)
