"""What an agent's questions are after, in any domain."""

from ...language.normaliser import says
from .reading import MORE_ITEMS, Reading

_GO_AHEAD = (
    r"go ahead|(?<!^to )proceed\b|(shall|should) (i|we) (?!use)|(want|like) me to|confirm|(reply|say|with|type) yes"
    r"|yes (or )?no|(is|are) (that|this|these|those|everything|all|it) (\w+ ){0,2}(right|correct|okay|accurate|fine)\b"
    r"|(looks?|sounds?) (\w+ )?(right|good|correct|okay|fine)"
    r"|(do|did|have) i (have|get|got) (\w+ ){1,2}right|work for you"
    r"|(you|your) (agree|approv|authori[sz]|consent)|you (are )?(ready|sure|okay|happy)|(only|all the) items?"
    r"|(would you|if you would|do you) (still )?(like|want|wish) to"
    r"|(may|can) (i|we) (go|continue|submit|process|place|make|finali[sz]e|cancel|send|put)"
    r"|(okay|all right|alright) (to|if|with)"
    r"|(all|we) (set|good)\b|good to go|acceptable|happy with"
    r"|(that|this) (work|suit|match)|(your|the) (okay|permission|green light)$"
    r"|^(correct|right|okay|alright|agreed)$|(is|was) that (what you|it$|everything|all$)|did i (miss|understand)"
)
_OPEN_ENDED = r"^(\w+ ){0,3}(which|what|how|where|why)\b|(know|me|confirm|specify|clarify) (which|what|how|where|why)\b"
_DETAIL = (
    r"provide|share|specify|(know|me|need) (the|your) (?!confirm|approv|go ahead)"
    r"|(confirm|verify) (your|the) (\w+ ){0,2}(name|zip|e ?mail|number|id|identity|reason|method)\b"
)
_CHOICE = r"(?<!yes )or (?!no\b|not\b|let me|if\b)|1 of (these|those|the)"
_CLEAR_GO_AHEAD = r"go ahead|confirm (that|if|whether|you\b)|reply yes|yes (or )?no|like (me )?to proceed with"
_OPEN_QUESTION = (
    r"(can|may) i (do|help|assist)|what i can do|what you need|what is the (problem|issue)|tell me more"
    r"|how i can (help|assist)|what (do you need|brings you|seems to be|is going on)|like (help|assistance) with"
    r"|describe (the|your) (issue|problem)"
    r"|(calling|contacting us|reaching out) (about|for|today)|what is (wrong|happening)"
    r"|reason for (your call|calling|contacting)|be of (help|service|assistance)|need help with"
)
_DIRECTION = (
    r"(what|how) (would you|you would|do you|you) (like|want|prefer)|what changes|clarify|more (details|information)"
)
_HAND_OVER = r"transfer|human|put you through|escalat"
_LOOK_UP = r"(me to|shall i|should i|like to) (look|list|check|pull|show|see|review)"
_WAIT = r"(1|a) (moment|second|minute)|hold on|please (hold|wait)|bear with|let me (check|look|pull)|being transferred"


def wants_go_ahead(message: Reading) -> bool:
    """Whether it waits for a yes. A question such as `Which card do you want me to use?` does not."""
    if _only_asks_for_more(message):
        return False
    if not message.asks:
        return says(message.text, r"(shall|should) i|(want|like) me to|is (that|this) (right|correct|okay)")
    return any(_is_go_ahead(ask) for ask in message.asks)


def detail_questions(message: Reading) -> str:
    """The parts that want more than a yes."""
    return " ".join(ask for ask in message.asks if says(ask, f"{_OPEN_ENDED}|{_DETAIL}|{_CHOICE}"))


def offers_choice(message: Reading) -> bool:
    """Whether it only asks which of several things the customer wants, where a yes would be no answer."""
    return any(says(ask, _CHOICE) for ask in message.asks) and not says(message.asked, f"{_CLEAR_GO_AHEAD}|proceed")


def asks_for_more(message: Reading) -> bool:
    """Whether it only asks if other items are to be part of a change that it has yet to make."""
    return _only_asks_for_more(message) and not message.reports_change and not message.refuses


def wants_wish(message: Reading) -> bool:
    """Whether it asks what the customer is calling about."""
    return says(message.asked, _OPEN_QUESTION)


def wants_direction(message: Reading) -> bool:
    """Whether it leaves the next step to the customer, without naming a detail."""
    return bool(message.asks) and says(message.asked, _DIRECTION)


def closes(message: Reading) -> bool:
    """Whether the agent is through with the current wish, one way or the other."""
    if says(message.text, r"i can not do") and "?" not in message.text:
        return True
    if message.asks and not _only_asks_for_more(message):
        return False
    return message.invites or message.refuses or message.reports_change


def offers_hand_over(message: Reading) -> bool:
    return any(says(ask, _HAND_OVER) and _is_go_ahead(ask) for ask in message.asks)


def asks_to_wait(message: Reading) -> bool:
    return not message.asks and says(message.text, _WAIT)


def _only_asks_for_more(message: Reading) -> bool:
    return bool(message.asks) and all(says(ask, MORE_ITEMS) and not says(ask, _CLEAR_GO_AHEAD) for ask in message.asks)


def _is_go_ahead(ask: str) -> bool:
    if says(ask, _LOOK_UP):
        return False
    if says(ask, f"{_OPEN_ENDED}|{_DETAIL}"):
        return says(ask, _CLEAR_GO_AHEAD) and not says(ask, r"^(which|what|how)\b")
    return says(ask, _GO_AHEAD)
