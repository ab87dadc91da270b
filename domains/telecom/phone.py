"""The customer's tools: the phone in their hand. Their docstrings are what a model customer reads.

A phone shows a refusal on its screen like any other result, so few of these raise.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, WithJsonSchema

from ..database import Database, Record
from ..tools import tool
from .network import DEFAULT_APN, NETWORK_MODES, mms_works, search_for_network, sim_status, speed

look = tool("read", side="customer")
touch = tool("write", side="customer")

VPN_SERVER: Record = {"server_address": "192.168.1.1", "protocol": "OpenVPN", "server_performance": "excellent"}
_SIM_STATES = {
    "active": "active",
    "missing": "missing: the phone detects none",
    "locked_pin": "locked, and asks for a PIN",
    "locked_puk": "locked, and asks for a PUK",
}


class ApnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    apn_name: Literal["internet", "broken"] = "internet"
    reset_at_reboot: bool = False
    mms_apn: str | None = DEFAULT_APN["mms_apn"]
    mmsc_url: str | None = DEFAULT_APN["mmsc_url"]
    mms_proxy: str | None = None
    mms_port: int | None = None


# Written flat, because many servers cannot follow a `$ref`.
_APN_SCHEMA = {"type": "object", "properties": {key: {"type": "string"} for key in ("apn_name", "mmsc_url")}}


@look
def check_status_bar(db: Database) -> str:
    """Look at the icons along the top of the screen."""
    device = db["device"]
    signal = device["network_signal_strength"]
    technology = device["network_technology_connected"]
    data_on = device["data_enabled"] and technology != "none"
    icons = {
        "Airplane Mode": device["airplane_mode"],
        "No Signal": signal == "none" and not device["airplane_mode"],
        f"Signal {signal} | {technology}": signal != "none",
        "Data Enabled": data_on,
        "Data Disabled": not data_on and not device["airplane_mode"],
        "Data Saver": data_on and device["data_saver_mode"],
        "Wi-Fi Connected": device["wifi_enabled"] and device["wifi_connected"],
        "VPN Connected": device["vpn_connected"],
        f"Battery {device['battery_level']}%": True,
    }
    return "Status bar: " + " | ".join(icon for icon, shown in icons.items() if shown)


@look
def check_network_status(db: Database) -> str:
    """Open the network settings: airplane mode, SIM, signal, mobile data, roaming and Wi-Fi."""
    device = db["device"]
    rows = {
        "Airplane Mode": _on_off(device["airplane_mode"]),
        "SIM": sim_status(db),
        "Connection": device["network_connection_status"],
        "Signal": device["network_signal_strength"],
        "Network": device["network_technology_connected"],
        "Mobile Data": _on_off(device["data_enabled"]),
        "Data Roaming": _on_off(device["roaming_enabled"]),
        "Wi-Fi": _on_off(device["wifi_enabled"]),
        "Wi-Fi Network": device["wifi_ssid"] if device["wifi_connected"] else "none",
    }
    return "\n".join(f"{name}: {value}" for name, value in rows.items())


@look
def check_network_mode_preference(db: Database) -> str:
    """See which generation of network the phone is set to use."""
    return f"Network Mode: {db['device']['network_mode_preference']}"


@touch
def set_network_mode_preference(db: Database, mode: str) -> str:
    """Choose the network mode: 4g_5g_preferred, 4g_only, 3g_only or 2g_only."""
    known = _find(db, mode, NETWORK_MODES)
    if not known:
        return _screen(db, f"Failed: {mode!r} is not on the menu, which has {', '.join(NETWORK_MODES)}.")
    db["device"]["network_mode_preference"] = known
    search_for_network(db)
    return _screen(db, f"Network Mode: {known}")


@look
def run_speed_test(db: Database) -> str:
    """Measure how fast mobile data is."""
    megabits, rating = speed(db)
    if rating == "no connection":
        return "Speed: no connection"
    return f"Speed: {megabits:.2f} Mbps ({rating})"


@touch
def toggle_airplane_mode(db: Database) -> str:
    """Switch airplane mode: on if it is off, off if it is on."""
    shown = _toggle(db, "airplane_mode", "Airplane Mode")
    _leave_wifi(db)
    if db["device"]["airplane_mode"]:
        db["device"].update(vpn_connected=False, vpn_details=None)
    search_for_network(db)
    return _screen(db, shown)


@look
def check_sim_status(db: Database) -> str:
    """See whether the SIM card is active, missing or locked."""
    return f"SIM: {_SIM_STATES[sim_status(db)]}"


@touch
def reseat_sim_card(db: Database) -> str:
    """Take the SIM card out and put it back in."""
    db["device"]["sim_card_missing"] = False
    search_for_network(db)
    return _screen(db, "The SIM card is back in.")


@touch
def toggle_data(db: Database) -> str:
    """Switch mobile data: on if it is off, off if it is on."""
    shown = _toggle(db, "data_enabled", "Mobile Data")
    search_for_network(db)
    return _screen(db, shown)


@touch
def toggle_roaming(db: Database) -> str:
    """Switch data roaming on the phone: on if it is off, off if it is on."""
    shown = _toggle(db, "roaming_enabled", "Data Roaming")
    search_for_network(db)
    return _screen(db, shown)


@look
def check_data_restriction_status(db: Database) -> str:
    """See whether Data Saver is on."""
    return f"Data Saver: {_on_off(db['device']['data_saver_mode'])}"


@touch
def toggle_data_saver_mode(db: Database) -> str:
    """Switch Data Saver: on if it is off, off if it is on."""
    return _screen(db, _toggle(db, "data_saver_mode", "Data Saver"))


@look
def check_apn_settings(db: Database) -> str:
    """Read the access point (APN) name, and the MMSC address that picture messages need."""
    apn = db["device"]["active_apn_settings"]
    return f"APN: {apn['apn_name']}\nMMSC URL: {apn['mmsc_url'] or 'not set'}"


@touch
def set_apn_settings(db: Database, apn_settings: Annotated[ApnSettings, WithJsonSchema(_APN_SCHEMA)]) -> str:
    """Type in access point (APN) settings by hand. What you leave out takes its factory value."""
    db["device"]["active_apn_settings"] = apn_settings.model_dump()
    search_for_network(db)
    return _screen(db, f"APN: {apn_settings.apn_name}")


@touch
def reset_apn_settings(db: Database) -> str:
    """Put the access point (APN) settings back to factory values, from the next restart."""
    db["device"]["active_apn_settings"]["reset_at_reboot"] = True
    search_for_network(db)
    return _screen(db, "The APN settings will be reset when the phone restarts.")


@look
def check_wifi_status(db: Database) -> str:
    """See whether Wi-Fi is on, and which network it has joined."""
    device = db["device"]
    shown = f"Wi-Fi: {_on_off(device['wifi_enabled'])}"
    if device["wifi_connected"]:
        shown += f", joined to {device['wifi_ssid']}, signal {device['wifi_signal_strength']}"
    return shown


@touch
def toggle_wifi(db: Database) -> str:
    """Switch Wi-Fi: on if it is off, off if it is on."""
    if db["device"]["airplane_mode"]:
        return _screen(db, "Failed: Wi-Fi cannot be switched while Airplane Mode is ON.")
    shown = _toggle(db, "wifi_enabled", "Wi-Fi")
    if not db["device"]["wifi_enabled"]:
        _leave_wifi(db)
    return _screen(db, shown)


@look
def check_wifi_calling_status(db: Database) -> str:
    """See whether Wi-Fi Calling is on."""
    return f"Wi-Fi Calling: {_on_off(db['device']['wifi_calling_enabled'])}"


@touch
def toggle_wifi_calling(db: Database) -> str:
    """Switch Wi-Fi Calling: on if it is off, off if it is on."""
    return _screen(db, _toggle(db, "wifi_calling_enabled", "Wi-Fi Calling"))


@look
def check_vpn_status(db: Database) -> str:
    """See whether a VPN is connected, and how well its server performs."""
    device = db["device"]
    details: Record = device["vpn_details"] or {}
    rows = (f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in details.items())
    return "\n".join([f"VPN: {_on_off(device['vpn_connected'])}", *rows])


@touch
def connect_vpn(db: Database) -> str:
    """Connect to your VPN."""
    if db["device"]["vpn_connected"]:
        return "The VPN is already connected."
    db["device"].update(vpn_connected=True, vpn_details=dict(VPN_SERVER))
    return _screen(db, "VPN: ON")


@touch
def disconnect_vpn(db: Database) -> str:
    """Disconnect from your VPN."""
    was_connected = db["device"]["vpn_connected"]
    db["device"].update(vpn_connected=False, vpn_details=None)
    if not was_connected:
        return _screen(db, "No VPN was connected.")
    return _screen(db, "VPN: OFF")


@look
def check_installed_apps(db: Database) -> str:
    """List the apps on the phone."""
    return f"Apps: {', '.join(db['device']['app_statuses'])}"


@look
def check_app_status(db: Database, app_name: str) -> str:
    """Open an app's page in the settings."""
    return check_app_permissions(db, app_name)


