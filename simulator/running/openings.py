"""The first events of a stored dialogue, with one thing changed."""

from ...domains.domain import Domain
from ...domains.schema_tools import reaches_backend
from ...domains.task import Task
from ...domains.world import World
from ...inputs.errors import InputError
from ...models.plain_json import storable
from ..dialogue.forking import Opening, Unfaithful
from ..records.dialogue import Dialogue
from ..records.events import Event, Message, ToolCall
from ..records.folder import Run
from ..records.forks import Added, Called, Change, Heard, Parent, Refused, Said

REFUSAL = "Error: this is not allowed here. Nothing was changed."


def opening_of(run: Run, dialogue: Dialogue, event: int, change: Change | None = None) -> Opening:
    """The dialogue up to and including `event`, to which the change is made."""
    if not 0 <= event <= len(dialogue.events):
        raise InputError(
            f"{dialogue.id} has no event {event}. Give one from 1 to {len(dialogue.events)}, or 0 to keep none."
        )
    if dialogue.timing or any(isinstance(each, Message) and each.start is not None for each in dialogue.events):
        raise Unfaithful(f"{dialogue.id} cannot be forked: it was a live call, and a bot cannot be put back in time.")
    kept = dialogue.events[:event]
    if change:
        if not kept:
            raise InputError("A change needs an event to be made in. Give one from 1 on.")
        if isinstance(change, Heard) and kept[-1].side == "customer" and _does_own_recognition(run, dialogue):
            raise Unfaithful(
                f"{dialogue.id} cannot be forked with a message heard otherwise: its agent does its own recognition."
            )
        kept = (*kept[:-1], *_changed(kept[-1], change))
    earlier = dialogue.parent
    trial = earlier.trial if earlier else dialogue.scenario.trial
    return Opening(
        Parent(run=str(run.folder), id=dialogue.id, event=event, change=change, trial=trial, earlier=earlier), kept
    )


def check_no_backend(opening: Opening, domain: Domain, task: Task) -> None:
    """Refuses to rebuild a world by asking a real backend to do the same again."""
    world = World(domain.mechanics, results=task.results)
    for event in opening.events:
        if not isinstance(event, ToolCall) or not event.took_effect or event.name not in domain.tools:
            continue
        is_canned = world.canned_for(event.name, event.given)
        if not is_canned and reaches_backend(domain.mechanics.tools[event.name], event.given):
            raise Unfaithful(
                f"{opening.parent.id} cannot be forked at event {opening.parent.event}: {event.name} would be called "
                f"on the real backend again. Fork before event {event.id}."
            )


def _does_own_recognition(run: Run, dialogue: Dialogue) -> bool:
    return dialogue.scenario.channel == "voice" and dialogue.scenario.agent in run.manifest.own_recognition


def _changed(event: Event, change: Change) -> list[Event]:
    match change, event:
        case Heard(), Message():
            return [event.model_copy(update={"heard": storable(change.text)})]
        case Said(), Message():
            return [event.model_copy(update={"said": storable(change.text).strip(), "hangs_up": False})]
        case Added(), Message() if change.action.side != event.side:
            call = change.action.model_dump(include={"side", "name", "arguments"})
            return [event, ToolCall(id=event.id + 1, turn=event.turn, result="", error=False, **call)]
        case Called(), ToolCall():
            call = change.action.model_dump(include={"name", "arguments"})
            return [event.model_copy(update=call | {"error": False, "fault": None})]
        case Refused(), ToolCall():
            return [event.model_copy(update={"result": REFUSAL, "error": True, "traceback": None, "fault": None})]
        case _:
            kind = event.kind.replace("_", " ")
            raise InputError(f"Event {event.id} is a {kind} of the {event.side}'s, so it cannot be {change.in_words}.")
