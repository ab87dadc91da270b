"""Playing dialogues between a customer and an agent, and keeping their records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .old_names import old_modules

if TYPE_CHECKING:
    from .dialogue.seats import AgentSeat, CustomerSeat
    from .experiment.settings import Experiment
    from .records.dialogue import Dialogue
    from .records.folder import Run
    from .running.preparing import simulate

__all__ = ["AgentSeat", "CustomerSeat", "Dialogue", "Experiment", "Run", "simulate"]
_HOMES = {
    "AgentSeat": "dialogue.seats",
    "CustomerSeat": "dialogue.seats",
    "Dialogue": "records.dialogue",
    "Experiment": "experiment.settings",
    "Run": "records.folder",
    "simulate": "running.preparing",
}
globals().update(old_modules())


def __getattr__(name: str) -> Any:
    """Reading a run's records should not load every player."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
