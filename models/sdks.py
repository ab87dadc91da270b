"""The providers' official clients. Each is imported only when it is used."""

import os
from functools import cache
from importlib import import_module
from typing import Any

from .apis.codec import Sdk
from .endpoints import Endpoint
from .network import CONNECT_SECONDS

_MOST_CONNECTIONS = 2**16  # ConcurrencyLimiter limits them. To aiohttp, None would mean 100


@cache
def sdk_module(sdk: Sdk) -> Any:
    """A provider's library, imported on first use."""
    return import_module(sdk)


def async_client(sdk: Sdk, endpoint: Endpoint) -> Any:
    """A client that neither retries nor times out, as both are done once for all APIs, above it."""
    import httpx2

    module = sdk_module(sdk)
    transport = {
        "max_retries": 0,
        "timeout": module.Timeout(None, connect=CONNECT_SECONDS),
        "http_client": module.DefaultAioHttpClient(limits=httpx2.Limits(max_connections=_MOST_CONNECTIONS)),
    }
    if sdk == "anthropic":
        client = module.AsyncAnthropic(**_anthropic_options(endpoint), **transport)
    else:
        kind = module.AsyncAzureOpenAI if endpoint.is_azure_deployment else module.AsyncOpenAI
        client = kind(**_openai_options(endpoint), **transport)
    # These only describe this machine, and copying them from layer to layer is a good part of a request's CPU time.
    about_machine = [name for name in client.default_headers if name.startswith("X-Stainless-")]
    return client.with_options(default_headers=dict.fromkeys(about_machine, module.omit))


def speech_client(endpoint: Endpoint, seconds: float) -> Any:
    """OpenAI's client for threads. It does not retry."""
    module = sdk_module("openai")
    kind = module.AzureOpenAI if endpoint.is_azure_deployment else module.OpenAI
    return kind(**_openai_options(endpoint), max_retries=0, timeout=seconds)


def _anthropic_options(endpoint: Endpoint) -> dict[str, Any]:
    """Left to itself, the SDK would send the headers that are meant for Anthropic to any server."""
    options: dict[str, Any] = {"base_url": endpoint.url, "api_key": endpoint.key or "none"}
    if endpoint.key_variable != "ANTHROPIC_API_KEY":
        lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in lines]
        options["default_headers"] = dict.fromkeys(names, sdk_module("anthropic").omit)
    return options


def _openai_options(endpoint: Endpoint) -> dict[str, Any]:
    """Left to itself, the SDK would send OpenAI's key and account to any server."""
    options: dict[str, Any] = {"base_url": endpoint.url, "api_key": endpoint.key or "none"}
    if endpoint.key_variable != "OPENAI_API_KEY":
        options["default_headers"] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), sdk_module("openai").omit)
    if endpoint.is_azure_deployment:
        options["api_version"] = endpoint.api_version
    elif endpoint.api_version:
        options["default_query"] = {"api-version": endpoint.api_version}
    return options
