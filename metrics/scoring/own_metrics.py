"""Reading a metric of your own from its file."""

import inspect
import re
from collections.abc import Iterable
from pathlib import Path

from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE, read_text
from ...inputs.user_code import load_module
from ...simulator.records.dialogue import digest
from ..judging.labels import KINDS, MODULES
from ..judging.own_metrics import OwnMetric
from .catalogue import is_built_in


def load_metrics(paths: Iterable[str | Path]) -> list[OwnMetric]:
    """The metric in each file, which gives it its name."""
    return [_load(Path(path)) for path in paths]


def _load(path: Path) -> OwnMetric:
    name = re.sub(r"[^a-z0-9]+", "_", path.stem.lower()).strip("_")
    if not name[:1].isalpha() or is_built_in(name) or name in (*KINDS, *MODULES):
        raise InputError(f"{path}: its name {name!r} is taken, or does not start with a letter. Rename the file.")
    text = read_text(path, MEGABYTE).strip()
    if not text:
        raise InputError(f"{path}: is empty. Write the rule in it, such as: Never promise a delivery date.")
    if path.suffix.lower() != ".py":
        return OwnMetric(name, text, digest(text), None)
    module = load_module(path)
    measure = getattr(module, "measure", None)
    if not callable(measure):
        raise InputError(f"{path}: needs `def measure(case)`, which returns True, False, a number or None.")
    return OwnMetric(name, inspect.getdoc(measure) or inspect.getdoc(module) or name, digest(text), measure)
