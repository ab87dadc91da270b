"""How the baseline agent picks things out of what it heard."""

import re
from collections.abc import Mapping

from rapidfuzz.fuzz import ratio

from ....values.english import ENGLISH
from ....values.number_words import with_digits
from ...language.normaliser import says, words

_SHORTEST_TO_GUESS = 6
_CLOSE_ENOUGH = 80
_STREET = re.compile(
    r"\b(\d{1,5}),? ((?:[a-z]+ ){0,3}?(?:street|st|road|rd|avenue|ave|lane|drive|highway|way|boulevard|court|place))\b",
    re.IGNORECASE,
)
_STATE = re.compile(rf"\b(?:(?i:{'|'.join(ENGLISH.states.values())})|{'|'.join(ENGLISH.states)})\b")
_CODES = {name.lower(): code for code, name in ENGLISH.states.items()}


def first_match(text: str, patterns: Mapping[str, str]) -> str | None:
    """The name of the first pattern that the text says."""
    for name, pattern in patterns.items():
        if says(text, pattern):
            return name
    return None


def places_of(phrase: str, heard: list[str]) -> list[int]:
    """Where the phrase starts among the words. A long one may be slightly misheard."""
    target = "".join(words(phrase))
    must_be_exact = len(target) < _SHORTEST_TO_GUESS or any(char.isdigit() for char in target)
    threshold = 100 if must_be_exact else _CLOSE_ENOUGH
    scores = [_similarity_at(start, target, heard) for start in range(len(heard))]
    return [start for start, score in enumerate(scores) if score >= threshold and _is_peak(scores, start)]


def _similarity_at(start: int, target: str, heard: list[str]) -> float:
    """How like the target a run of up to five words from `start` can be, from 0 to 100."""
    runs = ["".join(heard[start : start + length]) for length in range(1, 6)]
    return max(ratio(target, run) for run in runs)


def _is_peak(scores: list[float], place: int) -> bool:
    """Of equal neighbours, the first is the peak."""
    padded = [0, *scores, 0]
    before, score, after = padded[place : place + 3]
    return score > before and score >= after


def numbers(text: str) -> list[str]:
    """Runs of digits, joined across the spaces and dashes that a recogniser puts in."""
    runs = re.findall(r"\d(?:[ ,.)-]*\d)*", with_digits(text))
    return [re.sub(r"\D", "", run) for run in runs]


def zip_code_in(text: str) -> str | None:
    """The first number of five digits."""
    return next((number for number in numbers(text) if len(number) == 5), None)


def spelled(text: str) -> str:
    """The word that is spelled in the text, as `A-N-N` or as `A as in apple, N as in north`."""
    if letters := re.findall(r"\b(?:as|is) (?:in|an) (\w)", text, re.IGNORECASE):
        return "".join(letters).capitalize()
    runs = re.findall(r"\b[A-Z]+(?:[-,. ]+[A-Z]+\b(?!'))+|\b[a-z](?:-[a-z])+\b", text)
    candidates = [re.sub(r"\W", "", run) for run in runs]
    return max(candidates, key=len, default="").capitalize()


def name_in(text: str, was_asked: bool) -> tuple[str, str] | None:
    """The first and last name that the speaker gives. If it was asked for, two capitalised words will do."""
    marked = re.sub(r"(?i)\b(?:last name|surname|family name)\b", "|", text)
    first, mark, last = marked.partition("|")
    if mark and spelled(first) and spelled(last):
        return spelled(first), spelled(last)
    word = r"([A-Z][a-z]+(?:-[A-Z][a-z]+)?)"
    forms = [
        r"(?i)\bname(?: is|'s|:) (\w+),? (?!and\b)([a-z]+)",
        rf"(?i:\b(?:this is|i am|i'm|it's|it is|under)),? {word},? {word}",
        rf"\b{word} {word},? (?:here|speaking|calling)",
    ]
    if was_asked:
        forms.append(rf"\b(?!My|The|It|Sure|Yes|Oh|Well|Um){word},? {word}")
    for form in forms:
        if found := re.search(form, text):
            return found[1], found[2]
    return None


def email_in(text: str) -> str | None:
    """The e-mail address in the text, whether it is written or spoken with `dot` and `at`."""
    text = re.sub(r",? ?\bdot\b[,.]? ?", ".", with_digits(text).lower())
    domain = re.search(r"(?:@|\bat )([\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu))\b", text)
    if not domain:
        return None
    before_domain = text[: domain.start()]
    spoken_local = re.split(r"\b(?:is|it's|be|e-?mail|address|under|use|try|by)\b", before_domain)[-1]
    local = re.sub(r"[^\w.]", "", spoken_local.replace("underscore", "_")).strip(".")
    if not local:
        return None
    return f"{local}@{domain[1]}"


def without_address(text: str) -> str:
    """The text up to its first street address, whose numbers and names are not the caller's."""
    return _STREET.split(with_digits(text))[0]


def address_in(text: str) -> dict[str, str]:
    """As many parts of a postal address as the text has."""
    found: dict[str, str] = {}
    rest = with_digits(text)
    if street := _STREET.search(rest):
        found["address1"] = _street_line(street, text)
        rest = rest[street.end() :]
    elif not says(text, "zip|postal|city|town|state|suite|apartment"):
        return found
    if unit := re.search(r"(?i)\b(suite|sweet|apartment|unit)\W+(?:is\W+)?(\d+)", rest):
        kind = unit[1].title().replace("Sweet", "Suite")
        found["address2"] = f"{kind} {unit[2]}"
        rest = rest[unit.end() :]
    if states := list(_STATE.finditer(rest)):
        state = states[-1]
        found["state"] = _CODES.get(state[0].lower(), state[0])
        before_state = rest[: state.start()].strip(" ,.").removeprefix("in ")
        if street and before_state:
            found["city"] = before_state.replace(",", "").title()
    if city := re.search(r"(?i)\b(?:city|town) (?:is|should be) ([a-z ]+)", rest):
        if says(text, "spell") and spelled(text):
            found["city"] = spelled(text)
        else:
            found["city"] = city[1].strip().title()
    if zip_code := zip_code_in(rest):
        found["zip"] = zip_code
    return found


def _street_line(street: re.Match[str], text: str) -> str:
    """Such as `12 Elm Road`. A name of one word is taken from its spelling, if the text spells."""
    number = street[1]
    name, _, kind = street[2].title().rpartition(" ")
    if says(text, "spell") and name and " " not in name:
        name = spelled(text) or name
    return " ".join(part for part in (number, name, kind) if part)
