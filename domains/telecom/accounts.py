"""The carrier's tools. Their docstrings are what a model agent reads."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field, WithJsonSchema

from ..database import Database, Record
from ..tools import FreeText, ToolError, tool

TODAY = date(2025, 2, 25)
DAYS_TO_PAY = 14
Gigabytes = Annotated[int | float, WithJsonSchema({"type": "number"})]
_TABLE_BY_LETTER = {"C": "customers", "L": "lines", "D": "devices", "B": "bills", "P": "plans"}
_TIMESTAMPS = ("created_at", "activation_date", "last_esim_transfer_date")


@tool()
def get_customer_by_phone(db: Database, phone_number: str) -> Record:
    """Identify a customer by their contact number or the number of any of their lines."""

    def has_number(record: Record) -> bool:
        return _same_number(db, phone_number, record["phone_number"])

    line_ids = {line["line_id"] for line in db["lines"].where(has_number)}
    found = db["customers"].where(lambda customer: has_number(customer) or line_ids.intersection(customer["line_ids"]))
    if not found:
        raise ToolError(f"No customer has the number {phone_number!r}.")
    return _shown(found[0])


@tool()
def get_customer_by_id(db: Database, customer_id: str) -> Record:
    """Identify a customer by their id, such as 'C1234'."""
    return _shown(_customer(db, customer_id))


@tool()
def get_customer_by_name(db: Database, full_name: str, dob: str) -> list[Record]:
    """The customers with this name and date of birth (YYYY-MM-DD). The list may be empty."""
    name = full_name.lower()
    if not db.strict_ids:
        name = " ".join(name.split())

    def matches(customer: Record) -> bool:
        return customer["full_name"].lower() == name and db.same_id(dob, customer["date_of_birth"])

    return [_shown(customer) for customer in db["customers"].where(matches)]


@tool()
def get_details_by_id(db: Database, id: str) -> Record:
    """The record of a customer (C...), line (L...), device (D...), bill (B...) or plan (P...)."""
    letter = id.strip("# ")[:1].upper()
    table = _TABLE_BY_LETTER.get(letter)
    if table is None:
        raise ToolError(f"{id!r} is no known kind of id: those begin with {', '.join(_TABLE_BY_LETTER)}.")
    return _shown(db[table].lookup(id, table.removesuffix("s")))


@tool()
def get_bills_for_customer(db: Database, customer_id: str, limit: Annotated[int, Field(ge=0)] = 12) -> list[Record]:
    """A customer's bills, newest first."""
    bills = bills_of(db, _customer(db, customer_id))
    return sorted(bills, key=lambda bill: bill["issue_date"], reverse=True)[:limit]


@tool()
def get_data_usage(db: Database, customer_id: str, line_id: str) -> Record:
    """How much data a line has used this cycle, what its plan allows, and what was added."""
    line = line_of(db, customer_id, line_id)
    return {
        "line_id": line["line_id"],
        "data_used_gb": str(line["data_used_gb"]),
        "data_limit_gb": str(db["plans"][line["plan_id"]]["data_limit_gb"]),
        "data_refueling_gb": str(line["data_refueling_gb"]),
        "cycle_end_date": end_of_month(TODAY).isoformat(),
    }


@tool("irreversible")
def refuel_data(db: Database, customer_id: str, line_id: str, gb_amount: Gigabytes) -> Record:
    """Add data to a line and charge it to the next bill at the plan's price per GB. Cannot be undone: get
    the customer's yes to the amount and the price first."""
    line = line_of(db, customer_id, line_id)
    if gb_amount <= 0:
        raise ToolError("The amount must be more than 0 GB.")
    price = db["plans"][line["plan_id"]]["data_refueling_price_per_gb"]
    charge = round(gb_amount * price, 6)
    line["data_refueling_gb"] = round(line["data_refueling_gb"] + gb_amount, 6)
    bill = _draft_bill(db, _customer(db, customer_id))
    add_charge(bill, f"Data refueling: {gb_amount} GB at ${price}/GB", charge)
    return {
        "message": f"Line {line['line_id']} has {gb_amount} GB more, for ${charge:.2f}.",
        "new_data_refueling_gb": str(line["data_refueling_gb"]),
        "charge": str(charge),
    }


@tool("irreversible")
def suspend_line(db: Database, customer_id: str, line_id: str, reason: FreeText) -> Record:
    """Cut off an active line, for a holding fee of $5 a month. Get the customer's yes first."""
    line = line_of(db, customer_id, line_id)
    if line["status"] != "Active":
        raise ToolError(f"Only an active line can be suspended, and this one is {line['status']}.")
    line.update(status="Suspended", suspension_start_date=TODAY.isoformat())
    return {"message": "The line is suspended, for a holding fee of $5 a month.", "line": line}


