"""What makes a run the same run: all that shapes its dialogues, in typed parts.

Two runs are compared on the parts that both have, so a run may gain tasks, agents and conditions. Within a part every
field counts. A new field needs a default: a run that was stored without it is read as having that.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Self

from .events import Stored


@dataclass(frozen=True)
class Key:
    """What a field is called in run.json and in messages. `{}` stands for the name of its part."""

    words: str
    is_digest: bool = False


class Part(Stored):
    name: str = ""

    def stored(self) -> dict[str, Any]:
        """As run.json keeps it, without the fields that are at their default."""
        values = self.model_dump(exclude_defaults=True)
        keys = _keys_of(type(self))
        return {key.words.format(self.name): values[field] for field, key in keys.items() if field in values}

    @classmethod
    def read(cls, stored: Mapping[str, Any], name: str = "") -> Self | None:
        """None if the run has no such part."""
        values: dict[str, Any] = {}
        for field, key in _keys_of(cls).items():
            words = key.words.format(name)
            if words in stored:
                values[field] = stored[words]
            elif cls.model_fields[field].is_required():
                return None
        return cls.model_construct(name=name, **values)


class RunPart(Part):
    strict_ids: Annotated[bool | None, Key("strict_ids")] = None
    seed: Annotated[int, Key("seed")]
    max_turns: Annotated[int | None, Key("max_turns")] = None


class PlayerPart(Part):
    role: Annotated[dict[str, Any], Key("{}")]
    tool_protocol: Annotated[str | None, Key("tool protocol of {}")] = None
    code: Annotated[str | None, Key("the code of {}", is_digest=True)] = None
    prompt: Annotated[str | None, Key("the prompt of {}", is_digest=True)] = None


class AgentPart(PlayerPart):
    """Apart from the customer's, as comparing runs expects it to differ."""


class AgentHearingPart(Part):
    is_sent_audio: Annotated[bool, Key("send_audio of {}")]


class ProfilerPart(Part):
    role: Annotated[dict[str, Any] | None, Key("profiler")]


class PromptPart(Part):
    """A prompt that is no player's own: the profiler's, or an addition to a player's."""

    prompt: Annotated[str, Key("the prompt of {}", is_digest=True)]


class PersonaPart(Part):
    persona: Annotated[str, Key("the persona {}", is_digest=True)]


class VoicePart(Part):
    tts: Annotated[str, Key("tts")]
    asr: Annotated[str, Key("asr")]
    hear: Annotated[str, Key("hear")]
    tts_code: Annotated[str | None, Key("the code of tts", is_digest=True)] = None
    asr_code: Annotated[str | None, Key("the code of asr", is_digest=True)] = None


class LinePart(Part):
    line: Annotated[dict[str, Any], Key("line {}")]


class CallerVoicePart(Part):
    voice: Annotated[str, Key("the voice {}", is_digest=True)]


class LanguagePart(Part):
    """A user's own."""

    language: Annotated[str, Key("the language {}", is_digest=True)]


class PronunciationsPart(Part):
    """Those of a user's own domain."""

    words: Annotated[str | None, Key("the pronunciations of {}", is_digest=True)] = None


class DomainPart(Part):
    policy: Annotated[str, Key("the policy of {}", is_digest=True)]
    tools: Annotated[str, Key("the tools of {}", is_digest=True)]
    code: Annotated[str | None, Key("the code of {}", is_digest=True)] = None
    database: Annotated[str, Key("the database of {}", is_digest=True)]


class TaskPart(Part):
    task: Annotated[str, Key("the {}", is_digest=True)]

    @staticmethod
    def name_of(domain: str, task: str) -> str:
        return f"{domain} task {task}"


class RecordPart(Part):
    """One record of a suite of tool calls."""

    record: Annotated[str, Key("the record {}", is_digest=True)]


@dataclass(frozen=True)
class Change:
    """One field of a part, in which two runs differ."""

    part: Part
    field: str
    was: Any

    @property
    def what(self) -> str:
        return self._key.words.format(self.part.name)

    @property
    def is_of_agent(self) -> bool:
        return isinstance(self.part, AgentPart | AgentHearingPart)

    def __str__(self) -> str:
        if self._key.is_digest:
            return f"{self.what} has changed"
        return f"{self.what} was {self.was} and is now {getattr(self.part, self.field)}"

    @property
    def _key(self) -> Key:
        return _keys_of(type(self.part))[self.field]


@dataclass(frozen=True)
class Fingerprint:
    """All the parts of one run."""

    parts: tuple[Part, ...]

    def stored(self) -> dict[str, Any]:
        """The `settings` of run.json."""
        return {words: value for part in self.parts for words, value in part.stored().items()}

    def digests(self) -> dict[str, str | None]:
        """What must be the same on another machine, where paths differ."""
        found: dict[str, str | None] = {}
        for part in self.parts:
            for field, key in _keys_of(type(part)).items():
                if key.is_digest:
                    found[key.words.format(part.name)] = getattr(part, field)
        return found

    def changes_since(self, before: "Fingerprint") -> Iterator[Change]:
        earlier_parts = {(type(part), part.name): part for part in before.parts}
        for part in self.parts:
            earlier = earlier_parts.get((type(part), part.name))
            if earlier is None:
                continue
            for field in _keys_of(type(part)):
                if getattr(earlier, field) != getattr(part, field):
                    yield Change(part, field, getattr(earlier, field))


@cache
def _keys_of(part: type[Part]) -> dict[str, Key]:
    return {field: info.metadata[0] for field, info in part.model_fields.items() if field != "name"}