@look
def check_app_permissions(db: Database, app_name: str) -> str:
    """See what an app is allowed to use."""
    app = _app(db, app_name)
    if not app:
        return _no_such_app(db, app_name)
    granted = [name for name, allowed in app["permissions"].items() if allowed]
    return f"Permissions of {app['app_name']}: {', '.join(granted) or 'none'}"


@touch
def grant_app_permission(db: Database, app_name: str, permission: str) -> str:
    """Allow an app to use something: sms, storage, phone or network."""
    app = _app(db, app_name)
    if not app:
        return _screen(db, _no_such_app(db, app_name))
    known = _find(db, permission.lower(), app["permissions"])
    if not known:
        return _screen(db, f"Failed: {permission!r} is not among {', '.join(app['permissions'])}.")
    app["permissions"][known] = True
    return _screen(db, f"The {app['app_name']} app now has the {known} permission.")


@look
def can_send_mms(db: Database) -> str:
    """Try to send a picture message (MMS)."""
    if mms_works(db):
        return "The phone can send MMS messages."
    return "The phone cannot send MMS messages."


@touch
def reboot_device(db: Database) -> str:
    """Restart the phone."""
    shown = "The phone has restarted."
    if db["device"]["active_apn_settings"]["reset_at_reboot"]:
        db["device"]["active_apn_settings"] = dict(DEFAULT_APN)
        shown = "The phone has restarted, with its APN settings reset."
    search_for_network(db)
    return _screen(db, shown)


