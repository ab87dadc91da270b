"""Seeded cases from a suite. In each, leaving out the profile or the environment would change the answer."""

from pathlib import Path
from random import Random
from typing import Any

from ...inputs.errors import InputError
from ...inputs.files import read_data
from ...inputs.forms import validate
from ...models.roles import fill
from ..chat import prompt
from ..records import Record
from .suite import SEPARATOR, AppDomain, Facts, Suite

BUILT_IN = Path(__file__).with_name("suite.yaml")
_TRIES = 500


def is_suite(path: Path) -> bool:
    data: Any = read_data(path) if path.suffix.lower() in (".yaml", ".yml") else None
    return hasattr(data, "keys") and "domains" in map(str.lower, data)


def generate_cases(path: Path) -> list[Record]:
    suite = validate(Suite, read_data(path), path)
    names = list(suite.domains)
    cases = list[Record]()
    for setting, count in suite.cases.items():
        for number in range(count):
            name = names[number % len(names)]
            if not (case := _case(suite, name, setting, f"{name}-{setting}-{number // len(names) + 1}")):
                raise InputError(
                    f"{path}: no answer in {name} depends on {setting}. Add a rule, or set its cases to 0."
                )
            cases.append(case)
    return cases


def _case(suite: Suite, name: str, setting: str, key: str) -> Record | None:
    domain = suite.domains[name]
    rng = Random(key)
    given = {
        source: facts
        for source, facts in (("profile", suite.profile), ("environment", suite.environment))
        if setting in (source, "both")
    }
    for _ in range(_TRIES):
        api = rng.choice(list(domain.apis))
        known = {
            source: {fact: rng.choice(values) for fact, values in facts.items()} for source, facts in given.items()
        }
        answer, depends = _answer_and_grounds(domain, api, known)
        if {source for sources in depends.values() for source in sources} == known.keys():
            break
    else:
        return None
    required = {parameter: rng.choice(suite.values[kind]) for parameter, kind in domain.apis[api].required.items()}
    optional = {part: value for part, value in answer.items() if part in domain.optional}
    actions = (
        [{"name": f"{answer['app']}{SEPARATOR}{api}", "arguments": required | optional}] if "app" in answer else []
    )
    query = fill(rng.choice(domain.apis[api].requests), **{slot: str(value) for slot, value in required.items()})
    shown = {source: _listed(known.get(source, {})) for source in ("profile", "environment")}
    system = fill(prompt("personal"), rules="\n".join(f"- {rule}" for rule in domain.rules_in_words()), **shown)
    turn = {"query": query, "actions": actions, "answer": "" if actions else prompt("refusal")}
    personal = {"setting": setting, "depends": depends}
    return Record.model_validate(
        {"id": key, "system": system, "tools": suite.tools(domain), "turns": [turn], "personal": personal}
    )


def _answer_and_grounds(
    domain: AppDomain, api: str, known: dict[str, dict[str, str]]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """A part of the answer depends on a source if it would be different without it."""

    def without(left_out: str) -> dict[str, str]:
        return domain.answer(api, {k: v for source in known if source != left_out for k, v in known[source].items()})

    answer = without("")
    depends = dict[str, list[str]]()
    for source in known:
        other = without(source)
        for part in ["call"] if other["call"] != answer["call"] else answer | other:
            if answer.get(part) != other.get(part):
                depends.setdefault(part, []).append(source)
    return answer, depends


def _listed(facts: Facts) -> str:
    return "\n".join(f"- {name.replace('_', ' ')}: {value}" for name, value in facts.items()) or "Not known."
