"""Whisper on CTranslate2, in 8-bit integers.

Whisper pads every utterance to 30 seconds and spends most of its time encoding that silence. We encode a
window that fits the utterance, and go back to the full one only when the result looks wrong. Decoding is then
half of the work, so utterances that wait at the same time are decoded together, which changes no result.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ctranslate2
import numpy as np
import tokenizers

from ..batching import Batcher
from ..machine import cores
from .audio import Audio, Samples
from .cache import identity_of
from .spectrogram import FULL_WINDOW, RATE, holds_speech, log_mel, split_at_pauses
from .whisper_weights import converted, find_weights

WINDOWS = (10.0, 14.0, 18.0, 23.0, FULL_WINDOW)
SILENCE_AFTER = 3.0
LARGEST_BATCH = 8
_TOKENS_A_SECOND = 12
_SPARE_TOKENS = 12
_NO_SPEECH = 0.6
_LOW_CONFIDENCE = -1.0
_REPETITIVE = 1.5
_ct2: Any = ctranslate2  # neither library has types
_tokenizers: Any = tokenizers


@dataclass(frozen=True)
class _Guess:
    text: str
    confidence: float
    no_speech: float
    ran_on: bool

    @property
    def doubtful(self) -> bool:
        raw = self.text.encode()
        is_repetitive = len(raw) > _REPETITIVE * len(zlib.compress(raw))
        return self.ran_on or self.confidence < _LOW_CONFIDENCE or is_repetitive


class Whisper:
    """Transcribes sound with Whisper. This is the default recogniser."""

    has_own_queue = True

    def __init__(self, size_or_folder: str = "base") -> None:
        folder = converted(find_weights(size_or_folder))
        self._tokenizer = _tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = _load(str(folder))
        device = (self._model.device, self._model.compute_type)
        self.identity = identity_of(folder / "model.bin", _ct2.__version__, device, code=(Whisper, log_mel))
        self.languages = ["en"]
        if self._model.is_multilingual:
            marks = (token.content for token in self._tokenizer.get_added_tokens_decoder().values())
            self.languages = [mark[2:-2] for mark in marks if re.fullmatch(r"<\|[a-z]{2,3}\|>", mark)]
        self._batcher = Batcher(self._decode, self._model.num_workers, LARGEST_BATCH)

    def transcribe(self, audio: Audio, language: str = "en") -> str:
        pieces = split_at_pauses(audio.at(RATE).samples)
        texts = [self._transcribe_piece(piece, language) for piece in pieces]
        return " ".join(text for text in texts if text)

    def _transcribe_piece(self, samples: Samples, language: str) -> str:
        if not holds_speech(samples):
            return ""  # Whisper would make a sentence up
        needed = len(samples) / RATE + SILENCE_AFTER
        window = next((size for size in WINDOWS if size >= needed), FULL_WINDOW)
        guess = self._batcher.do((samples, window, language), window)
        if guess.doubtful and window < FULL_WINDOW:
            guess = self._batcher.do((samples, FULL_WINDOW, language), FULL_WINDOW)
        return "" if guess.no_speech > _NO_SPEECH else guess.text

    def _prompt(self, language: str) -> list[str]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._model.is_multilingual else []
        return ["<|startoftranscript|>", *task, "<|notimestamps|>"]

    def _decode(self, batch: Sequence[tuple[Samples, float, str]]) -> list[_Guess]:
        spectrograms = np.stack([log_mel(samples, window, self._model.n_mels) for samples, window, _ in batch])
        if self._model.device == "cpu":  # where the encoder is faster on one at a time
            encoded = (self._model.encode(_ct2.StorageView.from_array(one[None])) for one in spectrograms)
            spectrograms = np.concatenate([np.array(output) for output in encoded])
        caps = [min(220, _SPARE_TOKENS + round(_TOKENS_A_SECOND * len(samples) / RATE)) for samples, *_ in batch]
        results = self._model.generate(
            _ct2.StorageView.from_array(spectrograms),
            [self._prompt(language) for *_, language in batch],
            beam_size=1,
            max_length=2 * max(caps),  # CTranslate2 generates half of this
            return_scores=True,
            return_no_speech_prob=True,
        )
        guesses: list[_Guess] = []
        for result, cap in zip(results, caps, strict=True):
            tokens = result.sequences_ids[0][:cap]
            text = self._tokenizer.decode(tokens).strip()
            guesses.append(_Guess(text, result.scores[0], result.no_speech_prob, len(tokens) == cap))
        return guesses


def _load(folder: str) -> Any:
    if _ct2.get_cuda_device_count():
        return _ct2.models.Whisper(folder, "cuda", compute_type="auto", inter_threads=2)
    # One thread for each batch: splitting one over cores gains far less than doing two at once.
    return _ct2.models.Whisper(folder, "cpu", compute_type="int8", inter_threads=cores(), intra_threads=1)
