"""An experiment: what to run. The keys of its file are the flags of `mmtau run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from ...domains.domain import Domain
from ...domains.loading import BUILT_IN, is_folder, load_domain
from ...inputs.errors import InputError, suggest
from ...inputs.files import read_data
from ...inputs.forms import AnyCase, CommaSeparated, describe_problems, split_commas, validate
from ...inputs.user_code import PYTHON_PREFIX, source_digest
from ...models.endpoints import is_model_name
from ...models.messages import Api
from ...models.prices import Price
from ...models.protocols import ToolProtocol
from ...models.roles import Role
from ...personas.injections import InjectionName
from ..channels.line import Line
from ..records.dialogue import ChannelName
from ..records.manifest import Scoring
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


class Experiment(Scoring):
    domain: CommaSeparated[Name] = Field(default=BUILT_IN, min_length=1)
    data: Path | None = None
    split: str | None = None
    task: CommaSeparated[str] = ()
    limit: int | None = Field(default=None, ge=1)
    strict_ids: bool = False
    distractors: int = Field(default=0, ge=0, le=500)
    pool: Path | None = None

    persona: CommaSeparated[Name] = Field(default=("none",), min_length=1)
    injection: CommaSeparated[AnyCase[InjectionName]] = Field(default=("none",), min_length=1)
    channel: CommaSeparated[AnyCase[ChannelName]] = Field(default=("text",), min_length=1)
    trials: int = Field(default=1, ge=1)

    agent: CommaSeparated[Role] = Field(default_factory=lambda: (Role(model="baseline"),), min_length=1)
    customer: Role = Field(default_factory=lambda: Role(model="scripted"))
    judge: CommaSeparated[Role] = Field(default_factory=lambda: (Role(model="rules"),), min_length=1)
    profiler: Role | None = None
    metric: CommaSeparated[Path] = ()

    line: CommaSeparated[Line] = Field(default_factory=lambda: (Line.model_validate("phone"),), min_length=1)
    snr: CommaSeparated[Annotated[float, Field(ge=-20, le=100)]] = ()
    tts: str = "piper"
    asr: str = "whisper"
    hear: AnyCase[Literal["customer", "both"]] = "customer"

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
    cache: Path | None = None
    cluster: str | None = None
    concurrency: int = Field(default=8, ge=1, le=4096)
    out: Path | None = None

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(describe_problems(error)) from None

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        if self.task and self.limit:
            raise ValueError("task and limit both choose the tasks. Keep one.")
        if self.cluster and self.tools_at != "127.0.0.1":
            raise ValueError(
                "tools_at is one machine's address, and a cluster's workers each serve their own. Keep one."
            )
        if self.cache and self.cluster:
            raise ValueError("cache is a folder on this machine, which a cluster's workers cannot see. Keep one.")
        calls = any(role.way_in == "ws" for role in self.agent)
        if calls and ("voice" not in self.channel or ("text" in self.channel) != bool(self.twin)):
            raise ValueError(
                "a ws:// agent only takes calls. Give it --channel voice, "
                "or --channel text,voice with --twin and a text run of the same agent."
            )
        if calls and set(self.injection) != {"none"}:
            raise ValueError("a ws:// agent cannot be sent a profile. Leave --injection out.")
        if self.twin and not calls:
            raise ValueError("twin is for a ws:// agent. Any other plays text itself, with --channel text,voice.")
        for what, names in (("agents", [a.label for a in self.agent]), ("lines", [x.name for x in self.lines])):
            if twice := {name for name in names if names.count(name) > 1}:
                raise ValueError(f"two {what} are both called {twice.pop()!r}. Give each its own `name`.")
        return self

    def settled(self, role: Role) -> Role:
        """The role, with the experiment's price, protocol, API and time limit where it has none of its own."""
        price = next((price for name, price in self.price.items() if role.is_called(name)), None)
        defaults = {"price": price, "tool_protocol": self.tool_protocol, "api": self.api, "timeout": self.timeout}
        defaults |= {"send_audio": self.send_audio or role.way_in == "ws"}
        return role.model_copy(update={key: value for key, value in defaults.items() if getattr(role, key) is None})

    def unpriced(self) -> list[str]:
        """The models that would be called, and whose price is unknown."""
        return [role.label for role in chat_models(self) if not role.known_price()] + speech_models(self)

    def load_domains(self) -> list[Domain]:
        """Beside built-in domains, `data` and `split` pass your own ones by."""
        mixed = not all(map(is_folder, self.domain))
        domains = [
            load_domain(name, strict_ids=self.strict_ids)
            if mixed and is_folder(name)
            else load_domain(name, self.data, split=self.split, strict_ids=self.strict_ids)
            for name in self.domain
        ]
        if not self.distractors:
            return domains
        from .distractors import with_distractors

        return [with_distractors(domain, self.distractors, self.pool, self.seed) for domain in domains]

    def voice_settings(self) -> dict[str, Any]:
        """All that shapes what is heard."""
        if "voice" not in self.channel:
            return {}
        settings = self.model_dump(include={"tts", "asr", "hear"})
        own = {name: engine for name, engine in settings.items() if engine.startswith(PYTHON_PREFIX)}
        settings |= {f"the code of {name}": source_digest(engine) for name, engine in own.items()}
        return settings | {f"line {line.name}": line.model_dump(mode="json") for line in self.lines}

    @property
    def channels(self) -> tuple[tuple[ChannelName, str | None], ...]:
        lines = [line.name for line in self.lines]
        return tuple((channel, line) for channel in self.channel for line in (lines if channel == "voice" else [None]))

    @property
    def lines(self) -> list[Line]:
        return [line.at_snr(snr) for line in self.line for snr in self.snr] or list(self.line)


def chat_models(experiment: Experiment) -> list[Role]:
    """The roles that a language model would play, settled."""
    roles = [*experiment.agent, experiment.customer, *experiment.judge]
    if experiment.profiler and "context" in experiment.injection:
        roles.append(experiment.profiler)
    return [experiment.settled(role) for role in roles if is_model_name(role.reference)]


def unused_prices(experiment: Experiment) -> list[str]:
    """A warning for each price that names no model of the run. One file of prices may serve many runs."""
    models = chat_models(experiment)
    unused = [name for name in experiment.price if not any(role.is_called(name) for role in models)]
    known = [role.label for role in models]
    return [f"The price of {name!r} is not used, as no model is called that. {suggest(name, known)}" for name in unused]


def speech_models(experiment: Experiment) -> list[str]:
    """The speech engines on a server that would be used."""
    if "voice" not in experiment.channel:
        return []
    return [name for name in (experiment.tts, experiment.asr) if is_model_name(name)]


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
