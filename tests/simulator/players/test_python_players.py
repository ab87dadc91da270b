import asyncio
import time

import pytest

from helpers.runs import one_dialogue, play, says

ONE_TURN = says("Hello.", "###STOP###")


async def waits(seat):
    await asyncio.sleep(0)
    return f"You said {seat.heard}"


class Counts:
    def __init__(self, start=0):
        self.turns = start

    def reply(self, seat):
        self.turns += 1
        return f"Turn {self.turns}."


class NeverMade(Counts):
    def __init__(self):
        time.sleep(30)


async def cancels_itself(seat):
    raise asyncio.CancelledError


def test_half_a_character_in_a_call_is_stored():
    assert (
        one_dialogue(agent=lambda seat: seat.call("\ud83d", {"a": "\ud83d"}) and "Hi.", customer=ONE_TURN)
        .events[1]
        .error
    )


def test_a_function_may_be_async():
    assert one_dialogue(agent=waits, customer=ONE_TURN).events[1].said == "You said Hello."


def test_a_class_is_made_anew_for_each_dialogue_with_its_params():
    run = play(limit=2, agent={"model": Counts, "params": {"start": 10}}, customer=ONE_TURN)
    assert [dialogue.events[1].said for dialogue in run.dialogues()] == ["Turn 11."] * 4


@pytest.mark.parametrize(
    ("agent", "ending"),
    [
        (lambda seat: 1 / 0, "agent_crashed"),
        (lambda seat: exit(1), "agent_crashed"),
        (lambda seat: time.sleep(3), "agent_timeout"),
        (NeverMade, "agent_timeout"),
        (cancels_itself, "agent_crashed"),
        (lambda seat: None, "agent_unusable"),
        (lambda seat: "x" * 30_000, "agent_unusable"),
    ],
)
def test_an_agent_that_misbehaves_fails_its_dialogue(agent, ending):
    dialogue = one_dialogue(agent=agent, customer=ONE_TURN, timeout=1)
    assert (dialogue.ending, dialogue.outcome.passed) == (ending, False)
    assert dialogue.detail


def test_a_customer_that_crashes_is_not_the_agents_failure():
    assert not one_dialogue(customer=lambda seat: 1 / 0).scored
