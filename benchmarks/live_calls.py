"""How many live calls this machine holds at once before a frame is 60 ms late, and what mmtau reports past that.

python benchmarks/live_calls.py

The calls use Piper and Whisper. The bot runs in another process on the same cores, and answers after a planted delay.
"""

import asyncio
import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from mmtau.models.speech.engines import load_tts
from mmtau.simulator import Experiment, simulate
from mmtau.simulator.calls import slots
from mmtau.simulator.records.timing import Timing
from mmtau.simulator.records.tracks import LATE_SECONDS

DELAY_FRAMES = 40
DELAY = 0.8
TOLERANCE = 0.04
TARGET = 0.95
"""Of the reported latencies, the share that must be within the tolerance."""
LINES = ("Hello, I have a question about my order.", "Can you tell me when it will arrive?", "###STOP###")
SILENCE = base64.b64encode(b"\xff" * 160).decode()


def customer(seat) -> str:
    return LINES[sum(message["role"] == "assistant" for message in seat.messages)]


async def run_bot() -> None:
    speech = load_tts("piper").speak("Certainly. It is on its way to you.", 0).at(8000)
    sound = speech.encode("ulaw")[-len(speech.samples) :]
    onset = int((abs(speech.samples) > 0.05).argmax())
    answer = json.dumps({"event": "media", "media": {"payload": base64.b64encode(sound[onset:]).decode()}})

    async def take_call(socket: ServerConnection) -> None:
        quiet = DELAY_FRAMES
        try:
            async for raw in socket:
                quiet = quiet + 1 if SILENCE in raw or '"media":' not in raw else 0
                if quiet == DELAY_FRAMES:
                    await socket.send(answer)
        except ConnectionClosed:
            pass

    async with serve(take_call, "127.0.0.1", 0) as server:
        print(server.sockets[0].getsockname()[1], flush=True)
        await server.serve_forever()


def play(port: int, calls: int) -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        experiment = Experiment(
            agent=f"ws://127.0.0.1:{port}",
            customer=customer,
            task="cancel-1",
            persona="easy",
            channel="voice",
            line="clean",
            trials=calls,
            concurrency=calls,
            out=Path(folder) / "run",
        )
        return [dialogue.timing for dialogue in asyncio.run(simulate(experiment)).dialogues()]


def row(name: str, timings: list[Timing]) -> tuple[str, float]:
    reported = [seconds for timing in timings for seconds in timing.latencies if seconds is not None]
    right = sum(abs(seconds - DELAY) <= TOLERANCE for seconds in reported)
    late = sum(timing.lateness > LATE_SECONDS for timing in timings)
    worst = max(timing.lateness for timing in timings)
    text = f"{name}: {late} fell behind (worst frame {worst * 1000:.0f} ms); "
    text += f"{len(reported)} of {2 * len(timings)} latencies reported, {right} within 40 ms"
    return text, right / max(1, len(reported))


def main() -> int:
    with subprocess.Popen([sys.executable, __file__, "bot"], stdout=subprocess.PIPE, text=True) as bot:
        try:
            port = int(bot.stdout.readline())
            rows = []
            held = 0
            for calls in (2, 4, 8, 16, 32, 64, 128):
                with patch.object(slots, "CALLS_A_CORE", calls):
                    timings = play(port, calls)
                rows.append(row(f"{calls} at once", timings)[0])
                if any(timing.lateness > LATE_SECONDS for timing in timings):
                    break
                held = calls
            asked = 4 * max(held, 2)
            text, share = row(f"{asked} asked for, with mmtau's own limit", play(port, asked))
        finally:
            bot.kill()
    print(*rows, text, sep="\n")
    print(f"Held on time: {held} calls at once.")
    print(f"Past that, {share:.0%} of the reported times are right (target {TARGET:.0%}).")
    return int(share < TARGET)


if __name__ == "__main__":
    sys.exit(asyncio.run(run_bot()) if sys.argv[1:] == ["bot"] else main())
