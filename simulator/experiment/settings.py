"""An experiment: what to run. The keys of its file are the flags of `mmtau run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from ...domains.domain import Domain
from ...domains.loading import BUILT_IN
from ...domains.tau2 import sole_domain
from ...inputs.errors import InputError
from ...inputs.files import read_data
from ...inputs.forms import AnyCase, CommaSeparated, describe_problems, optional, split_commas, validate
from ...models.messages import Api
from ...models.prices import Price
from ...models.protocols import ToolProtocol
from ...models.roles import Role
from ...personas.injections import InjectionName
from ...values.language import DEFAULT_CODE
from ..channels.line import Line
from ..channels.settings import DEFAULT_TTS, VoiceSettings
from ..channels.voices import Voice
from ..language.loading import load_language
from ..players.lineup import Lineup
from ..players.registry import parse_player
from ..records.dialogue import ChannelName
from ..records.events import FaultKind
from ..records.fingerprint import Fingerprint
from ..records.folder import Run
from ..records.manifest import Scoring
from .costs import unpriced_models
from .fingerprint import voice_parts
from .parts import BatchSettings, DialogueSettings, DomainSettings, JudgeSettings, PlanSettings, Settings
from .paths import with_paths


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _by_name(prices: Any) -> Any:
    """From flags, each is `NAME=IN/OUT`."""
    if not isinstance(prices, str | list | tuple):
        return prices
    if not all("=" in str(entry) for entry in split_commas(prices)):
        raise ValueError("write each as NAME=IN/OUT, in dollars for a million tokens: my-model=2/8.")
    return dict(entry.rsplit("=", 1) for entry in split_commas(prices))


Name = Annotated[str, BeforeValidator(_as_text)]
_OF_ONE_RUN = (
    "until_decided",
    "limit",
    "failed",
    "only",
    "out",
    "require",
    "must_pass",
    "against",
    "cache",
    "cluster",
    "max_cost",
)


class Experiment(Scoring):
    """All the settings of a run, as a user writes them. A wrong one raises InputError."""

    domain: CommaSeparated[Name] = Field(default=BUILT_IN, min_length=1)
    data: Path | None = None
    split: str | None = None
    task: CommaSeparated[str] = ()
    tag: CommaSeparated[str] = optional(())
    task_file: Path | None = optional()
    limit: int | None = Field(default=None, ge=1)
    failed: Path | None = optional()
    only: CommaSeparated[str] = optional(())
    """The ids of the only dialogues to play. `evaluate` fills them in from `failed`."""
    strict_ids: bool = False
    distractors: int = Field(default=0, ge=0, le=500)
    pool: Path | None = None

    persona: CommaSeparated[Name] = Field(default=("none",), min_length=1)
    injection: CommaSeparated[AnyCase[InjectionName]] = Field(default=("none",), min_length=1)
    channel: CommaSeparated[AnyCase[ChannelName]] = Field(default=("text",), min_length=1)
    tool_faults: CommaSeparated[AnyCase[FaultKind | Literal["none"]]] = optional(())
    language: CommaSeparated[Name] = optional(())
    voice: CommaSeparated[Voice] = optional(())
    trials: int = Field(default=1, ge=1)

    agent: CommaSeparated[Role] = Field(default_factory=lambda: (Role(model="baseline"),), min_length=1)
    customer: Role = Field(default_factory=lambda: Role(model="scripted"))
    judge: CommaSeparated[Role] = Field(default_factory=lambda: (Role(model="rules"),), min_length=1)
    profiler: Role | None = None
    metric: CommaSeparated[Path] = ()

    line: CommaSeparated[Line] = Field(default_factory=lambda: (Line.model_validate("phone"),), min_length=1)
    snr: CommaSeparated[Annotated[float, Field(ge=-20, le=100)]] = ()
    tts: str = DEFAULT_TTS
    asr: str = "whisper"
    hear: AnyCase[Literal["customer", "both"]] = "customer"
    audio: AnyCase[Literal["auto", "now", "later"]] = optional("auto")

    send_audio: bool = False
    tools_at: str = "127.0.0.1"
    twin: Path | None = None
    against: Path | None = None

    seed: int = 0
    max_turns: int = Field(default=40, ge=1)
    timeout: float = Field(default=300, gt=0)
    """Seconds that a player may take over one reply, and a server over one request."""
    tool_protocol: AnyCase[ToolProtocol] = "native"
    api: AnyCase[Api] | None = None
    price: Annotated[dict[str, Price], BeforeValidator(_by_name)] = Field(default_factory=dict[str, Price])
    max_cost: float | None = Field(default=None, gt=0)
    until_decided: bool = optional(False)
    cache: Path | None = None
    cluster: str | None = None
    concurrency: int = Field(default=8, ge=1, le=4096)
    out: Path | None = None

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
            if self.data and "domain" not in self.model_fields_set and (domain := sole_domain(self.data)):
                settings["domain"] = domain
                super().__init__(**settings)
        except ValidationError as error:
            raise InputError(describe_problems(error)) from None

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        if self.task and self.limit:
            raise ValueError("task and limit both choose the tasks. Keep one.")
        if self.task_file and len(self.domain) > 1:
            raise ValueError("task_file holds the tasks of one domain. Say which, with --domain.")
        if self.cluster and self.tools_at != "127.0.0.1":
            raise ValueError(
                "tools_at is one machine's address, and a cluster's workers each serve their own. Keep one."
            )
        if self.cache and self.cluster:
            raise ValueError("cache is a folder on this machine, which a cluster's workers cannot see. Keep one.")
        if self.until_decided and not (self.require or self.must_pass or self.against or len(self.agent) > 1):
            raise ValueError("until_decided needs something to decide. Give --require, --against or a second --agent.")
        if self.until_decided and (self.failed or self.only):
            raise ValueError("until_decided needs a random order of whole tasks, which --failed is not. Keep one.")
        self._check_agents_without_text()
        _check_distinct("agents", [agent.label for agent in self.agent])
        _check_distinct("lines", [line.name for line in self.lines])
        _check_distinct("voices", [voice.name for voice in self.voice])
        if self.voice and "voice" not in self.channel:
            raise ValueError("a voice is for calls. Give --channel voice, or text,voice.")
        return self

    def _check_agents_without_text(self) -> None:
        is_live = any(parse_player(role, "agent").abilities.is_real_time for role in self.agent)
        if is_live and set(self.injection) != {"none"}:
            raise ValueError("an agent in a live call cannot be sent a profile. Leave --injection out.")
        if all(_takes_text(role) for role in self.agent):
            if self.twin:
                raise ValueError(
                    "twin is for an agent that only takes calls. Any other plays text with --channel text,voice."
                )
            return
        if "voice" not in self.channel or ("text" in self.channel) != bool(self.twin):
            raise ValueError(
                "a ws://, livekit: or pipecat: agent only takes calls. Give it --channel voice, "
                "or --channel text,voice with --twin and a text run of the same agent."
            )

    def settled(self, role: Role) -> Role:
        """The role, with the experiment's price, protocol, API and time limit where it has none of its own."""
        defaults = {
            "price": next((price for name, price in self.price.items() if role.is_called(name)), None),
            "tool_protocol": self.tool_protocol,
            "api": self.api,
            "timeout": self.timeout,
            "send_audio": self.send_audio or not _takes_text(role),
        }
        return role.model_copy(update={key: value for key, value in defaults.items() if getattr(role, key) is None})

    def unpriced(self) -> list[str]:
        """The models that would be called, and whose price is unknown."""
        return unpriced_models(parts_of(self))

    def load_domains(self) -> list[Domain]:
        """The domains that it names, with their data and distractors."""
        return parts_of(self).domains.load()

    def voice_settings(self) -> dict[str, Any]:
        """All that shapes what is heard."""
        return Fingerprint(tuple(voice_parts(parts_of(self).voice))).stored()

    @property
    def channels(self) -> tuple[tuple[ChannelName, str | None], ...]:
        """Text once, and voice once with each line."""
        found: list[tuple[ChannelName, str | None]] = []
        for channel in self.channel:
            if channel == "voice":
                found.extend((channel, line.name) for line in self.lines)
            else:
                found.append((channel, None))
        return tuple(found)

    @property
    def lines(self) -> list[Line]:
        """Each line at each noise level."""
        if not self.snr:
            return list(self.line)
        return [line.at_snr(snr) for line in self.line for snr in self.snr]


