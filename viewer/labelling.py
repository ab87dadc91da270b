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
    """The questions that a person is asked about one dialogue."""

    labeller: str
    rows: list[tuple[str, Point, Label | None]]
    """Each field's name, its point, and the label saved earlier."""


def form_for(visit: Visit, case: Case, every_point: bool) -> LabelForm:
    """The form for a dialogue, with the visitor's saved answers. Unless `every_point`, only what a sample asks."""
    saved = {label.point: label for label in _own_verdict(visit, case.id).labels()}
    fields = _fields(case)
    if not every_point:
        sampled = points_to_label(case)
        fields = {name: point for name, point in fields.items() if point in sampled}
    rows = [(name, point, saved.get(point)) for name, point in fields.items()]
    return LabelForm(_labeller(visit), rows)


def unlabelled(visit: Visit) -> list[str]:
    """The ids of the random sample's dialogues that the visitor has yet to label."""
    return [key for key in stored_sample(visit.run).dialogues if not _own_verdict(visit, key).modules]


def show_sample(request: Request) -> Response:
    """The next dialogue of the random sample, with neither its outcome nor any judge's answer."""
    visit = Visit(request)
    left = unlabelled(visit)
    if not left:
        return RedirectResponse(visit.link("judges"), 303)
    dialogue = visit.run.dialogue(left[0])
    case = Case.of(dialogue, visit.run.manifest)
    size = len(stored_sample(visit.run).dialogues)
    form = form_for(visit, case, every_point=False)
    shown = transcript(visit.run, dialogue, {})
    return visit.page("sample.html", shown=shown, form=form, done=size - len(left), size=size, policy=case.policy)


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
    """Keeps the answers in a submitted form, and remembers the labeller's name in a cookie."""
    visit = Visit(request)
    form = await _read_form(request)
    case = Case.of(visit.dialogue(), visit.run.manifest)
    labels = _labels_in(form, case)
    if not labels:
        raise InputError("Nothing was saved, as no question was answered. Go back and answer at least one.")
    typed_name = " ".join(form.get("labeller", "").split())
    labeller = typed_name[:MAX_NAME] or DEFAULT_LABELLER
    if "blind" in form:
        source = "viewer, random sample, blind"
        next_page = visit.link("sample")
    else:
        source = "viewer, with the judges' answers in sight"
        next_page = visit.link(f"dialogues/{case.id}", saved=1) + "#labels"
    await run_in_threadpool(submit, visit.run, labeller, source, {case.id: labels})
    response = RedirectResponse(next_page, 303)
    response.set_cookie("labeller", quote(labeller), max_age=10**8, httponly=True, samesite="strict")
    return response


def _labels_in(form: dict[str, str], case: Case) -> list[Label]:
    labels: list[Label] = []
    for name, (kind, event, subject) in _fields(case).items():
        answer = form.get(name)
        if answer in ("yes", "no"):
            reason = form.get(f"{name}-why", "")
            labels.append(Label(kind=kind, event=event, subject=subject, value=answer == "yes", reason=reason))
    return labels


def _fields(case: Case) -> dict[str, Point]:
    effort = [point for point in points(case, "effort") if point[0] == "extra_effort"]
    return {f"point-{place}": point for place, point in enumerate([*points_to_label(case), *effort])}


def _labeller(visit: Visit) -> str:
    return unquote(visit.request.cookies.get("labeller", DEFAULT_LABELLER))


def _own_verdict(visit: Visit, dialogue: str) -> Verdict:
    identity = {"labels": _labeller(visit)}
    for verdicts in visit.viewed.judges.values():
        if verdicts.record.identity == identity:
            return verdicts.get(dialogue)
    return Verdict(dialogue=dialogue)


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise InputError(f"The form is larger than {MAX_FORM_BYTES:,} bytes. Go back and shorten the reasons.")
    return dict(parse_qsl(body.decode(errors="replace")))
