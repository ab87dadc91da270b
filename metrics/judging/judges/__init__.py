"""The judges. Each labels one module of one dialogue at a time."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from ....inputs.errors import InputError, choose
from ....inputs.user_code import DEFAULT_SECONDS, source_digest
from ....models.endpoints import EXAMPLE_MODEL
from ....models.roles import Role
from ..case import Case
from ..labels import FIRST_MODULES, MODULES, Ruling
from .code_judge import CodeJudge
from .model_judge import ModelJudge
from .rules import NAME, VERSION, RulesJudge
from .rules_first import RulesFirstJudge


class Judge(Protocol):
    """Anything that can label one module of a dialogue."""

    async def rule(self, case: Case, module: str, /) -> Ruling: ...


@dataclass(frozen=True)
class NamedJudge:
    """A judge, and all that makes it this judge and no other."""

    name: str
    judge: Judge
    identity: dict[str, Any] = field(default_factory=dict[str, Any])
    modules: tuple[str, ...] = MODULES
    """Those that it is asked about."""


def make_judge(role: Role) -> NamedJudge:
    """Checks the name, key and prompts. It sends no request."""
    identity = role.model_dump(include={"model", "params"})
    if role.is_code:
        code = role.code()
        return NamedJudge(
            role.label,
            CodeJudge(code, role.params, role.timeout or DEFAULT_SECONDS),
            identity | {"code": source_digest(code)},
            tuple(choose(name, MODULES, "module") for name in getattr(code, "modules", FIRST_MODULES)),
        )
    model = role.without_rules()
    if model is not role:
        if not model.is_model:
            raise InputError(f"{role.reference}: name a model after {NAME}+, as in {NAME}+{EXAMPLE_MODEL}.")
        judge = RulesFirstJudge(model)
        return NamedJudge(role.label, judge, identity | {"prompts": judge.prompts, "code": VERSION})
    if role.is_model:
        judge = ModelJudge(role)
        return NamedJudge(role.label, judge, identity | {"prompts": judge.prompts})
    hint = f"Or name a model as {EXAMPLE_MODEL} or NAME@URL, your code as python:module:name, or a file of labels."
    name = choose(role.reference, [NAME], "judge", hint)
    return NamedJudge(role.name or name, RulesJudge(), {"model": name, "code": VERSION})
