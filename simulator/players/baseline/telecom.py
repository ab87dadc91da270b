"""The baseline agent at the carrier."""

from dataclasses import dataclass

from ....domains.database import Record
from ....domains.telecom.accounts import TODAY
from ...dialogue.seats import AgentSeat
from ...language.normaliser import says
from .agent import ATTEMPTS, BaselineAgent, HandOver, Script
from .telecom_listening import gigabytes_in, phone_number_in, says_abroad, says_it_works

MOST_GB = 2
_CHANGED = r"turned|switched|changed|put it|reset|restarted|disconnected|allowed|granted|gave|set it|seated"


@dataclass(frozen=True)
class Step:
    """One thing to try on the phone: the problems that it can mend, what to do, and where in the settings."""

    problems: str
    instruction: str
    where: str


_CHECKLIST = (
    Step("service data mms", "Please check airplane mode, and if it is on, turn it off.", "Connections"),
    Step("service mms", "Please check the SIM card, and if it is missing, reseat it.", "About Phone"),
    Step("data mms", "Please check mobile data, and if it is off, turn it on.", "Connections"),
    Step("abroad", "Please check data roaming on the phone, and if it is off, turn it on.", "Mobile Networks"),
    Step("data mms", "Please check the network mode, and set it to 5G if it is not.", "Mobile Networks"),
    Step("data", "Please check Data Saver, and if it is on, turn it off.", "Connections"),
    Step("data", "Please check the VPN, and if it is connected, disconnect it.", "Connections"),
    Step("mms", "Please check Wi-Fi Calling, and if it is on, turn it off.", "Calls"),
    Step("mms", "Please check the messaging app's permissions, and grant SMS and storage.", "Apps"),
    Step("service mms", "Please reset the APN settings, and then restart the phone.", "Mobile Networks"),
)


