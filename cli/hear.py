"""mmtau hear"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options as o
from .options import flag


def hear(
    source: Annotated[str, Argument(metavar="TEXT_OR_AUDIO", help="A sentence, or a WAV, FLAC, MP3, OGG or M4A file.")],
    said: Annotated[str | None, flag("What the recording says. Default: as heard before the line.", "TEXT")] = None,
    line: Annotated[str | None, flag("clean, phone (the default), noisy or awful.", "NAME")] = None,
    snr: Annotated[float | None, flag("The noise level, in dB.", "DB")] = None,
    persona: Annotated[str, flag("Who says the sentence: none (the default), easy, hard, or a file.", "NAME")] = "none",
    tts: o.Tts = None,
    asr: o.Asr = None,
    seed: o.Seed = None,
    out: Annotated[Path | None, flag("Save what came out of the line.", "FILE", "-o", "--out")] = None,
    json: o.AsJson = False,
) -> None:
    """Send a sentence or a recording down the line, and show what was heard."""
    from ..metrics.scoring.hearing import count_errors
    from ..models.speech.audio import write_audio
    from ..simulator.channels.sound_check import sound_check
    from ..simulator.experiment.settings import Experiment, voice_of
    from ..simulator.language.alignment import comparable
    from .printing.terminal import print_json, say

    settings = Experiment(persona=persona, **o.given(line=line, snr=snr, tts=tts, asr=asr, seed=seed))
    check = sound_check(source, said, voice_of(settings), settings.persona[0], settings.seed)
    if out:
        write_audio(out, check.audio.samples, check.audio.rate)
    errors, words = count_errors([comparable(check.spoken or check.said, check.heard)])
    wer = errors / words if words else None
    if json:
        shown = {"said": check.said, "spoken": check.spoken, "heard": check.heard, "wer": wer}
        print_json(shown | {"line": settings.lines[0].name, "seconds": round(check.audio.seconds, 2)})
        return
    rate = "n/a, as no words were said" if wer is None else f"{wer:.2f} ({errors} of {words} words)"
    rows = {"said": check.said, "spoken": check.spoken, "heard": check.heard or "(nothing)", "wer": rate}
    say("\n".join(f"{name:7}{text}" for name, text in rows.items() if text))
