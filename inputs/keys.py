"""Reading keys from the environment, and keeping them out of all that is printed or stored."""

import os
import re

from .errors import InputError

HIDDEN = "[key]"
SHORTEST_KEY = 8
"""Anything shorter is a placeholder for a local server, and may be an ordinary word."""
_NAMES_A_KEY = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL", re.IGNORECASE)
_IS_NAMED_AS_A_KEY = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_IS_NO_WORD = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_-])[\w.~+/=-]{12,}")
_LOOKS_LIKE_A_KEY = re.compile(
    r"""
      \b(?:sk-|gsk_|xai-|hf_|AIza)[\w-]{16,}
    | (?<=Bearer\ )[\w.~+/=-]{8,}
    | (?<=://)[^\s/@:]+:[^\s/@]+(?=@)
    | (?i:(?<=key=["'])|(?<=token=["'])|(?<=secret=["'])|(?<=password=["']))[^\s"']{8,}
    """,
    re.VERBOSE,
)
_keys_in_use: set[str] = set()


def read_key(variable: str) -> str | None:
    """The key in this environment variable, which is hidden from now on whatever the variable is called."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Copy the key again.")
    if len(key) >= SHORTEST_KEY:
        _keys_in_use.add(key)
    return key or None


def keys_at_hand() -> list[str]:
    """The keys that a dialogue must not keep. As their text is replaced there, none may be an ordinary word."""
    in_environment = (os.environ[name].strip() for name in os.environ if _IS_NAMED_AS_A_KEY.search(name))
    return [key for key in _keys_in_use.union(in_environment) if _IS_NO_WORD.fullmatch(key)]


def without_keys(text: str) -> str:
    """The text without any key that mmtau has read, that the environment holds, or that looks like one."""
    in_environment = (value.strip() for name, value in os.environ.items() if _NAMES_A_KEY.search(name))
    keys = _keys_in_use.union(key for key in in_environment if len(key) >= SHORTEST_KEY)
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return _LOOKS_LIKE_A_KEY.sub(HIDDEN, text)
