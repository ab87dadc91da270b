"""GPT-4.1's recorded dialogues from tau2-bench, laid out so that a stand-in can play them again in both seats."""

import json
import re
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from . import shared
from .services import Says

_ENDS = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")
_TAG = re.compile(r"Recording (\d+)\.")


@dataclass
class Recording:
    task: str
    reward: float
    turns: dict
    """Each side's replies, in order."""


def recordings(domain, folder):
    """Makes `folder` a domain's data, with the dialogues' own tasks. Each task's goal begins with its number."""
    results = json.loads(shared(f"dialogues/tau2-gpt-4.1-{domain}.json").read_text("utf-8"))
    shutil.copytree(shared(f"tau2/{domain}"), folder, copy_function=shutil.copyfile)
    Path(folder).chmod(0o700)
    Path(folder, "split_tasks.json").unlink()
    tasks = {task["id"]: task for task in results["tasks"]}
    found = []
    for number, played in enumerate(results["simulations"]):
        told = tasks[played["task_id"]]["user_scenario"]["instructions"]
        told["reason_for_call"] = f"Recording {number}. {told['reason_for_call']}"
        after_greeting = played["messages"][1:]
        turns = {side: [_says(m) for m in after_greeting if m["role"] == role] for side, role in _ROLES.items()}
        found.append(Recording(played["task_id"], played["reward_info"]["reward"], turns))
    Path(folder, "tasks.json").write_text(json.dumps(list(tasks.values())))
    return found


_ROLES = {"agent": "assistant", "customer": "user"}


def _says(message):
    calls = [(call["name"], call["arguments"]) for call in message["tool_calls"] or ()]
    return Says(_ENDS.sub("###STOP###", message["content"] or ""), calls)


class Replay:
    """Plays one dialogue at a time. Only the customer is told the task, so the agent follows the customer."""

    def __init__(self, recorded):
        self._recorded = recorded
        self._now = None

    def customer(self, asked):
        self._now = self._recorded[int(_TAG.search(asked.system)[1])]
        return self._next("customer", asked)

    def agent(self, asked):
        return self._next("agent", asked)

    def _next(self, side, asked):
        roles = [role for role, _ in asked.messages]
        given = sum(role in ("assistant", "call") and before in ("user", "tool") for before, role in pairwise(roles))
        turns = self._now.turns[side]
        return turns[given] if given < len(turns) else "Goodbye."
