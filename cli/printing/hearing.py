"""What `mmtau hear` prints."""

from collections.abc import Sequence

from ...evaluation.hearing_table import Row
from ...metrics.scoring.hearing import count_errors
from ...simulator.channels.sound_check import SoundCheck
from ...simulator.language.alignment import comparable
from ...values.language import Language, spoken_in
from .figures import figure_text
from .terminal import Cell, print_json, print_table, say, styled


def print_check(check: SoundCheck, language: Language, as_json: bool) -> None:
    """Prints one sentence as it was said, spoken and heard."""
    with spoken_in(language):
        errors, words = count_errors([comparable(check.spoken or check.said, check.heard)])
    wer = errors / words if words else None
    if as_json:
        shown = {"said": check.said, "spoken": check.spoken, "heard": check.heard, "wer": wer}
        print_json(shown | {"line": check.line, "seconds": round(check.audio.seconds, 2)})
        return
    rate = "n/a, as no words were said" if wer is None else f"{wer:.2f} ({errors} of {words} words)"
    rows = {"said": check.said, "spoken": check.spoken, "heard": check.heard or "(nothing)", "wer": rate}
    say("\n".join(f"{name:7}{text}" for name, text in rows.items() if text))


def print_hearing_table(rows: Sequence[Row], as_json: bool) -> None:
    """Prints a row for each voice, line and recogniser, with its first miss."""
    if as_json:
        print_json({"rows": rows})
        return
    cells: list[list[Cell]] = []
    for row in rows:
        wer = "n/a" if row.wer is None else f"{row.wer:.2f}"
        miss = f'{row.misses[0].field} in "{row.misses[0].heard}"' if row.misses else ""
        cells.append([row.voice, row.line, row.asr, figure_text(row.fields_heard), wer, styled(miss, "dim")])
    print_table(["voice", "line", "recogniser", "fields heard [95%]", "WER", "first miss"], cells, wrapping=[-1])
    counted = rows[0].fields_heard
    say(f"Fields in each row: {counted.n}." if counted else "No field was found. Put each in braces, as in {Diaz}.")
