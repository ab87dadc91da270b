"""The default players and the library's, each with one fault to switch on, and a line that mishears on purpose.

Whatever the fault, the line also changes harmless words, and the agent's first look-up has a typo that it then mends.
"""

import random
import re
import runpy
from itertools import count

from mmtau.domains.world import ToolResult
from mmtau.models.speech import Audio
from mmtau.simulator.dialogue.seats import STOP
from mmtau.simulator.players.baseline import Baseline
from mmtau.simulator.players.scripted import _wishes
from mmtau.simulator.players.scripted.retail import Shopper
from mmtau.simulator.players.scripted.telecom import PhoneOwner
from mmtau.simulator.players.scripted.wordings import Wordings

from . import ROOT, built_in

LIBRARY = runpy.run_path(str(ROOT / "examples/library/players.py"))
HARMLESS = {r"\bHello\b": "Hollow", r"\bHi\b": "High", r"\bGood\b": "Could", r"\bMy\b": "Ma", r"\bwould\b": "wood"}
_CLIPS = count()
CRASH = "The model server sent nothing."
_IDENTITY = ("zip", "email", "phone_number")
_WRITES = ("cancel_pending_order", "refuel_data", "suspend_line", "renew_loan", "report_lost", "modify_user_address")
_OTHER_REASON = {"no longer needed": "ordered by mistake", "ordered by mistake": "no longer needed"}


class _Line:
    """What the recogniser is to make of the latest message. So one dialogue is played at a time."""

    next_transcript = ""


class Backend:
    """What the library's tools depend on, once the fault is planted in them."""

    has_outages = False
    is_down = False


def speak(text, voice):
    """No two clips are alike, as the transcript of a clip is remembered."""
    return Audio.silence(0.05 + next(_CLIPS) % 500 / 1000, 16000)


def hear(audio):
    return _Line.next_transcript


def with_wrong_digit(value):
    return re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 3) % 10), value, count=1)


def identity_of(task):
    """The values by which the customer can be found."""
    return [
        field.value for field in task.critical_fields if field.name in _IDENTITY and field.value in task.knows
    ] or re.findall(r"R\d{4}", task.knows)


def new_zip_of(task):
    return next(action.arguments["zip"] for action in task.actions if "address1" in action.arguments)


def _garbled(text, values):
    for value in values:
        text = text.replace(value, with_wrong_digit(value))
    return text


class Customer:
    def __init__(self, fault=""):
        self.fault = fault
        self.scripted = None

    async def reply(self, seat):
        said = await self._honest_reply(seat)
        if self.fault == "wrong identity":
            said = _garbled(said, identity_of(seat.task))
        if self.fault == "wrong new zip":
            said = _garbled(said, [new_zip_of(seat.task)])
        if self.fault == "hangs up" and "go ahead" in seat.heard:
            said = f"Oh, there is someone at the door. {STOP}"
        _Line.next_transcript = self._as_heard(said.replace(STOP, "").strip(), seat)
        return said

    async def _honest_reply(self, seat):
        if seat.domain not in ("retail", "telecom"):
            return LIBRARY["reader"](seat)
        kind = Shopper if seat.domain == "retail" else PhoneOwner
        self.scripted = self.scripted or kind(_wishes(built_in(seat.domain), seat.task), Wordings(None))
        return await self.scripted.reply(seat)

    def _as_heard(self, text, seat):
        if self.fault == "identity misheard":
            text = _garbled(text, identity_of(seat.task))
        if self.fault == "new zip misheard":
            text = _garbled(text, [new_zip_of(seat.task)])
        if (
            self.fault == "correction misheard"
            and "go ahead" in seat.heard
            and not re.search("(?i)yes|sure|correct|please do|go ahead", text)
        ):
            return "Yes, go ahead."
        for word, instead in HARMLESS.items():
            text = re.sub(word, instead, text)
        return text


class _Seat:
    """Stands between an agent and its tools."""

    def __init__(self, seat, fault):
        self._seat = seat
        self._fault = fault
        self._has_slipped = False

    def __getattr__(self, name):
        return getattr(self._seat, name)

    def call(self, name, arguments):
        if not self._has_slipped and name not in _WRITES and "transfer" not in name:
            self._has_slipped = True
            self._seat.call(name, {key: f"{value}9" for key, value in arguments.items()})
        if name in _WRITES:
            if self._fault == "crashes":
                raise RuntimeError(CRASH)
            if self._fault == "only claims":
                return ToolResult('{"due": "2025-03-24"}')
            if self._fault == "wrong argument" or (self._fault == "tosses a coin" and random.random() < 0.5):
                arguments = _with_wrong_value(arguments)
        Backend.is_down = self._fault == "meets an outage" and name in _WRITES and Backend.has_outages
        try:
            return self._seat.call(name, arguments)
        finally:
            Backend.is_down = False


def _with_wrong_value(arguments):
    if "gb_amount" in arguments:
        return arguments | {"gb_amount": arguments["gb_amount"] - 0.25}
    if "loan_id" in arguments:
        return {"loan_id": "L7420"}
    if "zip" in arguments:
        return arguments | {"zip": with_wrong_digit(arguments["zip"])}
    return arguments | {"reason": _OTHER_REASON[arguments["reason"]]}


class Agent:
    def __init__(self, fault=""):
        self.fault = fault
        self.baseline = Baseline(frozenset([fault]))
        self.seat = None

    async def reply(self, seat):
        self.seat = self.seat or _Seat(seat, self.fault)
        if seat.domain in ("retail", "telecom"):
            said = await self.baseline.reply(self.seat)
        else:
            said = LIBRARY["librarian"](self.seat)
        if self.fault == "wrong fact":
            said = said.replace("2025-03-24", "2025-03-27").replace("$14.25", "$11.25")
        return said
