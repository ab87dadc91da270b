"""Fetching model files from the Hugging Face hub, once."""

from pathlib import Path
from typing import Any

from ..inputs.errors import InputError


def fetch(repository: str, filename: str) -> Path:
    """The path of a file from the hub, which is downloaded unless it is cached.

    The hub's client shows a progress bar, and moves a file into its cache only when it is whole.
    """
    import huggingface_hub

    hub: Any = huggingface_hub
    cached = hub.try_to_load_from_cache(repository, filename)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hub.hf_hub_download(repository, filename))
    except Exception as error:
        reason = (str(error).splitlines() or [type(error).__name__])[0]
        raise InputError(
            f"Could not download {filename} of {repository} from the Hugging Face hub: {reason}\n"
            "Check the name and the connection, then run the command again, or give a local path."
        ) from error
