"""Made-up customers for the built-in worlds, and the places they live."""

from dataclasses import dataclass
from itertools import product
from random import Random

# Some are easy to hear and some are not, as in any call centre.
_FIRST_NAMES = (
    *("Alice", "Amara", "Ben", "Carlos", "Daniel", "Elena", "Farid", "Grace", "Hannah", "Ingrid", "Jack"),
    *("Kenji", "Laura", "Marcus", "Nadia", "Oscar", "Priya", "Robert", "Sean", "Teresa", "Victor", "Wendy"),
)
_LAST_NAMES = (
    *("Adams", "Baker", "Carter", "Diaz", "Evans", "Fischer", "Gupta", "Hughes", "Jensen", "Kowalski"),
    *("Larson", "Morgan", "Novak", "Okafor", "Parker", "Reyes", "Stewart", "Tanaka", "Turner", "Walker"),
)
_STREETS = ("Harbor", "Mill", "Orchard", "Canyon", "Meadow", "Church", "Summit", "Garden", "Station", "Valley")
_CITIES = (
    *(("Boston", "MA", "021"), ("Portland", "OR", "972"), ("Atlanta", "GA", "303"), ("Tucson", "AZ", "857")),
    *(("Madison", "WI", "537"), ("Santa Fe", "NM", "875"), ("Tampa", "FL", "336"), ("Dallas", "TX", "752")),
    *(("Newark", "NJ", "071"), ("Nashville", "TN", "372"), ("Omaha", "NE", "681"), ("Oakland", "CA", "946")),
)


@dataclass(frozen=True)
class Person:
    """A made-up customer."""

    first_name: str
    last_name: str
    email: str
    address: dict[str, str]


def make_people(count: int, rng: Random) -> list[Person]:
    """Draws people, each with a different name."""
    all_names = list(product(_FIRST_NAMES, _LAST_NAMES))
    people: list[Person] = []
    for first, last in rng.sample(all_names, count):
        email = f"{first}.{last}{rng.randint(10, 99)}@example.com".lower()
        people.append(Person(first, last, email, make_address(rng)))
    return people


def make_address(rng: Random) -> dict[str, str]:
    """Draws a street address in the USA."""
    city, state, zip_prefix = rng.choice(_CITIES)
    street = f"{rng.choice(_STREETS)} {rng.choice(('Street', 'Road', 'Avenue', 'Lane'))}"
    return {
        "address1": f"{rng.randint(10, 989)} {street}",
        "address2": rng.choice(("", f"Suite {rng.randint(100, 899)}")),
        "city": city,
        "country": "USA",
        "state": state,
        "zip": f"{zip_prefix}{rng.randint(10, 99)}",
    }


def write_address(address: dict[str, str]) -> str:
    """An address on one line, as people write it."""
    parts = (address["address1"], address["address2"], address["city"], f"{address['state']} {address['zip']}")
    return ", ".join(filter(None, parts))
