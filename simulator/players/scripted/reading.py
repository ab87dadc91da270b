"""Which parts of an agent's message ask for something, and which only tell or are polite."""

import re
from dataclasses import dataclass

from ...language.normaliser import says, sentences

_EMPHASIS = re.compile(r"[*`]+|__|^#+ ", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-•*]|\d+[.)])\s+")
_QUESTION_MARK = re.compile(r"\?[\"'\u201d)]*$")
_AFTERTHOUGHT = re.compile(
    r"\b(?:or|and) (?:just )?(?:let me know )?(?:if you (?:need|have any|want more)|do you need|is there anything)\b"
    r"|\bso (?:that )?(?:I|we) can\b|\band I(?:.ll| will| can)\b",
    re.IGNORECASE,
)
_VERBS = (
    r"check|turn|switch|toggle|enable|disable|connect|disconnect|open|go to|tap|select|choose|pick|set|change|reset|"
    r"restart|reboot|power|remove|re ?insert|re ?seat|take|try|run|look|find|grant|allow|make sure|ensure|pay|accept|"
    r"provide|share|send|give|reply|say|confirm|specify|spell"
)
_REQUEST = (
    r"please (?!note|hold|wait|be\b|know)|kindly|let (me|us) know|tell me|(could|can|would) you\b"
    r"|(i|we) (\w+ ){0,2}(need|require) (you|the\b|a\b|an\b|to (know|confirm|verify|authenticate|identify))"
    r"|you (will )?need to|i (would )?(recommend|suggest)|lets (try|check|start)|next step is"
)
_COMMAND = rf"^((now|next|then|1|also|just|gently|finally|and) )*({_VERBS})\b"
_INVITATION = (
    r"^anything else|(is there|there is|need|with|for|like) anything else|anything else (i|we|you need|you would|today)"
    r"|what else (can|may)|goodbye|have a (\w+ )?(day|evening|trip)|feel free to (reach|ask|contact)"
    r"|(need|have|like) (any )?(further|more|other|additional) (help|assistance|questions?|requests?|concerns?)"
    r"|(help|assist) (you )?further$"
)
_IN_CASE = (
    r"^(if|should|in case) (you (need|have|still|ever|are (not sure|unsure)|do not|experience|notice|run|encounter)"
    r"|there is|it (still|does not)|not\b|the (issue|problem)|that does not)"
    r"|^(please |just )?let me know if you (need|have any)|^if you would like (i|we) can"
)
_PROMISE = r"^(once|after|when|as soon as) .*\b(i|we) (will|can)\b"
_DIRECT = r"please (provide|confirm|share|specify|reply)"
_REFUSAL = r"can not|unable|not (able|possible|allowed|in stock|eligible|permitted)|out of stock"
# A warning about what follows a change, or a description of the fault, turns nothing down.
_NO_REFUSAL = r"be (undone|reversed)|^(once|after|since you|please note)|(can not|unable to) (find|locate)"
_DONE = r"(has|have) (now )?been (\w+ )?\w+ed\b|successfully (?!authenticat|verif|locat)"


@dataclass(frozen=True)
class Reading:
    """An agent's message, taken apart."""

    text: str
    """All of it, without Markdown."""
    asks: tuple[str, ...]
    """Its questions, requests and steps to take, in order. The closing invitation is not one."""
    invites: bool
    """It asks whether there is more to do, or takes leave."""

    @property
    def asked(self) -> str:
        """What to answer. Speech may arrive without punctuation, so with no request it is the whole message."""
        return " ".join(self.asks) or self.text

    @property
    def refuses(self) -> bool:
        return any(says(part, _REFUSAL) and not says(part, _NO_REFUSAL) for part in sentences(self.text))

    @property
    def reports_change(self) -> bool:
        return says(self.text, _DONE)


def read(heard: str) -> Reading:
    """Take a message apart. The items of a list are asked for when the line that leads into them asks."""
    asks: list[str] = []
    invites = False
    list_is_asked = False
    for line in filter(str.strip, heard.splitlines()):
        bullet = _BULLET.match(line)
        content = line[bullet.end() :] if bullet else line
        parts = sentences(_EMPHASIS.sub("", content).strip())
        for place, sentence in enumerate(parts):
            core = _without_afterthought(sentence)
            is_asked_item = bool(bullet) and list_is_asked and place == 0
            if says(core, _INVITATION):
                invites = True
            elif _is_only_in_case(core):
                invites = invites or says(core, r"let me know")
            elif is_asked_item or _QUESTION_MARK.search(sentence) or _is_request(core):
                asks.append(core)
        if parts and not bullet:
            list_is_asked = parts[-1].endswith(":") and _is_request(parts[-1])
    return Reading(_EMPHASIS.sub("", heard), tuple(asks), invites)


def _without_afterthought(sentence: str) -> str:
    """Drop a trailing offer or purpose, whose words would pass for what is asked."""
    found = _AFTERTHOUGHT.search(sentence)
    if found and found.start() > 0 and _is_request_or_question(sentence[: found.start()]):
        return sentence[: found.start()].strip()
    return sentence


def _is_only_in_case(sentence: str) -> bool:
    return says(sentence, _IN_CASE) and not says(sentence, rf"{_DIRECT}|(please|try) ({_VERBS})")


def _is_request_or_question(clause: str) -> bool:
    return _is_request(clause) or says(clause, r"^(shall|should|do|does|is|are|which|what|how)\b")


def _is_request(sentence: str) -> bool:
    if says(sentence, _PROMISE) and not says(sentence, r"please|let me know"):
        return False
    if says(sentence, _REQUEST):
        return True
    return any(says(clause, _COMMAND) for clause in re.split(r"[,:] ", sentence, maxsplit=1))
