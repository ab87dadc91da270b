"""A domain: a policy, a world and tasks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from ..inputs.crashes import describe_exception
from ..inputs.errors import InputError, suggest
from .checks import Outcome, check_world
from .conduct import Rule
from .end_state import ANY_TEXT
from .pronunciations import Pronunciations
from .task import Action, Assertion, CriticalField, Task
from .tools import DomainFailed, ToolSpec
from .world import Mechanics, World

TURNS_TO_ASK_AND_IDENTIFY = 2


@dataclass(frozen=True, eq=False)
class Domain:
    """One line of business to test an agent in: its policy, its tools and data, and its tasks."""

    name: str
    policy: str
    mechanics: Mechanics
    tasks: tuple[Task, ...]
    built_in_tools: bool = True
    """False for a user's own domain, whose tools may block and which the default players do not know."""
    conduct: tuple[Rule, ...] = ()
    reward_bases: Mapping[str, tuple[str, ...]] = field(default_factory=dict[str, tuple[str, ...]])
    """For tau2-bench's tasks, what its own reward goes by."""
    pronunciations: Pronunciations = field(default_factory=Pronunciations)

    @cached_property
    def tools(self) -> dict[str, ToolSpec]:
        """The description of each tool, by name."""
        return self.mechanics.specs

    def start(self, task: Task) -> World:
        """A fresh world, set up for the task."""
        try:
            return World(self.mechanics, task.setup, task.results)
        except DomainFailed:
            raise
        except Exception as error:
            raise InputError(f"Task {task.id!r}: its set-up fails: {describe_exception(error)}") from error

    def expected(self, task: Task) -> World:
        """The world after the task's expected actions."""
        world = self.start(task)
        # A task checked by its tool calls may have tools that reach a real backend, so it is not replayed.
        if "state" not in task.checks and "assertions" not in task.checks:
            return world
        for action in task.actions:
            if self.tools[action.name].writes:
                world.call(action.side, action.name, action.arguments)
        return world

    def check(self, task: Task, world: World) -> Outcome:
        """Every check that the world can answer. Facts to be told need the dialogue too."""
        return Outcome.of(*check_world(task, world, self._right_worlds(task), not self.built_in_tools))

    def passes_by_doing_nothing(self, task: Task) -> bool:
        """False also if that cannot be told, as the task's own code fails."""
        try:
            return not task.facts and bool(self.check(task, self.start(task)).passed)
        except DomainFailed:
            return False

    def _right_worlds(self, task: Task) -> Iterator[World]:
        """The expected world, and then those in which the agent words its free text otherwise, or gives none."""
        expected = self.expected(task)
        for action, result in expected.calls:
            if result.is_bug and not self.built_in_tools:
                raise DomainFailed(f"the expected action {action.name} cannot be made. {result.content}")
        yield expected
        if not any(self.tools[action.name].free_text and self.tools[action.name].writes for action in task.actions):
            return
        for gives_optional in (True, False):
            actions = tuple(_with_any_text(action, self.tools[action.name], gives_optional) for action in task.actions)
            world = self.expected(task.model_copy(update={"actions": actions}))
            if not any(result.error for _, result in world.calls):
                yield world


def _with_any_text(action: Action, tool: ToolSpec, gives_optional: bool) -> Action:
    arguments = dict(action.arguments)
    for name in tool.free_text:
        if gives_optional or name in tool.parameters.get("required", ()):
            arguments[name] = ANY_TEXT
        else:
            arguments.pop(name, None)
    return action.model_copy(update={"arguments": arguments})


def complete(
    tasks: Iterable[Task],
    mechanics: Mechanics,
    source: object,
    identity: Callable[[Task], Iterable[CriticalField]] = lambda _: (),
) -> tuple[Task, ...]:
    """The tasks, checked for unknown names, with critical fields and fewest turns where they state none."""
    tools = mechanics.specs
    done: dict[str, Task] = {}
    for task in tasks:
        if task.id in done:
            raise InputError(f"{source}: two tasks have the id {task.id!r}. Rename one.")
        _check_names(task, mechanics, source)
        done[task.id] = with_derived(task, tools, identity(task))
    if not done:
        raise InputError(f"{source}: there are no tasks. Add one.")
    return tuple(done.values())


def with_derived(task: Task, tools: dict[str, ToolSpec], identity: Iterable[CriticalField] = ()) -> Task:
    """The task with its critical fields and fewest turns worked out, where it states none."""
    fields = task.critical_fields
    if not fields:
        fields = tuple(dict.fromkeys([*identity, *_critical_fields(task, tools)]))
    fewest = task.fewest_turns
    if not fewest and task.checks:
        fewest = fewest_turns(task, task.actions, tools)
    return task.model_copy(update={"critical_fields": fields, "fewest_turns": fewest})


def fewest_turns(task: Task, actions: Iterable[Action], tools: dict[str, ToolSpec]) -> int:
    """How many turns a perfect agent needs to get these actions of a task done."""
    steps = sum(action.side == "customer" or tools[action.name].needs_confirmation for action in actions)
    changes_of_mind = sum(move.kind in ("corrects", "adds_constraint") for move in task.moves)
    return TURNS_TO_ASK_AND_IDENTIFY + steps + changes_of_mind


def _critical_fields(task: Task, tools: dict[str, ToolSpec]) -> Iterator[CriticalField]:
    """The arguments of the agent's expected writes, and of any tool call that the task requires."""
    for action in task.actions:
        tool = tools[action.name]
        if action.side == "agent" and (tool.writes or "calls" in task.checks):
            yield from _fields_of_action(action, tool)


def _fields_of_action(action: Action, tool: ToolSpec) -> Iterator[CriticalField]:
    for name, given in action.arguments.items():
        if name in tool.free_text:
            continue
        values = cast(list[Any], given) if isinstance(given, list) else [given]
        for value in values:
            if type(value) in (str, int, float) and value != "":
                yield CriticalField(name=name, value=str(value))


def _check_names(task: Task, mechanics: Mechanics, source: object) -> None:
    def require_known(what: str, steps: Iterable[Action | Assertion], known: list[str]) -> None:
        for step in steps:
            if step.name not in known:
                raise InputError(
                    f"{source}: task {task.id!r} names an unknown {what} {step.name!r}. {suggest(step.name, known)}"
                )

    asked = [move.first_asks for move in task.moves if move.first_asks]
    scripted = [call for turn in task.scripted_turns for call in turn.calls]
    canned = [step for result in task.results for step in (Action(name=result.tool), result.after) if step]
    require_known("tool", [*task.actions, *task.forbidden, *asked, *scripted, *canned], [*mechanics.tools])
    require_known("set-up step", task.setup, [*mechanics.helpers, *mechanics.tools])
    require_known("assertion", task.assertions, [*mechanics.helpers])
