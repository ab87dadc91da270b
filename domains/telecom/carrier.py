"""The built-in carrier's database, drawn from a seed."""

from datetime import date
from random import Random

from ..database import Record
from ..people import Person, make_people
from .accounts import add_charge, new_bill

CUSTOMERS = 40
_PLANS = (("Starter", 4.0, 25.0, 6.0), ("Everyday", 12.0, 45.0, 4.0), ("Heavy User", 40.0, 70.0, 2.5))
_PLAN_FIELDS = ("name", "data_limit_gb", "price_per_month", "data_refueling_price_per_gb")
_BILLED_MONTHS = (date(2024, 12, 1), date(2025, 2, 1))


def make_carrier(seed: int) -> Record:
    """Draws the carrier's plans, customers, lines, bills and devices."""
    rng = Random(f"carrier/{seed}")
    plans: list[Record] = []
    for serial, values in enumerate(_PLANS, 201):
        fields = dict(zip(_PLAN_FIELDS, values, strict=True))
        plans.append({"plan_id": f"P{serial}", **fields})
    carrier: Record = {"plans": plans, "customers": [], "lines": [], "bills": [], "devices": []}
    numbers = _fictional_numbers()
    rng.shuffle(numbers)
    for person in make_people(CUSTOMERS, rng):
        lines = [_add_line(carrier, numbers.pop(), rng) for _ in range(rng.randint(1, 3))]
        _add_customer(carrier, person, lines, rng)
    return carrier


def _fictional_numbers() -> list[str]:
    """555-0100 to 555-0199 are set aside for fiction in every area code."""
    numbers: list[str] = []
    for area in (212, 303, 415, 617, 808):
        numbers += [f"{area}-555-01{last:02}" for last in range(100)]
    return numbers


def _add_line(carrier: Record, number: str, rng: Random) -> Record:
    serial = 3001 + len(carrier["lines"])
    plan = rng.choice(carrier["plans"])
    device = {
        "device_id": f"D{serial}",
        "device_type": "phone",
        "model": rng.choice(("Finch 4", "Heron Mini", "Osprey Pro")),
        "imei": str(rng.randrange(10**14, 10**15)),
        "is_esim_capable": rng.random() < 0.5,
        "activated": True,
    }
    line = {
        "line_id": f"L{serial}",
        "phone_number": number,
        "status": "Active",
        "plan_id": plan["plan_id"],
        "device_id": device["device_id"],
        "data_used_gb": round(plan["data_limit_gb"] * rng.uniform(0.2, 0.8), 1),
        "roaming_enabled": rng.random() < 0.5,
        "contract_end_date": f"2026-{rng.randint(1, 12):02}-28",
    }
    carrier["devices"].append(device)
    carrier["lines"].append(line)
    return line


def _add_customer(carrier: Record, person: Person, lines: list[Record], rng: Random) -> None:
    customer_id = f"C{2001 + len(carrier['customers'])}"
    prices = {plan["plan_id"]: plan["price_per_month"] for plan in carrier["plans"]}
    bill_ids: list[str] = []
    for month in _BILLED_MONTHS:
        bill = new_bill(f"B{5001 + len(carrier['bills'])}", customer_id, month, "Paid")
        for line in lines:
            add_charge(bill, f"Monthly plan, {line['phone_number']}", prices[line["plan_id"]], month)
        carrier["bills"].append(bill)
        bill_ids.append(bill["bill_id"])
    home = person.address
    card = {"method_type": "Credit Card", "account_number_last_4": str(rng.randint(1000, 9999))}
    customer = {
        "customer_id": customer_id,
        "full_name": f"{person.first_name} {person.last_name}",
        "date_of_birth": date(rng.randint(1950, 2003), rng.randint(1, 12), rng.randint(1, 28)).isoformat(),
        "email": person.email,
        "phone_number": lines[0]["phone_number"],
        "address": {"street": home["address1"], "city": home["city"], "state": home["state"], "zip_code": home["zip"]},
        "account_status": "Active",
        "payment_methods": [card | {"expiration_date": "08/2027"}],
        "line_ids": [line["line_id"] for line in lines],
        "bill_ids": bill_ids,
        "created_at": "2024-11-04T09:00:00",
    }
    carrier["customers"].append(customer)