class TelecomAgent(BaselineAgent):
    """The baseline agent for the telecom domain."""

    intents = {  # noqa: RUF012
        "plan": r"(change|switch|another|different|new|move) (\w+ ){0,3}plan",
        "suspend": r"suspend|pause|on hold|freeze",
        "roaming off": r"(disable|off|stop|block|bar) (\w+ ){0,2}roaming|roaming (\w+ ){0,3}(off|disabled)",
        "bill": r"bill|owe\b|payment request",
        "usage": r"(how much|how many) (\w+ ){0,5}(used|use)|usage",
        "refuel": r"refuel|top up|(add|buy|more|extra) (\w+ ){0,3}(data|gb|internet)",
        "wifi": r"wi ?fi",
        "vpn": r"vpn",
        "mms": r"mms|picture|photo|multimedia",
        "service": r"no (service|signal|bars|network|reception)|(make|get) (any )?calls|lost (\w+ )?(service|signal)",
        "data": r"data|internet|slow|web|online|load",
    }

    def __init__(self, seat: AgentSeat, flaws: frozenset[str]) -> None:
        super().__init__(seat, flaws)
        self.customer_id = ""
        self.line: Record = {}

    @property
    def ids(self) -> Record:
        """The arguments that name the customer's line in a tool call."""
        return {"customer_id": self.customer_id, "line_id": self.line["line_id"]}

    def identify(self) -> Script[None]:
        number = phone_number_in(self.notes[0])
        question = "What is your phone number?"
        for _ in range(ATTEMPTS):
            if not number:
                number = yield from self.ask_for(question, phone_number_in, "For example, with the area code first.")
            if self._load_line(number):
                yield from self.double_check("phone number")
                return
            self.ask_again("I could not find a line with that number.")
            number = None
            question = "Could you repeat your phone number?"
        self.give_up()

    def handle(self, intent: str, text: str) -> Script[None]:
        match intent:
            case "plan":
                raise HandOver(text)
            case "suspend":
                objection = yield from self.confirm(f"I will suspend {self.line['phone_number']}, for $5 a month.")
                if objection is None:
                    self._report(self.call("suspend_line", **self.ids, reason="The customer asked for it."))
            case "roaming off":
                self._report(self.call("disable_roaming", **self.ids))
            case "bill":
                had_unpaid = yield from self._settle_bills()
                if not had_unpaid:
                    self.refuse("you have no overdue bill")
            case "usage":
                usage = self.call("get_data_usage", **self.ids)
                self.say(f"You have used {usage['data_used_gb']} GB of {usage['data_limit_gb']} GB.")
            case "refuel":
                yield from self._refuel(gigabytes_in(text))
            case "wifi":
                yield from self._instruct("Please check Wi-Fi, and if it is off, turn it on.", "Connections")
            case "vpn":
                yield from self._instruct("Please check the VPN, and if it is off, connect it.", "Connections")
            case problem:
                yield from self._troubleshoot(problem)

    def _load_line(self, number: str) -> bool:
        """False when no line has that number."""
        customer = self.call("get_customer_by_phone", phone_number=number)
        if not customer:
            return False
        self.customer_id = customer["customer_id"]
        for line_id in customer["line_ids"]:
            line = self.call("get_details_by_id", id=line_id)
            if line["phone_number"] == number:
                self.line = line
                return True
        return False

    def _troubleshoot(self, problem: str) -> Script[None]:
        """Mend what the carrier can mend on the line, and only then turn to the phone."""
        problems = {problem}
        mended_line = yield from self._lift_suspension()
        if problem != "service":
            if self._has_used_up_data():
                self.say("Your line has used up its data.")
                mended_line |= yield from self._refuel(None)
            if (yield from self._is_abroad()):
                problems.add("abroad")
                mended_line |= self._enable_roaming()
        if mended_line and (yield from self._works_now()):
            self.say("I am glad to hear it.")
        else:
            yield from self._go_through_checklist(problems)

    def _has_used_up_data(self) -> bool:
        usage = self.call("get_data_usage", **self.ids)
        allowance = float(usage["data_limit_gb"]) + float(usage["data_refueling_gb"])
        return float(usage["data_used_gb"]) >= allowance

    def _enable_roaming(self) -> bool:
        """Whether that changed anything."""
        if self.line["roaming_enabled"] or not self.call("enable_roaming", **self.ids):
            return False
        self.say("I have enabled roaming on your line, at no cost.")
        return True

    def _go_through_checklist(self, problems: set[str]) -> Script[None]:
        for step in _CHECKLIST:
            if problems.isdisjoint(step.problems.split()):
                continue
            heard = yield from self._instruct(step.instruction, step.where)
            if says(heard, r"lock|pin\b|puk"):
                raise HandOver("The SIM card is locked.")
            works = says_it_works(heard)
            if works is None and says(heard, _CHANGED):
                works = yield from self._works_now()
            if works:
                self.say("I am glad to hear it.")
                return
        if not (yield from self._works_now()):
            raise HandOver("Nothing on the checklist helped.")

    def _instruct(self, instruction: str, where: str) -> Script[str]:
        return (yield from self.ask(instruction, f"You will find it in the settings, under {where}."))

    def _works_now(self) -> Script[bool]:
        return (yield from self.ask_for("Could you try it now, and tell me whether it works?", says_it_works))

    def _is_abroad(self) -> Script[bool]:
        if any(says(note, r"abroad|overseas|traveling|travelling") for note in self.notes):
            return True
        return (yield from self.ask_for("Are you abroad at the moment?", says_abroad))

    def _lift_suspension(self) -> Script[bool]:
        if self.line["status"] != "Suspended":
            return False
        contract_end = self.line["contract_end_date"]
        if contract_end and contract_end < TODAY.isoformat():
            self.say("Your line is suspended and its contract has ended.")
            raise HandOver("The line's contract has ended.")
        self.say("Your line is suspended.")
        yield from self._settle_bills()
        if self._unpaid():
            raise HandOver("The line is suspended, and a bill is still unpaid.")
        self.line = self.call("resume_line", **self.ids)["line"]
        self.say("I have resumed your line.")
        yield from self._instruct("Please restart the phone.", "Power")
        return True

    def _unpaid(self) -> list[Record]:
        bills = self.call("get_bills_for_customer", customer_id=self.customer_id)
        return [bill for bill in bills if bill["status"] in ("Overdue", "Awaiting Payment")]

    def _settle_bills(self) -> Script[bool]:
        """False when there was nothing to pay."""
        unpaid = self._unpaid()
        for bill in unpaid:
            details = f"I will send a payment request for overdue bill {bill['bill_id']}, of ${bill['total_due']:,.2f}."
            objection = yield from self.confirm(details)
            if objection is not None:
                break
            self.call("send_payment_request", customer_id=self.customer_id, bill_id=bill["bill_id"])
            yield from self._instruct("Please open the payment request on your phone, and pay it.", "Billing")
            if self.call("get_details_by_id", id=bill["bill_id"])["status"] == "Paid":
                self.say("The bill now shows as paid.")
            else:
                self.say("I cannot see that payment.")
        return bool(unpaid)

    def _refuel(self, amount: float | None) -> Script[bool]:
        price = self.call("get_details_by_id", id=self.line["plan_id"])["data_refueling_price_per_gb"]
        question = "How much data would you like to add?"
        for _ in range(ATTEMPTS):
            if not amount:
                amount = yield from self.ask_for(question, gigabytes_in, "For example, 1 GB.")
            if amount > MOST_GB:
                self.refuse("that is over the limit", f"I can add up to {MOST_GB} GB.")
                return False
            correction = yield from self.confirm(f"I will add {amount:g} GB to your line, for ${amount * price:.2f}.")
            if correction is None:
                return self._report(self.call("refuel_data", **self.ids, gb_amount=amount))
            amount = gigabytes_in(correction)
            if not amount and says(correction, "not what i|never mind"):
                return False
        self.give_up()

    def _report(self, result: object) -> bool:
        if result:
            self.say("That is done.")
        else:
            self.refuse("the system would not accept it")
        return bool(result)

    def _examples(self) -> str:
        return "For example, it could be calls, the internet, picture messages or a bill."
