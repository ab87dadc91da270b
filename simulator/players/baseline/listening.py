"""How the baseline agent picks things out of what it heard."""

import re
from collections.abc import Mapping

from rapidfuzz.fuzz import ratio

from ....domains.people import STATES
from ...language.normaliser import says, words
from ...language.number_words import with_digits

_SHORTEST_TO_GUESS = 6
_CLOSE_ENOUGH = 80
_STREET = re.compile(
    r"\b(\d{1,5}),? ((?:[a-z]+ ){0,3}?(?:street|st|road|rd|avenue|ave|lane|drive|highway|way|boulevard|court|place))\b",
    re.IGNORECASE,
)
_STATE = re.compile(rf"\b(?:(?i:{'|'.join(STATES.values())})|{'|'.join(STATES)})\b")
_CODES = {name.lower(): code for code, name in STATES.items()}


def first_match(text: str, patterns: Mapping[str, str]) -> str | None:
    return next((name for name, pattern in patterns.items() if says(text, pattern)), None)


def places_of(phrase: str, heard: list[str]) -> list[int]:
    """Where the phrase starts among the words. A long one may be slightly misheard."""
    target = "".join(words(phrase))
    exact = len(target) < _SHORTEST_TO_GUESS or any(char.isdigit() for char in target)
    scores = [
        max(ratio(target, "".join(heard[start : start + length])) for length in range(1, 6))
        for start in range(len(heard))
    ]
    return [
        start
        for start, score in enumerate(scores)
        if score >= (100 if exact else _CLOSE_ENOUGH) and score > max(scores[max(0, start - 1) : start], default=0)
        if score >= max(scores[start : start + 2])
    ]


def numbers(text: str) -> list[str]:
    """Runs of digits, joined across the spaces and dashes that a recogniser puts in."""
    return [re.sub(r"\D", "", run) for run in re.findall(r"\d(?:[ ,.)-]*\d)*", with_digits(text))]


def spelled(text: str) -> str:
    """The word that is spelled in the text, as `A-N-N` or as `A as in apple, N as in north`."""
    if letters := re.findall(r"\b(?:as|is) (?:in|an) (\w)", text, re.IGNORECASE):
        return "".join(letters).capitalize()
    runs = re.findall(r"\b[A-Z]+(?:[-,. ]+[A-Z]+\b(?!'))+|\b[a-z](?:-[a-z])+\b", text)
    return max((re.sub(r"\W", "", run) for run in runs), key=len, default="").capitalize()


def name_in(text: str, was_asked: bool) -> tuple[str, str] | None:
    first, cut, last = re.sub(r"(?i)\b(?:last name|surname|family name)\b", "|", text).partition("|")
    if cut and spelled(first) and spelled(last):
        return spelled(first), spelled(last)
    word = r"([A-Z][a-z]+(?:-[A-Z][a-z]+)?)"
    forms = [
        r"(?i)\bname(?: is|'s|:) (\w+),? (?!and\b)([a-z]+)",
        rf"(?i:\b(?:this is|i am|i'm|it's|it is|under)),? {word},? {word}",
        rf"\b{word} {word},? (?:here|speaking|calling)",
        *([rf"\b(?!My|The|It|Sure|Yes|Oh|Well|Um){word},? {word}"] if was_asked else []),
    ]
    return next(((found[1], found[2]) for form in forms if (found := re.search(form, text))), None)


def email_in(text: str) -> str | None:
    text = re.sub(r",? ?\bdot\b[,.]? ?", ".", with_digits(text).lower())
    if not (domain := re.search(r"(?:@|\bat )([\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu))\b", text)):
        return None
    before = re.split(r"\b(?:is|it's|be|e-?mail|address|under|use|try|by)\b", text[: domain.start()])[-1]
    local = re.sub(r"[^\w.]", "", before.replace("underscore", "_")).strip(".")
    return f"{local}@{domain[1]}" if local else None


def without_address(text: str) -> str:
    return _STREET.split(with_digits(text))[0]


def address_in(text: str) -> dict[str, str]:
    """As many parts of a postal address as the text has."""
    found: dict[str, str] = {}
    rest = with_digits(text)
    letters = spelled(text)
    if street := _STREET.search(rest):
        name, _, kind = street[2].title().rpartition(" ")
        name = letters if says(text, "spell") and name and " " not in name else name
        found["address1"] = " ".join(filter(None, (street[1], name, kind)))
        rest = rest[street.end() :]
    elif not says(text, "zip|postal|city|town|state|suite|apartment"):
        return found
    if unit := re.search(r"(?i)\b(suite|sweet|apartment|unit)\W+(?:is\W+)?(\d+)", rest):
        found["address2"] = f"{unit[1].title().replace('Sweet', 'Suite')} {unit[2]}"
        rest = rest[unit.end() :]
    if states := list(_STATE.finditer(rest)):
        found["state"] = _CODES.get(states[-1][0].lower(), states[-1][0])
        if street and (city := re.sub(r"^in ", "", rest[: states[-1].start()].strip(" ,."))):
            found["city"] = city.replace(",", "").title()
    if city := re.search(r"(?i)\b(?:city|town) (?:is|should be) ([a-z ]+)", rest):
        found["city"] = letters if says(text, "spell") and letters else city[1].strip().title()
    if zips := [number for number in numbers(rest) if len(number) == 5]:
        found["zip"] = zips[0]
    return found
