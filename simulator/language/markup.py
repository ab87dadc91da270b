"""Taking out of a text what is only written, and never said: markup and stage directions."""

import re

from ...values.language import Language

_ENCLOSED = re.compile(
    r"(?<![*\w])(?:\*([^*\n]{1,120})\*|\[([^\[\]\n]{1,120})\]|\(([^()\n]{1,120})\)|_([^_\n]{1,120})_)(?![*\w])"
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_ENDS_A_SENTENCE = re.compile(r"(?:^|[.!?…\n])\s*$")
_STARTS_A_SENTENCE = re.compile(r"[ .]*(?:$|\n|[¿¡]|[A-ZÀ-Þ])")


def without_markup(text: str, language: Language) -> str:
    """The words alone, on one line. A list item or a heading ends with a full stop, as it is followed by a pause."""
    text = _LINK.sub(r"\1", text)
    text = _ENCLOSED.sub(lambda match: " " if _is_stage_direction(match, language) else match[0], text)
    text = re.sub(r"https?://(?:www\.)?|```\w*|</?[a-z]+ ?/?>", " ", text)
    lines: list[str] = []
    for line in text.splitlines():
        line = re.sub(r"^\s*(?:#+ |>+|[-*+•] )", "", line)
        line = re.sub(r"[*`~]|(?<!\w)_+|_+(?!\w)", "", line)
        line = line.strip(" |").replace("|", ",")
        if not re.search(r"\w", line):
            continue
        if line[-1] not in ".!?:;,":
            line += "."
        lines.append(line)
    return " ".join(lines)


def _is_stage_direction(match: re.Match[str], language: Language) -> bool:
    """One with a digit may hold a value, and is said. So is an emphasised word, or a remark in brackets."""
    inside = match[match.lastindex or 0].strip()
    if any(map(str.isdigit, inside)):
        return False
    known = language.saying.stage_directions
    is_known = bool(known and known.match(inside.lower()))
    before = match.string[max(0, match.start() - 10) : match.start()]
    starts_alone = bool(_ENDS_A_SENTENCE.search(before))
    stands_alone = starts_alone and bool(_STARTS_A_SENTENCE.match(match.string, match.end()))
    if match[0][0] == "(":
        # "(checking account)" within a sentence is a remark.
        return is_known and (starts_alone or not inside.split()[0].endswith("ing") or " " not in inside)
    is_common = inside.lower().strip(".!?") in language.common_words
    return is_known or (stands_alone and inside[:1].islower() and not is_common)
