"""The words of a run that mmtau's own speech may be to blame for."""

from pydantic import Field

from .events import Stored
from .folder import Run, read_stored, write_stored

FILE = "doubts.json"


class Doubts(Stored):
    """Of the words that were never heard rightly, what became of each on a clean line."""

    lost: dict[str, tuple[str, ...]] = Field(default_factory=dict[str, tuple[str, ...]])
    """Those that were lost there too, with what was heard in each voice."""
    cleared: tuple[str, ...] = ()

    @classmethod
    def of(cls, run: Run) -> "Doubts":
        return read_stored(cls, run.path / FILE) if (run.path / FILE).is_file() else cls()

    def save(self, run: Run) -> None:
        write_stored(run.path / FILE, self)
