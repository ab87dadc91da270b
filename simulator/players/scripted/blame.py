"""Whether a dialogue that is going nowhere is the scripted customer's fault."""

from ...language.normaliser import says, words
from .reading import Reading

_FEWEST_QUESTIONS = 2
_FEWEST_WORDS = 3
_SAME_QUESTION = 0.7
"""The share of their words that two wordings of one question have in common."""
_LONGEST_QUOTE = 400
_ASKS_IN_ENGLISH = (
    r"(what|which|when|where|who|why|how|please|any)\b|(tell|let|give) me\b|(i|we) (\w+ ){0,2}need\b"
    r"|(is|are|was|were|do|does|did|has|have|can|could|will|would|shall|should|may) "
    r"(i|we|you|your|it|they|the|this|that|these|those|there|an?|any\w+|every\w+|some\w+)\b"
)
_SUPPORT_TOPIC = (
    r"order|item|product|purchase|bought|buy|parcel|package|packaging|box|deliver|arriv|ship|courier|receiv|receipt"
    r"|return|exchang|refund|cancel|replace|damage|defect|condition|warranty|size|label|address|store|shop"
    r"|account|customer|member|identi|verif|security|password|pin\b|code|birth|contact|reference|request|confirm"
    r"|pay|paid|card|bill|charge|price|cost|invoice|balance|budget|plan\b|contract"
    r"|phone|device|handset|screen|display|setting|app\b|apps\b|software|update|imei|serial|battery|line\b|calls?\b"
    r"|network|coverage|connect|internet|data|messag|text|location|area|indoors|outdoors"
    r"|problem|issue|trouble|error|fault|happen|notice|(this|it) (first )?(start|begin|been going)"
)


class Unfollowed:
    """Keeps the agent's messages that the customer could not follow, since the dialogue last got anywhere.

    They excuse the agent only if most are sensible: each asks something new about the matter of a support call.
    """

    def __init__(self) -> None:
        self._count = 0
        self._sensible: list[Reading] = []
        self._latest_turn = 0

    def note(self, message: Reading, turn: int) -> None:
        self._count += 1
        is_repeated = any(_ask_the_same(message, earlier) for earlier in self._sensible)
        if _is_sensible(message) and not is_repeated:
            self._sensible.append(message)
            self._latest_turn = turn

    def excuse(self, since_turn: int) -> str | None:
        """Why the agent would not be to blame if the dialogue ended now. It lapses unless the trouble is recent."""
        sensible = len(self._sensible)
        if sensible < _FEWEST_QUESTIONS or sensible <= self._count / 2 or self._latest_turn < since_turn:
            return None
        quote = _quote(self._sensible[-1].text)
        return f'the scripted customer could not follow "{quote}". Give --customer a model.'


def _is_sensible(message: Reading) -> bool:
    if not message.asks or len(_words_asked(message)) < _FEWEST_WORDS:
        return False
    # Babble may hold a word of the trade, so the topic alone is not enough.
    return says(message.asked, _ASKS_IN_ENGLISH) and says(message.asked, _SUPPORT_TOPIC)


def _ask_the_same(one: Reading, other: Reading) -> bool:
    ours = _words_asked(one)
    theirs = _words_asked(other)
    return len(ours & theirs) >= _SAME_QUESTION * min(len(ours), len(theirs))


def _words_asked(message: Reading) -> set[str]:
    """Without numbers, as counting its turns makes no question new."""
    return {word for word in words(message.asked) if word.isalpha()}


def _quote(text: str) -> str:
    """The end of a long message, as that is where its question is."""
    line = " ".join(text.split())
    if len(line) > _LONGEST_QUOTE:
        return f"...{line[-_LONGEST_QUOTE:]}"
    return line
