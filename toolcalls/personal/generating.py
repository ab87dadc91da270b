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
    """Whether a file holds personalisation rules, and not records."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return False
    data: Any = read_data(path)
    return hasattr(data, "keys") and "domains" in map(str.lower, data)


def generate_cases(path: Path) -> list[Record]:
    """The cases of a suite of personalisation rules, which are the same each time."""
    suite = validate(Suite, read_data(path), path)
    names = list(suite.domains)
    cases = list[Record]()
    for setting, count in suite.cases.items():
        for number in range(count):
            name = names[number % len(names)]
            key = f"{name}-{setting}-{number // len(names) + 1}"
            case = _case(suite, name, setting, key)
            if not case:
                raise InputError(
                    f"{path}: no answer in {name} depends on {setting}. Add a rule, or set its cases to 0."
                )
            cases.append(case)
    return cases


def _case(suite: Suite, name: str, setting: str, key: str) -> Record | None:
    domain = suite.domains[name]
    rng = Random(key)
    sources = {"profile": suite.profile, "environment": suite.environment}
    given = {source: facts for source, facts in sources.items() if setting in (source, "both")}
    for _ in range(_TRIES):
        api = rng.choice(list(domain.apis))
        known = {source: _draw_facts(facts, rng) for source, facts in given.items()}
        answer, depends = _answer_and_grounds(domain, api, known)
        sources_that_matter = {source for grounds in depends.values() for source in grounds}
        if sources_that_matter == known.keys():
            break
    else:
        return None

    required = {parameter: rng.choice(suite.values[kind]) for parameter, kind in domain.apis[api].required.items()}
    optional = {part: value for part, value in answer.items() if part in domain.optional}
    wording = rng.choice(domain.apis[api].requests)
    query = fill(wording, **{slot: str(value) for slot, value in required.items()})
    turn: dict[str, Any]
    if "app" in answer:
        action = {"name": f"{answer['app']}{SEPARATOR}{api}", "arguments": required | optional}
        turn = {"query": query, "actions": [action], "answer": ""}
    else:
        turn = {"query": query, "actions": [], "answer": prompt("refusal")}

    shown = {source: _listed(known.get(source, {})) for source in sources}
    rules = "\n".join(f"- {rule}" for rule in domain.rules_in_words())
    system = fill(prompt("personal"), rules=rules, **shown)
    personal = {"setting": setting, "depends": depends}
    return Record.model_validate(
        {"id": key, "system": system, "tools": suite.tools(domain), "turns": [turn], "personal": personal}
    )


def _draw_facts(facts: dict[str, tuple[str, ...]], rng: Random) -> dict[str, str]:
    return {fact: rng.choice(values) for fact, values in facts.items()}


def _answer_and_grounds(
    domain: AppDomain, api: str, known: dict[str, dict[str, str]]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """A part of the answer depends on a source if it would be different without it."""

    def without(left_out: str) -> dict[str, str]:
        facts = dict[str, str]()
        for source in known:
            if source != left_out:
                facts |= known[source]
        return domain.answer(api, facts)

    answer = without("")
    depends = dict[str, list[str]]()
    for source in known:
        other = without(source)
        if other["call"] != answer["call"]:
            depends.setdefault("call", []).append(source)
            continue
        for part in answer | other:
            if answer.get(part) != other.get(part):
                depends.setdefault(part, []).append(source)
    return answer, depends


def _listed(facts: Facts) -> str:
    return "\n".join(f"- {name.replace('_', ' ')}: {value}" for name, value in facts.items()) or "Not known."