def parts_of(experiment: Experiment) -> Settings:
    """Splits an experiment into the settings of each step."""
    voice = voice_of(experiment)
    names = [tuple(each and each.name for each in voice.voices_for(language)) for language in voice.languages]
    return Settings(
        domains=DomainSettings(
            names=experiment.domain,
            data=experiment.data,
            split=experiment.split,
            task_file=experiment.task_file,
            strict_ids=experiment.strict_ids,
            distractors=experiment.distractors,
            pool=experiment.pool,
            seconds=experiment.timeout,
            seed=experiment.seed,
        ),
        plan=PlanSettings(
            tasks=experiment.task,
            limit=experiment.limit,
            must_pass=experiment.must_pass,
            personas=experiment.persona,
            injections=experiment.injection,
            channels=experiment.channels,
            trials=experiment.trials,
            only=experiment.only,
            may_stop_early=experiment.until_decided,
            tags=experiment.tag,
            faults=tuple(None if kind == "none" else kind for kind in experiment.tool_faults) or (None,),
            callers=tuple(zip(voice.languages, names, strict=True)),
            seed=experiment.seed,
        ),
        lineup=Lineup(
            agents=tuple(parse_player(experiment.settled(role), "agent") for role in experiment.agent),
            customer=parse_player(experiment.settled(experiment.customer), "customer"),
            uses_profiles="context" in experiment.injection,
            profiler=experiment.profiler and experiment.settled(experiment.profiler),
            tools_at=experiment.tools_at,
        ),
        dialogue=DialogueSettings(
            seed=experiment.seed, max_turns=experiment.max_turns, cache=experiment.cache and experiment.cache.absolute()
        ),
        voice=voice if "voice" in experiment.channel else None,
        judges=JudgeSettings(roles=tuple(map(experiment.settled, experiment.judge)), metrics=experiment.metric),
        batch=BatchSettings(
            out=experiment.out,
            concurrency=experiment.concurrency,
            max_cost=experiment.max_cost,
            cluster=experiment.cluster,
            twin=experiment.twin,
        ),
        priced=tuple(experiment.price),
        written=experiment.model_dump(mode="json"),
    )


