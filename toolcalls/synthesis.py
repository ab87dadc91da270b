"""Records that a model writes and then grades. Later turns are tied to earlier ones by Anchor Linkage."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from jsonschema import Draft202012Validator
from pydantic import ValidationError

from ..domains.json_schema import dangling_references
from ..domains.tools import ToolSpec
from ..inputs.errors import InputError
from ..inputs.files import read_data, read_text
from ..inputs.tables import read_json_lines
from ..models.chat import ChatModel
from ..models.errors import ServerError
from ..models.messages import UserMessage
from ..models.plain_json import find_json
from ..models.protocols import strict_object
from ..models.roles import fill
from ..models.serving import check_serving
from ..models.usage import Usage
from ..models.workers import for_each
from ..simulator.experiment.distractors import Lookalikes
from .chat import prompt
from .reading import MAX_BYTES
from .records import Record, Structure, Turn, holds, values_in

GRADES = ("clarity", "naturalness", "success", "anchor")
PASS_MARK = 4
RELATED_TOOLS = 3
MOST_TURNS = 3
ANCHORS_SHOWN = 5
LONGEST_ANCHOR = 40


class Rejected(Exception):
    """Why an attempt gave no record, in a few words."""


@dataclass
class Writer:
    """Has a model write records about a pool's tools, and grade them."""

    model: ChatModel
    pool: Sequence[ToolSpec]
    usage: Usage = field(default_factory=Usage)
    anchored_by: Counter[str] = field(default_factory=Counter[str])

    def __post_init__(self) -> None:
        self._lookalikes = Lookalikes(self.pool)
        self._phrases = read_data(Path(__file__).with_name("prompts") / "synthesis.yaml")

    async def write(self, key: str, structure: Structure) -> Record:
        """One new record that has passed the checks.

        `key` is the record's id and its seed. Raises Rejected, or ServerError.
        """
        rng = Random(key)
        first = rng.choice(self.pool)
        tools = [first]
        if structure != "single-hop":
            tools += self._lookalikes.wrong_tools([first], RELATED_TOOLS, 0, rng)
        if any(dangling_references(tool.parameters) for tool in tools):
            raise Rejected("incomplete schema")
        turns: list[Turn] = []
        if structure == "multi-turn":
            for _ in range(rng.randint(2, MOST_TURNS)):
                turns.append(await self._turn(tools, "single-hop", turns))
        else:
            turns.append(await self._turn(tools, structure, turns))
        record = Record(id=key, tools=tuple(tools), turns=tuple(turns))
        await self._grade(record)
        candidates = self._lookalikes.hybrid(record.right_tools, rng)
        return record.model_copy(update={"tools": tuple(candidates)})

    async def _turn(self, tools: list[ToolSpec], structure: str, earlier: list[Turn]) -> Turn:
        """Each retry asks more firmly for an anchor. If the last still has none, one is put in front of its query."""
        anchors = _anchors(earlier)
        turn = None
        problem = Rejected()
        if earlier and not anchors:
            raise Rejected("no value to carry forward")
        for firmness, demand in enumerate(self._phrases["anchor"], 1):
            if earlier:
                history = _shown(earlier)
                anchor_demand = fill(demand, values=", ".join(anchors[:ANCHORS_SHOWN]), value=anchors[0])
            else:
                history = "None."
                anchor_demand = ""
            request = fill(
                prompt("synthesis"),
                structure=self._phrases["structure"][structure],
                tools="\n".join(json.dumps(tool.openai_schema()["function"]) for tool in tools),
                earlier=history,
                anchor=anchor_demand,
            )
            try:
                turn = _checked(await self._ask(request, _turn_schema(tools)), tools, structure)
            except Rejected as rejected:
                problem = rejected
                continue
            if not earlier:
                return turn
            if any(holds(turn.query, anchor) for anchor in anchors):
                self.anchored_by[f"attempt {firmness}"] += 1
                return turn
        if not turn:
            raise problem
        self.anchored_by["fallback"] += 1
        query = fill(self._phrases["fallback"], value=anchors[0], query=turn.query)
        return turn.model_copy(update={"query": query})

    async def _grade(self, record: Record) -> None:
        scale: dict[str, Any] = {"type": "integer", "enum": [1, 2, 3, 4, 5]}
        schema = strict_object(**dict.fromkeys(GRADES, scale))
        grades = await self._ask(f"{prompt('self-score')}\n\n{_shown(record.turns)}", schema)
        for name in GRADES:
            if name == "anchor" and len(record.turns) == 1:
                continue
            if grades.get(name) not in scale["enum"]:
                raise Rejected("unreadable grades")
            if grades[name] < PASS_MARK:
                raise Rejected(f"low {name}")

    async def _ask(self, request: str, schema: dict[str, Any]) -> dict[str, Any]:
        messages = [UserMessage(f"{request}\n\n{json.dumps(schema)}")]
        reply = await self.model.complete_as_json(messages, self, schema, strict=False)
        return find_json(reply.text) or {}


