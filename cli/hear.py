"""mmtau hear"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options as o
from .options import flag

_SOURCE = "A sentence, a .txt file of sentences, or a WAV, FLAC, MP3, OGG or M4A file."
_ASR = "whisper[:SIZE], openai-whisper[:SIZE], a server's model, or python:module:name."


def hear(
    source: Annotated[str, Argument(metavar="TEXT_OR_AUDIO", help=_SOURCE)],
    said: Annotated[str | None, flag("What the recording says. Default: as heard before the line.", "TEXT")] = None,
    line: o.Lines = None,
    snr: o.Snr = None,
    voice: o.Voices = None,
    language: Annotated[str | None, flag("en (the default), es, or the folder of your own.", "CODE")] = None,
    domain: Annotated[str, flag("Whose pronunciations to use. Default: retail.", "NAME")] = "retail",
    persona: Annotated[str, flag("Who says the sentence: none (the default), easy, hard, or a file.", "NAME")] = "none",
    tts: o.Tts = None,
    asr: Annotated[o.Several, flag(_ASR, "ENGINE")] = None,
    seed: o.Seed = None,
    out: Annotated[Path | None, flag("Save what came out of the line.", "FILE", "-o", "--out")] = None,
    json: o.AsJson = False,
) -> None:
    """Send a sentence or a recording down the line, and show what was heard.

    For a file of sentences, it prints the fields heard exactly by each voice, line and recogniser that you name.
    """
    from dataclasses import replace

    from ..domains.loading import load_domain
    from ..evaluation.hearing_table import hearing_table, read_sentences
    from ..inputs.errors import InputError
    from ..inputs.forms import split_commas
    from ..models.speech.audio import write_audio
    from ..personas.persona import load_persona
    from ..simulator.channels.sound_check import Manner, names_audio, sound_checks
    from ..simulator.experiment.settings import Experiment, voice_of
    from .printing.hearing import print_check, print_hearing_table
    from .process import run_async

    given = o.given(line=line, snr=snr, voice=voice, language=language, tts=tts, seed=seed)
    experiment = Experiment(channel="voice", **given)
    recognisers = split_commas(asr or ()) or [experiment.asr]
    settings = replace(voice_of(experiment), asr=recognisers[0])
    spoken_in, *other_languages = settings.languages
    if other_languages:
        raise InputError("Give the one language that the sentences are in.")
    pronunciations = load_domain(domain).pronunciations.get(spoken_in.code, {})
    manner = Manner(load_persona(persona).speech, experiment.seed, pronunciations)

    is_file_of_sentences = source.lower().endswith(".txt") and (
        "/" in source or Path(source).is_file() or " " not in source
    )
    is_recording = not is_file_of_sentences and names_audio(source)
    if is_file_of_sentences or max(map(len, (settings.lines, settings.voices, recognisers))) > 1:
        if is_recording or out:
            raise InputError("For a recording, or with --out, give one line, one voice and one recogniser.")
        sentences = read_sentences(Path(source)) if is_file_of_sentences else [source]
        print_hearing_table(run_async(hearing_table(sentences, settings, recognisers, manner)), json)
        return
    (check,) = run_async(sound_checks([Path(source) if is_recording else source], settings, manner))
    if is_recording and said:
        check = replace(check, said=said)
    if out:
        write_audio(out, check.audio.samples, check.audio.rate)
    print_check(check, spoken_in, json)
