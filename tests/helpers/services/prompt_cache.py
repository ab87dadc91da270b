"""A provider's prompt cache. The tools and the schema stand first in a prompt, so they are part of every opening."""

import json

SMALLEST = 1024
STEP = 128


class PromptCache:
    def __init__(self, tokenise):
        self._tokenise = tokenise
        self._held = set()

    def look_up(self, asked, model):
        """The prompt's tokens, those that are cached, those that it writes, and the openings to keep once answered."""
        by_marks = asked.api == "messages" or model.takes_breakpoints
        head = json.dumps([asked.tools, asked.schema]) if asked.tools or asked.schema else ""
        key = hash((asked.body["model"], head))
        total = len(self._tokenise(head))
        ends = []
        if by_marks:
            implicit = asked.api != "messages" and asked.body.get("prompt_cache_options") != {"mode": "explicit"}
            for piece in asked.pieces:
                key = hash((key, piece.role, piece.text))
                total += len(self._tokenise(piece.text))
                is_marked = piece.is_marked or (implicit and piece is asked.pieces[-1])
                if is_marked or asked.api == "messages" or (implicit and piece.ends_message):
                    ends.append((key, total, is_marked))
        else:
            tokens = [token for role, text in asked.messages for token in (role, *self._tokenise(text))]
            for end in range(STEP, len(tokens) + 1, STEP):
                key = hash((key, *tokens[end - STEP : end]))
                ends.append((key, total + end, asked.api != "chat" or model.maker != "anthropic"))
            total += len(tokens)
        kept = {key: size for key, size, is_marked in ends if is_marked and size >= SMALLEST}
        cached = max((size for key, size, _ in ends if key in self._held), default=0)
        written = max(0, max(kept.values(), default=0) - cached) if by_marks else 0
        return total, cached, written, kept

    def keep(self, openings):
        self._held.update(openings)