def settings_of(run: Run) -> dict[str, Any]:
    """The settings of a stored run that say how its dialogues were played, for playing some of them again."""
    return {key: value for key, value in run.manifest.experiment.items() if key not in _OF_ONE_RUN}


def voice_of(experiment: Experiment) -> VoiceSettings:
    """How its calls would sound, whether or not it has any."""
    languages = tuple(map(load_language, experiment.language or [DEFAULT_CODE]))
    codes = [language.code for language in languages]
    if len(set(codes)) < len(codes):
        raise InputError(f"Two languages have the same code: {', '.join(codes)}. Keep one.")
    for voice in experiment.voice:
        if voice.only_language not in (None, *codes):
            raise InputError(f"The voice {voice.name} speaks only {voice.only_language}. Add that to --language.")
    engines = (experiment.tts, experiment.asr, experiment.hear)
    return VoiceSettings(tuple(experiment.lines), *engines, experiment.voice, languages, experiment.audio)


def read_experiment(path: Path | None, flags: Mapping[str, Any]) -> Experiment:
    """The file's settings, under any flags that were given."""
    written: dict[str, Any] = {}
    if path:
        settings = validate(dict[str, Any], read_data(path), path)
        try:
            from_file = Experiment(**settings)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        keys = from_file.model_fields_set
        written = {key: with_paths(key, getattr(from_file, key), path.parent.joinpath) for key in keys}
    if flags.keys() & {"task", "limit"}:
        written = {key: value for key, value in written.items() if key not in ("task", "limit")}
    return Experiment(**(written | dict(flags)))


def _takes_text(role: Role) -> bool:
    return parse_player(role, "agent").abilities.takes_text


def _check_distinct(what: str, names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two {what} are both called {name!r}. Give each its own `name`.")
