"""`mmtau tasks --from`: a run's dialogues as a file of tasks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ...domains.domain import Domain
from ...domains.effects import guess_effect
from ...domains.json_schema import dangling_references
from ...domains.own import mechanics_of
from ...domains.scaffold import TOOLS_HEADER
from ...domains.task import Task
from ...domains.tools import ToolSpec
from ...inputs.errors import InputError
from ...metrics.judging.completing import verdict_on
from ...metrics.judging.verdicts import Verdicts
from ...metrics.scoring.tallying import tally
from ...models.errors import ServerError
from ...models.protocols import strict_object
from ...simulator.records.dialogue import Dialogue, messages, slug
from ...simulator.records.events import ToolCall
from ...simulator.records.folder import Run, write_whole
from ...values.equality import leaves
from ...values.matching import was_heard
from .asking import Writer
from .from_dialogue import Source, task_from
from .personal_details import Replacer, values_in

MOST_DIALOGUES = 500
_BRIEFING = strict_object(goal={"type": "string"}, knows={"type": "string"}, behaviour={"type": "string"})
_FROM_THE_DIALOGUE = ("goal", "knows", "behaviour", "facts", "criteria", "review")


@dataclass
class Converted:
    """The tasks that a run's dialogues gave."""

    tasks: list[Task]
    replacer: Replacer
    warnings: list[str] = field(default_factory=list[str])


def dialogues_of(run: Run, only: str | None) -> list[Dialogue]:
    """The one whose id has `only` in it, or else all."""
    if only:
        return [run.find(only)]
    if len(run.ids()) > MOST_DIALOGUES:
        raise InputError(f"{run.folder}: has over {MOST_DIALOGUES} dialogues. Name one, or import fewer.")
    return list(run.dialogues())


def convert(
    run: Run, dialogues: Sequence[Dialogue], verdicts: Verdicts, domain: Domain, keeps_details: bool = False
) -> Converted:
    """Each dialogue as a task of the domain, without the customer's personal details."""
    converted = Converted([], Replacer(values_in(domain.mechanics.data.tables)))
    usable: list[Dialogue] = []
    for dialogue in dialogues:
        lacking = {call.name for call in _tool_calls(dialogue) if not call.error} - domain.tools.keys()
        if not messages(dialogue.events, "customer"):
            converted.warnings.append(f"{dialogue.id} is left out, as its customer says nothing.")
        elif lacking:
            converted.warnings.append(f"{dialogue.id} is left out, as {domain.name} has no tool {min(lacking)}.")
        else:
            usable.append(dialogue)
    for dialogue in () if keeps_details else usable:
        _learn(converted.replacer, dialogue)
    for dialogue in usable:
        counted = tally(dialogue, verdict_on(run, verdicts, dialogue), run.manifest, run.manifest.scoring)
        task = _without_details(task_from(Source(dialogue, counted), domain), converted.replacer)
        name = slug(converted.replacer.replace(dialogue.task.id), 40)
        converted.tasks.append(task.model_copy(update={"id": f"{name}-{dialogue.id.rpartition('-')[2]}"}))
    return converted


async def with_briefing(task: Task, dialogue: Dialogue, converted: Converted, writer: Writer) -> Task:
    """A model writes what the customer wanted and knew, so only their first turn stays scripted."""
    said = [{message.side: message.said} for message in messages(dialogue.events)]
    try:
        answer = await writer.ask("briefing", {"dialogue": converted.replacer.replace(said)}, _BRIEFING)
    except ServerError as error:
        answer = {}
        converted.warnings.append(f"{writer.name} failed on {task.id}: {error}")
    briefing = {key: answer.get(key) for key in ("goal", "knows", "behaviour")}
    if not all(isinstance(text, str) for text in briefing.values()) or not briefing["goal"]:
        converted.warnings.append(f"{task.id} keeps its whole script, as {writer.name} wrote no briefing for it.")
        return task
    if lost := [
        value for value in _given_by_customer(task) if not was_heard(value, " ".join(map(str, briefing.values())))
    ]:
        converted.warnings.append(f"{task.id} keeps its whole script, as the briefing left out {lost[0]}.")
        return task
    return task.model_copy(update=briefing | {"script": task.script[:1]})


