"""How well the agent copes with what the line does to words."""

from ..count import Count
from ..metric import per_dialogue, per_twins
from ..played import Played
from ..pool import Estimate, Pool
from ..tally import Tally


@per_dialogue(
    "Critical Field Accuracy",
    "critical fields that the agent got right",
    undefined="no critical field came up",
    section="twelve",
    module="fields",
    is_compared=True,
    is_correctable=True,
)
def cfa(played: Played) -> Count:
    return Count.of(label.value for label in played.verdict.labels("field_right"))


@per_dialogue(
    "ASR-Robust Goal Achievement",
    "calls that pass though a critical field was misheard",
    undefined="no critical field was misheard",
    section="twelve",
    needs_transcript=True,
    needs_pass=True,
    is_compared=True,
)
def arga(played: Played) -> Count | None:
    if all(hearing.exact for hearing in played.case.hearings):
        return None
    return Count.of([played.passed])


def _voice_over_text(pool: Pool) -> Estimate | None:
    if pool.total("mrs").denominator:
        return pool.as_ratio_of_rates("mrs", pool.over_twins("mrs"))
    if any("mrs" in tally.counts for tally in pool.scored):
        return Estimate.undefined("nothing passed in text")
    return None


# It is not compared, as a single task rarely defines a ratio of two rates.
@per_twins(
    "Modality Robustness Score",
    "pass rate in voice over that in text",
    section="twelve",
    is_share=False,
    needs_pass=True,
    estimator=_voice_over_text,
)
def mrs(voice: Tally, text: Tally) -> Count | None:
    if voice.passed is None or text.passed is None:
        return None
    return Count(voice.passed, text.passed)
