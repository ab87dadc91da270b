"""mmtau listen"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from . import options as o
from .options import flag

if TYPE_CHECKING:
    from ..simulator import Dialogue, Run

_PLAYERS = (["afplay"], ["paplay"], ["aplay", "-q"], ["ffplay", "-nodisp", "-autoexit", "-loglevel", "error"])


def listen(
    run: o.RunFolder,
    dialogue: o.DialogueId,
    out: Annotated[Path | None, flag("Save it as .wav, .flac, .mp3, .ogg or .opus.", "FILE", "-o", "--out")] = None,
) -> None:
    """Play a call, or save it: the customer on the left, the agent on the right."""
    import tempfile

    from ..models.speech.audio import write_audio
    from ..simulator import Run
    from ..simulator.records.mixdown import is_ready, mix_down
    from .printing.terminal import say, tell

    opened = Run.open(run)
    found = opened.find(dialogue)
    if not out and not is_ready(opened, found) and _play_as_it_is_made(opened, found):
        return
    call = mix_down(opened, found)
    path = out or Path(tempfile.mkdtemp(prefix="mmtau-"), f"{found.id}.wav")
    write_audio(path, call.samples, call.rate)
    if not out:
        tell(f"Playing {call.seconds:.0f} s. Ctrl-C stops it.")
        if _play(path):
            path.unlink()
            path.parent.rmdir()
            return
        tell("No audio player works here, so the call was saved instead.")
    say(f"Saved {call.seconds:.0f} s to {path}")


def _play_as_it_is_made(run: "Run", dialogue: "Dialogue") -> bool:
    """Turn by turn, so that the first is heard at once. False if no player works."""
    import tempfile

    import numpy as np

    from ..models.speech.audio import read_audio, write_audio
    from ..simulator.records.mixdown import making, spoken_in_call
    from .printing.terminal import tell

    turns = spoken_in_call(dialogue)
    tell(f"Playing {len(turns)} turns. Ctrl-C stops it.")
    with tempfile.TemporaryDirectory() as folder, making(run, [turn.audio or "" for turn in turns]) as clips:
        for turn, clip in zip(turns, clips, strict=True):
            sound = read_audio(clip.result())
            sides = np.array([turn.side == "customer", turn.side == "agent"], np.float32)
            write_audio(Path(folder, "turn.wav"), np.outer(sound.samples, sides), sound.rate)
            if not _play(Path(folder, "turn.wav")):
                return False
    return True


def _play(path: Path) -> bool:
    import shutil
    import subprocess
    import sys

    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(str(path), winsound.SND_FILENAME)
        return True
    for player in _PLAYERS:
        if not shutil.which(player[0]):
            continue
        played = subprocess.run([*player, path], capture_output=True, check=False)
        if not played.returncode and not played.stderr:  # ffplay exits with 0 even with no sound device
            return True
    return False
