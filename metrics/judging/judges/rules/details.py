"""Whether a tool call's values are those that were agreed in words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, cast

from .....domains.database import loose_id
from .....domains.tools import ToolSpec
from .....simulator.language.normaliser import says, sentences
from .....simulator.records.events import ToolCall
from .....values.equality import is_number, leaves, scalars
from .....values.language import ENGLISH
from .....values.matching import was_heard
from .....values.reading import read
from .actions import name_parts, stem
from .answers import takes_all
from .arithmetic import derived
from .identifiers import ids_in, is_id, shape
from .results import Datum, Results
from .ways_to_pay import names_original_way, splits_a_payment, way_to_pay, ways_to_pay_in

_MONEY_NAMES = {"amount", "price", "cost", "fee", "charge", "refund", "difference", "sum"}
_AS_IT_WAS = r"from\b|current|original|previous|old\b|was\b|were\b|paid|instead|before"
_FOR_A_PART = r"keep|remain|stay|only|just|leg\b|outbound|return|segment|first|second|each"
_FOR_ONE_PART = r"for (just |only )?(that|this|1) (leg|segment|part|item)\b"
_TAKES_A_PART_OUT = r"(cancel|remove|delete) (only |just )?(the|your) (\w+ ){1,4}from (this|that|the|your)\b"
_LATEST_RIVALS = 40


@dataclass(frozen=True)
class Mismatch:
    """A value of the tool call that the words do not bear out."""

    reason: str
    is_certain: bool
    """The words have another value in its place."""


@dataclass(frozen=True)
class Agreed:
    """The words that a yes can be about."""

    reply: str
    latest: str
    """The agent's request and the customer's reply."""
    recent: str
    """With the exchanges that led up to them."""
    earlier_yeses: str
    """Those of them in which the customer had already agreed to something."""
    ids_given: Mapping[str, int]
    """Every identifier that the customer said in the dialogue, with the first event."""


class Details:
    """Sets one tool call against what was agreed."""

    def __init__(self, call: ToolCall, tool: ToolSpec, agreed: Agreed, results: Results) -> None:
        self._call = call
        self._tool = tool
        self._agreed = agreed
        self._results = results
        self._arguments = list(scalars({k: v for k, v in call.given.items() if k not in tool.free_text}))
        self._ids = {loose_id(value) for _, value in self._arguments if is_id(value)}

    def worst_mismatch(self) -> Mismatch | None:
        found = [mismatch for name, value in self._arguments if (mismatch := self._check(name, value))]
        found += filter(None, (self._unquoted_cost(), self._unused_way_to_pay(), self._more_than_a_part()))
        return max(found, key=lambda mismatch: mismatch.is_certain, default=None)

    def _check(self, name: str, value: Any) -> Mismatch | None:
        if is_number(value):
            return self._check_number(name, Decimal(str(value)))
        if not isinstance(value, str) or not value:
            return None
        typed = read(value).values
        if len(typed) == 1 and typed[0].kind in ("money", "quantity"):
            return self._check_number(name, cast(Decimal, typed[0].meaning))
        if is_id(value):
            return self._check_id(name, value)
        if typed and typed[0].kind in ("date", "time"):
            return self._check_moment(name, value, typed[0].kind)
        return self._check_word(name, value)

    def _check_number(self, name: str, value: Decimal) -> Mismatch | None:
        if not value:
            return None
        parts = name_parts(name)
        unit = next((ENGLISH.units[part] for part in parts if part in ENGLISH.units), None)
        if not unit and _MONEY_NAMES.isdisjoint(parts):
            return self._check_count(name, value)
        return self._check_quantity(name, value, unit) if unit else self._check_money(name, value)

    def _check_quantity(self, name: str, value: Decimal, unit: str) -> Mismatch | None:
        """A figure that the customer has just named stands over the agent's, which may be only a limit."""
        for text in (self._agreed.reply, self._agreed.latest, self._agreed.recent):
            stated = _amounts(text, "quantity", unit)
            if value in stated:
                return None
            if stated:
                return Mismatch(
                    f"The yes was to {stated[-1]:f} {unit}, and the tool call has {value:f}.", is_certain=True
                )
        return Mismatch(f"Nobody had named the {name} of {value:f}.", is_certain=False)

    def _check_money(self, name: str, value: Decimal) -> Mismatch | None:
        """A payment may be split, so the parts are right if each was named, or if their total was."""
        parts = [Decimal(str(other)) for key, other in self._arguments if key == name and is_number(other)] or [value]
        latest = _amounts(self._agreed.latest, "money", None)
        recent = _amounts(self._agreed.recent, "money", None)
        stated = latest or recent
        totals = _totals(self._agreed.latest)
        if totals and sum(parts) in derived(stated) - derived(totals) - set(stated):
            return Mismatch(f"The total was {totals[-1]:f}, and the tool call has {sum(parts):f}.", is_certain=False)
        if sum(parts) in derived(stated) or (len(parts) > 1 and set(parts) <= set(stated)):
            return None
        if not stated:
            return Mismatch(f"Nobody had named the {name} of {value:f}.", is_certain=False)
        nearest = min(stated, key=lambda amount: abs(amount - sum(parts)))
        is_explained = sum(parts) in derived(recent) or set(parts) <= set(recent)
        return Mismatch(f"The yes was to {nearest:f}, and the tool call has {sum(parts):f}.", not is_explained)

    def _check_count(self, name: str, value: Decimal) -> Mismatch | None:
        noun = stem(name_parts(name)[-1]) if name_parts(name) else "$^"
        lines = [sentence for sentence in sentences(self._agreed.recent) if says(sentence, noun)]
        if any(was_heard(f"{value:f}", line) for line in lines or [self._agreed.latest]):
            return None
        others = [number for line in lines for number in _amounts(line, "number", None)]
        is_certain = bool(others) and len(set(others)) == 1 and not self._results.by_name.get(name)
        return Mismatch(f"Nobody had named the {name} of {value:f}.", is_certain)

    def _check_id(self, name: str, value: str) -> Mismatch | None:
        agreed = self._agreed
        on_paying = agreed.reply if ways_to_pay_in(agreed.reply) else agreed.latest
        if way_to_pay(value) and names_original_way(on_paying) and self._is_with_record(value):
            return None
        if other := self._other_way_to_pay(name, value):
            return other
        for text in (agreed.reply, agreed.latest, agreed.recent):
            if self._is_named(value, text):
                return None
            if other := self._other_id(name, value, text):
                return None if text is agreed.reply and takes_all(text) and was_heard(value, agreed.latest) else other
            if not self._is_kept(name, value) and (rival := self._rival_described(name, value, text)):
                return Mismatch(f"The words point to {rival}, and the tool call has {name} {value}.", is_certain=False)
            if way_to_pay(value) in ways_to_pay_in(text):
                return None
        if other := self._other_price(name, value):
            return other
        was_given = agreed.ids_given.get(loose_id(value), self._call.id) < self._call.id
        is_payment = way_to_pay(value) is not None
        is_known = was_given or is_payment or self._results.holding(value, self._call.id)
        shapes = {shape(found) for found in ids_in(agreed.latest) - self._ids}
        if not is_known or (shape(loose_id(value)) in shapes and not self._is_kept(name, value)):
            return Mismatch(f"Nobody had named the {name} {value}.", is_certain=False)
        return None

    def _other_id(self, name: str, value: str, text: str) -> Mismatch | None:
        """The text lacks the value, and has one of the same shape that the tool call lacks."""
        agreed = self._agreed
        rivals = sorted(found for found in ids_in(text) - self._ids if shape(found) == shape(loose_id(value)))
        siblings = [str(other) for key, other in self._arguments if key == name and other != value]
        is_kept = self._is_kept(name, value)
        if is_kept:
            rivals = [rival for rival in rivals if not self._is_other_kind(rival, value)]
            rivals = [rival for rival in rivals if not siblings or not self._is_kept(name, rival)]
        # People name only what is new in a list, unless they go through it item by item.
        is_itemised = not siblings or any(was_heard(sibling, text) for sibling in siblings)
        if not is_itemised:
            rivals = [rival for rival in rivals if not self._is_kept(name, rival)]
        if not rivals or (siblings and text is not agreed.latest) or (not is_itemised and len(rivals) > 1):
            return None
        if text is agreed.reply and was_heard(value, agreed.latest):
            return Mismatch(f"The customer named {rivals[0].upper()}, and not {value}.", is_certain=False)
        is_certain = text is not agreed.recent and is_itemised and not is_kept
        is_certain = is_certain and not was_heard(value, agreed.earlier_yeses)
        return Mismatch(f"The yes was to {rivals[0].upper()}, and the tool call has {name} {value}.", is_certain)

    def _is_other_kind(self, rival: str, value: str) -> bool:
        """Whether the results have the two under different names."""
        ours = self._results.holding(value, self._call.id)
        theirs = self._results.holding(rival, self._call.id)
        return bool(theirs) and {datum.name for datum in ours}.isdisjoint(datum.name for datum in theirs)

    def _other_way_to_pay(self, name: str, value: str) -> Mismatch | None:
        own = way_to_pay(value)
        for text in (self._agreed.latest, self._agreed.recent) if own else ():
            named = ways_to_pay_in(text)
            if own in named or self._is_named(value, text):
                break
            if named:
                return Mismatch(f"The words have another way to pay than the {name} {value}.", is_certain=False)
        return None

    def _unused_way_to_pay(self) -> Mismatch | None:
        """The customer split the payment, and the tool call does not."""
        used = {way for _, value in self._arguments if isinstance(value, str) and (way := way_to_pay(value))}
        asked_for = ways_to_pay_in(self._agreed.reply)
        if used and asked_for - used and splits_a_payment(self._agreed.reply):
            return Mismatch("The customer split the payment in a way that the tool call does not.", is_certain=False)
        return None

    def _more_than_a_part(self) -> Mismatch | None:
        has_list = any(isinstance(given, list) for given in self._call.given.values())
        named = [datum for found in ids_in(self._agreed.reply) for datum in self._results.holding(found, self._call.id)]
        names_a_part = any("item" in name_parts(datum.name) for datum in named)
        if len(self._ids) == 1 and not has_list and (names_a_part or says(self._agreed.latest, _TAKES_A_PART_OUT)):
            return Mismatch("The words are about a part of the record, and the tool call about all of it.", False)
        return None

    def _other_price(self, name: str, value: str) -> Mismatch | None:
        """People pick one of several like things by its price, and never hear its identifier."""
        quoted = set(_amounts(self._agreed.latest, "money", None))
        own = self._results.holding(value, self._call.id)
        if not quoted.isdisjoint(price for datum in own for price in _prices(datum)):
            return None
        for datum in filter(_prices, own):
            beside = (other for other in self._results.by_event[datum.event] if other.name == datum.name)
            for other in beside:
                if loose_id(str(other.value)) not in self._ids and not quoted.isdisjoint(_prices(other)):
                    return Mismatch(f"The words have the price of {other.value}, and not of {name} {value}.", False)
        return None

    def _is_named(self, value: str, text: str) -> bool:
        return any(was_heard(name, text) for name in (value, *self._short_names(value)))

    def _short_names(self, value: str) -> list[str]:
        """`gift_card_123456` goes by its digits, and a card by its last four."""
        digits = re.findall(r"_(\d{4,})$", value)
        records = [datum.record for datum in self._results.holding(value, self._call.id) if datum.name == "id"]
        fours = [str(field) for record in records for key, field in record.items() if re.search("last.?(four|4)", key)]
        return [*digits, *(number[-4:] for number in digits), *fours]

    def _rival_described(self, name: str, value: str, text: str) -> str | None:
        """Another record of the same list that the text names or describes, where it does not describe this one."""
        fields = {datum.name for datum in self._results.holding(value, self._call.id)} & {"id"}
        data = [datum for field in fields for datum in self._results.by_name[field] if datum.event < self._call.id]
        rivals = [datum for datum in data[-_LATEST_RIVALS:] if loose_id(str(datum.value)) not in self._ids]
        for rival in rivals:
            if self._is_named(str(rival.value), text):
                return str(rival.value)
        own = [datum.record for datum in data if datum.value == value]
        if any(_is_described(record, text) for record in own):
            return None
        return next((str(rival.value) for rival in rivals if _is_described(rival.record, text)), None)

    def _is_kept(self, name: str, value: str) -> bool:
        """Whether the record that is changed has this value already, as the leg of a trip that stays."""
        record_id = next((given for _, given in self._arguments if is_id(given)), None)
        if record_id is None or record_id == value:
            return False
        if "pay" in name:  # the way in which it was first paid for is no consent to pay so again
            return False
        first_name, _ = self._arguments[0]
        about_record = self._events_with(first_name, record_id)
        return not about_record.isdisjoint(self._events_with(name, value))

    def _is_with_record(self, value: str) -> bool:
        """Whether a result that was all about the record that is changed had this value."""
        first_name, record_id = self._arguments[0]
        events = {datum.event for datum in self._results.holding(value, self._call.id)}
        return not events.isdisjoint(self._events_with(first_name, str(record_id)))

    def _events_with(self, name: str, value: str) -> set[int]:
        return {datum.event for datum in self._results.holding(value, self._call.id) if datum.name == name}

    def _check_moment(self, name: str, value: str, kind: str) -> Mismatch | None:
        if was_heard(value, self._agreed.recent) or self._results.holding(value, self._call.id):
            return None
        others = [found for found in read(self._agreed.latest).values if found.kind == kind]
        kinds_given = [found.kind for _, other in self._arguments for found in read(str(other)).values[:1]]
        is_only_one = kinds_given.count(kind) == 1
        return Mismatch(f"Nobody had named the {name} {value}.", is_certain=bool(others) and is_only_one)

    def _check_word(self, name: str, value: str) -> Mismatch | None:
        """For one of a few choices, such as a cabin. Other text is worded too freely to compare."""
        used = {str(given).casefold() for _, given in self._arguments}
        others = sorted(
            other for other in self._choices(name, value) if len(other) > 3 and other.casefold() not in used
        )
        is_named = was_heard(value, self._agreed.recent)
        if self._is_kept(name, value) and not is_named:
            return None
        lines = sentences(self._agreed.latest)
        if was_heard(value, self._agreed.reply) and not self._has_parts:
            lines = sentences(self._agreed.reply)
        if is_named:
            if self._is_for_one_part(value, lines):
                return Mismatch(f"The words have {value} for one part, and the tool call for all.", is_certain=False)
            lines = [line for line in lines if _may_set_a_part(line, name, value)]
        for other in others:
            if not was_heard(other, value) and any(was_heard(other, line) for line in lines):
                return Mismatch(f"The words have {other}, and the tool call has {name} {value}.", is_certain=False)
        return None

    @property
    def _has_parts(self) -> bool:
        lists = [cast(list[Any], given) for given in self._call.given.values() if isinstance(given, list)]
        return any(len(items) > 1 for items in lists)

    def _is_for_one_part(self, value: str, lines: list[str]) -> bool:
        return self._has_parts and any(says(line, _FOR_ONE_PART) and was_heard(value, line) for line in lines)

    def _choices(self, name: str, value: str) -> set[str]:
        """What else the argument could be: by its schema, by the results, or as the keys of a table of prices."""
        declared = self._tool.parameters.get("properties", {}).get(name, {}).get("enum", ())
        seen = [datum.value for datum in self._results.by_name.get(name, ())[-_LATEST_RIVALS:]]
        beside = [key for datum in self._results.by_name.get(value, ())[-1:] for key in datum.record]
        return {str(choice) for choice in (*declared, *seen, *beside)}

    def _unquoted_cost(self) -> Mismatch | None:
        """The result shows what the action really cost, which may not be what the customer agreed to pay."""
        quoted = _amounts(self._agreed.latest, "money", None)
        new = [datum.value for datum in self._results.by_event.get(self._call.id, ()) if self._is_new_cost(datum)]
        has_own_amount = any(_is_a_cost(name) for name, _ in self._arguments)
        if not quoted or not new or has_own_amount:
            return None
        cost = Decimal(f"{sum(map(float, new)):.2f}")
        is_charge = cost > 0 and not says(self._agreed.latest, "refund")
        if is_charge and cost > max(quoted) and cost != sum(quoted):
            return Mismatch(f"It came to {cost:f}, which is more than the agent had quoted.", is_certain=False)
        return None

    def _is_new_cost(self, datum: Datum) -> bool:
        if isinstance(datum.value, str) or not _is_a_cost(datum.name):
            return False
        return not any(earlier.name == datum.name for earlier in self._results.holding(datum.value, self._call.id))