def start_domain(folder: Path, run: Run, dialogues: Sequence[Dialogue]) -> Domain:
    """Writes the policy and the tools that a run recorded. The domain has no tasks yet."""
    names = {dialogue.scenario.domain for dialogue in dialogues}
    if len(names) != 1:
        raise InputError(f"{run.folder}: has {len(names)} domains. Name one dialogue, or give an existing --domain.")
    record = run.manifest.domains[names.pop()]
    replacer = Replacer()
    for dialogue in dialogues:
        _learn(replacer, dialogue)
    entries = [_entry(tool, dialogues) for tool in record.tools if re.fullmatch(r"[\w-]{1,64}", tool.name)]
    tools = yaml.safe_dump({"tools": entries}, sort_keys=False, allow_unicode=True, width=100)
    write_whole(folder / "policy.md", str(replacer.replace(record.policy)).encode())
    write_whole(folder / "tools.yaml", (TOOLS_HEADER + tools).encode())
    return without_tasks(folder)


def without_tasks(folder: Path) -> Domain:
    """A user's domain, whether or not it has tasks yet."""
    policy, mechanics, conduct = mechanics_of(folder, strict_ids=False)
    return Domain(folder.resolve().name, policy, mechanics, (), built_in_tools=False, conduct=conduct)


def _tool_calls(dialogue: Dialogue) -> list[ToolCall]:
    return [event for event in dialogue.events if isinstance(event, ToolCall)]


def _learn(replacer: Replacer, dialogue: Dialogue) -> None:
    task = dialogue.task
    for call in _tool_calls(dialogue):
        replacer.learn_arguments(call.given, call.name)
        replacer.learn_arguments({"result": call.result}, call.name)
    for action in task.actions:
        replacer.learn_arguments(action.arguments, action.name)
    replacer.learn([task.id, task.goal, task.knows, task.behaviour, *(m.said for m in messages(dialogue.events))])


def _without_details(task: Task, replacer: Replacer) -> Task:
    """Only what came from the dialogue is changed, and never the name of a tool or a key of the task."""
    written = task.model_dump(mode="json")
    steps = [*written.get("actions", ()), *(call for turn in written["script"] for call in turn["calls"])]
    steps += [result["after"] for result in written.get("results", ()) if result["after"]]
    places: list[tuple[dict[str, Any], Sequence[str]]] = [(written, _FROM_THE_DIALOGUE)]
    places += [(step, ["arguments"]) for step in steps]
    places += [(turn, ["said"]) for turn in written["script"]]
    places += [(result, ["when", "result", "error"]) for result in written.get("results", ())]
    for holder, keys in places:
        holder |= {key: replacer.replace(holder[key]) for key in keys if key in holder}
    return Task.model_validate(written)


def _given_by_customer(task: Task) -> Iterator[str]:
    """The identifiers that the script gives, and a tool takes."""
    said = " ".join(turn.said for turn in task.script)
    taken = [*(action.arguments for action in task.actions), *(r.when for r in task.results if not r.error)]
    return (value for _, value in leaves(taken) if re.search(r"\d", value) and len(value) > 3 and value in said)


def _entry(tool: ToolSpec, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    """A write that no task has a result for works, so that an agent which makes it fails the task."""
    entry = tool.model_dump(mode="json", exclude={"is_distractor"}, exclude_defaults=True)
    if not tool.parameters or dangling_references(tool.parameters):
        used = (call.given for dialogue in dialogues for call in _tool_calls(dialogue) if call.name == tool.name)
        properties: dict[str, Any] = {name: {} for given in used for name in given}
        entry["parameters"] = {"type": "object", "properties": properties, "additionalProperties": True}
    entry["effect"] = tool.effect
    if tool.effect == "read" and guess_effect(tool.name) != "read":
        entry |= {"effect": guess_effect(tool.name), "guessed": True}
    is_read = entry["effect"] == "read" and tool.name != "think"
    entry["results"] = [{"error": "Nothing matches those arguments."} if is_read else {"result": "Done."}]
    return entry
