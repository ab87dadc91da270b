"""A request and a reply, whichever API carries them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field


class Refused(Exception):
    """A status and a whole body, in place of a reply."""

    def __init__(self, status, body, headers=None):
        self.status = status
        self.body = body
        self.headers = headers or {}

    @classmethod
    def by_openai(cls, message, status=400, headers=None, **fields):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
        return cls(status, {"error": error | fields}, headers)

    @classmethod
    def by_anthropic(cls, message, status=400, kind="invalid_request_error"):
        return cls(status, {"type": "error", "error": {"type": kind, "message": message}})

    @classmethod
    def by_gemini(cls, message, status=400, kind="INVALID_ARGUMENT", details=()):
        return cls(status, [{"error": {"code": status, "message": message, "status": kind, "details": details}}])


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Each a name and its arguments."""
    finish: str = "done"
    """Or cut_off, filtered or malformed."""


@dataclass
class Model:
    replies: Callable
    """From what is asked to text, Says or Refused."""
    maker: str = "openai"
    """Or anthropic or gemini, whose rules it keeps."""
    apis: tuple = ("chat", "responses", "messages")
    thinks: int = 0
    """Tokens of reasoning before each reply."""
    tools_need_responses: bool = False
    refuses_max_tokens: bool = False
    cap_is_an_error: bool = False
    takes_breakpoints: bool = False
    largest_schema: int = 10**6
    omits_cached: bool = False
    refuses_all: Refused | None = None
    """Even the checks before a batch."""
    bucket: object = None
    shutdown: str | None = None


@dataclass
class Piece:
    """A block of the prompt."""

    role: str
    text: str
    is_marked: bool = False
    ends_message: bool = True


@dataclass
class Asked:
    api: str
    body: dict
    pieces: list
    tools: list
    schema: dict | None
    cap: int | None

    @property
    def messages(self):
        """The role and the text of each, with a tool call as `call` and its result as `tool`."""
        found = []
        text = ""
        for piece in self.pieces:
            text += piece.text
            if piece.ends_message:
                found.append((piece.role, text))
                text = ""
        return found

    @property
    def system(self):
        return next((text for role, text in self.messages if role == "system"), "")

    @property
    def is_probe(self):
        return self.messages[-1] == ("user", "Say OK.")

    @property
    def record(self):
        """What a judge is shown."""
        return json.loads(next(text for role, text in self.messages if role == "user"))


@dataclass
class Counts:
    prompt: int
    cached: int
    written: int
    thought: int = 0
    output: int = 0


def text_pieces(role, content, mark):
    blocks = [{"text": content}] if isinstance(content, str) else content or []
    return [Piece(role, block["text"], mark in block, block is blocks[-1]) for block in blocks]


def parts_of(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [*schema.get("properties", {}).values(), schema.get("items"), *schema.get("anyOf", ())]
        for part in inner:
            yield from parts_of(part)


def problem_with_strict(schema, model):
    """Why the model's maker would refuse this as a strict schema."""
    parts = list(parts_of(schema))
    for part in parts:
        if part.get("type") == "object" and part.get("additionalProperties") is not False:
            return "'additionalProperties' must be false"
        if model.maker == "anthropic" and part.keys() & {"minimum", "maximum", "maxItems"}:
            return "bounds are not supported"
        if model.maker == "openai" and part.get("properties", {}).keys() - set(part.get("required", ())):
            return "every property must be required"
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    if model.maker == "anthropic" and unions > 16:
        return "Too many parameters have union types"
    if len(parts) > model.largest_schema:
        return "The compiled grammar is too large"
    return None
