"""The ways in which one phone number is dialled."""

import re
from functools import lru_cache

from .english import ENGLISH


@lru_cache(256)
def dialled(number: str) -> frozenset[str]:
    """Its digits as written, and without and with its country code and trunk prefix."""
    import phonenumbers

    as_written = re.sub(r"\D", "", number)
    try:
        parsed = phonenumbers.parse(number, ENGLISH.region)
    except phonenumbers.NumberParseException:
        return frozenset([as_written])
    national = phonenumbers.national_significant_number(parsed)
    at_home = re.sub(r"\D", "", phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL))
    return frozenset([as_written, national, at_home, f"{parsed.country_code}{national}"])
