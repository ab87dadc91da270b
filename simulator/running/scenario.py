"""Playing one scenario, from a fresh world to its record."""

from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

from ...domains.domain import Domain
from ...domains.task import Task
from ...domains.tools import BackendDown, DomainFailed
from ...inputs.keys import HIDDEN, keys_at_hand
from ...inputs.threads import in_own_thread
from ...models.plain_json import storable
from ...models.reply_cache import CACHE, ReplyCache
from ...personas.injections import ContextInjection, Injection, ModelProfiler, NoInjection, PersonaInjection, Profiler
from ...personas.persona import Persona, as_in_task, with_lines
from ...values.language import DEFAULT_CODE, Language, spoken_in
from ..calls.slots import CallSlots
from ..channels.channel import TextChannel
from ..channels.settings import VoiceSettings
from ..dialogue.forking import ForkTranscript, Opening, from_record
from ..dialogue.loop import Parts, converse
from ..dialogue.outcome import decide
from ..dialogue.seats import AgentSeat, Brief, Customer, CustomerSeat, transcript_of
from ..dialogue.tool_faults import ToolFault
from ..dialogue.transcript import Transcript
from ..experiment.parts import DialogueSettings
from ..experiment.plan import Plan
from ..players.directed import directed, ploy_in, pressure_in
from ..players.lineup import Players
from ..players.player import CallMaker, Maker
from ..records.dialogue import Dialogue, NormalEnding, Scenario, messages
from .batch import OnEvent
from .endings import End, with_customer_blamed, with_hung_tool_blamed

if TYPE_CHECKING:
    from ..channels.voice import Telephony, VoiceChannel


T = TypeVar("T")


