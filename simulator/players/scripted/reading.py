"""Which parts of an agent's message ask for something, and which only tell or are polite."""

import re
from dataclasses import dataclass, replace

from ...language.normaliser import says, sentences

_EMPHASIS = re.compile(r"[*`]+|__|^#+ ", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-•*]|\d+[.)])\s+")
_QUESTION_MARK = re.compile(r"\?[\"'\u201d)]*$")
_AFTERTHOUGHT = re.compile(
    r"\b(?:or|and) (?:just )?(?:let me know )?(?:if you (?:need|have any|want more)|do you need|is there anything)\b"
    r"|\bso (?:that )?(?:I|we) can\b|\band I(?:.ll| will| can)\b",
    re.IGNORECASE,
)
# What has been tried already is no step to take.
_RECAP = re.compile(
    r"^(?:since|now that|because|given|as you|thanks? )\b.*[,:] (?:so )?"
    r"(?=let.s|let me know|please|could you|can you|would you"
    r"|the next|I.d\b|I (?:need|recommend|suggest)|we need|try\b)",
    re.IGNORECASE,
)
_VERBS = (
    r"check|turn|switch|toggle|enable|disable|connect|disconnect|open|go to|tap|select|choose|pick|set|change|reset|"
    r"restart|reboot|power|remove|re ?insert|re ?seat|take|try|run|look|find|grant|allow|make sure|ensure|pay|accept|"
    r"provide|share|send|give|reply|say|confirm|specify|spell|read|describe"
)
_REQUEST = (
    r"please (?!note|hold|wait|be\b|know)|kindly|let (me|us) know|tell me|(could|can|would) you\b"
    r"|(i|we) (\w+ ){0,2}(need|require) (you|the\b|a\b|an\b|to (know|confirm|verify|authenticate|identify))"
    r"|you can (safely|now|just)|you (will )?need to|i (would )?(recommend|suggest)|lets (try|check|start)|next step is"
)
_COMMAND = rf"^((now|next|then|1|also|just|gently|finally|and) )*({_VERBS})\b"
_INVITATION = (
    r"(^|(is there|there is|there be|need|with|for|like) )(any|some)thing (else|more|further)"
    r"( (that )?(i|we)\b|( at all| today| for you| for now| then"
    r"| from (me|us))*$| (just |please )?(let me|feel free|do not))"
    r"|anything else (that )?you (need|would like|want)|(will|would) (that|this) be (all|everything)"
    r"|what else (can|may)|take care$|any other questions|goodbye"
    r"|have a (\w+ )?(day|evening|trip)|feel free to (reach|ask|contact)"
    r"|(need|have|like) (any )?(further|more|other|additional) (help|assistance|questions?|requests?|concerns?)"
    r"|(help|assist) (you )?further$"
)
MORE_ITEMS = (
    r"(anything else|any (other|more|additional) (items?|products?|changes)) (\w+ ){0,6}"
    r"(to (return|exchange|swap|change|modify|add|include|send back)"
    r"|(in|from|on|to) (this|that|the|your) (same )?order)"
    r"|(return|exchange|change|modify) (anything else|any other)"
    r"|(any|some)thing else (\w+ ){0,2}(should|need to|ought to|me to) (know|be aware)"
)
_IN_CASE = (
    r"^(if|should|in case) (you (need|have|still|ever|are (not sure|unsure)|do not|experience|notice|run|encounter)"
    r"|there is|it (still|does not)|not\b|the (issue|problem)|that does not)"
    r"|^(please |just )?let me know if you (need|have any|would like (any )?more)|^if you would like (i|we) can"
)
_POINTS_BACK = r"(it|that|this|them|these|those)\b"
_PROMISE = r"^(once|after|when|as soon as) .*\b(i|we) (will|can)\b"
_DIRECT = r"please (provide|confirm|share|specify|reply)"
_REFUSAL = r"can not|unable|not (able|possible|allowed|in stock|eligible|permitted)|out of stock"
# A warning about what follows a change, or a description of the fault, turns nothing down.
_NO_REFUSAL = r"be (undone|reversed)|^(once|after|since you|please note)|(can not|unable to) (find|locate|see)"
_CHANGED = r"cancel+ed|submitted|processed|updated|changed|modified|exchanged|returned|added|suspended|disabled"
_DONE = (
    rf"((has|have) (now |successfully )?been|i have|is now) (successfully )?({_CHANGED})(?! my\b)"
    rf"|successfully ({_CHANGED})"
)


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

    def with_lead_in(self) -> "Reading":
        """The same, with the sentence that an `it` or a `that` in the first question may point back to."""
        if not self.asks or not says(self.asks[0], _POINTS_BACK):
            return self
        before = sentences(self.text.partition(self.asks[0])[0].strip())
        return replace(self, asks=(*before[-1:], *self.asks))

    @property
    def refuses(self) -> bool:
        return any(says(part, _REFUSAL) and not says(part, _NO_REFUSAL) for part in sentences(self.text))

    @property
    def reports_change(self) -> bool:
        told = [part for part in sentences(self.text) if not says(part, r"^(once|after|when|if)\b|already")]
        return any(says(part, _DONE) for part in told)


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
            core = _without_afterthought(_RECAP.sub("", sentence))
            is_asked_item = bool(bullet) and list_is_asked and place == 0
            if _is_invitation(core):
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


def _is_invitation(sentence: str) -> bool:
    """`Anything else?` is one, but not at the end of a list of answers, nor when it is about an order or a screen."""
    if says(sentence, MORE_ITEMS) or says(sentence, r"^(what (do|does|is|are)|which|do you see|can you see)\b"):
        return False
    return says(sentence, _INVITATION)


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
