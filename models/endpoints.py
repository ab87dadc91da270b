"""From a model's name to its server and its key."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from ..inputs.errors import InputError, suggest
from ..inputs.keys import read_key
from .apis import CODECS
from .errors import MissingKey
from .local import require_extra
from .messages import Api
from .providers import AZURE_VERSION, PROVIDERS, is_azure

OWN_SERVER_KEY = "MMTAU_API_KEY"
LOCAL = "local"
EXAMPLE_MODEL = "openai/gpt-5.5"
_DEPLOYMENT = re.compile(r"(?<=/openai)/deployments/[^/]+$")
_ONLY_QUERY = re.compile(r"api-version=[\w.-]+")


@dataclass(frozen=True)
class Endpoint:
    """Where a model is, and the key that it takes."""

    model: str
    url: str
    key_variable: str | None
    key: str | None = field(repr=False)
    provider: str | None = None
    """None for a server of your own."""
    api: Api = "chat"
    """The API to begin with."""
    api_is_named: bool = False
    """The address ends in the path of that API."""
    api_version: str | None = None
    """Azure's."""

    @property
    def is_azure_deployment(self) -> bool:
        return bool(self.api_version and _DEPLOYMENT.search(self.url))

    def for_api(self, api: Api) -> "Endpoint":
        """Azure serves the Responses API for the whole resource, and not by deployment."""
        if api == "responses" and self.is_azure_deployment:
            return replace(self, url=_DEPLOYMENT.sub("/v1", self.url), api_version=None)
        return self

    def without_key(self, text: str) -> str:
        """Some servers echo it."""
        return text.replace(self.key, "[key]") if self.key else text


@dataclass(frozen=True)
class ModelName:
    """`provider/model`, or `model@URL` for any compatible server."""

    model: str
    provider: str | None = None
    url: str | None = None

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        if (at := name.lower().find("@http")) >= 0:
            return cls(name[:at], url=name[at + 1 :])
        prefix, _, model = name.partition("/")
        if prefix.lower() not in (*PROVIDERS, LOCAL) or not model:
            raise InputError(
                f"Unknown model {name!r}. Write provider/model, as in {EXAMPLE_MODEL}, or NAME@http://host:port/v1 "
                f"for any compatible server. Providers: {suggest(prefix, PROVIDERS)}"
            )
        return cls(model, provider=prefix.lower())


def is_model_name(name: str) -> bool:
    """Whether a name is written as a model's: PROVIDER/MODEL or MODEL@URL."""
    if "@" in name and "://" not in name.partition("@")[0]:
        return True
    return name.partition("/")[0].lower() in (*PROVIDERS, LOCAL)


def find_endpoint(name: str, key_variable: str | None = None) -> Endpoint:
    """Reads the environment, and sends nothing. `local/model` is a model in this process."""
    named = ModelName.parse(name)
    if named.provider == LOCAL:
        require_extra()
        return Endpoint(named.model, "this process", None, None, LOCAL)
    provider = PROVIDERS.get(named.provider or "")
    address = provider.url_for(named.model) if provider else named.url or ""
    _check_url(address, named.model)
    url, _, query = address.partition("?")
    url, named_api = _split_api(url.rstrip("/"))
    api = "chat"
    is_hosted = False
    if provider:
        is_hosted = provider.is_own(url)
        api = provider.api if is_hosted else provider.api_elsewhere
    variable = key_variable or (provider.key_variable if provider else _own_server_key(url))
    return Endpoint(
        model=named.model,
        url=url,
        key_variable=variable,
        key=key_for(name, variable, is_required=bool(key_variable) or is_hosted),
        provider=named.provider if is_hosted else None,
        api=named_api or api,
        api_is_named=named_api is not None,
        api_version=query.partition("=")[2] or None,
    )


def variables_of(name: str) -> list[str]:
    """The environment variables that `find_endpoint` may read for this model."""
    named = ModelName.parse(name)
    if named.url:
        return [_own_server_key(named.url)] + (variables_of("azure/any") if is_azure(named.url) else [])
    provider = PROVIDERS.get(named.provider or "")
    if not provider:
        return []
    version = AZURE_VERSION if named.provider == "azure" else None
    return [variable for variable in (provider.key_variable, provider.url_variable, version) if variable]


def _split_api(url: str) -> tuple[str, Api | None]:
    for codec in CODECS.values():
        if url.endswith(codec.path):
            return url.removesuffix(codec.path), codec.api
    return url, None


def _own_server_key(url: str) -> str:
    azure_key = PROVIDERS["azure"].key_variable or ""
    if is_azure(url) and os.environ.get(azure_key) and not os.environ.get(OWN_SERVER_KEY):
        return azure_key
    return OWN_SERVER_KEY


def key_for(name: str, variable: str | None, is_required: bool) -> str | None:
    """The key of the model with this name."""
    key = read_key(variable) if variable else None
    if not key and variable and is_required:
        raise MissingKey(f"{name} needs a key, and {variable} is not set. Set it: export {variable}=...")
    return key


def _check_url(url: str, model: str) -> None:
    malformed = InputError(f"{model}@{url}: write a model on your own server as NAME@http://host:port/v1.")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise malformed from None
    if parts.username or parts.password or (parts.query and not _ONLY_QUERY.fullmatch(parts.query)):
        raise InputError(
            f"The address for {model!r} holds a login or a query, which would be saved with the run. "
            f"Take it out, and put the key in {OWN_SERVER_KEY}. Only Azure's ?api-version= may stay."
        )
    try:
        has_port_zero = parts.port == 0
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not parts.hostname or has_port_zero or not model:
        raise malformed