@look
def check_payment_request(db: Database) -> str:
    """See whether the carrier has sent you a bill to pay."""
    request = db["surroundings"]["payment_request"]
    if not request:
        return "No payment request is waiting."
    return f"Bill {request['bill_id']} is waiting to be paid: {request['amount_due']} USD."


@touch
def make_payment(db: Database) -> str:
    """Pay the bill that the carrier has sent you."""
    request = db["surroundings"]["payment_request"]
    if not request:
        return check_payment_request(db)
    request["paid"] = True
    return f"You paid {request['amount_due']} USD for bill {request['bill_id']}."


def _on_off(on: bool) -> str:
    return "ON" if on else "OFF"


def _toggle(db: Database, setting: str, label: str) -> str:
    db["device"][setting] = not db["device"][setting]
    return f"{label}: {_on_off(db['device'][setting])}"


def _screen(db: Database, message: str) -> str:
    return f"{message}\n{check_status_bar(db)}"


def _leave_wifi(db: Database) -> None:
    db["device"].update(wifi_connected=False, wifi_ssid=None, wifi_signal_strength="none")


def _find(db: Database, name: str, menu: Record) -> str | None:
    return next((entry for entry in menu if db.same_id(name, entry)), None)


def _app(db: Database, name: str) -> Record | None:
    apps = db["device"]["app_statuses"]
    return apps.get(_find(db, name, apps))


def _no_such_app(db: Database, name: str) -> str:
    return f"Failed: the app {name!r} was not found. {check_installed_apps(db)}"
