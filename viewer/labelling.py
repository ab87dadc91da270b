"""Labelling a dialogue in the browser, beside the judges' answers or blind to them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from ..inputs.errors import InputError
from ..metrics.calibration.people import BLIND, IN_SIGHT, blind_labels, history_of, rename, submit, withdraw
from ..metrics.calibration.sample import draw_sample, points_to_label, stored_sample
from ..metrics.judging.case import Case
from ..metrics.judging.judges.points import points
from ..metrics.judging.labels import KINDS, Label, Point
from ..simulator.records.dialogue import digest
from .listing import filters_of
from .transcript import transcript
from .visit import Visit

DEFAULT_LABELLER = "me"
MAX_FORM_BYTES = 200_000
MAX_NAME = 40


@dataclass(frozen=True)
class Question:
    """One row of the form."""

    field: str
    point: Point
    saved: Label | None
    is_open: bool = False
    """A judge left it open."""


@dataclass(frozen=True)
class LabelForm:
    """The questions that a person is asked about one dialogue."""

    labeller: str | None
    """None until this browser has given a name."""
    suggested_name: str
    questions: list[Question]


def form_for(visit: Visit, case: Case, left_open: Collection[Point]) -> LabelForm:
    """The form beside the judges' answers. The points that they left open come first."""
    saved = _own_labels(visit, case.id)
    fields = _fields(case, visit).items()
    questions = [Question(name, point, saved.get(point), point in left_open) for name, point in fields]
    return _form(visit, sorted(questions, key=lambda question: not question.is_open))


def _blind_form(visit: Visit, case: Case) -> LabelForm:
    """It shows no answer that was given in sight of a judge's, and its order gives nothing away."""
    saved = _own_blind_labels(visit).get(case.id, {})
    sampled = points_to_label(case)
    fields = _fields(case, visit).items()
    return _form(visit, [Question(name, point, saved.get(point)) for name, point in fields if point in sampled])


def _form(visit: Visit, questions: list[Question]) -> LabelForm:
    is_taken = bool(history_of(visit.run, DEFAULT_LABELLER))
    return LabelForm(_labeller(visit), "" if is_taken else DEFAULT_LABELLER, questions)


def unlabelled(visit: Visit) -> list[str]:
    """The ids of the random sample's dialogues that the visitor has yet to label blind."""
    labelled = _own_blind_labels(visit)
    return [key for key in stored_sample(visit.run).dialogues if not labelled.get(key)]


def show_sample(request: Request) -> Response:
    """A dialogue of the random sample, with neither its outcome nor any judge's answer. By default the next."""
    visit = Visit(request)
    sample = stored_sample(visit.run).dialogues
    left = unlabelled(visit)
    key = visit.query["dialogue"] if visit.query.get("dialogue") in sample else next(iter(left), None)
    if not key:
        return RedirectResponse(visit.link("judges"), 303)
    dialogue = visit.run.dialogue(key)
    case = Case.of(dialogue, visit.run.manifest)
    shown = replace(transcript(visit.run, dialogue, {}, visit.audio), breaches=[])
    return visit.page(
        "sample.html",
        shown=shown,
        form=_blind_form(visit, case),
        sample=sample,
        place=sample.index(key),
        is_labelled=key not in left,
        policy=case.policy,
    )


async def start_sample(request: Request) -> Response:
    """Draws a random sample of the size in the form, and goes to its first dialogue."""
    visit = Visit(request)
    form = await _read_form(request)
    size = form.get("size", "")
    if not size.isdecimal() or not int(size[:9]):
        raise InputError("Give the size of the sample as a whole number.")
    await run_in_threadpool(draw_sample, visit.run, int(size[:9]))
    return RedirectResponse(visit.link("sample"), 303)


async def save_labels(request: Request) -> Response:
    """Keeps the answers in a submitted form, or withdraws them, and remembers the labeller's name in a cookie."""
    visit = Visit(request)
    form = await _read_form(request)
    case = Case.of(visit.dialogue(), visit.run.manifest)
    known = _labeller(visit)
    labeller = _name_in(form) or known or DEFAULT_LABELLER
    if "withdraw" in form and known:
        await run_in_threadpool(withdraw, visit.run, known, case.id)
        return RedirectResponse(visit.link("sample", dialogue=case.id), 303)
    labels = _labels_in(form, _fields(case, visit))
    if labeller != known:  # the form was filled with someone else's answers
        theirs = _own_labels(visit, case.id)
        labels = [label for label in labels if label != theirs.get(label.point)]
    if not labels:
        raise InputError("Nothing was saved, as no question was answered. Go back and answer at least one.")
    if "blind" in form:
        source = BLIND
        next_page = visit.link("sample")
    else:
        source = IN_SIGHT
        next_page = visit.link(f"dialogues/{case.id}", saved=1, **filters_of(visit.query)) + "#labels"
    await run_in_threadpool(submit, visit.run, labeller, source, {case.id: labels})
    return _as(labeller, next_page)


async def change_labeller(request: Request) -> Response:
    """Someone else takes over this browser, or the same person takes another name."""
    visit = Visit(request)
    form = await _read_form(request)
    name = _name_in(form)
    if not name:
        raise InputError("Give a name.")
    known = _labeller(visit)
    if "rename" in form and known:
        await run_in_threadpool(rename, visit.run, known, name)
    back = form.get("back", "")
    return _as(name, back if back.startswith(f"/runs/{visit.number}/") else visit.link("judges"))


def _as(labeller: str, next_page: str) -> Response:
    response = RedirectResponse(next_page, 303)
    response.set_cookie("labeller", quote(labeller), max_age=10**8, httponly=True, samesite="strict")
    return response


def _name_in(form: dict[str, str]) -> str:
    return " ".join(form.get("labeller", "").split())[:MAX_NAME]


def _labels_in(form: dict[str, str], fields: dict[str, Point]) -> list[Label]:
    labels: list[Label] = []
    for name, (kind, event, subject) in fields.items():
        answer = form.get(name)
        if answer in ("yes", "no"):
            reason = form.get(f"{name}-why", "")
            labels.append(Label(kind=kind, event=event, subject=subject, value=answer == "yes", reason=reason))
    return labels


def _fields(case: Case, visit: Visit) -> dict[str, Point]:
    """An open point is named by its content, as another judge may add one before the form is sent."""
    effort = [point for point in points(case, "effort") if point[0] == "extra_effort"]
    fields = {f"point-{place}": point for place, point in enumerate([*points_to_label(case), *effort])}
    left_open = (each.point for judge in visit.viewed.judges.values() for each in judge.get(case.id).open_points())
    return fields | {
        f"open-{digest(point)}": point for point in left_open if point not in fields.values() and point[0] in KINDS
    }


def _labeller(visit: Visit) -> str | None:
    return unquote(visit.request.cookies.get("labeller", "")) or None


def _own_labels(visit: Visit, dialogue: str) -> dict[Point, Label]:
    identity = {"labels": _labeller(visit)}
    own = (verdicts for verdicts in visit.viewed.judges.values() if verdicts.record.identity == identity)
    return {label.point: label for verdicts in own for label in verdicts.get(dialogue).labels()}


def _own_blind_labels(visit: Visit) -> dict[str, dict[Point, Label]]:
    labeller = _labeller(visit)
    return blind_labels(visit.run, labeller) if labeller else {}


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise InputError(f"The form is larger than {MAX_FORM_BYTES:,} bytes. Go back and shorten the reasons.")
    return dict(parse_qsl(body.decode(errors="replace")))
