"""The services that a model can be named by, as in `openai/MODEL`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from .errors import MissingKey
from .messages import Api

AZURE_VERSION = "OPENAI_API_VERSION"


def _as_written(address: str, model: str) -> str:
    return address


def _with_v1(address: str, model: str) -> str:
    return f"{address.rstrip('/').removesuffix('/v1')}/v1"


def _ollama_url(host: str, model: str) -> str:
    if "://" not in host:
        host = f"http://{host}" if ":" in host else f"http://{host}:11434"
    return _with_v1(host, model)


def _azure_url(address: str, deployment: str) -> str:
    """From a resource's address, or any longer one that Azure's portal shows. An api-version picks the older form."""
    parts = urlsplit(address)
    prefix, _, path = parts.path.rstrip("/").partition("/openai")
    root = f"{parts.scheme}://{parts.netloc}{prefix}/openai"
    query = parts.query
    if not query and (version := os.environ.get(AZURE_VERSION, "").strip()):
        query = f"api-version={version}"
    if query and not path.startswith("/v1"):
        return f"{root}/deployments/{quote(deployment, safe='')}?{query}"
    return f"{root}/v1"


@dataclass(frozen=True)
class Provider:
    """A service or a local server that models can be named by."""

    url: str | None
    """None if every account has its own."""
    key_variable: str | None
    url_variable: str | None = None
    url_from: Callable[[str, str], str] = _as_written
    """Makes the API's address from the value of `url_variable` and the model's name."""
    api: Api = "chat"
    """The API to begin with, at the provider's own address."""
    api_elsewhere: Api = "chat"
    price_list: str | None = None
    """Its name in genai-prices."""

    def url_for(self, model: str) -> str:
        if address := os.environ.get(self.url_variable or "", "").strip():
            return self.url_from(address, model)
        if self.url is None:
            raise MissingKey(f"{model} needs an address, and {self.url_variable} is not set. Set it.")
        return self.url

    def is_own(self, url: str) -> bool:
        """Whether this address is the provider's, and not that of a proxy or another server."""
        return self.url is None or url.rstrip("/") == self.url


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", api="responses", price_list="openai"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        _with_v1,
        api="messages",
        api_elsewhere="messages",
        price_list="anthropic",
    ),
    "azure": Provider(None, "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", _azure_url, price_list="azure"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", price_list="google"
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", price_list="openrouter"),
    "ollama": Provider("http://127.0.0.1:11434/v1", None, "OLLAMA_HOST", _ollama_url),
}


def is_azure(url: str) -> bool:
    """Whether Azure's key may go to this address."""
    parts = urlsplit(url)
    own_resource = urlsplit(os.environ.get("AZURE_OPENAI_ENDPOINT", "").strip()).netloc
    is_openai_host = (parts.hostname or "").endswith(".openai.azure.com") and parts.scheme == "https"
    return is_openai_host or parts.netloc == own_resource
