"""What this machine has: its cores, its cache folder, and the optional libraries."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from ..inputs.errors import InputError

CORES_VARIABLE = "MMTAU_CORES"


def cores() -> int:
    """How many cores this process may use, unless MMTAU_CORES gives another number."""
    if os.environ.get(CORES_VARIABLE, "").isdecimal():
        return max(1, int(os.environ[CORES_VARIABLE]))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cache_folder() -> Path:
    """Where converted models and speech are kept between runs."""
    import platformdirs

    return Path(os.environ.get("MMTAU_CACHE") or platformdirs.user_cache_dir("mmtau"))


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional library, or raises an InputError that names the extra to install."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs mmtau's {extra!r} extra ({str(error).strip().splitlines()[0]}). "
            f"In mmtau's folder, run: pip install '.[{extra}]'"
        ) from None
