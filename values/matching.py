"""Whether a text states a value or a phrase, in any of its spellings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from .english import ENGLISH
from .language import Language, english, language_of
from .phones import dialled
from .reading import Reading, Token, read
from .rewritten import Span
from .spelling import Spelling, is_code
from .value import Clock, Value, states

_MEASURED = ("money", "quantity", "range", "fraction", "date", "time")
_SHORTEST_GROUPED_NUMBER = 3
_CLAUSE_END = re.compile(r"[.,;:!?\n]| - ")
_WORDS_A_DENIAL_REACHES = 6
_SEARCHES_REMEMBERED = 1024


def was_heard(value: str, transcript: str) -> bool:
    """Whether the transcript holds the value in any spelling. One wrong digit or letter, and it does not."""
    return locate(value, transcript) is not None


def was_told(fact: str, text: str) -> bool:
    """As `was_heard`, except that a fact which the text denies is not told."""
    reading = read(text)
    is_value = bool(read(fact).values)
    return any(not _is_denied(reading, start, is_value) for start, _ in _places(fact, reading))


def locate(value: str, text: str) -> Span | None:
    """Where the text first holds the value."""
    return _locate(value, read(text))


@lru_cache(_SEARCHES_REMEMBERED)  # the judge, the tally and the diagnosis each look for the same things
def _locate(value: str, reading: Reading) -> Span | None:
    place = min(_places(value, reading), default=None)
    return place and reading.plain.origin(*place)


@dataclass(frozen=True)
class _Typed:
    """A part that is found by its meaning."""

    value: Value

    def places_in(self, text: Reading) -> Iterator[Span]:
        return ((found.start, found.end) for found in text.values if states(found, self.value))


_Part = _Typed | Spelling
_Phrase = tuple[_Part, ...]


def _places(value: str, text: Reading) -> Iterator[Span]:
    if value in ENGLISH.states:
        yield from _places_of_state(value, text)
        return
    for phrase in _phrases(value, text.language):
        for place in _places_of_phrase(phrase, text):
            if not _is_other_address(value, text, place):
                yield place


def _places_of_state(code: str, text: Reading) -> Iterator[Span]:
    """As a word, a code such as IN or OR is everywhere, so it counts only in capitals."""
    yield from _places(ENGLISH.states[code], text)
    for place in Spelling(frozenset([code.lower()]), is_code=False).places_in(text):
        if text.written(*place).isupper():
            yield place


def _is_other_address(value: str, text: Reading, place: Span) -> bool:
    """An e-mail address that is written whole must have the same dots."""
    found = text.value_at(place[0])
    if not found or found.kind != "email" or found.end < place[1] or "@" not in value:
        return False
    written = str(found.meaning)
    is_spelled_out = re.search(r"\b[a-z][-.][a-z][-.]\w\b", written)
    return not is_spelled_out and written != read(value, text.language).plain.text.strip()


def _places_of_phrase(phrase: _Phrase, text: Reading) -> list[Span]:
    first, *rest = (list(part.places_in(text)) for part in phrase)
    if all(isinstance(part, _Typed) for part in phrase):  # a date and a time come in either order
        return first if all(rest) else []
    for following in rest:
        first = [(start, last) for start, end in first for then, last in following if _are_adjacent(text, end, then)]
    return first


def _are_adjacent(text: Reading, end: int, start: int) -> bool:
    between = (token for token in text.tokens if end <= token.start < start)
    return end <= start and all(token.is_optional or token.text in ENGLISH.connectors for token in between)


@lru_cache(1024)
def _phrases(value: str, of_text: Language) -> list[_Phrase]:
    """Each way in which the value can be stated. Its words may be of either language, and its digits are English."""
    languages = [english(), language_of(value, english())]
    if any(map(str.isalpha, value)):
        languages.append(of_text)
    phrases: list[_Phrase] = []
    for spelling in _spellings(value):
        for language in dict.fromkeys(languages):
            phrases += _ways_to_state(read(spelling, language))
    return [phrase for phrase in phrases if phrase]


def _spellings(value: str) -> list[str]:
    """`four thirty (4:30)` may be said whole, without its brackets, or as what is in them.

    What only introduces a value may be left out: `seat 21A`, `Monday, March 16`.
    """
    spellings = [value]
    if " / " in value and len({_characters(part) for part in value.split(" / ")}) == 1:
        spellings += value.split(" / ")
    bracketed = re.fullmatch(r"([^()]*[^\d()+ ][^()]*)\(([^()]+)\)([^()]*)", value)
    if bracketed:
        before, inside, after = bracketed.groups()
        spellings += [before + after, *inside.split(" / ")]
    for spelling in list(spellings):
        first, _, rest = spelling.strip().partition(" ")
        introduces = first.lower().rstrip(",:") in ENGLISH.labels | ENGLISH.weekdays
        if introduces and _is_distinct(read(rest, english())):
            spellings.append(rest)
    return spellings


def _characters(text: str) -> str:
    return "".join(token.text for token in read(text, english()).tokens)


def _is_distinct(rest: Reading) -> bool:
    """A small number says nothing without its label."""
    return is_code(rest) or any(value.kind == "date" or value.end - value.start > 2 for value in rest.values)


def _ways_to_state(wanted: Reading) -> list[_Phrase]:
    tokens = wanted.tokens
    if not tokens:
        return []
    spelled = Spelling.of(tokens, is_code(wanted), was_spoken=not wanted.original.strip().isdigit())
    only = wanted.value_at(tokens[0].start)
    if not only or only.end < tokens[-1].end:
        ways = [_parts(wanted, spelled)]
        if spelled.is_code and not any(
            value.kind in ("money", "date") or _is_decimal(wanted, value) for value in wanted.values
        ):
            ways.append((spelled,))
        return ways
    if only.kind == "phone":
        return [(Spelling(dialled(str(only.meaning)), is_code=True),)]
    if only.kind in _MEASURED or _is_decimal(wanted, only):
        return [(_Typed(_as_wanted(only, wanted)),)]
    if only.kind != "number":
        return [(spelled,)]
    if only.end - only.start < _SHORTEST_GROUPED_NUMBER or wanted.plain.text[only.start] == "-":
        return [(_Typed(only),)]
    return [(_Typed(only),), (_with_country_code(spelled),)]


def _with_country_code(digits: Spelling) -> Spelling:
    """A long number may be a phone's."""
    longest = max(digits.forms, key=len)
    return replace(digits, forms=digits.forms | dialled(longest)) if len(longest) in (10, 11) else digits


