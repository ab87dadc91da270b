"""mmtau listen"""

from pathlib import Path
from typing import Annotated

from . import options as o
from .options import flag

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
    from ..simulator.records.mixdown import mix_down
    from .printing.terminal import say, tell

    opened = Run.open(run)
    found = opened.find(dialogue)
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
