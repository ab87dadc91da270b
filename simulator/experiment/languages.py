"""Whether all who take part can speak a run's languages. One that cannot would be measured, and not the agent."""

from collections.abc import Collection, Iterable

from ...domains.task import Task
from ...inputs.errors import InputError
from ...personas.persona import Persona
from ...values.language import Language, english, sure_language_of
from ..players.lineup import Lineup


def check_languages(
    languages: Collection[Language], tasks: Iterable[Task], personas: Iterable[Persona], lineup: Lineup
) -> None:
    """Raises InputError for a player, a script or a persona's lines in the wrong one."""
    is_english_only = list(languages) == [english()]
    for task in tasks:
        if is_english_only and not task.scripts:
            continue
        for language in languages:
            _check_task(task, language, lineup)
    for persona in () if is_english_only else personas:
        for language in languages:
            if persona.ploy and (other := _other_language(persona.ploy.lines, language)):
                raise InputError(
                    f"The lines of the persona {persona.name} are in {other.name}, not {language.name}. "
                    "Copy its file and translate them."
                )


def _check_task(whole: Task, language: Language, lineup: Lineup) -> None:
    task = whole.in_language(language.code)
    fix = f"Give the task `scripts: {{{language.code}: [...]}}`"
    if other := _other_language([turn.said for turn in task.script], language):
        raise InputError(f"The script of task {task.id} is in {other.name}, not {language.name}. {fix}.")
    customer = lineup.customer
    if customer.kind.knows_only_english(customer.role, task) and (whole.scripts or language is not english()):
        raise InputError(
            f"With no model, the customer needs a script to speak {language.name}, and task {task.id} has none. "
            f"{fix}, or give --customer a model."
        )
    for agent in lineup.agents:
        if language is not english() and agent.kind.knows_only_english(agent.role, task):
            raise InputError(
                f"The agent {agent.label} knows only English. Give --agent one that knows {language.name}."
            )


def _other_language(lines: Iterable[str], language: Language) -> Language | None:
    found = sure_language_of(" ".join(lines), language)
    return None if found is language else found
