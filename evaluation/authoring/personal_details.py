"""Replacing a customer's e-mail addresses, phone and card numbers and names, the same way wherever they stand."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, cast

from ...models.plain_json import plain_json
from ...values.equality import leaves
from ...values.matching import locate
from ...values.reading import read

_TREES = ("alder", "aspen", "birch", "cedar", "elder", "hazel", "holly", "larch", "maple", "rowan")
_LETTER = r"[^\W\d_]"
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_CARD = re.compile(r"(?<![\w.])\d(?:[ -]?\d){12,18}(?!\w)")
_PHONE = re.compile(r"(?<![\w.$#/-])(?:\+\d{1,3}[ .-]?)?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){5,12}(?![\w/]|[.-]\d)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}")
_PERSON = "customer|user|passenger|patient|guest|holder|owner|contact|caller|member|client|recipient|traveler|reader"
_NAME_KEY = re.compile(rf"(first|last|full|given|family|middle|sur|maiden|legal|{_PERSON})name|({_PERSON})s?$")
_BESIDE_A_NAME = re.compile(rf"email|phone|dob|birth|zip|address|{_PERSON}")
_PHONE_KEY = re.compile(r"phone|mobile|msisdn|callback|fax|^tel$|^cell$")
_CARD_KEY = re.compile(r"card(number|no|num)|^pan$|lastfour|last4")
_INTRODUCED = re.compile(r"(?i:my name is|my name's|name:) ([A-Z][\w'’-]+(?: [A-Z][\w'’-]+){0,2})")
_OTHER_KEYS = re.compile(r"dob|birth|address|street|zip|postcode|ssn|passport|iban|licen[cs]e|cvv|password|pin$")
_NOT_NAMES = frozenset(["mr", "mrs", "ms", "dr", "jr", "sr", "de", "la", "van", "von", "the", "and"])
_ALSO_WORDS = re.compile("will|may|mark|bill|grant|long|young|brown|white|black|green|day|an|so|do|he|price|card")
_PHONE_DIGITS = range(10, 16)
_LOCAL_PHONE = 7
_LAST_DIGITS = 4


class Replacer:
    """First shown all the data, and then asked for it back without the personal details."""

    def __init__(self, kept: Iterable[str] = ()) -> None:
        """`kept` are values that the domain's own database has, which a task needs as they are."""
        self._kept = {_bare(value) for value in kept}
        self._names: dict[str, str] = {}
        self._emails: dict[str, str] = {}
        self._numbers: dict[str, str] = {}
        self.replaced = Counter[str]()
        self.left = set[str]()
        """The keys of other personal details that were seen, and are not replaced."""

    def learn(self, data: Any, key: str = "", is_of_person: bool = False) -> None:
        """Finds the details in a tool call's arguments, a result or a message."""
        if isinstance(data, dict):
            fields = {_bare(name): value for name, value in cast(dict[Any, Any], data).items()}
            of_person = bool(_BESIDE_A_NAME.search(key)) or any(map(_BESIDE_A_NAME.search, fields))
            for name, value in fields.items():
                self.learn(value, name, of_person or (is_of_person and key == "name"))
            for name in cast(dict[Any, Any], data):
                self._learn_text(str(name))
        elif isinstance(data, list):
            for item in cast(list[Any], data):
                self.learn(item, key, is_of_person)
        elif isinstance(data, str) and data.startswith(("{", "[")) and (parsed := plain_json(data)) is not None:
            self.learn(parsed, key, is_of_person)
        elif isinstance(data, str | int) and not isinstance(data, bool):
            self._learn_field(key, str(data), is_of_person)
            self._learn_text(str(data))

    def learn_arguments(self, arguments: dict[str, Any], tool: str) -> None:
        """A bare `name` is a person's if the tool is about one."""
        self.learn(arguments, "customer" if _BESIDE_A_NAME.search(_bare(tool)) or "account" in tool else "")

    def replace(self, data: Any) -> Any:
        """The same data, in keys too."""
        if isinstance(data, dict):
            return {self._in_key(key): self.replace(value) for key, value in cast(dict[Any, Any], data).items()}
        if isinstance(data, list | tuple):
            return [self.replace(item) for item in cast(list[Any], data)]
        if isinstance(data, int) and str(data) in self._numbers:
            return int(self._numbers[str(data)])
        return self._in_text(data) if isinstance(data, str) else data

    def _learn_field(self, key: str, text: str, is_of_person: bool) -> None:
        digits = re.sub(r"\D", "", text)
        is_name = _NAME_KEY.search(key) or (is_of_person and key in ("name", "first", "last", "given", "family"))
        if is_name and not digits and "@" not in text:
            self._add_name(text)
        elif _PHONE_KEY.search(key) and len(digits) >= _LOCAL_PHONE and not re.search(_LETTER, text):
            self._add_number(digits, "phone numbers")
        elif _CARD_KEY.search(key) and len(digits) >= _LAST_DIGITS:
            self._add_number(digits, "card numbers")
        elif _OTHER_KEYS.search(key) and _bare(text) not in self._kept:
            self.left.add(key)

    def _learn_text(self, text: str) -> None:
        reading = read(text)
        spoken = [(value.kind, reading.plain.text[value.start : value.end]) for value in reading.values]
        for address in (*_EMAIL.findall(text), *(words for kind, words in spoken if kind == "email")):
            if _bare(address) not in self._kept and address.casefold() not in self._emails:
                self._emails[address.casefold()] = f"customer{len(self._emails) + 1}@example.com"
                self.replaced["e-mail addresses"] += 1
        for written in (text, reading.plain.text):
            for card in _CARD.findall(written):
                self._add_number(re.sub(r"\D", "", card), "card numbers")
        for phone in (*_PHONE.findall(text), *(words for kind, words in spoken if kind == "phone")):
            digits = re.sub(r"\D", "", phone)
            is_set_out = not phone.isdigit() or bool(re.search(r"(?i)phone|mobile|cell|call|reach|text me", text))
            is_long = len(digits) in _PHONE_DIGITS or bool(re.fullmatch(r"\d{3}-\d{4}", phone))
            if is_long and is_set_out and not _DATE.search(phone) and not _CARD.fullmatch(phone):
                self._add_number(digits, "phone numbers")
        for name in _INTRODUCED.findall(text):
            self._add_name(name)

    def _add_name(self, name: str) -> None:
        for word in re.findall(rf"{_LETTER}{{2,}}", name.casefold()):
            if word not in self._names and word not in self._kept and word not in _NOT_NAMES:
                self._names[word] = self._new_name(word)
                self.replaced["names"] += 1

    def _new_name(self, real: str) -> str:
        """Trees, and then pairs of them, so that none is taken for a real customer's."""
        number = len(self._names)
        name = ""
        while number >= 0:
            number, place = divmod(number, len(_TREES))
            name += _TREES[place]
            number -= 1
        return f"{name}wood" if name != real.removesuffix("wood") else f"{name}dale"

    def _add_number(self, digits: str, kind: str) -> None:
        """One number is the same with or without its country code, and a card keeps one last four throughout."""
        if digits in self._numbers or digits in self._kept or digits[-10:] in self._kept:
            return
        is_card = kind == "card numbers"
        ending = digits[-_LAST_DIGITS:] if is_card else digits[-_LOCAL_PHONE:]
        if ending not in self._numbers:
            self.replaced[kind] += 1
            serial = self.replaced[kind]
            self._numbers[ending] = f"{9000 + serial:04}"[-4:] if is_card else f"555{100 + serial:04}"[-7:]
        start = "4" + "0" * len(digits) if is_card else ("1" * len(digits) + "202")[_LOCAL_PHONE + 3 :]
        self._numbers[digits] = start[: len(digits) - len(ending)] + self._numbers[ending]

    def _in_key(self, key: Any) -> Any:
        """A key that is a record's id may hold a name. One that names a field is left alone."""
        return self._in_text(key) if isinstance(key, str) and re.search(r"[\d@ ]", key) else key

    def _in_text(self, text: str) -> str:
        text = _EMAIL.sub(lambda found: self._emails.get(found[0].casefold(), found[0]), text)
        for address, new in self._emails.items():
            text = _wherever_said(address, new, text)
        for digits in sorted(self._numbers, key=len, reverse=True):
            text = self._without_number(digits, text)
        if self._names:
            text = re.sub(rf"{_LETTER}+", self._word_changer(text), text)
        for name, new in self._names.items():
            spelt = r"[ ,.-]{1,2}".join(map(re.escape, name))
            text = re.sub(rf"(?i)(?<!\w){spelt}(?!\w)", "-".join(new.upper()), text)
        return text

    def _without_number(self, digits: str, text: str) -> str:
        new = self._numbers[digits]

        def same_layout(found: re.Match[str]) -> str:
            remaining = iter(new)
            return re.sub(r"\d", lambda _: next(remaining), found[0])

        if len(digits) == _LAST_DIGITS:  # these may as well be an amount or a year
            return re.sub(rf"(?<![\d$.-]){digits}(?![\d-]|\.\d)", new, text)
        text = re.sub(rf"(?<!\d){'[ ().-]{0,2}'.join(digits)}(?!\d)", same_layout, text)
        return _wherever_said(digits, new, text)

    def _word_changer(self, text: str) -> Callable[[re.Match[str]], str]:
        def change(found: re.Match[str]) -> str:
            word = found[0]
            new = self._names.get(word.casefold())
            if new is None:
                return word
            is_in_id = "_" in text[max(0, found.start() - 1) : found.end() + 1]
            if word.islower() and _ALSO_WORDS.fullmatch(word) and not is_in_id and word != text:
                return word
            if word.islower():
                return new
            return new.upper() if word.isupper() else new.capitalize()

        return change


def values_in(tables: Any) -> set[str]:
    """Each value of a database, and each word of those that are a few words long."""
    values = {value for _, value in leaves(tables)}
    return values | {word for value in values if value.count(" ") < 3 for word in re.split(r"[ -]", value)}


def _wherever_said(value: str, new: str, text: str) -> str:
    """As on a call: digit by digit, or with "at" and "dot"."""
    could_be_spoken = len(text) >= len(value) and not text.startswith(("{", "["))
    place = locate(value, text) if could_be_spoken else None
    if place is None:
        return text
    start, end = place
    return text[:start] + new + _wherever_said(value, new, text[end:])


def _bare(text: Any) -> str:
    return re.sub(r"[\W_]", "", str(text).casefold())
