"""From the name of a speech-to-speech model to its server and its key."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from ..inputs.errors import InputError
from .endpoints import OWN_SERVER_KEY, Endpoint, key_for


@dataclass(frozen=True)
class Service:
    """A hosted service, whose protocol other servers may speak too."""

    base_url: str
    path: str
    key_variable: str
    url_variable: str
    price_list: str


SERVICES = {
    "realtime": Service("https://api.openai.com/v1", "/realtime", "OPENAI_API_KEY", "OPENAI_BASE_URL", "openai"),
    "gemini-live": Service(
        "https://generativelanguage.googleapis.com",
        "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "google",
    ),
}
_PREFIX = re.compile(rf"({'|'.join(SERVICES)})[/:]", re.IGNORECASE)


def is_speech_model(name: str) -> bool:
    """Whether a name is written as one's."""
    return bool(_PREFIX.match(name))


@dataclass(frozen=True)
class SpeechModelName:
    """`realtime/MODEL` is at the hosted service, and `realtime:MODEL@URL` at any server that speaks its protocol."""

    service: Service
    model: str
    url: str | None

    @classmethod
    def parse(cls, name: str) -> "SpeechModelName":
        prefix = _PREFIX.match(name)
        assert prefix
        kind = prefix[1].lower()
        model, at, url = name[prefix.end() :].partition("@")
        if not model or (at and not _is_plain_socket_address(url)):
            raise InputError(
                f"Write a speech-to-speech model as {kind}/MODEL, or as {kind}:MODEL@ws://host:port/path. The address "
                f"is saved with the run, so it may hold no login or query: put a key in {OWN_SERVER_KEY}."
            )
        return cls(SERVICES[kind], model, url or None)

    @property
    def variables(self) -> list[str]:
        """Those of the environment that `endpoint` may read."""
        return [OWN_SERVER_KEY] if self.url else [self.service.key_variable, self.service.url_variable]

    def endpoint(self, key_variable: str | None) -> Endpoint:
        """Reads the environment, and sends nothing."""
        service = self.service
        base_url = os.environ.get(service.url_variable) or service.base_url
        url = self.url or re.sub("^http", "ws", base_url.rstrip("/")) + service.path
        is_hosted = not self.url and base_url.rstrip("/") == service.base_url
        variable = key_variable or self.variables[0]
        key = key_for(self.model, variable, is_required=bool(key_variable) or is_hosted)
        return Endpoint(self.model, url, variable, key)


def with_model(endpoint: Endpoint) -> str:
    """The address as OpenAI's protocol wants it."""
    return f"{endpoint.url}?model={quote(endpoint.model, safe='')}"


def _is_plain_socket_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("ws", "wss") and has_host and not (parts.username or parts.password or parts.query)
