"""The shape of the telecom database, with the values that a data file may leave out."""

from typing import Any, cast

from ..database import Data, Record
from .network import DEFAULT_APN

KEYS = {name: f"{name[:-1]}_id" for name in ("plans", "customers", "lines", "bills", "devices")}

_RECORD_DEFAULTS: dict[str, Record] = {
    "plans": {},
    "customers": {
        "account_status": "Pending Verification",
        "payment_methods": [],
        "line_ids": [],
        "bill_ids": [],
        "last_extension_date": None,
        "goodwill_credit_used_this_year": 0.0,
    },
    "lines": {
        "status": "Pending Activation",
        "device_id": None,
        "data_used_gb": 0.0,
        "data_refueling_gb": 0.0,
        "roaming_enabled": False,
        "contract_end_date": None,
        "last_plan_change_date": None,
        "last_sim_replacement_date": None,
        "suspension_start_date": None,
    },
    "bills": {"line_items": [], "status": "Draft"},
    "devices": {"imei": None, "activated": False, "activation_date": None, "last_esim_transfer_date": None},
}


def _app(name: str, *granted: str) -> Record:
    permissions = {permission: permission in granted for permission in ("sms", "storage", "phone", "network")}
    return {"app_name": name, "permissions": permissions}


_PHONE_DEFAULTS: Record = {
    "device": {
        "sim_card_status": "active",
        "sim_card_missing": False,
        "airplane_mode": False,
        "network_signal_strength": "good",
        "network_technology_connected": "5G",
        "network_connection_status": "connected",
        "battery_level": 80,
        "data_enabled": True,
        "roaming_enabled": False,
        "network_mode_preference": "4g_5g_preferred",
        "active_apn_settings": DEFAULT_APN,
        "wifi_enabled": False,
        "wifi_connected": False,
        "wifi_ssid": None,
        "wifi_signal_strength": "none",
        "wifi_calling_enabled": False,
        "wifi_calling_mms_over_wifi": False,
        "data_saver_mode": False,
        "vpn_enabled_setting": False,
        "vpn_connected": False,
        "vpn_details": None,
        "app_statuses": {
            "messaging": _app("messaging", "sms", "storage", "phone"),
            "browser": _app("browser", "storage", "network"),
        },
    },
    "surroundings": {
        "name": None,
        "phone_number": None,
        "is_abroad": False,
        "roaming_allowed": False,
        "signal_strength": {"2G": "poor", "3G": "fair", "4G": "good", "5G": "excellent"},
        "mobile_data_usage_exceeded": False,
        "line_active": True,
        "payment_request": None,
    },
}


def telecom_data(carrier: Record, phone: Record) -> Data:
    """The carrier's and the phone's tables, with defaults for all that they leave out."""
    tables: dict[str, list[Record]] = {}
    for name, defaults in _RECORD_DEFAULTS.items():
        tables[name] = [_filled(record, defaults) for record in carrier[name]]
    return Data({"agent": tables, "customer": _filled(phone, _PHONE_DEFAULTS)}, KEYS)


def _filled(given: Record, defaults: Record) -> Record:
    filled = dict(given)
    for key, default in defaults.items():
        value: Any = filled.setdefault(key, default)
        if isinstance(default, dict):
            filled[key] = _filled(value, cast(Record, default))
    return filled