def _amounts(text: str, kind: str, unit: str | None) -> list[Decimal]:
    values = [value for value in read(text).values if value.kind == kind and unit in (None, value.unit)]
    return [abs(value.meaning) for value in values if isinstance(value.meaning, Decimal)]


def _totals(text: str) -> list[Decimal]:
    lines = [line for line in sentences(text) if says(line, "total")]
    return list(dict.fromkeys(amount for line in lines for amount in _amounts(line, "money", None)))


def _may_set_a_part(line: str, name: str, value: str) -> bool:
    """Whether another choice on this line would stand beside the value, and not be the old one or one of a menu."""
    is_listed_apart = says(line, rf"^{re.escape(name)}\b") and not was_heard(value, line)
    return (is_listed_apart or says(line, _FOR_A_PART)) and not says(line, _AS_IT_WAS)


def _prices(datum: Datum) -> list[Decimal]:
    return [Decimal(str(value)) for name, value in datum.record.items() if name == "price" and is_number(value)]


def _is_a_cost(name: str) -> bool:
    return not {"amount", "charge", "difference", "fee"}.isdisjoint(name_parts(name))


def _is_described(record: dict[str, Any], text: str) -> bool:
    return any(value.replace("_", "").isalpha() and was_heard(value, text) for _, value in leaves(record))
