"""Records from our own files and runs, and from UniToolCall, BFCL and OpenAI chat logs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...domains.schemas import plain_name
from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE
from ...inputs.forms import validate
from ...inputs.tables import read_entries
from ...models.text_calls import split_calls
from ...simulator.records.folder import Run
from ..personal.generating import BUILT_IN, generate_cases, is_suite
from ..records import RECORDS, Record
from .bfcl import Bfcl
from .dialogues import from_chat_log, from_run
from .unitoolcall import calls_in, from_unitoolcall

PERSONALISED = "personalised"
MAX_BYTES = 256 * MEGABYTE


def read_all(sources: Sequence[str], only_passed: bool = True) -> list[Record]:
    """The records of all the sources.

    With several sources, an id that an earlier one has taken gets its source's number.
    """
    found: dict[str, Record] = {}
    for number, source in enumerate(sources, 1):
        for record in read_records(source, only_passed):
            key = f"{number}-{record.id}" if record.id in found else record.id
            found[key] = record.model_copy(update={"id": key})
    return list(found.values())


def read_records(source: str, only_passed: bool = True) -> list[Record]:
    """The records of one source: a file in any format, a run folder, a suite of rules, or `personalised`."""
    path = BUILT_IN if source.lower() in (PERSONALISED, "personalized") else Path(source)
    if (path / RECORDS).is_file():  # a run of records, whose right answers they are
        records = read_file(path / RECORDS)
    elif path.is_dir():
        records = list(from_run(Run.open(path), only_passed))
    elif is_suite(path):
        records = generate_cases(path)
    else:
        records = read_file(path)
    if not records:
        wanted = "passed dialogue" if path.is_dir() and only_passed else "record"
        raise InputError(f"{source}: holds no {wanted}.")
    return records


def read_file(path: Path, predicted: bool = False) -> list[Record]:
    """The records in a file, whichever format each is in.

    In predictions, a call that cannot be read or names no tool is the model's failure, and no error.
    """
    bfcl = Bfcl(path)
    found = dict[str, Record]()
    for number, (place, written) in enumerate(read_entries(path, max_bytes=MAX_BYTES), 1):
        entry = {key.strip().lower(): value for key, value in written.items()}
        try:
            parts = {"id": number} | _parts(entry, place, bfcl, predicted)
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise InputError(f"{place}: is not a well-formed record: {problem}.") from None
        record = validate(Record, parts, place)
        if record.id in found:
            raise InputError(f"{place}: an earlier record has the id {record.id!r} too. Rename one.")
        found[record.id] = record
        if not predicted:
            _check_tools_are_known(record, place)
    return list(found.values())


def _check_tools_are_known(record: Record, place: str) -> None:
    known = {plain_name(tool.name) for tool in record.tools}
    for turn in record.turns:
        for call in turn.actions:
            if plain_name(call.name) not in known:
                raise InputError(f"{place}: calls {call.name!r}, which is not among its tools. Add its schema.")


def _parts(entry: dict[str, Any], place: str, bfcl: Bfcl, predicted: bool) -> dict[str, Any]:
    if "conversations" in entry:
        return from_unitoolcall(entry, predicted)
    if "question" in entry:
        return bfcl.record(entry)
    if "messages" in entry:
        entry = from_chat_log(entry, place)
    if predicted and "turns" in entry:
        return entry | {"turns": [_as_predicted(turn) for turn in entry["turns"]]}
    return entry


def _as_predicted(turn: dict[str, Any]) -> dict[str, Any]:
    """A model's calls are as it wrote them, among its actions or in its text."""
    written: list[Any] | None = turn.get("actions")
    if not written:
        _, written = split_calls(str(turn.get("answer") or ""), ())
    return turn | {"actions": calls_in(written, predicted=True)}
