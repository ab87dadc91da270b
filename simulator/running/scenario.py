"""Playing one scenario, from a fresh world to its record."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from ...domains.tools import BackendDown
from ...inputs.crashes import describe_exception, traceback_of
from ...models.errors import ServerError, SpeechError
from ...models.plain_json import storable
from ...models.reply_cache import CACHE, ReplyCache
from ...personas.injections import ContextInjection, Injection, ModelProfiler, NoInjection, PersonaInjection, Profiler
from ...personas.persona import Persona, as_in_task
from ..channels.channel import TextChannel
from ..channels.settings import VoiceSettings
from ..dialogue.loop import Parts, converse
from ..dialogue.outcome import decide
from ..dialogue.seats import AgentSeat, Brief, CustomerSeat, DialogueOver
from ..dialogue.transcript import Transcript
from ..experiment.parts import DialogueSettings
from ..experiment.plan import Plan
from ..players.lineup import Players
from ..records.dialogue import Dialogue, Ending, Scenario, messages
from .batch import OnEvent

if TYPE_CHECKING:
    from ..channels.voice import Telephony, VoiceChannel


@dataclass(frozen=True)
class End:
    """How a dialogue ended."""

    ending: Ending
    detail: str = ""
    traceback: str | None = None

    @classmethod
    def by(cls, error: Exception) -> "End":
        """The ending that this error stands for, which says whose fault it was."""
        match error:
            case DialogueOver():
                return cls(error.ending, str(error), error.traceback)
            case ServerError():
                return cls(error.fault, str(error))
            case SpeechError():
                engines_own = error.__cause__
                return cls("speech_failed", str(error), traceback_of(engines_own) if engines_own else None)
            case BackendDown():
                return cls("backend_down", str(error))
            case _:
                return cls("harness_failed", describe_exception(error), traceback_of(error))


@dataclass(frozen=True)
class ScenarioRunner:
    """Plays a plan's scenarios in this process."""

    settings: DialogueSettings
    plan: Plan
    players: Players
    telephony: "Telephony | None"
    folder: Path
    """Where the audio goes."""

    async def play(self, scenario: Scenario, on_event: OnEvent | None = None) -> Dialogue:
        selection = self.plan.selections[scenario.domain]
        domain = selection.domain
        task = selection.tasks[scenario.task]
        persona = as_in_task(self.plan.personas[scenario.persona], task.persona)
        # Not seeded by agent, injection or channel, so that all of them meet the same customer.
        seed = f"{self.settings.seed}/{scenario.domain}/{scenario.task}/{scenario.persona}/{scenario.trial}"

        world = domain.start(task)
        transcript = Transcript(self.folder, on_event and partial(on_event, scenario))
        customer_seat = CustomerSeat(transcript, domain, world, scenario.channel, Brief(task, persona, Random(seed)))
        agent_seat = AgentSeat(transcript, domain, world, scenario.channel)
        customer = self.players.customer.make(customer_seat)
        profiler = self.players.new_profiler(scenario.agent)
        injection = _injection(scenario.injection, persona, profiler)
        call = self._call(scenario, persona, seed)
        joining = self.players.agents[scenario.agent].join

        try:
            try:
                with self._cached_replies(seed):
                    async with joining(agent_seat, call or TextChannel()) as (agent, channel):
                        parts = Parts(customer, customer_seat, agent, agent_seat, channel, injection)
                        end = End(await converse(parts, transcript, self.settings.max_turns))
            finally:
                transcript.closed = True
                if call:
                    await call.finish()
        except OSError:
            raise  # the disk is full or gone, so no dialogue can be kept
        except Exception as error:
            end = End.by(error)
        if end.ending == "customer_done" and not messages(transcript.events, "customer"):
            end = End("customer_unusable", "hung up without a word")

        usage = {"agent": agent_seat.usage, "customer": customer_seat.usage}
        if isinstance(profiler, ModelProfiler):
            usage["profiler"] = profiler.usage
        return Dialogue(
            scenario=scenario,
            ending=end.ending,
            detail=storable(end.detail),
            traceback=end.traceback,
            outcome=decide(domain, task, world, transcript.events, end.ending),
            task=task,
            events=tuple(transcript.events),
            expected_changes=domain.expected(task).changes(),
            changes=world.changes(),
            usage={role: used for role, used in usage.items() if used.calls},
            prompts=tuple(transcript.prompts),
            timing=transcript.timing if transcript.timing.talked_over else None,
            not_understood=tuple(transcript.not_understood),
        )

    def _call(self, scenario: Scenario, persona: Persona, seed: str) -> "VoiceChannel | None":
        if not self.telephony or not scenario.line:
            return None
        agent = self.players.agents[scenario.agent].player
        return self.telephony.call(scenario.line, seed, persona.speech, self.folder, agent.is_sent_audio)

    @contextmanager
    def _cached_replies(self, seed: str) -> Generator[None]:
        folder = self.settings.cache
        token = CACHE.set(ReplyCache(folder, seed) if folder else None)
        try:
            yield
        finally:
            CACHE.reset(token)


@contextmanager
def open_telephony(voice: VoiceSettings | None) -> "Generator[Telephony | None]":
    """Loads the speech engines, if the run has calls."""
    if not voice:
        yield None
        return
    from ..channels.voice import Telephony

    telephony = Telephony(voice)
    with closing(telephony.engines):
        yield telephony


def _injection(name: str, persona: Persona, profiler: Profiler) -> Injection:
    if name == "persona":
        return PersonaInjection(persona.description)
    if name == "context":
        return ContextInjection(profiler)
    return NoInjection()
