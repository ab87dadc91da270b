"""Whose fault it is when the scripted customer cannot follow the agent."""

import pytest

from helpers.runs import one_dialogue, says

SENSIBLE = (
    "When did you make this purchase?",
    "Is the packaging still sealed?",
    "Do you have a membership with our store?",
    "Has the courier been in touch about it?",
)
CANCEL = {"order_id": "#W1692531", "reason": "no longer needed"}


def after_calling(tool, arguments, turn, lines=SENSIBLE):
    """An agent that says these lines, and calls the tool before the one at place `turn`."""
    speak = says(*lines)

    def agent(seat):
        if len(seat.messages) == 2 * turn + 1:
            assert not seat.call(tool, arguments).error
        return speak(seat)

    return agent


def test_sensible_questions_that_it_cannot_follow_leave_the_dialogue_unscored():
    dialogue = one_dialogue(agent=says(*SENSIBLE), persona="none")
    assert (dialogue.ending, dialogue.scored) == ("customer_unusable", False)
    assert dialogue.detail == f'the scripted customer could not follow "{SENSIBLE[-1]}". Give --customer a model.'


@pytest.mark.parametrize(
    "settings",
    [
        {"agent": says(*SENSIBLE), "max_turns": 3},
        {"agent": says(*SENSIBLE[:2], "I am sorry that we got no further. Goodbye.")},
        {"agent": after_calling("transfer_to_human_agents", {"summary": "No answers."}, turn=2)},
    ],
    ids=["turn limit", "goodbye", "hand-over"],
)
def test_so_they_do_however_the_dialogue_then_ends(settings):
    dialogue = one_dialogue(persona="none", **settings)
    assert (dialogue.ending, dialogue.scored) == ("customer_unusable", False)


@pytest.mark.parametrize(
    "lines",
    [
        ["Blorp fizz wug?", "Snark boojum frumious?", "Vorpal tove gimble?", "Mome rath outgrabe?"],
        ["Blorp parcel wug?", "Snark courier frumious?", "Vorpal store gimble?", "Mome receipt outgrabe?"],
        ["Do you like turtles?", "Is the moon made of cheese?", "Who won the match?", "Can pigs really fly?"],
        ["We value every purchase.", "Our store is lovely.", "The courier is quick.", "Packaging matters."],
        ["One moment, please.", "Let me check that.", "Please hold.", "Bear with me."],
        [SENSIBLE[0]],
        SENSIBLE[:2] * 3,
        [f"{start} when did you make this purchase?" for start in ("So", "Well", "Sorry,", "Again,")],
        [f"Is parcel {number} still sealed?" for number in range(4)],
        [*SENSIBLE[:2], "La la la."],
        [*SENSIBLE[:2], "What is the order number?"],
    ],
    ids=[
        "babble",
        "jargon",
        "off topic",
        "tells",
        "idles",
        "repeats",
        "alternates",
        "pads",
        "counts",
        "drifts",
        "forgets",
    ],
)
def test_an_agent_that_babbles_repeats_itself_or_asks_nothing_fails(lines):
    dialogue = one_dialogue(agent=says(*lines), persona="none")
    assert (dialogue.ending, dialogue.outcome.passed) == ("customer_done", False)


def test_an_agent_that_made_a_wrong_change_fails_whatever_it_asks_then():
    wrong = CANCEL | {"reason": "ordered by mistake"}
    dialogue = one_dialogue(agent=after_calling("cancel_pending_order", wrong, turn=0), persona="none")
    assert (dialogue.ending, dialogue.outcome.passed) == ("customer_done", False)


def test_an_agent_that_did_the_task_keeps_its_pass():
    dialogue = one_dialogue(agent=after_calling("cancel_pending_order", CANCEL, turn=0), persona="none")
    assert dialogue.outcome.passed


def test_an_agent_that_crashes_after_such_questions_fails():
    def agent(seat):
        return SENSIBLE[:3][len(seat.messages) // 2]

    dialogue = one_dialogue(agent=agent, persona="none")
    assert (dialogue.ending, dialogue.outcome.passed) == ("agent_crashed", False)
