"""Our tools against tau2-bench's recorded behaviour."""

import json
import re

import pytest

from helpers import json_lines, public, shared
from mmtau.domains import Task
from mmtau.domains.task import Assertion

SIDES = {"assistant": "agent", "user": "customer"}
# Quirks that we keep, because the public policy or the public tasks count on them.
BINDING = {
    "unrounded_amount",
    "python_repr_in_result",
    "exchange_for_same_item",
    "request_on_paid_or_draft_bill",
    "refuel_inactive_line",
}


def comparable(value, world):
    """Without our own wording, generated ids, nulls, and fractions of a cent."""
    if isinstance(value, dict):
        return {k: comparable(v, world) for k, v in value.items() if v is not None and k != "message"}
    if isinstance(value, list):
        return [comparable(item, world) for item in value]
    if isinstance(value, str):
        if re.fullmatch(r"\d+\.\d+", value):
            return f"{float(value):.2f}"
        ours = value in world.generated_ids
        return "<generated>" if ours or re.fullmatch(r"B[0-9a-f]{8}", value) else value
    return round(value, 2) if isinstance(value, float) else value


def pointers_as_recorded(world):
    """The recordings count telecom's records by position, and call the customer `user`."""
    keys = {
        name: [record[f"{name[:-1]}_id"] for record in table]
        for name, table in world.state()["agent"].items()
        if isinstance(table, list)
    }
    changes = {}
    for pointer, value in world.changes().items():
        _, side, table, key, *rest = pointer.split("/")
        key = str(keys[table].index(key)) if table in keys else key
        changes["/".join(["", side.replace("customer", "user"), table, key, *rest])] = value
    return changes


def data_in_words(text):
    """The settings, ids and figures in a phone's answer, without the wording around them."""
    message, _, bar = text.lower().partition("status bar:")
    figures = re.findall(r"\bb\d+|\d+(?:\.\d+)+|http\S+|\dg\w*", message)
    icons = re.findall(r"airplane|no signal|poor|fair|good|excellent|\dg|data \w+|vpn|\d+%", bar)
    return sorted(figures), icons, "cannot send" in message


def play(domain, episode):
    setup = [
        {"name": step["func_name"], "arguments": step["arguments"], "side": SIDES[step["env_type"]]}
        for step in episode["setup"]
    ]
    world = domain.start(Task(id="episode", goal="replay", setup=setup))
    return world, [world.call(SIDES[s["requestor"]], s["name"], s["arguments"]) for s in episode["steps"]]


@pytest.mark.parametrize("kind", ["gold", "probes"])
@pytest.mark.parametrize("name", ["retail", "telecom"])
def test_tools_behave_as_recorded(name, kind):
    domain = public(name, strict_ids=True)
    episodes = [
        episode
        for episode in json_lines(f"tau2/{name}/{kind}.jsonl")
        if not episode.get("peer_bug") and set(episode.get("peer_quirks") or ()) <= BINDING
    ]
    assert len(episodes) > 100
    for episode in episodes:
        world, results = play(domain, episode)
        for step, result in zip(episode["steps"], results, strict=True):
            where = (episode["id"], step["name"], step["arguments"], step["result"], result.content)
            assert result.error == step["error"], where
            if step["error"]:
                continue
            if step["result"][0] in "[{":
                ours = json.loads(result.content)
                theirs = json.loads(step["result"])
                assert comparable(ours, world) == comparable(theirs, world), where
            elif name == "retail":
                assert result.content == step["result"], where
            else:
                assert data_in_words(result.content) == data_in_words(step["result"]), where
        expected = comparable(episode["changes"], world)
        assert comparable(pointers_as_recorded(world), world) == expected, episode["id"]
        for recorded in episode.get("assertions") or ():
            assertion = Assertion(name=recorded["func"], arguments=recorded["arguments"])
            assert world.holds(assertion) == recorded["holds"], (episode["id"], recorded)


def test_the_telecom_world_loads_with_the_recorded_defaults():
    recorded = json.loads(shared("tau2/telecom/initial_state.json").read_text("utf-8"))
    state = public("telecom").start(Task(id="none", goal="look")).state()
    assert state == {"agent": recorded["agent"], "customer": recorded["user"]}


@pytest.mark.parametrize("name", ["retail", "telecom"])
def test_every_listed_tool_exists_with_its_side_and_parameters(name):
    listed = json.loads(shared(f"tau2/{name}/tools.json").read_text("utf-8"))
    tools = public(name).tools
    assert set(tools) == {entry["name"] for entry in listed}
    for entry in listed:
        spec = tools[entry["name"]]
        required = spec.parameters.get("required", [])
        ours = [(key, part["type"], key in required) for key, part in spec.parameters["properties"].items()]
        assert ours == [(p["name"], p["type"], p["required"]) for p in entry["parameters"]]
        assert (spec.side, spec.writes) == (SIDES[entry["requestor"]], entry["kind"] == "write")
