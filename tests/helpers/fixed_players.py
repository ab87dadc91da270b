"""Players and speech engines that do the same on every machine. Play one dialogue at a time."""

import json
import zlib

import numpy as np

from mmtau.models.speech import Audio

_AGENTS_VOICE = 0
_customer_said = []


def speak(text, voice):
    if voice != _AGENTS_VOICE:
        _customer_said.append(text)
    noise = np.random.default_rng(zlib.crc32(text.encode())).uniform(-0.3, 0.3, 1600)
    return Audio(noise.astype(np.float32), 16000)


def hear(audio):
    """Every second message has its first digit wrong."""
    text = _customer_said[-1]
    if zlib.crc32(text.encode()) % 2:
        return text
    for digit in ("five", "one", "two", "three"):
        if f" {digit} " in text:
            return text.replace(f" {digit} ", " nine ", 1)
    return text


def call_tools(messages, tools):
    call = {"name": "refund", "arguments": json.dumps({"order": "A-1"})}
    return {"tool_calls": [{"id": "1", "type": "function", "function": call}]} if tools else "I will refund it."
