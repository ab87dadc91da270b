"""Modules of the first release that programs import by name, and where their contents are now."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

MOVED = {
    "agents": "players.baseline",
    "normaliser": "language.normaliser",
    "seats": "dialogue.seats",
}


class _Moved(ModuleType):
    """Imports nothing until a name is asked for."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        old_name = self.__name__.rpartition(".")[2]
        return getattr(import_module(f".{MOVED[old_name]}", __package__), name)


def old_modules() -> dict[str, ModuleType]:
    """Makes each old name importable, and returns its module."""
    return {name: sys.modules.setdefault(f"{__package__}.{name}", _Moved(f"{__package__}.{name}")) for name in MOVED}
