"""The ways in which a model can be offered tools. The choice alone can move a score, so it is recorded."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from .apis.codec import JsonShape
from .messages import AssistantMessage, ChatMessage, RequestedCall, ToolResultMessage, UserMessage

ToolProtocol = Literal["native", "both", "text", "constrained"]
CONSTRAINED_TOKENS = 1024
CONSTRAINED_SECONDS = 120.0


@dataclass(frozen=True)
class ToolConfig:
    """Some tools, as OpenAI schemas, and how they are put to the model."""

    tools: Sequence[dict[str, Any]] = ()
    protocol: ToolProtocol = "native"

    @property
    def names(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.tools]

    @property
    def is_native(self) -> bool:
        return self.protocol in ("native", "both")

    @property
    def is_constrained(self) -> bool:
        return self.protocol == "constrained" and bool(self.tools)

    def system_prompt(self, prompt: str) -> str:
        if self.protocol == "native" or not self.tools:
            return prompt
        listed = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in self.tools)
        how = read_prompt("tools-constrained" if self.is_constrained else "tools-as-text")
        return f"{prompt}\n\n{how.replace('{{tools}}', listed)}"

    @property
    def native_tools(self) -> Sequence[dict[str, Any]]:
        """Those that go into a request beside the messages."""
        return self.tools if self.is_native else ()

    def shape(self) -> JsonShape | None:
        """What every reply must fit, under the constrained protocol."""
        if not self.is_constrained:
            return None
        functions = (tool["function"] for tool in self.tools)
        calls = [
            strict_object(name={"enum": [function["name"]]}, arguments=function["parameters"]) for function in functions
        ]
        speech = strict_object(say={"type": "string"})
        return JsonShape("action", strict_object(action={"anyOf": [*calls, speech]}))

    def speech(self, text: str) -> AssistantMessage:
        """The message in which a model would have said this."""
        if self.is_constrained:
            return AssistantMessage(json.dumps({"action": {"say": text}}, ensure_ascii=False))
        return AssistantMessage(text)

    def request(self, call: RequestedCall) -> AssistantMessage:
        """The message in which a model would have asked for this tool call."""
        if self.is_native:
            return AssistantMessage("", (call,))
        written = {"name": call.name, "arguments": call.arguments}
        if self.is_constrained:
            return AssistantMessage(json.dumps({"action": written}, ensure_ascii=False))
        return AssistantMessage(f"<tool_call>{json.dumps(written, ensure_ascii=False)}</tool_call>")

    def results(self, results: Sequence[tuple[str, str]]) -> list[ChatMessage]:
        """The messages that carry each call's id and result back."""
        if self.is_native:
            return [ToolResultMessage(call_id, text) for call_id, text in results]
        return [UserMessage("\n".join(f"<tool_response>\n{text}\n</tool_response>" for _, text in results))]


NO_TOOLS = ToolConfig()


def strict_object(**properties: Any) -> dict[str, Any]:
    """The JSON Schema of an object that has all these properties and no others."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


@cache
def read_prompt(name: str) -> str:
    """The text of one of the files in `prompts/`."""
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text("utf-8")
