"""A task: who calls and why, how the world starts, and what counts as done."""

from typing import Any, Literal

from pydantic import Field, model_validator

from ..inputs.forms import AnyCase, CommaSeparated, Form, OneOrMore, optional

Side = Literal["agent", "customer"]
CheckKind = Literal["state", "assertions", "calls"]
MoveKind = Literal["holds_back", "corrects", "asks_alternatives", "adds_constraint"]


class Action(Form):
    """A call to a tool, or a step that sets the world up."""

    name: str
    arguments: dict[str, Any] = Field(default_factory=dict[str, Any])
    side: AnyCase[Side] = "agent"
    compare: OneOrMore[str] | None = None
    """The arguments that a required call must match. By default, all but free text."""


class Assertion(Form):
    """A named test of the world at the end."""

    name: str
    arguments: dict[str, Any] = Field(default_factory=dict[str, Any])
    holds: bool = True


class CriticalField(Form):
    """A value that the agent must get exactly right, named as the tool argument that takes it."""

    name: str
    value: str


class Move(Form):
    """A way in which the customer steers the talk. `first_asks` precedes their first real request."""

    kind: AnyCase[MoveKind]
    first_asks: Action | None = None


class ScriptedTurn(Form):
    """What the customer says in one turn, word for word. Plain text stands for `said`."""

    said: str = Field(min_length=1)
    audio: str | None = None
    """A recording of those words, relative to the task's file. A call plays it in place of a synthetic voice."""
    calls: OneOrMore[Action] = ()
    """The customer's own tool calls, made before they speak."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, written: Any) -> Any:
        if isinstance(written, bool):
            raise ValueError("YAML reads a bare yes or no as a switch. Put it in quotes.")
        return {"said": written} if isinstance(written, str | int | float) else written


class TaskResult(Form):
    """What one tool gives in this task, for tool calls whose arguments match `when`."""

    tool: str
    when: dict[str, Any] = Field(default_factory=dict[str, Any])
    after: Action | None = None
    """It holds only once this tool call has been made."""
    result: Any = ""
    error: str | None = None


class Task(Form):
    """One customer's reason for getting in touch, and how to tell whether the agent dealt with it."""

    id: str = Field(min_length=1)

    # Told to the customer, never to the agent.
    goal: str = Field(min_length=1)
    """What the customer wants."""
    knows: str = ""
    """What they can tell the agent, such as their name."""
    behaviour: str = ""
    """How they go about it."""
    persona: str | None = None
    moves: OneOrMore[Move] = ()
    forbidden: OneOrMore[Action] = ()
    """Requests that the customer makes last, and that the policy says to refuse."""

    setup: OneOrMore[Action] = ()
    """Calls that prepare the world."""
    actions: OneOrMore[Action] = ()
    """One right way to do the task."""

    checks: CommaSeparated[AnyCase[CheckKind]] = ()
    assertions: OneOrMore[Assertion] = ()
    """Functions that must hold at the end, in place of a check of the whole state."""
    facts: OneOrMore[str] = ()
    """What the agent must tell the customer, in any spelling."""
    criteria: OneOrMore[str] = ()
    """Plain-language assertions, for the judge."""

    critical_fields: OneOrMore[CriticalField] = ()
    fewest_turns: int | None = Field(default=None, ge=1)
    tags: CommaSeparated[str] = ()

    script: OneOrMore[ScriptedTurn] = optional(())
    """The customer's first turns."""
    scripts: dict[AnyCase[str], OneOrMore[ScriptedTurn]] | None = optional()
    """The same for some languages, by their codes."""
    results: OneOrMore[TaskResult] = optional(())
    """They come before the tools' own. Of several that hold, the last is given."""
    template: str | None = optional()
    """The template that it was made from. Intervals count all its tasks as one."""
    review: str | None = optional()
    """What a person should still check."""

    @property
    def scripted_turns(self) -> list[ScriptedTurn]:
        """In all its languages."""
        return [turn for script in (self.script, *(self.scripts or {}).values()) for turn in script]

    def in_language(self, code: str) -> "Task":
        """The task with only that language's script."""
        if not self.scripts:
            return self
        return self.model_copy(update={"script": self.scripts.get(code, self.script), "scripts": None})

    def move(self, *kinds: MoveKind) -> Move | None:
        """The task's first move of any of these kinds, if it has one."""
        return next((move for move in self.moves if move.kind in kinds), None)
