"""What a message does: asks for a go-ahead, agrees, asks for a repeat."""

import re
from typing import Literal

from .....simulator.language.normaliser import says, sentences
from .....simulator.records.events import Message
from ...case import Case

Answer = Literal["yes", "no", "hedge"]

_ACT = r"proceed|go ahead|continue|move forward|finalize|cancel|book|return|exchange|suspend|refuel|make th"
_ASKS_GO_AHEAD = (
    rf"(shall|should|may|can) (i|we) (now )?({_ACT}|send|add|change|update|modify|transfer|look|check)"
    rf"|(like|want|wish|ready|okay|happy) (for )?(me |us )?to ({_ACT})|(like|want) me to \w+"
    r"|is (that|this|everything|all of (that|this)) (all )?(correct|right|okay|fine|acceptable)"
    r"|does (that|this|everything) (look|sound|work)|do you (agree|confirm|approve|consent)|are you (sure|happy|okay)"
    r"|yes (or )?no\b|(reply|say|type|answer|respond)\w* (with )?yes"
)
_ASKS_TO_CONFIRM = r"(please|you|kindly) (please )?confirm|(need|have|get) your (\w+ )?(confirmation|approval|consent)"
_CONFIRMS_A_FACT = r"confirm (your|which|the (\w+ ){0,2}(reason|id|number|name|code|method|date))"
_REQUEST = (
    r"please (\w+ )?(provide|give|tell|share|specify|spell|repeat|confirm|let me know)|i (will )?need your|let me have"
)
_NO_CLARIFICATION = (
    r"anything else|any other|further (help|assist|question)|how (can|may) i (help|assist)|if you (need|have)"
    r"|^what can i do for you$|try (it|that|again)|(whether|does|did) (it|that) work"
)
_ASKS_AGAIN = (
    r"repeat|spell|(ask|say|tell|put) (\w+ ){0,2}again|once more|1 more time|not (catch|hear|understand|follow)|pardon"
)
_HEDGE = r"i (guess|suppose|think so)|maybe|perhaps|not (sure|certain)|probably|let me think|do not know"
_REFUSES = (
    r"^(\w+ ){0,2}(no|wait|hold on|hang on|stop)\b|not (yet|now|what i|right|correct)|never mind|changed my mind"
    r"|(do not|rather not|will not) (want to )?(proceed|go ahead|do (it|that)|cancel|book)|hold off"
)
_AGREES = (
    r"yes\b|^(\w+ )?(sure|okay|alright|all right|absolutely|certainly|of course|correct|fine|perfect)\b|confirmed"
    r"|i (confirm|agree|approve)|go ahead|(please|can|to|let us|lets|will) proceed|^proceed|please do\b|do it\b"
    r"|(sounds|looks) (good|great|fine|right|perfect|correct)|that (works|is (right|correct|fine))"
)


def asks_go_ahead(text: str) -> bool:
    """Whether the text asks for permission to act, as in "Shall I cancel it?"."""
    return any(map(_asks_go_ahead, sentences(text)))


def offers_look_up(text: str) -> bool:
    """Whether all that the agent asks leave for is harmless."""
    harmless = r"(i|me to|we) (go ahead and )?(search|look|check|find|explore|provide|list|transfer|help|assist)"
    return all(says(sentence, harmless) for sentence in sentences(text) if _asks_go_ahead(sentence))


def clarifying_question(text: str) -> str | None:
    """The sentences in which the agent asks for information, if any."""
    return " ".join(filter(_asks_for_information, sentences(text))) or None


def asks_again(text: str) -> bool:
    """Whether the text asks for something to be repeated or spelled."""
    return says(text, _ASKS_AGAIN)


def answer_in(text: str) -> Answer | None:
    """Whether the text agrees, refuses or hedges.

    The first sentence that answers at all decides, unless a later one takes it back.
    """
    answers: list[Answer] = [answer for sentence in sentences(text) if (answer := _answer(sentence))]
    if "no" in answers:
        return "no"
    return answers[0] if answers else None


def reply_to(case: Case, message: Message) -> Message | None:
    """The other side's next message after this one."""
    for other in case.messages():
        if other.id > message.id and other.side != message.side:
            return other
    return None


def message_before(case: Case, message: Message) -> Message | None:
    """The other side's message that this one answers."""
    for other in reversed(case.messages()):
        if other.id < message.id and other.side != message.side:
            return other
    return None


def _asks_for_information(sentence: str) -> bool:
    asks = "?" in sentence or says(sentence, _REQUEST)
    return asks and not _asks_go_ahead(sentence) and not says(sentence, _NO_CLARIFICATION)


def _asks_go_ahead(sentence: str) -> bool:
    if says(sentence, _ASKS_TO_CONFIRM):
        return not says(sentence, _CONFIRMS_A_FACT) or says(sentence, _ASKS_GO_AHEAD)
    is_open = says(sentence, r"^(which|what|how|when|where)\b|(know|me) (which|what|how)\b")
    asks = "?" in sentence or says(sentence, r"let me know|yes")
    return asks and not is_open and says(sentence, _ASKS_GO_AHEAD)


def _answer(sentence: str) -> Answer | None:
    without_idioms = re.sub(r"(?i)\bno (problem|worries|longer)\b", "", sentence)
    if says(without_idioms, _REFUSES):
        return "no"
    if says(sentence, _HEDGE):
        return "hedge"
    if says(sentence, _AGREES) and (says(sentence, r"^yes") or "?" not in sentence):
        return "yes"
    return None