async def write_into(
    path: Path, writer: Writer, wanted: Mapping[str, Structure], concurrency: int, on_done: Callable[[], None]
) -> Counter[str]:
    """Attempts the wanted records that a file lacks, adding each as it is made. Returns how the attempts ended."""
    present = _ids_in(path)
    outcomes = Counter[str]()

    async def attempt(key: str) -> None:
        try:
            if key in present:
                outcomes["there already"] += 1
            else:
                _append(path, await writer.write(key, wanted[key]))
                outcomes["kept"] += 1
        except Rejected as reason:
            outcomes[f"rejected: {reason}"] += 1
        except ServerError as error:
            if error.is_lost_access:
                raise InputError(f"{error}\nThe records made so far are in {path}.") from None
            outcomes[f"server: {error.outcome}"] += 1
        on_done()

    try:
        await check_serving(writer.model, "writing")
        await for_each(wanted, attempt, concurrency)
    finally:
        await writer.model.close()
    return outcomes


def _ids_in(path: Path) -> set[str]:
    if not path.exists():
        return set()
    if not read_text(path, MAX_BYTES).endswith("\n") and list(read_json_lines(path, MAX_BYTES)):
        raise InputError(f"{path}: its last line has no line end. Add one, or choose another --out.")
    return {str(entry.get("id")) for _, entry in read_json_lines(path, MAX_BYTES)}


def _append(path: Path, record: Record) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{record.model_dump_json(exclude_defaults=True)}\n")


def _turn_schema(tools: Sequence[ToolSpec]) -> dict[str, Any]:
    text = {"type": "string"}
    calls = [
        strict_object(name={"enum": [tool.callable_name]}, arguments=tool.parameters, observation=text)
        for tool in tools
    ]
    return strict_object(query=text, actions={"type": "array", "items": {"anyOf": calls}}, answer=text)


def _checked(written: dict[str, Any], tools: Sequence[ToolSpec], structure: str) -> Turn:
    try:
        turn = Turn.model_validate(written).model_copy(update={"order": None})
    except ValidationError:
        raise Rejected("unreadable turn") from None
    schemas = {tool.callable_name: {"additionalProperties": False} | tool.parameters for tool in tools}
    for action in turn.actions:
        validator: Any = Draft202012Validator(schemas.get(action.name, False))
        if not validator.is_valid(action.arguments) or not action.observation:
            raise Rejected("invalid call")
    if turn.structure != structure or not (turn.query.strip() and turn.answer.strip()):
        raise Rejected("wrong structure")
    return turn


def _anchors(turns: Sequence[Turn]) -> list[str]:
    """Values from earlier turns: the latest first, what was returned before what was sent, and ids before words."""
    values = list[str]()
    for turn in reversed(turns):
        for action in turn.actions:
            values += values_in(action.observation)
            values += values_in(action.arguments)
    concrete = [value for value in dict.fromkeys(values) if len(value) <= LONGEST_ANCHOR]
    with_digits = [value for value in concrete if any(character.isdigit() for character in value)]
    return with_digits or concrete


def _shown(turns: Sequence[Turn]) -> str:
    return json.dumps([turn.model_dump(exclude_defaults=True) for turn in turns], ensure_ascii=False)
