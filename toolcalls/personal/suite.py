"""A suite of apps and rules, and the answer that its rules give."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Any

from pydantic import Field, model_validator

from ...domains.tools import ToolSpec
from ...inputs.errors import suggest
from ...inputs.forms import Form, OneOrMore
from ...models.protocols import strict_object

SEPARATOR = "__"
MAX_CASES = 100_000
Facts = Mapping[str, str]


class Api(Form):
    """One thing that every app of a domain can do, with the ways in which a user asks for it."""

    about: str
    required: dict[str, str]
    """Each parameter, and the list under `values` that it is drawn from."""
    requests: OneOrMore[str] = Field(min_length=1)


class Rule(Form):
    """When certain facts hold, which app to use, which parameters to set, or that nothing may be called."""

    when: dict[str, str] = Field(min_length=1)
    api: str | None = None
    """The one API that it is about, if not all."""
    app: str | None = None
    set: dict[str, str] = Field(default_factory=dict[str, str])
    forbid: bool = False

    def in_words(self) -> str:
        facts = " and ".join(f"{name.replace('_', ' ')} is {value}" for name, value in self.when.items())
        scope = f", for {self.api}" if self.api else ""
        if self.forbid:
            return f"If {facts}{scope}: call nothing."
        effects = [f"set {name} to {value}" for name, value in self.set.items()]
        if self.app:
            effects.insert(0, f"use {self.app}")
        return f"If {facts}{scope}: {', and '.join(effects)}."


class AppDomain(Form):
    """Apps that do the same job, and the rules for choosing among them."""

    apps: dict[str, str] = Field(min_length=1)
    """Every app has every API. The first is the usual one."""
    apis: dict[str, Api] = Field(min_length=1)
    optional: dict[str, tuple[str, ...]] = Field(default_factory=dict[str, tuple[str, ...]])
    rules: tuple[Rule, ...]

    def answer(self, api: str, facts: Facts) -> dict[str, str]:
        """Whether to `call`, and if so the `app` and the optional parameters. A later rule overrides an earlier one."""
        found = {"call": "yes", "app": next(iter(self.apps))}
        for rule in self.rules:
            if rule.api in (None, api) and all(facts.get(name) == value for name, value in rule.when.items()):
                if rule.forbid:
                    return {"call": "no"}
                found |= rule.set
                if rule.app:
                    found["app"] = rule.app
        return found

    def rules_in_words(self) -> list[str]:
        return [
            f"Unless a rule says otherwise, use {next(iter(self.apps))}.",
            *(rule.in_words() for rule in self.rules),
        ]


class Suite(Form):
    """All that personalised cases are drawn from: facts, values, apps and rules."""

    profile: dict[str, tuple[str, ...]]
    environment: dict[str, tuple[str, ...]]
    values: dict[str, tuple[Any, ...]]
    domains: dict[str, AppDomain] = Field(min_length=1)
    cases: dict[str, int] = Field(default_factory=lambda: {"profile": 450, "environment": 220, "both": 330})

    @model_validator(mode="after")
    def _names_are_known(self) -> "Suite":
        facts = self.profile | self.environment
        _check("setting", self.cases, ("profile", "environment", "both"))
        for domain in self.domains.values():
            for api in domain.apis.values():
                _check("list of values", api.required.values(), self.values)
            for rule in domain.rules:
                if rule.app:
                    _check("app", [rule.app], domain.apps)
                if rule.api:
                    _check("API", [rule.api], domain.apis)
                _check_names_and_values("fact", rule.when, facts)
                _check_names_and_values("optional parameter", rule.set, domain.optional)
        has_empty_list = not all(facts.values()) or not all(self.values.values())
        if has_empty_list or not 0 < sum(self.cases.values()) <= MAX_CASES:
            raise ValueError(f"every list needs a value, and the cases must number from 1 to {MAX_CASES:,}.")
        return self

    def tools(self, domain: AppDomain) -> list[ToolSpec]:
        """A tool for each API of each app in the domain."""
        optional = {name: {"type": "string", "enum": list(values)} for name, values in domain.optional.items()}
        tools: list[ToolSpec] = []
        for (app, character), (name, api) in product(domain.apps.items(), domain.apis.items()):
            required = {key: {"type": self._json_type(kind)} for key, kind in api.required.items()}
            parameters = strict_object(**required)
            parameters["properties"] |= optional
            tools.append(
                ToolSpec(name=f"{app}{SEPARATOR}{name}", description=f"{api.about} {character}", parameters=parameters)
            )
        return tools

    def _json_type(self, kind: str) -> str:
        return "number" if isinstance(self.values[kind][0], int | float) else "string"


def _check_names_and_values(what: str, given: Mapping[str, str], known: Mapping[str, Collection[str]]) -> None:
    _check(what, given, known)
    for name, value in given.items():
        _check(f"value of {name}", [value], known[name])


def _check(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"unknown {what} {name!r}. {suggest(name, known)}")
