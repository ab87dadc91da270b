"""Labelling a dialogue in the browser, beside the judges' answers or blind to them."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from ..inputs.errors import InputError
from ..metrics.calibration.people import submit
from ..metrics.calibration.sample import draw_sample, points_to_label, stored_sample
from ..metrics.judging.case import Case
from ..metrics.judging.judges.points import points
from ..metrics.judging.labels import Label, Point, Verdict
from .transcript import transcript
from .visit import Visit

DEFAULT_LABELLER = "me"
MAX_FORM_BYTES = 200_000
MAX_NAME = 40


@dataclass(frozen=True)
class LabelForm:
    labeller: str
    rows: list[tuple[str, Point, Label | None]]
    """Each field's name, its point, and the label saved earlier."""


def form_for(visit: Visit, case: Case, every_point: bool) -> LabelForm:
    saved = {label.point: label for label in _own_verdict(visit, case.id).labels()}
    rows = [(name, point, saved.get(point)) for name, point in _fields(case).items()]
    return LabelForm(_labeller(visit), [row for row in rows if every_point or row[1] in points_to_label(case)])


def unlabelled(visit: Visit) -> list[str]:
    return [key for key in stored_sample(visit.run).dialogues if not _own_verdict(visit, key).modules]


def show_sample(request: Request) -> Response:
    """The next dialogue of the random sample, with neither its outcome nor any judge's answer."""
    visit = Visit(request)
    if not (left := unlabelled(visit)):
        return RedirectResponse(visit.link("judges"), 303)
    dialogue = visit.run.dialogue(left[0])
    case = Case.of(dialogue, visit.run.manifest)
    size = len(stored_sample(visit.run).dialogues)
    form = form_for(visit, case, every_point=False)
    shown = transcript(visit.run, dialogue, {})
    return visit.page("sample.html", shown=shown, form=form, done=size - len(left), size=size, policy=case.policy)


async def start_sample(request: Request) -> Response:
    visit = Visit(request)
    size = (await _read_form(request)).get("size", "")
    if not size.isdecimal() or not int(size[:9]):
        raise InputError("Give the size of the sample as a whole number.")
    await run_in_threadpool(draw_sample, visit.run, int(size[:9]))
    return RedirectResponse(visit.link("sample"), 303)


async def save_labels(request: Request) -> Response:
    visit = Visit(request)
    form = await _read_form(request)
    case = Case.of(visit.dialogue(), visit.run.manifest)
    blind = "blind" in form
    labels = [
        Label(kind=kind, event=event, subject=subject, value=form[name] == "yes", reason=form.get(f"{name}-why", ""))
        for name, (kind, event, subject) in _fields(case).items()
        if form.get(name) in ("yes", "no")
    ]
    if not labels:
        raise InputError("Nothing was saved, as no question was answered. Go back and answer at least one.")
    labeller = " ".join(form.get("labeller", "").split())[:MAX_NAME] or DEFAULT_LABELLER
    source = "viewer, random sample, blind" if blind else "viewer, with the judges' answers in sight"
    await run_in_threadpool(submit, visit.run, labeller, source, {case.id: labels})
    response = RedirectResponse(
        visit.link("sample") if blind else f"{visit.link(f'dialogues/{case.id}', saved=1)}#labels", 303
    )
    response.set_cookie("labeller", quote(labeller), max_age=10**8, httponly=True, samesite="strict")
    return response


def _fields(case: Case) -> dict[str, Point]:
    effort = [point for point in points(case, "effort") if point[0] == "extra_effort"]
    return {f"point-{place}": point for place, point in enumerate([*points_to_label(case), *effort])}


def _labeller(visit: Visit) -> str:
    return unquote(visit.request.cookies.get("labeller", DEFAULT_LABELLER))


def _own_verdict(visit: Visit, dialogue: str) -> Verdict:
    own = (v for v in visit.viewed.judges.values() if v.record.identity == {"labels": _labeller(visit)})
    return verdicts.get(dialogue) if (verdicts := next(own, None)) else Verdict(dialogue=dialogue)


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_FORM_BYTES:
            raise InputError(f"The form is larger than {MAX_FORM_BYTES:,} bytes. Go back and shorten the reasons.")
    return dict(parse_qsl(body.decode(errors="replace")))
