"""Pools, candidate lists and distractors, with the real embedding model."""

import json
import sys
from pathlib import Path
from random import Random

import numpy as np

from helpers import built_in, shared
from helpers.runs import one_dialogue, says
from helpers.servers import free_port, tool_call
from mmtau.domains.schemas import read_tool, read_tools
from mmtau.simulator.experiment.distractors import BUILT_IN_POOL, Lookalikes
from mmtau.toolcalls.pool import near_duplicates

MCP_SERVER = """
from mcp.server import MCPServer
server = MCPServer("demo")
@server.tool()
def translate_text(text: str, language: str) -> str:
    "Translate a text into another language."
    return text
server.run()
"""


def tool(name, description, **properties):
    return {"name": name, "description": description, "parameters": {"type": "object", "properties": properties}}


def test_a_pool_drops_each_kind_of_bad_tool_and_sorts_the_rest(mmtau):
    weather = tool("get_weather", "Get the current weather for a city.", city={"type": "string"})
    listed = [
        weather,
        {"type": "function", "function": weather},
        tool("get_city_weather", "Gets the current weather of a city.", place={"type": "string"}),
        tool("book_flight", "Book a flight.", departureDate={"type": "string"}),
        tool("update_validated", "Set a flag.", validated={"type": "yes-no"}),
        {"description": "Nameless."},
        tool("triangle_area", "Calculate the area of a triangle.", base={"type": "float"}),
    ]
    Path("tools.json").write_text(json.dumps(listed))
    Path("server.py").write_text(MCP_SERVER)
    assert (
        "Kept 3 of 8"
        in mmtau("toolcalls", "pool", "tools.json", f"stdio:{sys.executable} server.py", "--out", "p.json").out
    )
    pool = json.loads(Path("p.json").read_text())
    assert {removal["name"]: removal["reason"] for removal in pool["removed"]} == {
        "get_weather": "exact duplicate",
        "get_city_weather": "near duplicate",
        "book_flight": "time-dependent",
        "update_validated": "invalid",
        "": "invalid",
    }
    assert [pool["tools"][0][key] for key in ("name", "function", "domain")] == [
        "triangle_area",
        "analysis",
        "mathematics",
    ]
    assert {spec.name for spec in read_tools(Path("p.json"))} == {"triangle_area", "get_weather", "translate_text"}


def test_domains_and_records_are_sources_and_a_dead_server_is_named(mmtau):
    mmtau("toolcalls", "pool", "retail", shared("toolcalls/bfcl/BFCL_v4_multi_turn_base.json"), "--out", "p.json")
    assert {"cancel_pending_order", "mkdir"} <= {spec.name for spec in read_tools(Path("p.json"))}
    assert (
        "listed no tools"
        in mmtau("toolcalls", "pool", f"http://127.0.0.1:{free_port()}/mcp", "--out", "q.json", status=2).err
    )


def test_near_duplicates_are_those_that_comparing_every_pair_finds():
    vectors = np.random.default_rng(0).standard_normal((1300, 6), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    kept = []
    for row, vector in enumerate(vectors):
        kept += [row] * bool((vectors[kept] @ vector < 0.9).all())
    assert sorted(set(range(1300)) - near_duplicates(vectors, 0.9).keys()) == kept
    assert 100 < len(kept) < 1000


def test_hybrid_20_has_the_right_tool_the_nearest_wrong_ones_and_five_at_random():
    right = read_tool(tool("follow_parcel", "Say where a parcel is."), "")
    lookalikes = Lookalikes([*read_tools(BUILT_IN_POOL), right.model_copy(update={"name": "follow_a_parcel"})])
    lists = [[spec.name for spec in lookalikes.hybrid([right], Random(seed))] for seed in range(8)]
    always = set.intersection(*map(set, lists))
    assert ({len(set(names)) for names in lists}, len(always)) == ({20}, 15)
    assert {"follow_parcel", "reschedule_delivery"} <= always
    assert not any("follow_a_parcel" in names for names in lists)
    assert len({names.index("follow_parcel") for names in lists}) > 3


def test_distractors_reach_a_support_agent_and_calling_one_changes_nothing(server, mmtau):
    agent = server.model("a", tool_call("cancel_store_pickup", {"pickup_id": "1"}), "Sorry.")
    dialogue = one_dialogue(agent=agent, customer=says("Hi.", "###STOP###"), distractors=12)
    offered = {schema["function"]["name"] for schema in server.requests[0]["tools"]}
    assert (len(offered - built_in("retail").tools.keys()), "cancel_store_pickup" in offered) == (12, True)
    assert (dialogue.events[1].error, dialogue.changes) == (True, {})
    assert "Give --pool a larger one" in mmtau("run", "--distractors", 100, status=2).err
