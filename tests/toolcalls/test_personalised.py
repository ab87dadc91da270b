import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from mmtau.toolcalls.personal.generating import BUILT_IN
from mmtau.toolcalls.reading import read_records
from mmtau.toolcalls.records import write_lines

cases = cache(lambda: read_records("personalised"))


def solve(case, ignoring=None):
    """Works from the prompt's text alone, as a model must, but is handed the API and its required arguments."""
    _, profile, environment, rules = case.system.split("\n\n")
    shown = {"profile": profile, "environment": environment}
    facts = {
        line[2:].replace(": ", " is ") for source in shown if source != ignoring for line in shown[source].splitlines()
    }
    usual, *rules = rules.splitlines()[1:]
    gold = next(iter(case.turns[0].actions), None)
    apis = [gold.name.split("__")[1]] if gold else [tool.name.split("__")[1] for tool in case.tools]
    required = (
        {key: value for key, value in gold.arguments.items() if key in case.right_tools[0].parameters["required"]}
        if gold
        else {}
    )
    answers = []
    for api in apis:
        app = usual.split()[-1][:-1]
        optional = {}
        forbidden = False
        for condition, effects in (rule[5:-1].split(": ") for rule in rules):
            when, _, only = condition.partition(", for ")
            for effect in effects.split(", and ") if set(when.split(" and ")) <= facts and only in ("", api) else ():
                forbidden |= effect == "call nothing"
                app = effect[4:] if effect.startswith("use ") else app
                optional |= dict([effect[4:].split(" to ")]) if effect.startswith("set ") else {}
        answers.append([] if forbidden else [{"name": f"{app}__{api}", "arguments": required | optional}])
    return min(answers, key=len)


def scores_of(mmtau, solver):
    write_lines(
        Path("guess.jsonl"), ({"id": case.id, "turns": [{"query": "", "actions": solver(case)}]} for case in cases())
    )
    return mmtau("toolcalls", "score", "personalised", "--predictions", "guess.jsonl", "--json").json["scores"][0]


def test_the_suite_has_the_papers_shape_and_is_seeded():
    apis = {tool.name for case in cases() for tool in case.tools}
    assert (len({case.id.split("-")[0] for case in cases()}), len({api.split("__")[0] for api in apis}), len(apis)) == (
        9,
        23,
        46,
    )
    assert Counter(case.personal.setting for case in cases()) == {"profile": 450, "environment": 220, "both": 330}
    assert {case.personal.setting for case in cases() if not case.turns[0].actions} == {
        "profile",
        "environment",
        "both",
    }
    assert cases() == read_records("personalised")


def test_every_answer_follows_from_the_rules_as_they_are_stated(mmtau):
    scores = scores_of(mmtau, solve)
    assert {
        figure["value"] for setting in scores["metrics"]["personalised"].values() for figure in setting.values()
    } == {1}
    assert (scores["mistakes"], scores["metrics"]["other"]["held_back"]["value"]) == ({}, 1)


@pytest.mark.parametrize(
    ("ignored", "other", "count"), [("profile", "environment", 450), ("environment", "profile", 220)]
)
def test_a_solver_that_ignores_one_source_loses_there_and_nowhere_else(mmtau, ignored, other, count):
    scores = scores_of(mmtau, lambda case: solve(case, ignored))
    f1 = scores["metrics"]["personalised"]
    mistakes = scores["mistakes"]
    assert {figure["value"] for figure in f1[other].values()} == {1}
    assert all(f1[setting][part]["value"] < 0.9 for setting in (ignored, "both") for part in ("app", "optional"))
    assert (mistakes.keys(), mistakes[ignored]) == ({ignored, "both"}, {ignored: count})
    assert mistakes["both"].keys() <= {ignored, "profile and environment"}
    assert sum(mistakes["both"].values()) >= 330


def test_a_wrong_required_value_is_a_missed_instruction(mmtau):
    def careless(case):
        return [call | {"arguments": call["arguments"] | {next(iter(call["arguments"])): "x"}} for call in solve(case)]

    scores = scores_of(mmtau, careless)
    assert {part for part, figure in scores["metrics"]["personalised"]["all"].items() if figure["value"] < 1} == {
        "required"
    }
    assert {cause for causes in scores["mistakes"].values() for cause in causes} == {"instruction"}


def test_a_suite_of_your_own_loads_and_a_misspelt_rule_is_named(mmtau):
    text = BUILT_IN.read_text() + "cases: {profile: 3}\n"
    Path("mine.yaml").write_text(text)
    mmtau("toolcalls", "convert", "mine.yaml", "--out", "mine.jsonl")
    assert read_records("mine.jsonl") == cases()[:3]
    Path("mine.yaml").write_text(text.replace("when: {budget: tight}", "when: {budget: tihgt}"))
    assert "Did you mean 'tight'" in mmtau("toolcalls", "convert", "mine.yaml", "--out", "mine.jsonl", status=2).err


def test_each_prompt_style_is_sent_and_scored_apart(mmtau, server):
    flags = ("--limit", 2, "--prompt", "plain,chain-of-thought,hierarchical", "--out", "r")
    printed = mmtau("toolcalls", "run", "personalised", "--agent", server.model("m", "No."), *flags).out
    assert all(f"{name}, text: scored 2 of 2" in printed for name in ("m", "m (chain-of-thought)", "m (hierarchical)"))
    kinds = Counter(("step by step" in json.dumps(r), "tools" in r, len(r["messages"])) for r in server.requests)
    assert kinds == {(False, True, 2): 2, (True, True, 2): 2, (False, False, 2): 2, (False, True, 4): 2}
