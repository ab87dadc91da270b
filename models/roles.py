"""Who plays a role, as an experiment writes it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import Field, field_serializer, field_validator, model_validator

from ..inputs.files import MEGABYTE, read_data, read_text
from ..inputs.forms import AnyCase, Form, split_commas, validate
from ..inputs.user_code import CODE_PREFIXES, PYTHON_PREFIX, code_moved, load_object
from .apis.codec import TOKEN_CAPS
from .chat import ChatModel
from .endpoints import EXAMPLE_MODEL, LOCAL, find_endpoint, is_model_name
from .messages import Api
from .prices import Price, listed_price
from .protocols import ToolProtocol
from .speech_models import is_speech_model

_RULES_FIRST = "rules+"
_NOT_PARAMS = ("model", "messages", "tools", "stream", "n", "api_key", "authorization", "headers", "extra_headers")


class Role(Form):
    """`openai/gpt-5.5` is short for `{model: openai/gpt-5.5}`."""

    model: Any
    """A built-in player, a model's name, `python:module:name`, or from Python the function or class itself."""
    name: str | None = None
    prompt: str | None = None
    """A file, or the prompt itself. For a judge, a folder of prompts."""
    params: dict[str, Any] = Field(default_factory=dict[str, Any])
    price: Price | None = None
    tool_protocol: AnyCase[ToolProtocol] | None = None
    api: AnyCase[Api] | None = None
    timeout: float | None = Field(default=None, gt=0)
    send_audio: bool | None = None
    """These five default to the experiment's."""
    key_env: str | None = Field(default=None, pattern=r"^[A-Z][A-Z0-9_]*$")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"model": data} if isinstance(data, str) or callable(data) else data

    @field_validator("model")
    @classmethod
    def _name_or_code(cls, model: Any) -> Any:
        if not (callable(model) or (isinstance(model, str) and model.strip())):
            raise ValueError(f"should be a name such as {EXAMPLE_MODEL}, not {model!r}.")
        return model.strip() if isinstance(model, str) else model

    @field_validator("params")
    @classmethod
    def _only_params(cls, params: dict[str, Any]) -> dict[str, Any]:
        for key in params:
            if key.lower() in _NOT_PARAMS:
                raise ValueError(f"{key!r} cannot be set here. Keys are read from the environment: see key_env.")
        return params

    @field_serializer("model")
    def _written(self, _: Any) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        if isinstance(self.model, str):
            return self.model
        code: Any = self.model if hasattr(self.model, "__qualname__") else self.model.__class__
        return f"{PYTHON_PREFIX}{code.__module__}:{code.__qualname__}"

    @property
    def label(self) -> str:
        """What reports call the player."""
        return self.name or re.sub(r"@(https?|wss?)://.*", "", self.reference)

    @property
    def is_code(self) -> bool:
        return self.reference.startswith(CODE_PREFIXES)

    @property
    def is_model(self) -> bool:
        """Whether it is a chat model."""
        return not self.is_code and not is_speech_model(self.reference) and is_model_name(self.reference)

    def without_rules(self) -> "Role":
        """For the judge `rules+MODEL`, the model by itself. Any other role stays as it is."""
        if not self.reference.lower().startswith(_RULES_FIRST):
            return self
        return self.model_copy(update={"model": self.reference[len(_RULES_FIRST) :].strip()})

    def code(self) -> Callable[..., Any]:
        return load_object(self.model) if isinstance(self.model, str) else self.model

    def connect(self) -> ChatModel:
        endpoint = find_endpoint(self.reference, self.key_env)
        return ChatModel(endpoint, self.params, self.known_price(), self.timeout, self.api)

    def known_price(self) -> Price | None:
        """For a model: the user's price, or else the listed one."""
        return self.price or listed_price(self.reference, self.params)

    def capped_at(self, tokens: int | None) -> "Role":
        if not tokens or self.is_code:
            return self
        usual = self.connect().dialect.token_cap or "max_tokens"
        cap = next((name for name in TOKEN_CAPS if name in self.params), usual)
        return self.model_copy(update={"params": self.params | {cap: tokens}})

    def with_paths(self, move: Callable[[Path], Path]) -> "Role":
        """The role, with each path in it passed through `move`."""
        prompt = self.prompt
        if prompt and names_a_file(prompt):
            prompt = str(move(Path(prompt)))
        model = self.model
        if isinstance(model, str) and model.startswith(f"{LOCAL}/."):
            model = f"{LOCAL}/{move(Path(model.partition('/')[2]))}"
        elif isinstance(model, str):
            model = code_moved(model, move)
        return self.model_copy(update={"prompt": prompt, "model": model})

    def is_called(self, name: str) -> bool:
        """By its own name, or its model's with or without the provider."""
        model = Role(model=self.reference).without_rules().label
        return name.casefold() in (known.casefold() for known in (self.label, model, model.partition("/")[2]))

    def read_prompt(self, default: Path) -> str:
        if self.prompt and not names_a_file(self.prompt):
            return self.prompt
        return read_text(Path(self.prompt) if self.prompt else default, MEGABYTE)


def read_roles(name: str, key: str) -> list[Role]:
    """A player's name, or a YAML file that writes players out under `key`, as an experiment does."""
    if Path(name).suffix.lower() not in (".yaml", ".yml"):
        return [validate(Role, name, f"--{key}")]
    settings = {k.lower(): value for k, value in validate(dict[str, Any], read_data(Path(name)), name).items()}
    roles = validate(list[Role], split_commas(settings.get(key) or settings), name)
    return [role.with_paths(Path(name).parent.joinpath) for role in roles]


def names_a_file(prompt: str) -> bool:
    """Whether a role's `prompt` is a path, and not the prompt itself."""
    return "\n" not in prompt and bool(re.search(r"^\S+$|\.(md|txt)$", prompt, re.IGNORECASE))


def fill(template: str, **values: str) -> str:
    """Replace each `{{name}}` in one pass, so that a value is never read as a template."""
    return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda slot: values.get(slot[1], slot[0]), template)