def _parts(wanted: Reading, whole: Spelling) -> _Phrase:
    """Its typed values, and the runs of words between them."""
    runs: list[Value | list[Token]] = []
    for token in wanted.tokens:
        value = wanted.value_at(token.start)
        if value and (value.kind in _MEASURED or _is_decimal(wanted, value)):
            if value not in runs:
                runs.append(value)
        elif runs and isinstance(runs[-1], list):
            runs[-1].append(token)
        else:
            runs.append([token])
    parts: list[_Part] = []
    for run in runs:
        if isinstance(run, Value):
            parts.append(_Typed(_as_wanted(run, wanted)))
        elif len(runs) == 1 or not all(token.is_optional or token.text in ENGLISH.connectors for token in run):
            parts.append(Spelling.of(run, whole.is_code, whole.was_spoken))
    return tuple(parts)


def _is_decimal(text: Reading, value: Value) -> bool:
    return value.kind == "number" and "." in text.plain.text[value.start : value.end]


def _as_wanted(value: Value, wanted: Reading) -> Value:
    """People say 10:30 for either half of the day, but a task that has just `10:30` means the 24-hour clock."""
    if isinstance(value.meaning, Clock) and re.fullmatch(r"\d\d:\d\d(:\d\d)?", wanted.written(value.start, value.end)):
        return replace(value, meaning=value.meaning._replace(is_certain=True))
    return value


def _is_denied(text: Reading, start: int, is_value: bool) -> bool:
    clause_start = max((mark.end() for mark in _CLAUSE_END.finditer(text.plain.text, 0, start)), default=0)
    before = [token.text for token in text.tokens if clause_start <= token.start < start]
    for word in reversed(before[-_WORDS_A_DENIAL_REACHES:]):
        if word in ENGLISH.denials or (word in ENGLISH.doubts and not is_value):
            return True
        if word not in ENGLISH.between_denial_and_fact:
            break
    return False
