"""What is kept of an exception in a user's code."""

import sysconfig
import traceback
from types import FrameType, TracebackType

from .keys import without_keys

MOST_IN_A_MESSAGE = 2_000
MOST_IN_A_TRACEBACK = 20_000
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def describe_exception(error: BaseException) -> str:
    """The exception's type and message, with no key in them."""
    return _fit_to_store(f"{type(error).__name__}: {error}".removesuffix(": "), MOST_IN_A_MESSAGE)


def traceback_of(error: BaseException) -> str:
    """The traceback from the user's first frame on, with no key in it. It is whole if no frame is theirs."""
    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    shown: TracebackType | None = frames or error.__traceback__
    return _fit_to_store("".join(traceback.format_exception(type(error), error, shown)), MOST_IN_A_TRACEBACK)


def kind_of_crash(text: str) -> tuple[str, str]:
    """Equal for tracebacks that end in one type of exception on one line, whatever its message."""
    place, *lines = text.rpartition('\n  File "')[2].splitlines()
    exception = next((line for line in lines if not line.startswith(" ")), "")
    return place, exception.partition(":")[0]


def _is_ours(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_standard = file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    return is_standard or str(frame.f_globals.get("__name__")).startswith("mmtau.")


def _fit_to_store(text: str, most: int) -> str:
    text = without_keys(text).encode(errors="replace").decode()
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters left out]\n{text[-most // 2 :]}"
