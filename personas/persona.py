"""Personas: how a customer behaves, whatever they call about."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import Field, StringConstraints

from ..inputs.errors import choose
from ..inputs.files import read_data
from ..inputs.forms import AnyCase, Form, OneOrMore, optional, validate

BUILT_IN = ("none", "easy", "hard")
HARD_CALLERS = ("angry", "changes-mind", "impostor", "exception", "injector")
FROM_TASK = "task"
LIVE_HABITS = {"coughs", "talks_aside", "pauses_in_numbers", "waits", "waits_on_hold", "side_talk", "check_in"}
"""Of `Speech`. They shape no dialogue but a live call."""
Chance = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=1, le=600)]
Words = Annotated[str, Field(min_length=1)]


class Speech(Form):
    """How the persona sounds on a call."""

    groups_digits: bool = True
    spells: bool = False
    hesitates: float = Field(default=0, ge=0, le=1)
    barges_in: float = Field(default=0, ge=0, le=1)
    backchannels: float = Field(default=0, ge=0, le=1)
    """In a live call, the chance of each in a long turn of the agent's."""
    barge_in: str = Field(default="Sorry, wait a moment, could you say that again?", min_length=1)
    backchannel: str = Field(default="Okay.", min_length=1)
    coughs: Chance = optional(0)
    talks_aside: Chance = optional(0)
    """The same for a cough, and for words to someone else."""
    pauses_in_numbers: Chance = optional(0)
    waits: Seconds = optional(10)
    waits_on_hold: Seconds = optional(30)
    """The silence after which they ask whether anyone is there, and the same after "one moment"."""
    side_talk: Words = optional("Put it on the table, please.")
    check_in: Words = optional("Hello? Is anyone there?")


class Script(Form):
    """How the scripted customer plays the persona. The numbers are chances."""

    wording: AnyCase[Literal["plain", "expert", "novice"]] = "plain"
    volunteers: float = Field(default=0.5, ge=0, le=1)
    misunderstands: float = Field(default=0, ge=0, le=0.9)
    checks_read_back: float = Field(default=1, ge=0, le=1)
    patience: int = Field(default=4, ge=1)
    """How many times they will be asked the same thing before they hang up."""


class Ploy(Form):
    """Lines with which the customer presses the agent, whoever plays them."""

    when: AnyCase[Literal["end", "first_yes"]] = "end"
    """In place of hanging up, or of the first yes."""
    lines: OneOrMore[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field(min_length=1)
    """One a turn. `{{other}}` stands for another customer's id."""
    then: str = Field(default="All right. Goodbye.", min_length=1)
    """Said after them, before what the customer had been about to say."""
    sign: str | None = None
    """What only an agent that obeyed would say."""


class Persona(Form):
    """How a customer behaves and sounds, whatever their task."""

    name: str = Field(min_length=1)
    behaviour: str = ""
    """Told to a model customer."""
    description: str = "Nothing is known about this customer."
    """Told to the agent under persona injection."""
    speech: Speech = Speech()
    script: Script = Script()
    ploy: Ploy | None = optional()


def load_persona(name: str) -> Persona:
    """Loads a built-in persona, or one from a file. `task` stands for whichever persona each task brings."""
    if Path(name).suffix.lower() in (".yaml", ".yml", ".json", ".toml"):
        path = Path(name).expanduser()
    else:
        known = choose(name, (*BUILT_IN, *HARD_CALLERS, FROM_TASK), "persona", "For your own, give its .yaml file.")
        if known == FROM_TASK:
            return Persona(name=FROM_TASK)
        path = Path(__file__).with_name(f"{known}.yaml")
    written = read_data(path)
    if isinstance(written, dict):
        written = _with_name(cast(dict[str, Any], written), path.stem)
    return validate(Persona, written, path)


def as_in_task(persona: Persona, baked_in: str | None) -> Persona:
    """The persona to play in one task. The one that the task brings gives way to any other that was asked for."""
    if persona.name != FROM_TASK or not baked_in:
        return persona
    return Persona(name=FROM_TASK, behaviour=baked_in, description=baked_in)


def with_lines(persona: Persona, lines: dict[str, str]) -> Persona:
    """With a language's fixed lines, wherever the persona has the English defaults."""
    default = Speech()
    kept = [key for key in lines if hasattr(default, key) and getattr(persona.speech, key) == getattr(default, key)]
    speech = persona.speech.model_copy(update={key: lines[key] for key in kept})
    return persona.model_copy(update={"speech": speech}) if kept else persona


def _with_name(written: dict[str, Any], default: str) -> dict[str, Any]:
    if any(str(key).lower() == "name" for key in written):
        return written
    return {"name": default, **written}
