"""Speech on any server that has OpenAI's audio endpoints."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import openai

from ..connection import wait_before
from ..endpoints import find_endpoint
from ..errors import ServerError
from ..network import proxy_for, unreachable
from ..refusals import Refusal
from ..sdks import speech_client
from .audio import Audio
from .engines import choose_voice

T = TypeVar("T")
DEFAULT_VOICES = "alloy,echo,fable,nova,onyx,shimmer"
ATTEMPTS = 4
TIMEOUT_SECONDS = 120
SECONDS_TO_WAIT_FOR_A_LIMIT = 15 * 60


class _Remote:
    has_own_queue = True

    def __init__(self, name: str) -> None:
        self._endpoint = find_endpoint(name)
        self._client = speech_client(self._endpoint, TIMEOUT_SECONDS)

    def _answer_to(self, request: Callable[[], T]) -> T:
        """Waiting for a rate limit uses up no attempt."""
        started = time.monotonic()
        refusals = 0
        failures = 0
        while True:
            try:
                return request()
            except openai.APIError as raised:
                error, asked = self._explain(raised)
            refusals += 1
            if error.fault != "rate_limited":
                failures += 1
            out_of_time = time.monotonic() - started > SECONDS_TO_WAIT_FOR_A_LIMIT
            if not error.may_pass or failures == ATTEMPTS or out_of_time:
                raise error
            time.sleep(wait_before(refusals, asked or None))

    def _explain(self, error: openai.APIError) -> tuple[ServerError, float | None]:
        """As one of our errors, with the wait that the server asked for."""
        if isinstance(error, openai.APIStatusError):
            refusal = Refusal.read(error.status_code, error.response.text, dict(error.response.headers.items()))
            return refusal.explain(self._endpoint), refusal.wait
        return unreachable(self._endpoint.url, error, proxy_for(self._endpoint.url)), None


class RemoteTTS(_Remote):
    """Speaks text with a model on a server."""

    def __init__(self, name: str) -> None:
        """`MODEL#voice,voice` names the voices. The first is the agent's."""
        model, _, voices = name.partition("#")
        super().__init__(model)
        self._voices = [voice.strip() for voice in (voices or DEFAULT_VOICES).split(",")]
        self.instructions: str | None = None
        """How the voice is to sound, for a model that can be told."""

    def speak(self, text: str, voice: int) -> Audio:
        chosen = choose_voice(self._voices, voice)
        speech = self._client.audio.speech
        request: dict[str, Any] = {"model": self._endpoint.model, "input": text, "voice": chosen}
        if self.instructions:
            request["instructions"] = self.instructions
        sound = self._answer_to(lambda: speech.create(**request, response_format="wav"))
        return Audio.decode(sound.content)


class RemoteASR(_Remote):
    """Transcribes sound with a model on a server."""

    def transcribe(self, audio: Audio, language: str = "en") -> str:
        model = self._endpoint.model
        file = ("utterance.wav", audio.encode("wav"), "audio/wav")
        setting: dict[str, Any] = {"language": language}
        if "gpt-transcribe" in model:
            setting = {"languages": [language]}
        transcriptions = self._client.audio.transcriptions
        heard = self._answer_to(lambda: transcriptions.create(model=model, file=file, **setting))
        return heard if isinstance(heard, str) else heard.text
