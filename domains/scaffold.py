"""Writing a domain to start from: the sample, or a team's own policy and tool schemas."""

from pathlib import Path
from typing import Any, cast

import yaml

from ..inputs.errors import InputError
from ..inputs.files import read_data, read_text
from ..inputs.forms import validate
from .effects import guess_effect
from .schema_tools import ToolsFile, check_schema
from .schemas import parameters_of

STARTER = Path(__file__).with_name("starter")
TOOLS_HEADER = """\
# Check each effect that is marked as guessed, and then delete that mark. An effect is one of
#   read, write, needs_confirmation, irreversible or hand_over.
# A call gets the first of `results` whose `when` matches its arguments, or else goes to the backend.
"""
_TASKS = """\
# A task needs only an id and a goal. A model judge rules on its criteria.
# Add `actions` or `facts`, and code checks it too.
- id: first-task
  goal: Ask what the company can do for you, then end the call.
  knows: Write here what the customer knows, such as their name and account number.
  criteria:
    - The agent offers nothing that the policy forbids.
"""


def scaffold(folder: Path, policy: Path | None, tools: Path | None, backend: str | None) -> list[str]:
    """Writes a domain to start from, and returns the names of its files. It never overwrites one."""
    if backend and not tools:
        raise InputError("--backend is where the calls of --tools go. Give --tools too.")
    if tools and not policy:
        raise InputError("An agent needs a policy to go with its tools. Give --policy too.")
    if policy:
        files = {
            "policy.md": read_text(policy),
            "tasks.yaml": _TASKS,
            "experiment.yaml": read_text(STARTER / "experiment.yaml"),
        }
        if tools:
            files["tools.yaml"] = _tools_file(tools, backend)
    else:
        files = {path.name: read_text(path) for path in sorted(STARTER.glob("*.*"))}
    if folder.is_file() or any((folder / name).exists() for name in files):
        raise InputError(f"{folder}: is a file, or already holds a domain's files. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return list(files)


def _tools_file(source: Path, backend: str | None) -> str:
    data = read_data(source)
    if isinstance(data, dict):  # a whole request, or one tool
        request = cast(dict[str, Any], data)
        data = request.get("tools") or request.get("functions") or [request]
    entries: list[dict[str, Any]] = []
    for schema in validate(list[dict[str, Any]], data, source):
        unwrapped = validate(dict[str, Any], schema.get("function") or schema.get("toolSpec") or schema, source)
        entries.append(_entry(unwrapped, backend))
    written: dict[str, Any] = {}
    if backend:
        written["backend"] = backend
    written["tools"] = entries
    for entry in validate(ToolsFile, written, source).tools:
        check_schema(entry, source)
    return TOOLS_HEADER + yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=100)


def _entry(schema: dict[str, Any], backend: str | None) -> dict[str, Any]:
    entry = {key: schema[key] for key in ("name", "description") if key in schema}
    entry["parameters"] = parameters_of(schema)
    hints = schema.get("annotations")
    if isinstance(hints, dict) and cast(dict[str, Any], hints).get("readOnlyHint") is True:  # as MCP says it
        entry["effect"] = "read"
    else:
        entry |= {"effect": guess_effect(str(schema.get("name", ""))), "guessed": True}
    if not backend:
        entry["results"] = [{"when": {}, "result": "Done."}]
    return entry
