"""Every metric that a report can hold, by its key."""

import re
from collections.abc import Iterator
from importlib import import_module

from .definitions.passing import PASSED, pass_k
from .metric import Metric, Section

DEFINITIONS = (
    "passing",
    "robustness",
    "efficiency",
    "recovery",
    "clarification",
    "safety",
    "conduct",
    "faithfulness",
    "composite",
    "habits",
    "recognition",
    "tool_calls",
    "turn_taking",
    "validity",
)
"""The files in `definitions/`, in the order of a report."""


def _defined() -> Iterator[Metric]:
    for name in DEFINITIONS:
        module = import_module(f".definitions.{name}", __package__)
        yield from (value for value in vars(module).values() if isinstance(value, Metric) and value is not PASSED)


METRICS = {metric.key: metric for metric in _defined()}


def in_section(section: Section) -> list[str]:
    """The keys of the metrics that a report shows together."""
    return [key for key, metric in METRICS.items() if metric.section == section]


TWELVE = in_section("twelve")
LIVE = in_section("live")


def is_built_in(key: str) -> bool:
    """Whether the key is one of mmtau's own, with pass^k for any k."""
    return key in METRICS or bool(re.fullmatch(r"pass\d+", key))


def describe(key: str, own: dict[str, str] | None = None) -> Metric:
    """The metric of any key. `own` holds what each of your own metrics says."""
    if key in METRICS:
        return METRICS[key]
    if key == PASSED.key:
        return PASSED
    if is_built_in(key):
        return pass_k(int(key.removeprefix("pass")))
    meaning = " ".join((own or {}).get(key, "").split())
    return Metric(key=key, name=key, meaning=meaning, undefined="it applied to no dialogue", module=key, good=None)
