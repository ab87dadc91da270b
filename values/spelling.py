"""Finding words and identifiers letter by letter, wherever the spaces and dashes fall."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from .english import ENGLISH
from .reading import Reading, Token, without_label
from .rewritten import Span
from .value import Value

_INDIVISIBLE = ("email", "identifier", "spelling", "phone")
_DIGITS_OF_A_CODE = 6
_DIGITS_THAT_MAY_BE_GROUPED = 3
# An identifier has parts, with an underscore between or a whole word: `gift_card_7890`, `REF-PZN19G`.
_ENDS_A_PART = re.compile(r"(?:_|\b[a-z]{3,}-)$")
_STARTS_A_PART = re.compile(r"_|-[a-z]{4,}\b")
_ONE_LETTER_WORD = re.compile(rf"[{''.join(ENGLISH.one_letter_words)}] [a-z]{{2}}")


@dataclass(frozen=True)
class Spelling:
    """The characters that a text must have in a row."""

    forms: frozenset[str]
    is_code: bool
    """It is said character by character, so a recogniser may write parts of it as a time or a quantity."""
    was_spoken: bool = False
    """Its digits were given in words or in groups, as those of a time are."""

    @classmethod
    def of(cls, tokens: Sequence[Token], is_code: bool, was_spoken: bool) -> "Spelling":
        needed = [token for token in tokens if not token.is_optional] or tokens
        forms = {"".join(token.text for token in some) for some in (tokens, needed)}
        forms.add("".join(ENGLISH.same_words.get(token.text, token.text) for token in needed))
        if any(token.text.isdigit() for token in needed):
            forms.add("".join(ENGLISH.letters.get(token.text, token.text) for token in needed))
        return cls(frozenset(forms), is_code, was_spoken)

    def places_in(self, text: Reading) -> Iterator[Span]:
        tokens = text.tokens
        openings = text.openings
        for form in self.forms:
            beginnings = (form[:length] for length in range(1, len(form) + 1))
            for first in sorted({place for beginning in beginnings for place in openings.get(beginning, ())}):
                last = self._last_token(form, tokens, first)
                if last is not None and self._is_whole(text, first, last, form):
                    yield tokens[first].start, tokens[last].end

    def _last_token(self, form: str, tokens: Sequence[Token], first: int) -> int | None:
        """Where the characters are complete, if they are spelled from the token `first` on."""
        lengths = {0}
        for place in range(first, len(tokens)):
            token = tokens[place]
            readings = {token.text, ENGLISH.same_words.get(token.text, token.text)}
            if self.is_code and token.text in ENGLISH.letters:
                readings.add(ENGLISH.letters[token.text])
            if place == first and self.is_code:
                readings.add(without_label(token.text))
            longer = {done + len(word) for done in lengths for word in readings if form.startswith(word, done)}
            if len(form) in longer:
                return place
            lengths = longer | lengths if token.is_optional and place > first else longer
            if not lengths:
                break
        return None

    def _is_whole(self, text: Reading, first: int, last: int, form: str) -> bool:
        start = text.tokens[first].start
        end = text.tokens[last].end
        if _goes_on(text, first, last):
            return False
        inside = [value for value in text.values if value.start < end and start < value.end]
        return all(self._may_cover(value, text, (start, end), form) for value in inside)

    def _may_cover(self, value: Value, text: Reading, span: Span, form: str) -> bool:
        """Whether the characters of a value can be taken for these, though it has a meaning of its own."""
        start, end = span
        plain = text.plain.text
        cut_before = plain[value.start : start].strip("+( \t>#-")
        cut_after = plain[end : value.end].strip(".)")
        if value.kind == "identifier":
            starts_well = (
                not cut_before or cut_before in ENGLISH.labels or _ENDS_A_PART.search(plain, value.start, start)
            )
            return bool(starts_well and (not cut_after or _STARTS_A_PART.match(cut_after)))
        if value.kind in _INDIVISIBLE:
            return not cut_before and not cut_after
        is_alone = value.start <= start and end <= value.end
        if self.is_code and not is_alone:
            return True
        if cut_before or cut_after:
            return False
        is_negative = isinstance(value.meaning, Decimal) and value.meaning < 0
        if value.kind == "marker" or (value.kind == "number" and "." not in plain[value.start : value.end]):
            return not (is_alone and is_negative)
        if sum(map(str.isdigit, form)) < _DIGITS_THAT_MAY_BE_GROUPED:
            return False
        if value.kind == "range":
            next_word = next((token.text for token in text.tokens if token.start >= value.end), "")
            return not value.unit and not ENGLISH.counted_thing.fullmatch(next_word)
        is_time = any(reading.kind == "time" for reading in value.readings)
        return is_time and self.was_spoken


def is_code(wanted: Reading) -> bool:
    """Whether it is an identifier: long digits, an e-mail address, or digits with letters that make no word."""
    text = wanted.plain.text
    digits = sum(map(str.isdigit, text))
    if "@" in text:
        return True
    if not digits or re.search(r"(?<![\w-])[a-z]{3,}(?![\w-])", text):
        return False
    return digits >= _DIGITS_OF_A_CODE or bool(re.search("[a-z]", text))


def _goes_on(text: Reading, first: int, last: int) -> bool:
    """Whether more is spelled before or after, in the same way: `A N N` is not in `A N N A`."""
    tokens = text.tokens
    if first == last:
        return False
    may_lead_in = (
        first > 0 and not tokens[first - 1].is_optional and tokens[first - 1].text not in ENGLISH.one_letter_words
    )
    if may_lead_in and _is_next_in_row(text, tokens[first + 1], tokens[first], tokens[first - 1]):
        return True
    if last + 1 == len(tokens) or _ONE_LETTER_WORD.match(text.plain.text, tokens[last + 1].start):
        return False
    return _is_next_in_row(text, tokens[last - 1], tokens[last], tokens[last + 1])


def _is_next_in_row(text: Reading, inner: Token, edge: Token, outer: Token) -> bool:
    def gap(one: Token, other: Token) -> str:
        return text.plain.text[min(one.end, other.end) : max(one.start, other.start)]

    row = (inner, edge, outer)
    is_alike = all(token.text.isdigit() for token in row) or all(len(token.text) == 1 for token in row)
    value = text.value_at(outer.start)
    has_own_meaning = value is not None and value.kind not in ("number", *_INDIVISIBLE)
    return is_alike and outer.text.isascii() and not has_own_meaning and gap(inner, edge) == gap(edge, outer)
