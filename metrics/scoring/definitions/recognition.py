"""How well the recogniser heard, and whether the agent spoke the caller's language."""

from ....values.language import sure_language_of
from ..count import Count
from ..hearing import word_errors
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Word error rate",
    "words that the recogniser got wrong",
    undefined="no speech",
    good="low",
    is_share=False,
    needs_transcript=True,
)
def wer(played: Played) -> Count:
    return Count(*word_errors(played.case.messages()))


@per_dialogue(
    "Fields heard exactly", "critical fields that survived the line", undefined="none was spoken", needs_transcript=True
)
def heard_exactly(played: Played) -> Count:
    return Count.of(hearing.exact for hearing in played.case.hearings)


@per_dialogue(
    "Kept to the language",
    "the agent's messages that were in the caller's language, of those whose language could be told",
    undefined="no language was set",
)
def kept_language(played: Played) -> Count | None:
    if not played.manifest.experiment.get("language"):
        return None
    due = played.case.language
    found = [sure_language_of(message.said, due) for message in played.case.messages("agent")]
    return Count.of(language is due for language in found if language)
