"""Sentence embeddings: all-MiniLM-L6-v2 on ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .hub import fetch
from .machine import cores

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 64
BATCH = 32
WIDTH = 384

Vectors = NDArray[np.float32]


def embed(texts: Sequence[str]) -> Vectors:
    """A row of length 1 for each text, of which the first 64 tokens count."""
    tokenizer, session = _model()
    vectors = np.zeros((len(texts), WIDTH), np.float32)
    shortest_first = sorted(range(len(texts)), key=lambda place: len(texts[place]))  # so that little is padding
    for start in range(0, len(texts), BATCH):
        places = shortest_first[start : start + BATCH]
        encoded = tokenizer.encode_batch([texts[place][: 20 * MAX_TOKENS] for place in places])
        ids = np.array([encoding.ids for encoding in encoded], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encoded], np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors[places] = (states * mask[..., None]).sum(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    import tokenizers

    runtime: Any = onnxruntime  # neither library has types
    library: Any = tokenizers
    tokenizer = library.Tokenizer.from_file(str(fetch(REPOSITORY, "tokenizer.json")))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = cores()
    weights = str(fetch(REPOSITORY, "onnx/model.onnx"))
    return tokenizer, runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