@tool("write")
def resume_line(db: Database, customer_id: str, line_id: str) -> Record:
    """Lift a line's suspension. The phone finds the network again once it is restarted."""
    line = line_of(db, customer_id, line_id)
    if line["status"] not in ("Suspended", "Pending Activation"):
        raise ToolError(f"There is no suspension to lift: the line is {line['status']}.")
    line.update(status="Active", suspension_start_date=None)
    return {"message": "The line is active again.", "line": line}


@tool("needs_confirmation")
def send_payment_request(db: Database, customer_id: str, bill_id: str) -> str:
    """Send a bill to the customer's phone for them to pay. It does not check that the bill is overdue. Get
    the customer's yes first."""
    bills = bills_of(db, _customer(db, customer_id))
    if any(bill["status"] == "Awaiting Payment" for bill in bills):
        raise ToolError("This customer has an unpaid request already.")
    for bill in bills:
        if db.same_id(bill_id, bill["bill_id"]):
            bill["status"] = "Awaiting Payment"
            return f"The customer has been sent a payment request for bill {bill['bill_id']}."
    raise ToolError(f"Customer {customer_id} has no bill {bill_id!r}.")


@tool("write")
def enable_roaming(db: Database, customer_id: str, line_id: str) -> str:
    """Allow a line to use data abroad. It is free."""
    return _set_roaming(line_of(db, customer_id, line_id), True)


@tool("write")
def disable_roaming(db: Database, customer_id: str, line_id: str) -> str:
    """Stop a line from using data abroad."""
    return _set_roaming(line_of(db, customer_id, line_id), False)


def line_of(db: Database, customer_id: str, line_id: str) -> Record:
    """One of a customer's lines, or a tool error if it is not theirs."""
    for own in _customer(db, customer_id)["line_ids"]:
        if db.same_id(line_id, own):
            return db["lines"][own]
    raise ToolError(f"Customer {customer_id} has no line {line_id!r}.")


def bills_of(db: Database, customer: Record) -> list[Record]:
    return [db["bills"][bill_id] for bill_id in customer["bill_ids"]]


def end_of_month(day: date) -> date:
    _, days_in_month = monthrange(day.year, day.month)
    return day.replace(day=days_in_month)


def new_bill(bill_id: str, customer_id: str, month: date, status: str) -> Record:
    """A bill for one month, with no charges yet."""
    start = month.replace(day=1)
    return {
        "bill_id": bill_id,
        "customer_id": customer_id,
        "period_start": start.isoformat(),
        "period_end": end_of_month(start).isoformat(),
        "issue_date": start.isoformat(),
        "total_due": 0.0,
        "due_date": (start + timedelta(days=DAYS_TO_PAY)).isoformat(),
        "line_items": [],
        "status": status,
    }


def add_charge(bill: Record, description: str, amount: float, day: date = TODAY) -> None:
    """Adds a charge to a bill and to its total."""
    item = {"description": description, "amount": amount, "date": day.isoformat(), "item_type": "Charge"}
    bill["line_items"].append(item)
    bill["total_due"] = round(bill["total_due"] + amount, 6)


def _draft_bill(db: Database, customer: Record) -> Record:
    for bill in bills_of(db, customer):
        if bill["status"] == "Draft":
            return bill
    next_month = end_of_month(TODAY) + timedelta(days=1)
    bill_id = db.new_id("B")
    db["bills"][bill_id] = new_bill(bill_id, customer["customer_id"], next_month, "Draft")
    customer["bill_ids"].append(bill_id)
    return db["bills"][bill_id]


def _customer(db: Database, customer_id: str) -> Record:
    return db["customers"].lookup(customer_id, "customer")


def _same_number(db: Database, given: str, stored: str) -> bool:
    if db.strict_ids:
        return given == stored
    digits = re.sub(r"[\s().+-]", "", given)
    national = re.sub(r"\D", "", stored)
    return digits in (national, f"1{national}")


def _set_roaming(line: Record, allowed: bool) -> str:
    state = "enabled" if allowed else "disabled"
    when = "already" if line["roaming_enabled"] == allowed else "now"
    line["roaming_enabled"] = allowed
    return f"Roaming is {when} {state} on the line."


def _shown(record: Record) -> Record:
    return record | {key: record[key].replace("T", " ") for key in _TIMESTAMPS if record.get(key)}
