"""Properties of the parsers, the records and the scores. HYPOTHESIS_PROFILE=fuzz tries far more cases."""

import json
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from helpers.replies import chat_reply
from helpers.runs import agent, call, customer, stored, written
from mmtau.inputs import InputError
from mmtau.inputs.files import read_data
from mmtau.inputs.tables import read_rows
from mmtau.metrics.judging.labels import Label, Ruling, Verdict
from mmtau.metrics.scoring.catalogue import describe
from mmtau.metrics.scoring.figures import figures
from mmtau.metrics.scoring.tallying import tally, with_twins
from mmtau.models.protocols import ToolConfig
from mmtau.simulator import Dialogue
from mmtau.simulator.importing import import_run
from mmtau.simulator.importing.chat import is_message
from mmtau.simulator.language.alignment import comparable
from mmtau.simulator.records.manifest import Scoring
from mmtau.toolcalls.reading import read_file
from mmtau.toolcalls.records import Record, write_records

FIND = ToolConfig([{"type": "function", "function": {"name": "find", "parameters": {}}}])
KEYS = (
    "id name arguments function parameters type tools turns query actions conversations from value messages role "
    "content tool_calls question traj simulations human user assistant function_call find properties required"
)
TEXT = st.text(max_size=12) | st.sampled_from([*KEYS.split(), "\ud83d", '{"name": "find"}'])
PLAIN = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=12)
)
JSON = st.recursive(
    PLAIN | TEXT, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=4), max_leaves=14
)
MARKS = [
    "<tool_call>",
    "</tool_call>",
    "[TOOL_CALLS]",
    "<function=find>",
    "<parameter=a>",
    "</parameter>",
    "```json",
    "<think>",
    "</think>",
    "{",
    '"',
]
SOUP = st.lists(st.sampled_from(MARKS) | JSON.map(json.dumps), max_size=6).map("".join)
in_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


def reply_to(text, tool_config=FIND):
    return chat_reply(text, tool_config)


@given(SOUP, st.sampled_from(["native", "text", "constrained"]))
def test_any_reply_has_an_outcome_and_can_be_stored(text, protocol):
    reply = reply_to(text, ToolConfig(FIND.tools, protocol))
    assert (reply.outcome in ("text_call", "unparsable_call")) is bool(reply.calls)
    json.dumps([reply.text, [(c.name, c.arguments) for c in reply.calls]], ensure_ascii=False, allow_nan=False).encode()


@given(st.dictionaries(st.text(max_size=6), PLAIN | st.sampled_from(MARKS[:7]), max_size=4))
@example({"": "<tool_call>"})
def test_a_call_written_as_text_is_read_back(arguments):
    reply = reply_to(f"Wait. <tool_call>{json.dumps({'name': 'find', 'arguments': arguments})}</tool_call>")
    assert (reply.text, [made.arguments for made in reply.calls]) == ("Wait.", [arguments])


@in_a_folder
@given(st.lists(st.dictionaries(TEXT, JSON, max_size=4), max_size=2), st.sampled_from([".json", ".jsonl"]))
@example(entries=[{"": []}], suffix=".json")
def test_any_json_is_read_as_records_or_logs_or_refused(tmp_path_factory, entries, suffix):
    path = Path(f"any{suffix}")
    path.write_text(json.dumps(entries) if suffix == ".json" else "\n".join(map(json.dumps, entries)))
    with suppress(InputError):
        write_records(Path("out.jsonl"), records := read_file(path))
        assert len(records) == len(entries)
    with suppress(InputError):
        is_one_list_of_messages = suffix == ".json" and entries and is_message(entries[0])
        imported = import_run(path, tmp_path_factory.mktemp("run"), {}).ids()
        assert len(imported) == (1 if is_one_list_of_messages else len(entries))


@in_a_folder
@given(st.text('ab,;:"\n\r\t -[]{}&*!|>#<=?0', max_size=40))
def test_any_text_is_read_as_a_table_or_yaml_or_refused(text):
    Path("any.csv").write_text(f"a,b\n{text}")
    with suppress(InputError):
        assert all(row.keys() <= {"a", "b"} for _, row in read_rows(Path("any.csv"), ["a"]))
    Path("any.yaml").write_text(text)
    with suppress(InputError):
        json.dumps(read_data(Path("any.yaml")))


@in_a_folder
@given(st.text(max_size=30), st.dictionaries(st.text(max_size=5), PLAIN, max_size=3))
def test_dialogues_and_records_survive_being_stored(text, arguments):
    kind, parts = call("find", text)
    dialogue = written(customer(text), (kind, parts | {"arguments": arguments}), agent(text))
    assert Dialogue.model_validate_json(dialogue.model_dump_json()) == dialogue
    turn = {"query": text, "actions": [{"name": "find", "arguments": arguments, "observation": text}]}
    write_records(Path("r.jsonl"), [record := Record(id="r", tools=[{"name": "find"}], turns=[turn])])
    assert read_file(Path("r.jsonl")) == [record]


@given(st.text(max_size=80))
def test_a_text_has_no_errors_against_itself(text):
    said, heard = comparable(text, text)
    assert said == heard


@settings(in_a_folder, max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([True, False, None]), st.booleans(), st.integers(1, 4)), min_size=1, max_size=12)
)
def test_every_figure_lies_in_its_interval_and_its_range(played):
    dialogues = []
    verdicts = []
    for number, (passed, safe, turns) in enumerate(played):
        steps = [customer("Hi."), call("cancel_pending_order"), agent("Done.")] * turns
        axes = {"task_id": f"t{number // 4}", "channel": ("text", "voice")[number % 2], "trial": number // 2 % 2 + 1}
        dialogues.append(written(*steps, passed=passed, **axes))
        verdicts.append(
            Verdict(
                dialogue="",
                modules={"safety": Ruling(status="labelled", labels=[Label(kind="explicit_yes", event=2, value=safe)])},
            )
        )
    manifest = stored(dialogues[:1]).manifest
    found = figures(
        with_twins([tally(*pair, manifest, Scoring()) for pair in zip(dialogues, verdicts, strict=True)]), (1, 1, 1, 1)
    )
    for key, figure in found.items():
        known = [value for value in (figure.low, figure.value, figure.high) if value is not None]
        assert known == sorted(known)
        assert bool(known) is not bool(figure.reason)
        assert all(describe(key).least <= value <= (1 + 1e-9 if describe(key).is_share else 1e9) for value in known)
