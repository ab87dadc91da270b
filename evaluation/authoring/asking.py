"""Asking the model that writes tasks."""

import json
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...inputs.errors import InputError
from ...inputs.files import read_text
from ...models.chat import ChatModel
from ...models.endpoints import EXAMPLE_MODEL
from ...models.messages import SystemMessage, UserMessage
from ...models.plain_json import find_json, object_at, plain_json
from ...models.roles import Role
from ...models.serving import check_serving
from ...models.usage import Usage


@dataclass
class Writer:
    """A model, with all that it has used."""

    model: ChatModel
    name: str
    usage: Usage = field(default_factory=Usage)

    async def ask(self, prompt: str, material: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
        """Its answer, which is empty if it held no JSON object. `prompt` names a file in this folder."""
        system = read_text(Path(__file__).with_name(f"{prompt}.md")).replace("{{schema}}", json.dumps(schema))
        asked = [SystemMessage(system), UserMessage(json.dumps(material, ensure_ascii=False, default=str))]
        reply = await self.model.complete_as_json(asked, self, schema)
        return object_at(plain_json(json.dumps(find_json(reply.text))))


@asynccontextmanager
async def open_writer(role: Role) -> AsyncGenerator[Writer]:
    """Checks first that the model can be reached."""
    if not role.is_model:
        raise InputError(f"--model takes a model, such as {EXAMPLE_MODEL}, and {role.label} is none.")
    model = role.connect()
    try:
        await check_serving(model, "writer")
        yield Writer(model, role.label)
    finally:
        await model.close()
