"""A local model, with the same interface as a connection to a server."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any
from weakref import WeakValueDictionary

import torch

from ...inputs.errors import InputError, suggest
from ..apis.codec import Codec
from ..batching import Batcher
from ..connection import Answer
from ..errors import ServerError
from .generating import Continuation, generate
from .loading import LocalModel, load_model
from .prompting import render
from .steered_agent import STEERING_PARAMS, SteeredAgent, as_reply
from .vectors import VECTORS, Vectors

DEFAULT_TOKENS = 512
LARGEST_BATCH = 8
_SIMILAR_LENGTH = 100
_PARAMS = ("temperature", "max_tokens", "max_completion_tokens")
_LOADED = WeakValueDictionary[str, LocalModel]()
_ONE_AT_A_TIME = threading.Lock()  # a model uses every core, and its hooks must see one batch

Job = tuple[Continuation, float]


class LocalConnection:
    """Answers chat requests with a model in this process.

    Requests of about one length that wait at the same time are answered together. It has no time limit.
    """

    lost_access = None

    def __init__(self, name: str, params: Mapping[str, Any]) -> None:
        vectors = None
        known = list[str](_PARAMS)
        if Path(name, VECTORS).is_file():
            vectors = Vectors.read(Path(name))
            known += STEERING_PARAMS
        if unknown := [key for key in params if key not in known]:
            raise InputError(f"local/{name} takes no parameter {unknown[0]!r}. {suggest(unknown[0], known)}")
        source = vectors.model if vectors else name
        self._model = _LOADED.get(source) or load_model(source)
        _LOADED[source] = self._model
        if vectors:
            self._steered = SteeredAgent(self._model, vectors, params)
            self._name = f"{name} ({self._model.fingerprint}, {vectors.fingerprint})"
        else:
            self._steered = None
            self._name = f"{name} ({self._model.fingerprint})"
        self._batcher = Batcher[Job, None](self._continue, 1, LARGEST_BATCH)

    async def post(self, codec: Codec, body: Mapping[str, Any], seconds: float, attempts: int = 1) -> Answer:
        started = perf_counter()
        reply = await asyncio.to_thread(self._complete, body)
        return Answer(reply, perf_counter() - started, 0)

    async def look_up(self, codec: Codec, path: str) -> Any:
        return None

    async def close(self) -> None:
        pass

    def _complete(self, body: Mapping[str, Any]) -> dict[str, Any]:
        if "response_format" in body:
            raise ServerError("server_rejected", "a local model takes no response_format")
        model = self._model
        messages = body["messages"]
        tools = body.get("tools", ())
        if self._steered:
            text = render(model.tokenizer, self._steered.as_sections(messages, tools))
        else:
            text = render(model.tokenizer, messages, tools)
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or DEFAULT_TOKENS
        row = Continuation(model.encode(text), limit)
        context: int = getattr(model.network.config.get_text_config(), "max_position_embeddings", 2**31)
        if len(row.prompt) >= context:
            raise ServerError("context_overflow", f"the prompt has {len(row.prompt)} tokens, and the context {context}")
        row.limit = min(row.limit, context - len(row.prompt))
        temperature = float(body.get("temperature") or 0)
        kind = (temperature, len(row.prompt) // _SIMILAR_LENGTH)
        self._batcher.do((row, temperature), kind)
        written: str = model.tokenizer.decode(row.tokens)
        if self._steered:
            written = as_reply(written)
        return {
            "model": self._name,
            "system_fingerprint": f"PyTorch {torch.__version__}",
            "choices": [
                {
                    "message": {"content": written},
                    "finish_reason": "length" if row.was_cut else "stop",
                }
            ],
            "usage": {"prompt_tokens": len(row.prompt), "completion_tokens": len(row.tokens)},
        }

    def _continue(self, jobs: Sequence[Job]) -> list[None]:
        rows = [row for row, _ in jobs]
        _, temperature = jobs[0]
        with _ONE_AT_A_TIME:
            try:
                if self._steered:
                    self._steered.write(rows, temperature)
                else:
                    generate(self._model, rows, None, temperature)
            except torch.OutOfMemoryError:
                raise ServerError("server_rejected", "the GPU ran out of memory. Lower --concurrency") from None
        return [None] * len(jobs)
