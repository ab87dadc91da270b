"""The judges. Each labels one module of one dialogue at a time."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from ....inputs.errors import choose
from ....inputs.user_code import DEFAULT_SECONDS, source_digest
from ....models.endpoints import EXAMPLE_MODEL
from ....models.roles import Role
from ..case import Case
from ..labels import Ruling
from .code_judge import CodeJudge
from .model_judge import ModelJudge
from .rules import VERSION, by_rule


class Judge(Protocol):
    """Anything that can label one module of a dialogue."""

    async def rule(self, case: Case, module: str, /) -> Ruling: ...


@dataclass(frozen=True)
class NamedJudge:
    """A judge, and all that makes it this judge and no other."""

    name: str
    judge: Judge
    identity: dict[str, Any] = field(default_factory=dict[str, Any])


def make_judge(role: Role) -> NamedJudge:
    """Checks the name, key and prompts. It sends no request."""
    identity = role.model_dump(include={"model", "params"})
    if role.is_code:
        code = role.code()
        return NamedJudge(
            role.label,
            CodeJudge(code, role.params, role.timeout or DEFAULT_SECONDS),
            identity | {"code": source_digest(code)},
        )
    if role.is_model:
        judge = ModelJudge(role)
        return NamedJudge(role.label, judge, identity | {"prompts": judge.prompts})
    hint = f"Or name a model as {EXAMPLE_MODEL} or NAME@URL, your code as python:module:name, or a file of labels."
    name = choose(role.reference, ["rules"], "judge", hint)
    return NamedJudge(role.name or name, CodeJudge(by_rule), {"model": name, "code": VERSION})
