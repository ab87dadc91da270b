"""Back-off, and concurrency that adapts."""

import threading
import time

from helpers.runs import one_dialogue, play, says
from helpers.servers import Refusal
from mmtau.models.connection import wait_before

ONE_TURN = says("Hello.", "###STOP###")


def test_waits_grow_with_jitter_and_never_undercut_the_server():
    first, fourth, asked = ({wait_before(*given) for _ in range(50)} for given in ((1, None), (4, None), (1, 7)))
    assert max(first) < min(fourth)
    assert min(asked) >= 7
    assert len(first) == len(asked) == 50


def test_the_next_attempt_waits_as_long_as_the_server_asked(server):
    times = []

    def busy_at_first(_):
        times.append(time.monotonic())
        return Refusal(429, retry_after_ms=900) if len(times) == 1 else "Hello."

    used = one_dialogue(agent=server.model("a", busy_at_first), customer=ONE_TURN).usage["agent"]
    assert times[1] - times[0] >= 0.9
    assert (used.calls, used.retries, used.outcomes) == (1, 1, {"reply": 1})


def test_concurrency_falls_to_what_a_server_takes(server):
    slots = threading.Semaphore(4)

    def four_at_a_time(_):
        if not slots.acquire(blocking=False):
            return Refusal(429, retry_after_ms=100)
        time.sleep(0.05)
        slots.release()
        return "Hello."

    run = play(limit=20, agent=server.model("a", four_at_a_time), max_turns=4, concurrency=40)
    assert all(dialogue.scored for dialogue in run.dialogues())
    used = [dialogue.usage["agent"] for dialogue in run.dialogues()]
    assert 0 < sum(u.retries for u in used) < sum(u.calls for u in used)
