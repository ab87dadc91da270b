"""A user's domain in a few lines, and players that make given tool calls in it."""

import json
from pathlib import Path

from .runs import says

HEAD = "import datetime, os, sys, time, uuid\nfrom mmtau.domains import FreeText, ToolError, tool\n"
ONE_TURN = says("Hello. ###STOP###")


def own_domain(tools, tasks, **files):
    """`tools` is Python, or the list of a tools.yaml. Each other file is given as its data."""
    folder = Path("own")
    folder.mkdir(exist_ok=True)
    (folder / "policy.md").write_text("Help.")
    if isinstance(tools, str):
        (folder / "tools.py").write_text(HEAD + tools)
    else:
        files["tools"] = {"tools": tools}
    files["tasks"] = [{"id": f"t{number}", "goal": "Help me."} | task for number, task in enumerate(tasks)]
    for name, data in files.items():
        (folder / f"{name}.yaml").write_text(json.dumps(data))
    return folder


def action(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def making(*actions, then="Done."):
    def agent(seat):
        for step in actions:
            seat.call(step["name"], step["arguments"])
        return then

    return agent
