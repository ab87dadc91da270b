"""Written text as a person would say it aloud. A synthesiser reads `#W2378156` as two million and so on."""

import re
import unicodedata
from collections.abc import Mapping
from random import Random

import regex

from ...personas.persona import Speech
from ...values.english import ENGLISH
from ...values.language import Language, Saying, language_of
from ...values.reading import read
from .markup import without_markup
from .spoken_values import Speaker

_STATE = re.compile(r"\b([A-Z][a-z]+), ([A-Z]{2})\b(,? \d{5}\b)?|\b([A-Z]{2})(?=,? \d{5}\b)")
_STATES_THAT_ARE_WORDS = ("ID", "OK", "HI")
_CAPITALS = re.compile(r"\b([A-Z]{2,8})(s?)\b")
_UNPRONOUNCEABLE = re.compile(r"^[^AEIOUY]+$|[^AEIOUY]{5}|Q[^U]|^[^AEIOUYS]{3}")
_LONGEST_INITIALS = 3
_RATE = re.compile(r" ?/ ?([^\W\d]+)")
_AFTER_ITS_SIGN = regex.compile(r"(\p{Sc}) ?(\d+(?:[.,]\d+)*)")
_WEB_ADDRESS = re.compile(r"\b[A-Za-z]+\.(?:com|org|net|io)\b")


def spoken_form(text: str, speech: Speech | None = None, rng: Random | None = None) -> str:
    """Rewrite a text for a synthesiser, as only words and the punctuation that shapes a sentence.

    With `rng`, the speaker may hesitate.
    """
    speech = speech or Speech()
    language = language_of(text)
    saying = language.saying
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾])", " ", text)).replace("⁄", "/")
    text = _STATE.sub(_state_in_full, without_markup(text, language))
    text = _with_values_said(_AFTER_ITS_SIGN.sub(_other_currency_in_words, text), language, speech)
    text = _WEB_ADDRESS.sub(lambda address: address[0].replace(".", f" {saying.signs.get('.', '')} "), text)
    text = _only_speakable(_CAPITALS.sub(lambda word: _capitals(word, language), text), saying)
    for pattern, new in saying.in_sentences:
        text = re.sub(pattern, new, text)
    if rng and saying.hesitations:
        text = _hesitate(text, speech.hesitates, rng, saying)
    return text


def respelled(words: str, pronunciations: Mapping[str, str], takes_phonemes: bool) -> str:
    """The words as a synthesiser must be given them, to say them rightly. The keys are in lower case.

    A pronunciation between slashes is in IPA, and is passed on between ⟦ and ⟧.
    """

    def respell(word: re.Match[str]) -> str:
        said = pronunciations.get(word[0].casefold(), word[0])
        if phonemes := re.fullmatch("/(.+)/", said):
            return f"⟦{phonemes[1]}⟧" if takes_phonemes else word[0]
        return said

    known = "|".join(map(re.escape, sorted(pronunciations, key=len, reverse=True)))
    return re.sub(rf"(?i)\b(?:{known})\b", respell, words)


def _with_values_said(text: str, language: Language, speech: Speech) -> str:
    speaker = Speaker(language, speech)
    reading = read(text, language)
    pieces: list[str] = []
    done = 0
    for value in reading.values:
        start, end = reading.plain.origin(value.start, value.end)
        if start < done:
            continue
        said = speaker.value(value, text[start:end])
        pieces += [speaker.numbers_in(text[done:start]), said if said == text[start:end] else f" {said} "]
        done = end
        if value.kind in ("money", "quantity", "range") and (rate := _RATE.match(text, done)):
            pieces.append(f" {language.saying.per} {speaker.unit(rate[1], is_one=True)}")
            done = rate.end()
    return "".join([*pieces, speaker.numbers_in(text[done:])])


def _state_in_full(match: re.Match[str]) -> str:
    """A state's code follows a town, or comes before a ZIP code. "Thanks, OK" has neither."""
    town, after_town, zip_code, before_zip = match.groups()
    code = after_town or before_zip
    is_word = code in _STATES_THAT_ARE_WORDS and not zip_code
    if code not in ENGLISH.states or code == "DC" or is_word:
        return match[0]
    return f"{town}, {ENGLISH.states[code]}{zip_code or ''}" if town else ENGLISH.states[code]


def _other_currency_in_words(match: "regex.Match[str]") -> str:
    sign, amount = match.groups()
    if sign in ENGLISH.currencies:
        return match[0]
    return f"{amount} {unicodedata.name(sign).lower().removesuffix(' sign')}"


def _capitals(match: re.Match[str], language: Language) -> str:
    """Initials and codes are spelled. A word that is only shouted is not."""
    letters, plural = match.groups()
    word = letters.lower()
    saying = language.saying
    if word in saying.said_as_words or (word in language.vocabulary and word not in ("us", "am")):
        return word + plural
    words_before = re.findall(r"\w+", match.string[max(0, match.start() - 30) : match.start()])[-3:]
    is_shouted = len(words_before) > 1 and all(other.isupper() and len(other) > 1 for other in words_before[-2:])
    follows_label = not is_shouted and any(other.lower() in saying.before_a_code for other in words_before)
    if len(letters) > _LONGEST_INITIALS + 1 and (follows_label or _UNPRONOUNCEABLE.search(letters)):
        return ", ".join(letters)
    if len(letters) <= _LONGEST_INITIALS or word in saying.spelled or _UNPRONOUNCEABLE.search(letters):
        return " ".join(letters) + (plural and "'s")
    return word.capitalize() + plural


def _only_speakable(text: str, saying: Saying) -> str:
    for symbol, word in saying.symbols.items():
        text = text.replace(symbol, f" {word} ")
    text = re.sub(r"[()\[\]{}—–→]| - ", ", ", text.replace("’", "'"))
    text = re.sub(r"[^\w\s.,!?:;'-]|[_\d]", " ", text)
    text = " ".join(text.split())
    text = re.sub(r" ?([.,!?:;])(?: ?[.,!?:;])*", _one_mark, text)
    text = re.sub(r" -(?=\w)|(?<=\w)- ", "-", text).replace(" 's ", "'s ").strip(" ,-")
    if not re.search(r"\w", text):
        return ""
    return text.lstrip(".,!?:; ")


def _one_mark(marks: re.Match[str]) -> str:
    """Of several punctuation marks in a row, the first that is not a comma."""
    others = marks[0].replace(",", "").strip()
    return others[0] if others else ","


def _hesitate(text: str, chance: float, rng: Random, saying: Saying) -> str:
    def falter(sentence: re.Match[str]) -> str:
        if rng.random() >= chance:
            return sentence[0]
        word = sentence[1]
        return rng.choice(saying.hesitations).format(word=word, again=word if len(word) == 1 else word.lower())

    return re.sub(rf"(?:^|(?<=[.!?] ))({'|'.join(map(re.escape, saying.hesitates_on))}) ", falter, text)
