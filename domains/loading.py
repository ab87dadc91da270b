"""Finding a domain by its name or its folder."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ..inputs.errors import InputError, choose
from .domain import Domain
from .pronunciations import built_in_pronunciations

BUILT_IN = ("retail", "telecom")


def load_domain(
    name: str | Path, data: str | Path | None = None, *, split: str | None = None, strict_ids: bool = False
) -> Domain:
    """Loads a domain: `retail`, `telecom`, or the folder of one of your own.

    `data` swaps the built-in database, policy and tasks for tau2-bench's, and `split` picks among those
    tasks. With `strict_ids`, identifiers must match to the letter, as they must in tau2-bench.
    """
    if is_folder(name):
        from .own import load_own

        if data or split:
            raise InputError(f"{name}: --data and --split are for retail and telecom. Run this domain apart.")
        return load_own(Path(name).expanduser(), strict_ids)
    known = choose(str(name), BUILT_IN, "domain", "For a domain of your own, give its folder: ./my-domain.")
    if split and not data:
        raise InputError("--split picks among tau2-bench's tasks. Give --data too, or leave --split out.")
    package = import_module(f"{__package__}.{known}")
    data_folder = Path(data).expanduser() if data else None
    return replace(package.load(data_folder, split, strict_ids), pronunciations=built_in_pronunciations())


def is_folder(name: str | Path) -> bool:
    """Whether a domain's name stands for a user's own folder.

    A bare `retail` is the built-in domain even beside a folder of that name.
    """
    if isinstance(name, Path):
        return True
    if name.casefold() in BUILT_IN:
        return False
    written_as_path = Path(name).name != name or name == ".."
    return written_as_path or Path(name, "policy.md").is_file()
