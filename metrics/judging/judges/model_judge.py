"""A language model as judge."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....inputs.errors import InputError, suggest
from ....inputs.files import MEGABYTE, read_text
from ....models.errors import ServerError
from ....models.messages import AssistantMessage, ChatMessage, SystemMessage, UserMessage
from ....models.prompt_cache import SharedOpenings
from ....models.roles import Role, fill
from ....models.serving import KNOWN_SERVERS, Serving, check_serving
from ....models.usage import Usage
from ..case import Case
from ..labels import Label, OpenPoint, Ruling
from .evidence import ABRIDGEMENTS, record_for
from .questions import SHARED_SCHEMA, Question, Unusable, questions

PROMPTS = Path(__file__).with_name("prompts")
_TASK_SLOT = re.compile(r"\{\{\s*task\s*\}\}")


@dataclass
class _RulingCost:
    """What one ruling has cost, and what was left out for it."""

    usage: Usage = field(default_factory=Usage)
    note: str = ""


class ModelJudge:
    """Labels dialogues by putting questions to a language model."""

    def __init__(self, role: Role) -> None:
        self.prompts = _read_prompts(role.prompt)
        self.model = role.connect()
        self.serving: Serving | None = None
        self._openings = SharedOpenings()

    async def check(self) -> None:
        """Raises InputError if its model cannot be used."""
        self.serving = await check_serving(self.model, "judge")

    async def rule(self, case: Case, module: str) -> Ruling:
        return await self.answer(questions(case, module))

    async def answer(self, asked: list[Question], **slots: str) -> Ruling:
        """Asks each question in turn, and gathers the answers in one ruling. `slots` fill the prompts."""
        cost = _RulingCost()
        answers: list[Label | OpenPoint] = []
        failure: dict[str, str] = {}
        for question in asked:
            task = fill(self.prompts[question.prompt], **slots)
            try:
                answers += await self._ask_within_context(question, task, cost)
            except (Unusable, ServerError) as error:
                fault = getattr(error, "fault", "unusable twice")
                failure = {"status": "failed", "note": f"{fault}: {error}"}
                break
        return Ruling.of(answers).model_copy(update={"note": cost.note, "usage": cost.usage} | failure)

    async def _ask_within_context(self, question: Question, task: str, cost: _RulingCost) -> list[Label | OpenPoint]:
        """Asks with the whole record, and then with less of it for as long as it is too long."""
        opening = self.prompts["judge"]
        schema = json.dumps(SHARED_SCHEMA, separators=(",", ":"))
        system = SystemMessage(fill(opening, task=task, schema=schema))
        asked = question.asked()
        if not _TASK_SLOT.search(opening):
            asked = {"task": task.strip(), **asked}
        refusal: ServerError | None = None
        refused_length = 0
        for abridgement in ABRIDGEMENTS:
            record = record_for(question.case, question.prompt, asked, abridgement)
            if refusal and len(record.text) >= refused_length:
                continue
            try:
                answers = await self._ask_twice(question, [system, record], cost)
            except ServerError as error:
                if not error.needs_shorter_prompt:
                    raise
                refusal = error
                refused_length = len(record.text)
            else:
                cost.note = abridgement.note or cost.note
                return answers
        assert refusal
        raise refusal

    async def _ask_twice(
        self, question: Question, messages: list[ChatMessage], cost: _RulingCost
    ) -> list[Label | OpenPoint]:
        """A provider's cache tells schemas apart, so the question's own is kept for when a point was skipped."""
        is_own_server = self.serving is not None and self.serving.server in KNOWN_SERVERS
        schema = question.schema() if is_own_server else SHARED_SCHEMA
        reply = await self._ask(messages, schema, cost)
        try:
            return question.read(reply)
        except Unusable as problem:
            objection = fill(self.prompts["again"], problem=str(problem))
        again = [*messages, AssistantMessage(reply or "(nothing)"), UserMessage(objection)]
        second_reply = await self._ask(again, question.schema(), cost)
        return question.read(second_reply)

    async def _ask(self, messages: list[ChatMessage], schema: dict[str, Any], cost: _RulingCost) -> str:
        async with self._openings.after_the_first(messages):
            reply = await self.model.complete_as_json(messages, cost, schema)
        return reply.text


def _read_prompts(own_folder: str | None) -> dict[str, str]:
    """Any file in your folder replaces the built-in one of that name."""
    files = {path.stem: path for path in sorted(PROMPTS.glob("*.md"))}
    if own_folder:
        if "\n" in own_folder or not Path(own_folder[:4000]).is_dir():
            raise InputError(f"A judge's prompt is a folder, and {own_folder!r:.80} is none. Copy {PROMPTS} to start.")
        for path in Path(own_folder).glob("*.[mM][dD]"):
            if path.stem.lower() not in files:
                raise InputError(f"{path}: is not one of a judge's prompts. {suggest(path.stem, files)}")
            files[path.stem.lower()] = path
    return {name: read_text(path, MEGABYTE) for name, path in files.items()}
