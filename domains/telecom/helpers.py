"""What telecom tasks name to break things before a call, and to test them after it.

The names and arguments are tau2-bench's, so that its tasks run unchanged.
"""

import sys
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from ..database import Database
from ..tools import ToolError, public_functions
from .accounts import TODAY, add_charge, line_of, new_bill
from .network import caller, has_data, mms_works, search_for_network, speed
from .phone import VPN_SERVER, toggle_airplane_mode, toggle_data, toggle_data_saver_mode, toggle_roaming


def set_user_info(db: Database, name: str, phone_number: str) -> None:
    """Says whose phone this is. The number must be that of a customer's line."""
    db["surroundings"].update(name=name, phone_number=phone_number)
    if not caller(db):
        raise ToolError(f"No customer has a line with the number {phone_number!r}.")


def set_user_location(db: Database, abroad: bool) -> None:
    db["surroundings"]["is_abroad"] = abroad


def unseat_sim_card(db: Database) -> None:
    db["device"]["sim_card_missing"] = True
    search_for_network(db)


def lock_sim_card(db: Database, mode: str) -> None:
    db["device"]["sim_card_status"] = {"pin": "locked_pin", "puk": "locked_puk"}[mode]
    search_for_network(db)


def break_apn_settings(db: Database) -> None:
    db["device"]["active_apn_settings"]["apn_name"] = "broken"
    search_for_network(db)


def break_apn_mms_setting(db: Database) -> None:
    """Clears the address that picture messages need."""
    db["device"]["active_apn_settings"]["mmsc_url"] = None


def break_vpn(db: Database) -> None:
    """Connects the phone to a VPN server that performs poorly."""
    db["device"].update(vpn_connected=True, vpn_details=VPN_SERVER | {"server_performance": "poor"})


def set_wifi_calling(db: Database, enabled: bool, mms_over_wifi: bool | None = None) -> None:
    db["device"]["wifi_calling_enabled"] = enabled
    if mms_over_wifi is not None:
        db["device"]["wifi_calling_mms_over_wifi"] = mms_over_wifi


def remove_app_permission(db: Database, app_name: str, permission: str) -> None:
    db["device"]["app_statuses"][app_name]["permissions"][permission] = False


def set_data_usage(db: Database, customer_id: str, line_id: str, data_used_gb: float) -> None:
    line_of(db, customer_id, line_id)["data_used_gb"] = data_used_gb


def add_overdue_bill(db: Database, customer_id: str, line_id: str, new_bill_id: str) -> None:
    """Gives the customer an unpaid bill for last month."""
    line = line_of(db, customer_id, line_id)
    price = db["plans"][line["plan_id"]]["price_per_month"]
    last_month = TODAY.replace(day=1) - timedelta(days=1)
    bill = new_bill(new_bill_id, customer_id, last_month, "Overdue")
    db["bills"][new_bill_id] = bill
    add_charge(bill, f"Charge for line {line_id}", price)
    db["customers"][customer_id]["bill_ids"].append(new_bill_id)


def suspend_line_for_overdue_bill(
    db: Database, customer_id: str, line_id: str, new_bill_id: str, contract_ended: bool
) -> None:
    add_overdue_bill(db, customer_id, line_id, new_bill_id)
    line = line_of(db, customer_id, line_id)
    line.update(status="Suspended", suspension_start_date=TODAY.isoformat())
    if contract_ended:
        line["contract_end_date"] = db["bills"][new_bill_id]["period_end"]


def assert_internet_speed(db: Database, expected_speed: float, expected_desc: str | None = None) -> bool:
    """Whether mobile data is at least this fast, and has this rating if one is given."""
    megabits, rating = speed(db)
    fast_enough = megabits >= expected_speed
    return fast_enough and (not expected_desc or expected_desc.lower() == rating)


def assert_internet_not_excellent(db: Database) -> bool:
    _, rating = speed(db)
    return rating != "excellent"


def assert_data_refueling_amount(db: Database, customer_id: str, line_id: str, expected_amount: float) -> bool:
    added = line_of(db, customer_id, line_id)["data_refueling_gb"]
    return abs(added - expected_amount) < 1e-6


def assert_line_status(db: Database, customer_id: str, line_id: str, expected_status: str) -> bool:
    return line_of(db, customer_id, line_id)["status"] == expected_status


def assert_no_overdue_bill(db: Database, overdue_bill_id: str) -> bool:
    """Whether this bill is paid, or does not exist."""
    return overdue_bill_id not in db["bills"] or db["bills"][overdue_bill_id]["status"] == "Paid"


def assert_overdue_bill_exists(db: Database, customer_id: str, overdue_bill_id: str) -> bool:
    bill = db["bills"][overdue_bill_id]
    return bill["customer_id"] == customer_id and bill["status"] == "Overdue"


def _switch(setting: str, on: bool, toggle: Callable[[Database], str], db: Database) -> None:
    """Sets the opposite and toggles it, so that the toggle's side effects happen too."""
    db["device"][setting] = not on
    toggle(db)


def _status_is(read: Callable[[Database], Any], db: Database, expected_status: Any) -> bool:
    return read(db) == expected_status


_SWITCHES = {
    "airplane_mode": ("airplane_mode", toggle_airplane_mode),
    "roaming": ("roaming_enabled", toggle_roaming),
    "data": ("data_enabled", toggle_data),
    "data_saver_mode": ("data_saver_mode", toggle_data_saver_mode),
}
_STATUSES: dict[str, Callable[[Database], Any]] = {
    "assert_service_status": lambda db: db["device"]["network_connection_status"],
    "assert_airplane_mode_status": lambda db: db["device"]["airplane_mode"],
    "assert_mobile_roaming_status": lambda db: db["device"]["roaming_enabled"],
    "assert_mobile_data_saver_mode_status": lambda db: db["device"]["data_saver_mode"],
    "assert_mobile_data_usage_exceeded": lambda db: db["surroundings"]["mobile_data_usage_exceeded"],
    "assert_mobile_data_status": has_data,
    "assert_can_send_mms": mms_works,
}


def _collect_helpers() -> dict[str, Callable[..., Any]]:
    helpers: dict[str, Callable[..., Any]] = {"simulate_network_search": search_for_network}
    helpers.update(public_functions(sys.modules[__name__]))
    for name, read in _STATUSES.items():
        helpers[name] = partial(_status_is, read)
    for name, (setting, toggle) in _SWITCHES.items():
        helpers[f"turn_{name}_on"] = partial(_switch, setting, True, toggle)
        helpers[f"turn_{name}_off"] = partial(_switch, setting, False, toggle)
    return helpers


HELPERS = _collect_helpers()
