"""OpenTelemetry's GenAI spans, as OTLP JSON or as its console exporter prints them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from ...domains.task import Task
from ...inputs.errors import InputError
from ...inputs.forms import expecting
from ...models.plain_json import object_at, plain_json, storable
from .blocks import as_list, as_text, first_of, plain_keys
from .chat import parts_of_messages
from .log import UNKNOWN_GOAL, Log, declared_tools
from .parts import Instruction, Part, Request, Result, Unread, instructions_in

Attributes = dict[str, Any]
_INPUT = "gen_ai.input.messages"
_OUTPUT = "gen_ai.output.messages"
_OPERATION = "gen_ai.operation.name"
_CONVERSATION = ("gen_ai.conversation.id", "session.id")
_WHOLE_RUNS = ("invoke_agent", "invoke_workflow")


@dataclass(frozen=True)
class _Exchange:
    """One request to a model, with its reply."""

    instructions: str
    sent: list[Part]
    returned: list[Part]
    attributes: Attributes


def is_telemetry(entry: dict[str, Any]) -> bool:
    """Whether an object is a span, or a batch of them."""
    keys = plain_keys(entry).keys()
    is_span = "attributes" in keys and bool(keys & {"context", "traceid"})
    return is_span or bool(keys & {"resourcespans", "resourcelogs"})


def logs_of_spans(entries: Iterable[tuple[str, dict[str, Any]]], path: Path) -> Iterator[Log]:
    """A dialogue for each conversation id, or else for each trace. Spans come in any order, so they wait on disk."""
    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE spans (trace, start, attributes)")
        store.execute("CREATE TABLE conversations (trace PRIMARY KEY, name)")
        for place, entry in entries:
            with expecting("OpenTelemetry's spans", place):
                for span in _spans_in(plain_keys(entry)):
                    _keep(store, span)
        rows = store.execute(
            "SELECT coalesce(name, trace) AS dialogue, attributes FROM spans LEFT JOIN conversations USING (trace) "
            "ORDER BY dialogue, start, spans.rowid"
        )
        for name, own in groupby(rows, lambda row: row[0]):
            yield _log(name, [json.loads(attributes) for _, attributes in own], f"{path}, {name}")


def _spans_in(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    batches = first_of(entry, "resourcespans", "resourcelogs")
    if batches is None:
        yield entry
    for batch in map(plain_keys, as_list(batches)):
        for scope in map(plain_keys, as_list(first_of(batch, "scopespans", "scopelogs"))):
            yield from map(plain_keys, as_list(first_of(scope, "spans", "logrecords")))


def _keep(store: sqlite3.Connection, span: dict[str, Any]) -> None:
    attributes = _attributes(span.get("attributes"))
    for event in as_list(span.get("events")):
        attributes = _attributes(object_at(event).get("attributes")) | attributes
    trace = storable(str(span.get("traceid") or object_at(span, "context").get("trace_id")))
    if name := first_of(attributes, *_CONVERSATION):
        store.execute("INSERT OR IGNORE INTO conversations VALUES (?, ?)", (trace, storable(str(name))))
    if attributes.keys() & {_OPERATION, _INPUT, _OUTPUT, "gen_ai.request.model"}:
        start = str(first_of(span, "starttimeunixnano", "timeunixnano", "starttime")).zfill(20)
        store.execute("INSERT INTO spans VALUES (?, ?, ?)", (trace, start, json.dumps(attributes)))


def _attributes(written: Any) -> Attributes:
    if isinstance(written, dict):
        return object_at(written)
    return {pair["key"]: _any_value(plain_keys(pair.get("value"))) for pair in as_list(written)}


def _any_value(value: dict[str, Any]) -> Any:
    if "arrayvalue" in value:
        return [_any_value(plain_keys(item)) for item in as_list(value["arrayvalue"].get("values"))]
    if "kvlistvalue" in value:
        return _attributes(value["kvlistvalue"].get("values"))
    if "intvalue" in value:
        return int(value["intvalue"])
    return next(iter(value.values()), None)


def _log(name: str, spans: Sequence[Attributes], place: str) -> Log:
    with_content = [span for span in spans if span.keys() & {_INPUT, _OUTPUT}]
    if not with_content:
        raise InputError(
            f"{place}: its spans have no {_INPUT}. Have your instrumentation record the content of messages, "
            "under the latest GenAI conventions."
        )
    requests = [span for span in with_content if span.get(_OPERATION) not in _WHOLE_RUNS]
    exchanges = [_exchange(span, place) for span in requests or with_content]
    fullest = max(exchanges, key=lambda exchange: len(exchange.sent))
    parts = _with_tool_spans(_merged(exchanges, fullest.instructions), spans)
    model = first_of(fullest.attributes, "gen_ai.request.model", "gen_ai.response.model")
    return Log(
        Task(id=name, goal=UNKNOWN_GOAL),
        parts,
        agent=str(model) if model else None,
        policy=fullest.instructions,
        tools=declared_tools(_listed(fullest.attributes, "gen_ai.tool.definitions", place), place),
    )


def _listed(span: Attributes, key: str, place: str) -> list[Any]:
    """An attribute holds its list as JSON text, unless the exporter can nest."""
    written = span.get(key)
    if not isinstance(written, str):
        return as_list(written)
    parsed = plain_json(written)
    if parsed is None and written.startswith(("[", "{")):
        raise InputError(f"{place}: {key} is no whole JSON. Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, if that cut it.")
    return as_list(written if parsed is None else parsed)


def _exchange(span: Attributes, place: str) -> _Exchange:
    system = {"role": "system", "parts": _listed(span, "gen_ai.system_instructions", place)}
    sent = parts_of_messages([system, *_listed(span, _INPUT, place)], place)
    returned = parts_of_messages(_listed(span, _OUTPUT, place), place)
    return _Exchange(
        instructions_in(sent), [part for part in sent if not isinstance(part, Instruction)], returned, span
    )


def _merged(exchanges: Sequence[_Exchange], policy: str) -> list[Part]:
    """Each request repeats all or some of what came before it."""
    known: list[Part] = []
    apart: list[Part] = []
    for exchange in exchanges:
        sent = exchange.sent
        sizes = range(min(len(known), len(sent)), 0, -1)
        repeated = next((size for size in sizes if known[-size:] == sent[:size]), 0)
        if not repeated and exchange.instructions != policy:
            apart.append(Unread("a request with another system prompt and another history"))
        elif not repeated and len(sent) > 1 and known[:1] == sent[:1]:
            known = _without_repeats(known, sent) + exchange.returned
        else:
            known += sent[repeated:] + exchange.returned
    return known + apart


def _without_repeats(known: list[Part], sent: list[Part]) -> list[Part]:
    """For a history that was edited, as when old tool calls are pruned. They were made all the same."""
    remaining = iter(known)
    for place, part in enumerate(sent):
        if part not in remaining:
            return known + [later for later in sent[place:] if later not in known or later is sent[-1]]
    return known


def _with_tool_spans(parts: list[Part], spans: Sequence[Attributes]) -> list[Part]:
    """A tool's own span says whether it failed, and has the result of one that no later request repeats."""
    runs = {span.get("gen_ai.tool.call.id"): span for span in spans if span.get(_OPERATION) == "execute_tool"}
    answered = {part.id for part in parts if isinstance(part, Result)}
    found: list[Part] = []
    for part in parts:
        run = runs.get(part.id, {}) if isinstance(part, Request | Result) else {}
        if isinstance(part, Result) and "error.type" in run:
            found.append(Result(part.id, part.text, True, part.unread))
            continue
        found.append(part)
        outcome = first_of(run, "gen_ai.tool.call.result", "error.type")
        if isinstance(part, Request) and part.id not in answered and outcome is not None:
            found.append(Result(part.id, as_text(outcome), "error.type" in run))
    return found