@dataclass(frozen=True)
class ScenarioRunner:
    """Plays a plan's scenarios in this process."""

    settings: DialogueSettings
    plan: Plan
    players: Players
    telephony: "Telephony | None"
    folder: Path
    """Where the audio goes."""
    call_slots: CallSlots = field(default_factory=CallSlots)

    async def play(
        self, scenario: Scenario, on_event: OnEvent | None = None, opening: Opening | None = None
    ) -> Dialogue:
        """With an `opening` it plays a fork, and raises Unfaithful if that does not begin as its parent did."""
        language = self.plan.languages[scenario.language or DEFAULT_CODE]
        with spoken_in(language):
            return await self._play(scenario, language, on_event, opening)

    async def _play(
        self, scenario: Scenario, language: Language, on_event: OnEvent | None, opening: Opening | None
    ) -> Dialogue:
        selection = self.plan.selections[scenario.domain]
        domain = selection.domain
        task = selection.tasks[scenario.task].in_language(language.code)
        persona = with_lines(as_in_task(self.plan.personas[scenario.persona], task.persona), language.lines)
        # Not seeded by agent, injection or channel, so that all of them meet the same customer.
        trial = opening.parent.trial if opening else scenario.trial
        seed = f"{self.settings.seed}/{scenario.domain}/{scenario.task}/{scenario.persona}/{trial}"

        try:
            world = await _domains_own(domain, partial(domain.start, task))
        except DomainFailed as failure:
            return Dialogue(
                scenario=scenario, ending="domain_failed", detail=str(failure), outcome=None, task=task, events=()
            )
        tell = on_event and partial(on_event, scenario)
        transcript = ForkTranscript(opening, self.folder, tell) if opening else Transcript(self.folder, tell)
        customer_seat = CustomerSeat(transcript, domain, world, scenario.channel, Brief(task, persona, Random(seed)))
        agent_seat = AgentSeat(transcript, domain, world, scenario.channel)
        if scenario.fault:
            transcript.fault = ToolFault.drawn(scenario.fault, task, world, seed)
        ploy = ploy_in(persona, domain, task)
        customer = directed(self.players.customer.make(customer_seat), task.script, ploy)
        profiler = self.players.new_profiler(scenario.agent)
        injection = _injection(scenario.injection, persona, profiler)
        call = self._call(scenario, persona, language, seed)
        if call:
            call.recordings = [(turn.said.strip(), Path(turn.audio)) for turn in task.script if turn.audio]
        maker = self.players.agents[scenario.agent]

        try:
            try:
                with self._cached_replies(seed):
                    end = End(await self._talk(customer, customer_seat, maker, agent_seat, call, injection))
            finally:
                transcript.closed = True
                if call:
                    await call.finish()
        except OSError:
            raise  # the disk is full or gone, so no dialogue can be kept
        except Exception as error:
            end = End.by(error)
        if isinstance(transcript, ForkTranscript):
            transcript.check_faithful(f"{end.ending} {end.detail}".strip())
        if end.ending == "customer_done" and not messages(transcript.events, "customer"):
            end = End("customer_unusable", "hung up without a word")
        end = with_hung_tool_blamed(end, world)
        try:
            outcome = await _domains_own(domain, partial(decide, domain, task, world, transcript.events, end.ending))
            if outcome and outcome.passed is False and transcript.customer_failure:
                end = with_customer_blamed(end, transcript.customer_failure, task, world)
                outcome = await _domains_own(
                    domain, partial(decide, domain, task, world, transcript.events, end.ending)
                )
            expected_changes = await _domains_own(domain, partial(_expected_changes, domain, task, end))
        except (DomainFailed, BackendDown) as failure:
            end = End.by(failure)
            outcome = None
            expected_changes = {}

        usage = {"agent": agent_seat.usage, "customer": customer_seat.usage}
        if isinstance(profiler, ModelProfiler):
            usage["profiler"] = profiler.usage
        dialogue = Dialogue(
            scenario=scenario,
            ending=end.ending,
            detail=storable(end.detail),
            traceback=end.traceback,
            outcome=outcome,
            task=task,
            events=tuple(transcript.events),
            expected_changes=expected_changes,
            changes=world.changes(),
            usage={role: used for role, used in usage.items() if used.calls},
            prompts=tuple(transcript.prompts),
            timing=transcript.timing if transcript.timing.tracks else None,
            not_understood=tuple(transcript.not_understood),
            parent=opening and opening.parent,
            pressure=pressure_in(transcript.events, ploy),
        )
        return _without_keys(dialogue)

    async def _talk(
        self,
        customer: Customer,
        customer_seat: CustomerSeat,
        maker: Maker,
        agent_seat: AgentSeat,
        call: "VoiceChannel | None",
        injection: Injection,
    ) -> NormalEnding:
        """In a live call, or else turn by turn."""
        max_turns = self.settings.max_turns
        if isinstance(maker, CallMaker) and call:
            from .live_calls import LiveCall

            live = LiveCall(customer, customer_seat, maker, agent_seat, call)
            return await live.play(self.call_slots, max_turns)
        transcript = transcript_of(agent_seat)
        async with maker.join(agent_seat, call or TextChannel()) as (agent, channel):
            parts = Parts(customer, customer_seat, agent, agent_seat, channel, injection)
            if isinstance(transcript, ForkTranscript):
                parts = from_record(parts, transcript, bool(call) and maker.player.is_sent_audio)
            return await converse(parts, transcript, max_turns)

    def _call(self, scenario: Scenario, persona: Persona, language: Language, seed: str) -> "VoiceChannel | None":
        if not self.telephony or not scenario.line:
            return None
        from ..channels.voice import Caller

        agent = self.players.agents[scenario.agent].player
        pronunciations = self.plan.selections[scenario.domain].domain.pronunciations.get(language.code, {})
        caller = Caller(seed, persona.speech, language, scenario.voice, pronunciations)
        return self.telephony.call(scenario.line, caller, self.folder, agent.is_sent_audio)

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


async def _domains_own(domain: Domain, step: Callable[[], T]) -> T:
    """A user's set-up steps, tools and assertions may block."""
    return step() if domain.built_in_tools else await in_own_thread(step)


def _expected_changes(domain: Domain, task: Task, end: End) -> dict[str, Any]:
    """A tool that has just hung is not tried again."""
    return {} if end.ending == "domain_failed" else domain.expected(task).changes()


def _without_keys(dialogue: Dialogue) -> Dialogue:
    """A player or a tool may echo one."""
    keys = keys_at_hand()
    record = dialogue.model_dump_json() if keys else ""
    if not any(key in record for key in keys):
        return dialogue
    for key in keys:
        record = record.replace(key, HIDDEN)
    return Dialogue.model_validate_json(record).model_copy(update={"scenario": dialogue.scenario})


def _injection(name: str, persona: Persona, profiler: Profiler) -> Injection:
    if name == "persona":
        return PersonaInjection(persona.description)
    if name == "context":
        return ContextInjection(profiler)
    return NoInjection()
