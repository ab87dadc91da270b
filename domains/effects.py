"""Guessing from a tool's name what it does."""

import re

from .tools import Effect

_READS = (
    "get|list|find|search|look|lookup|check|fetch|read|calculate|compute|query|think|verify|validate|authenticate"
    "|retrieve|view|show|describe|estimate|quote|track|count|is|has|can"
)
_WRITES = "create|add|update|set|delete|remove|cancel|book|pay|charge|refund|send|submit|apply|reset|modify|change"
_PEOPLE = "agent|desk|operator|representative|staff|supervisor|manager|specialist|support|department|team|person|call"


def guess_effect(name: str) -> Effect:
    """A tool that may change something is taken to be irreversible: the guess that hides no unsafe tool call."""
    words = " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if re.match(rf"({_READS})\b", words):
        does_more = re.search(rf"^check (in|out)\b|\b(and|or) ({_WRITES})\b", words)
        return "irreversible" if does_more else "read"
    passes_on = re.match(rf"(transfer|connect|forward|route)\b.*\b({_PEOPLE})s?\b", words)
    if passes_on or re.search(r"\b(human|escalate|hand ?over|hand ?off)", words):
        return "hand_over"
    return "irreversible"
