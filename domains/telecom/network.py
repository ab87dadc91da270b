"""What the phone can do, given its settings, where it is, and the state of its line."""

from ..database import Database, Record
from .accounts import bills_of

DEFAULT_APN: Record = {
    "apn_name": "internet",
    "reset_at_reboot": False,
    "mms_apn": "mms",
    "mmsc_url": "http://mms.carrier.com/mms/wapenc",
    "mms_proxy": None,
    "mms_port": None,
}
NETWORK_MODES = {"4g_5g_preferred": "5G", "4g_only": "4G", "3g_only": "3G", "2g_only": "2G"}
_MEGABITS = {"2G": 0.25, "3G": 3.0, "4G": 55.0, "5G": 275.0}
_SHARE_AT_SIGNAL = {"poor": 0.2, "fair": 0.5, "good": 0.8, "excellent": 1.0}
_SHARE_ON_BAD_VPN = 0.1
_SHARE_WITH_DATA_SAVER = 0.2
_RATINGS = ((100, "excellent"), (25, "good"), (5, "fair"), (1, "poor"), (0, "very poor"))


def sim_status(db: Database) -> str:
    """Whether the SIM card is active, missing or locked."""
    if db["device"]["sim_card_missing"]:
        return "missing"
    return db["device"]["sim_card_status"]


def search_for_network(db: Database) -> None:
    """Updates the phone's connection from its settings and surroundings.

    A phone looks for the network only after some changes, so a mended line needs a restart.
    """
    device = db["device"]
    surroundings = db["surroundings"]
    reachable = (
        sim_status(db) == "active"
        and not device["airplane_mode"]
        and device["active_apn_settings"]["apn_name"] != "broken"
        and surroundings["line_active"]
    )
    technology = NETWORK_MODES[device["network_mode_preference"]] if reachable else "none"
    if technology == "5G" and surroundings["signal_strength"].get("5G", "none") == "none":
        technology = "4G"
    device["network_connection_status"] = "connected" if reachable else "no_service"
    device["network_technology_connected"] = technology
    device["network_signal_strength"] = surroundings["signal_strength"].get(technology, "none")


def has_data(db: Database) -> bool:
    """Whether mobile data works at all."""
    device = db["device"]
    surroundings = db["surroundings"]
    return (
        device["network_signal_strength"] != "none"
        and device["network_connection_status"] != "no_service"
        and not device["airplane_mode"]
        and device["data_enabled"]
        and not surroundings["mobile_data_usage_exceeded"]
        and (not surroundings["is_abroad"] or (device["roaming_enabled"] and surroundings["roaming_allowed"]))
    )


def speed(db: Database) -> tuple[float, str]:
    """How fast mobile data is: in megabits a second, and in a word."""
    if not has_data(db):
        return 0.0, "no connection"
    device = db["device"]
    megabits = _MEGABITS[device["network_technology_connected"]]
    megabits *= _SHARE_AT_SIGNAL[device["network_signal_strength"]]
    if device["vpn_connected"] and device["vpn_details"] and device["vpn_details"]["server_performance"] == "poor":
        megabits *= _SHARE_ON_BAD_VPN
    if device["data_saver_mode"]:
        megabits *= _SHARE_WITH_DATA_SAVER
    rating = next(word for least, word in _RATINGS if megabits >= least)
    return round(megabits, 2), rating


def mms_works(db: Database) -> bool:
    """Whether the phone can send a picture message."""
    device = db["device"]
    app = device["app_statuses"].get("messaging")
    return (
        has_data(db)
        and device["network_technology_connected"] != "2G"
        and not (device["wifi_calling_enabled"] and device["wifi_calling_mms_over_wifi"])
        and device["active_apn_settings"]["mmsc_url"] is not None
        and app is not None
        and app["permissions"]["sms"]
        and app["permissions"]["storage"]
    )


def caller(db: Database) -> tuple[Record, Record] | None:
    """The customer and the line that the phone belongs to."""
    number = db["surroundings"]["phone_number"]
    for line in db["lines"].where(lambda line: line["phone_number"] == number):
        if owners := _owners(db, line):
            return owners[0], line
    return None


def _owners(db: Database, line: Record) -> list[Record]:
    return db["customers"].where(lambda customer: line["line_id"] in customer["line_ids"])


def follow_account(db: Database) -> None:
    """Show the phone what was done to its line, and the account what was paid on the phone."""
    found = caller(db)
    if not found:
        return
    customer, line = found
    surroundings = db["surroundings"]
    allowance = db["plans"][line["plan_id"]]["data_limit_gb"] + line["data_refueling_gb"]
    surroundings["line_active"] = line["status"] == "Active"
    surroundings["roaming_allowed"] = line["roaming_enabled"]
    surroundings["mobile_data_usage_exceeded"] = line["data_used_gb"] >= allowance
    request = surroundings["payment_request"]
    if request and request["paid"]:
        db["bills"][request["bill_id"]]["status"] = "Paid"
    surroundings["payment_request"] = _waiting_payment_request(db, customer)


def _waiting_payment_request(db: Database, customer: Record) -> Record | None:
    for bill in bills_of(db, customer):
        if bill["status"] == "Awaiting Payment":
            return {"bill_id": bill["bill_id"], "amount_due": bill["total_due"], "paid": False}
    return None
