"""Text that is being rewritten, and still knows where each of its characters came from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass(frozen=True)
class Rewritten:
    """`starts` and `ends` hold, for each character of `text`, the stretch of the original that it stands for."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> "Rewritten":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Rewritten":
        """As `re.sub`. The pattern must not match the empty string."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            replacement = match.expand(new) if isinstance(new, str) else new(match)
            start, end = self.origin(*match.span())
            pieces += [self.text[done : match.start()], replacement]
            starts += [*self.starts[done : match.start()], *[start] * len(replacement)]
            ends += [*self.ends[done : match.start()], *[end] * len(replacement)]
            done = match.end()
        if not pieces:
            return self
        return Rewritten("".join(pieces) + self.text[done:], [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])

    def origin(self, start: int, end: int) -> Span:
        """Where this stretch of `text` was in the original."""
        return self.starts[start], self.ends[end - 1]
