"""One typed value, in the words that a person would say."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

import num2words

from ...personas.persona import Speech
from ...values.language import Language
from ...values.reading import read
from ...values.value import Clock, Day, Value

_LONGEST_AMOUNT = 12
_LONGEST_UNGROUPED = 5
_PLAIN_WORDS = {"credit", "card", "gift", "paypal", "certificate"}
_NUMBER = re.compile(r"([0-9]+(?:[.,][0-9]+)*|(?<![\w.])\.[0-9]+)(?:(st|nd|rd|th)\b| ?([^\W\d_]+)\b)?")
_CURRENCY_CODE = re.compile(r"\b(?:usd|eur|gbp|inr|jpy|rs)(?![a-z])", re.IGNORECASE)
_DASH_IN_A_RANGE = re.compile(r"(?<=\d) ?[-–‑] ?(?=\W?\d)")
_library: Any = num2words  # it has no types


class Speaker:
    """Says values in one language, with one persona's habits."""

    def __init__(self, language: Language, speech: Speech) -> None:
        self._language = language
        self._saying = language.saying
        self._speech = speech

    def value(self, value: Value, written: str) -> str:
        """`written` is the value as the text has it."""
        match value.kind, value.meaning:
            case "email", _:
                return self._email(written)
            case "spelling", _:
                return written.upper().replace("-", ", ")
            case _ if not any(map(str.isdigit, written)):
                return written
            case "phone", _:
                return self._phone_number(written)
            case "identifier", _:
                return self._identifier(written)
            case "date", Day() as day:
                return self._date(day)
            case "time", Clock() as clock if re.search(r":|[ap]\.? ?m\b", written, re.IGNORECASE):
                return self._time(clock)
            case "money", Decimal() as amount if value.unit and _has_currency_sign(written):
                return self._signed(amount, self._money(abs(amount), value.unit))
            case "range", (Decimal() as low, Decimal() as high):
                return self._range(low, high, value.unit, written)
            case "fraction", _:
                return self._saying.fractions.get(written) or self.numbers_in(written)
            case _:
                said = self.numbers_in(written.lstrip("-−–"), is_amount=value.kind in ("money", "quantity"))
                return f"{self._saying.minus} {said}" if written[0] in "-−–" else said

    def numbers_in(self, text: str, is_amount: bool = False) -> str:
        """The text with each number, and each short form of a unit after one, in words."""

        def say(match: re.Match[str]) -> str:
            digits, ordinal, word = match.groups()
            if ordinal and digits.isdigit() and len(digits) <= _LONGEST_AMOUNT:
                return f" {self._words(int(digits), 'ordinal')} "
            unit = self.unit(word, is_one=digits == "1") if word else ""
            return f" {self._number(digits, is_amount)} {unit} "

        for fraction, words in self._saying.fractions.items():
            text = re.sub(rf"(?<![\d/]){fraction}(?![\d/])", words, text)
        return _NUMBER.sub(say, re.sub(r"(?<=\d)[-–](?=\d)", ", ", text))

    def unit(self, word: str, is_one: bool) -> str:
        """`kg` in full. Any other word stays as it is."""
        one, many = self._saying.units.get(word.lower(), (word, word))
        return one if is_one else many

    def _number(self, written: str, is_amount: bool) -> str:
        written = f"0{written}" if written[0] == "." else written
        plain = read(written, self._language).plain.text
        if not re.fullmatch(r"\d+(\.\d+)?", plain):
            parts = re.split(r"([.,])", written)
            marks = {".": f" {self._saying.point} ", ",": ", "}
            return "".join(marks.get(part) or self._number(part, is_amount=False) for part in parts)
        whole, _, fraction = plain.partition(".")
        is_round = re.fullmatch(r"\d\d00|\d\d000", whole)
        if len(whole) > _LONGEST_AMOUNT or (len(whole) > 1 and whole[0] == "0"):
            said = self._digits(whole)
        elif is_amount or not written.isdigit() or len(whole) < 4 or is_round:
            said = self._words(int(whole))
        elif re.fullmatch(r"(19|20)\d\d", whole):
            said = self._words(int(whole), self._saying.years)
        else:
            said = self._digits(whole)
        return f"{said} {self._saying.point} {self._digit_by_digit(fraction)}" if fraction else said

    def _amount(self, amount: Decimal) -> str:
        whole, _, fraction = f"{amount:f}".partition(".")
        said = self._words(int(whole)) if len(whole) <= _LONGEST_AMOUNT else self._digits(whole)
        return f"{said} {self._saying.point} {self._digit_by_digit(fraction)}" if fraction.strip("0") else said

    def _words(self, number: int, kind: str = "cardinal") -> str:
        said: str = _library.num2words(number, to=kind, lang=self._saying.num2words)
        for pattern, new in self._saying.in_numbers:
            said = re.sub(pattern, new, said)
        return said

    def _digit_by_digit(self, digits: str) -> str:
        return " ".join(self._saying.digits[int(digit)] for digit in digits)

    def _digits(self, digits: str) -> str:
        if not self._speech.groups_digits or len(digits) <= _LONGEST_UNGROUPED:
            return self._digit_by_digit(digits)
        groups = re.findall(r"\d{4}$|\d{3}(?=\d\d)|\d+", digits)
        return ", ".join(self._digit_by_digit(group) for group in groups)

    def _phone_number(self, written: str) -> str:
        between = ", " if self._speech.groups_digits else " "
        said = between.join(self._digits(group) for group in re.findall(r"\d+", written))
        return f"{self._saying.signs.get('+', '')} {said}" if written.startswith("+") else said

    def _identifier(self, written: str) -> str:
        """`5G` and `iPhone14` are said as words and numbers. A code is said character by character."""
        if "_" in written:
            return self._spelled_with_signs(written)
        parts = re.findall(r"\d+|[^\W\d]+", written)
        has_word = any(len(part) > 2 and not part.isupper() and part.isalpha() for part in parts)
        has_long_number = any(len(part) > 3 and part.isdigit() for part in parts)
        is_code = written[0] == "0" or has_long_number or (len(written) > 3 and not has_word and not written.islower())
        if "." in written or not (is_code or len(parts) > 3):
            return self.numbers_in(written)
        said: list[str] = []
        for part in parts:
            if part.isdigit():
                said.append(self._digits(part))
            elif len(part) > 3 and not part.isupper():
                said.append(part)
            else:
                said += part.upper()
        return ", ".join(said)

    def _spelled_with_signs(self, written: str) -> str:
        said: list[str] = []
        for part in re.findall(r"[^\W\d_]+|\d+|\S", written):
            if part.isdecimal():
                said.append(self._digits(part))
            elif not part.isalpha():
                said.append(self._saying.signs.get(part, ""))
            elif self._speech.spells and part.lower() not in _PLAIN_WORDS:
                said += part.upper()
            else:
                said.append(part)
        return ", ".join(said)

    def _email(self, written: str) -> str:
        name, _, host = written.partition("@")
        signs = self._saying.signs
        said_host = self.numbers_in(re.sub(r"[.-]", lambda sign: f" {signs.get(sign[0], '')} ", host))
        return f"{self._spelled_with_signs(name)}, {signs.get('@', '')} {said_host}"

    def _date(self, date: Day) -> str:
        saying = self._saying
        month = saying.months[date.month - 1]
        day = self._words(date.day, saying.days) if date.day else None
        if date.year is None:
            return saying.day_and_month.format(month=month, day=day)
        year = self._words(date.year, saying.years)
        return (saying.date if day else saying.month_and_year).format(month=month, day=day, year=year)

    def _time(self, clock: Clock) -> str:
        saying = self._saying
        hour = clock.hour
        time_of_day = ""
        if clock.is_certain and saying.times_of_day:
            begun = [start for start in saying.times_of_day if start <= hour]
            time_of_day = saying.times_of_day[max(begun or saying.times_of_day)]
            hour = hour % 12 or 12
        if not clock.minute:
            template = saying.full_hour
        elif clock.minute < 10:
            template = saying.time_with_few_minutes or saying.time
        else:
            template = saying.time
        return f"{template.format(hour=self._words(hour), minute=self._words(clock.minute))} {time_of_day}"

    def _signed(self, amount: Decimal, said: str) -> str:
        return f"{self._saying.minus} {said}" if amount < 0 else said

    def _money(self, amount: Decimal, currency: str) -> str:
        names = self._saying.currencies.get(currency, (currency, currency))
        small_names = self._saying.cents.get(currency)
        units = int(amount)
        cents = (amount - units) * 100
        if not cents or not small_names or cents != int(cents):
            return self._counted(amount, names)
        said_cents = self._counted(cents, small_names)
        if not units:
            return said_cents
        return self._saying.money.format(units=self._counted(Decimal(units), names), cents=said_cents)

    def _counted(self, amount: Decimal, names: tuple[str, str]) -> str:
        one, many = names
        return f"{self._amount(amount)} {one if amount == 1 else many}"

    def _range(self, low: Decimal, high: Decimal, unit: str | None, written: str) -> str:
        to = self._saying.to
        if unit not in self._saying.currencies or not _has_currency_sign(written):
            return self.numbers_in(_DASH_IN_A_RANGE.sub(f" {to} ", written), is_amount=True)
        opening, *between = re.findall(r"(?:^|(?<=\d ))[^\W\d]*", written)
        link = next((word for word in between if word), to)
        has_cents = low % 1 or high % 1
        said_low = self._money(low, unit) if has_cents else self._amount(low)
        return f"{opening} {said_low} {link} {self._money(high, unit)}"


def _has_currency_sign(written: str) -> bool:
    return bool(_CURRENCY_CODE.search(written)) or any(unicodedata.category(sign) == "Sc" for sign in written)
