"""Replies in named sections, in each of the forms that steering is tried on."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal

from ..replies import find_json

Tool = Literal["Code", "Search", "AskUser"]
TOOLS: tuple[Tool, ...] = ("Code", "Search", "AskUser")
REASONING = "Reasoning"
RESULT = "Result"
ANSWER = "Answer"

Section = tuple[str, str]
"""A heading, by its usual name, and the text under it."""


@dataclass(frozen=True)
class Format:
    """One way to write sections: as Markdown or as JSON lines, and under which names."""

    as_json: bool = False
    renamed: dict[str, str] = field(default_factory=dict[str, str])

    @property
    def marker(self) -> str:
        """What begins a heading. Its name is the next token."""
        return '{"section": "' if self.as_json else "###"

    def name(self, heading: str) -> str:
        return self.renamed.get(heading, heading)

    def opening(self, heading: str) -> str:
        if self.as_json:
            return f'{self.marker}{self.name(heading)}", "text": '
        return f"### {self.name(heading)}\n"

    def body(self, text: str) -> str:
        if self.as_json:
            return json.dumps(text) + "}\n"
        return f"{text}\n"

    def write(self, *sections: Section) -> str:
        return "".join(self.opening(heading) + self.body(text) for heading, text in sections)

    def is_forming_heading(self, text: str) -> bool:
        return text.rpartition("\n")[2] == self.marker

    def read(self, text: str) -> list[Section]:
        """The sections in a text. Whatever is under no known heading comes under an empty one."""
        usual = {self.name(heading): heading for heading in (REASONING, RESULT, ANSWER, *TOOLS)}
        if self.as_json:
            lines = (find_json(line) or {} for line in text.splitlines() if line.strip())
            return [(usual.get(str(line.get("section")), ""), str(line.get("text", ""))) for line in lines]
        before, *parts = re.split(r"^### *(.*)$", text, flags=re.MULTILINE)
        sections = list[Section]()
        if before.strip():
            sections.append(("", before.strip()))
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            sections.append((usual.get(name.strip(), ""), body.strip()))
        return sections


FORMATS = {
    "markdown": Format(),
    "renamed": Format(renamed={REASONING: "Thought", "Code": "Compute", "Search": "Lookup", "AskUser": "Query"}),
    "json": Format(as_json=True),
}
