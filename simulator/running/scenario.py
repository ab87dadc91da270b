"""Playing one scenario, from a fresh world to its record."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from ...domains.tools import BackendDown
from ...inputs.user_code import describe_exception
from ...models.errors import ServerError, SpeechError
from ...models.plain_json import storable
from ...models.reply_cache import CACHE, ReplyCache
from ...personas.injections import ContextInjection, Injection, ModelProfiler, NoInjection, PersonaInjection, Profiler
from ...personas.persona import Persona, as_in_task
from ..channels.channel import TextChannel
from ..dialogue.loop import Parts, converse
from ..dialogue.outcome import decide
from ..dialogue.seats import AgentSeat, Brief, CustomerSeat, DialogueOver, Transcript
from ..experiment.plan import Plan
from ..players.lineup import Players
from ..records.dialogue import Dialogue, Ending, Scenario, messages

if TYPE_CHECKING:
    from ..channels.voice import Telephony


@dataclass(frozen=True)
class ScenarioRunner:
    plan: Plan
    players: Players
    telephony: "Telephony | None"
    folder: Path
    """Where the audio goes."""

    async def play(self, scenario: Scenario) -> Dialogue:
        experiment = self.plan.experiment
        selection = self.plan.selections[scenario.domain]
        domain = selection.domain
        task = selection.tasks[scenario.task]
        persona = as_in_task(self.plan.personas[scenario.persona], task.persona)
        # Not seeded by agent, injection or channel, so that twins meet the same customer.
        seed = f"{experiment.seed}/{scenario.domain}/{scenario.task}/{scenario.persona}/{scenario.trial}"
        cached = CACHE.set(ReplyCache(experiment.cache, seed) if experiment.cache else None)
        world = domain.start(task)
        transcript = Transcript(self.folder)
        maker = self.players.agents[scenario.agent]
        profiler = maker.profiler()
        call = None
        if self.telephony and scenario.line:
            call = self.telephony.call(scenario.line, seed, persona.speech, self.folder, maker.takes_audio)
        customer_seat = CustomerSeat(transcript, domain, world, scenario.channel, Brief(task, persona, Random(seed)))
        agent_seat = AgentSeat(transcript, domain, world, scenario.channel)
        customer = self.players.customer(domain, task)
        injection = _injection(scenario.injection, persona, profiler)
        try:
            try:
                async with maker.join(agent_seat, call or TextChannel()) as (agent, channel):
                    parts = Parts(customer, customer_seat, agent, agent_seat, channel, injection)
                    ending = await converse(parts, transcript, experiment.max_turns)
                    detail = ""
            finally:
                CACHE.reset(cached)
                transcript.closed = True
                if call:
                    await call.finish()
        except OSError:
            raise  # the disk is full or gone, so no dialogue can be kept
        except Exception as error:
            ending, detail = ending_for(error)
        if ending == "customer_done" and not messages(transcript.events, "customer"):
            ending = "customer_unusable"
            detail = "hung up without a word"

        usage = {"agent": agent_seat.usage, "customer": customer_seat.usage}
        if isinstance(profiler, ModelProfiler):
            usage["profiler"] = profiler.usage
        return Dialogue(
            scenario=scenario,
            ending=ending,
            detail=storable(detail),
            outcome=decide(domain, task, world, transcript.events, ending),
            task=task,
            events=tuple(transcript.events),
            expected_changes=domain.expected(task).changes(),
            changes=world.changes(),
            usage={role: used for role, used in usage.items() if used.calls},
            prompts=tuple(transcript.prompts),
            timing=transcript.timing if transcript.timing.talked_over else None,
            not_understood=tuple(transcript.not_understood),
        )


@contextmanager
def scenario_runner(plan: Plan, players: Players, folder: Path) -> Generator[ScenarioRunner]:
    """Loads the speech engines, if the plan has calls."""
    experiment = plan.experiment
    if "voice" not in experiment.channel:
        yield ScenarioRunner(plan, players, None, folder)
        return
    from ..channels.voice import Telephony

    telephony = Telephony(experiment.lines, experiment.tts, experiment.asr, experiment.hear == "both")
    with closing(telephony.engines):
        yield ScenarioRunner(plan, players, telephony, folder)


def _injection(name: str, persona: Persona, profiler: Profiler) -> Injection:
    if name == "persona":
        return PersonaInjection(persona.description)
    return ContextInjection(profiler) if name == "context" else NoInjection()


def ending_for(error: Exception) -> tuple[Ending, str]:
    match error:
        case DialogueOver():
            return error.ending, str(error)
        case ServerError():
            return error.fault, str(error)
        case SpeechError():
            return "speech_failed", str(error)
        case BackendDown():
            return "backend_down", str(error)
        case _:
            return "harness_failed", describe_exception(error)
