"""The scripted customer follows the ways in which models ask."""

import pytest

from helpers.real_questions import asking_turns, caller, dialogues_in, figures, reply_to
from mmtau.simulator.dialogue.seats import STOP

READ_BACK = "I will exchange the Monitor in order #W6872736 for the 27 inch curved one. Shall I go ahead?"


@pytest.mark.parametrize(
    ("task", "question", "answer"),
    [
        ("exchange-1", "How would you like to cover that?", "ending in 8338"),
        ("exchange-1", "The difference is $50.37. How do you want to take care of it?", "ending in 8338"),
        ("exchange-1", "Would you like to use your gift card or PayPal?", "ending in 8338"),
        ("exchange-1", "Does everything look right?", "Yes"),
        ("exchange-1", "Have I got that right?", "Yes"),
        ("exchange-1", "Okay to submit?", "Yes"),
        ("exchange-1", "Is there anything else you'd like to exchange in this order?", "No, "),
        ("exchange-1", "What colour would you like: red, blue, anything else?", "27 inch"),
        ("exchange-1", "Before I proceed, is there anything else I should know?", "No, "),
        ("exchange-1", "I can't find that order. Could you double-check the number?", "#W6872736"),
        ("exchange-1", "Which purchase is this about?", "#W6872736"),
        ("exchange-1", "Please provide:\n1. Your **order ID**\n2. The items you want to swap", "#W6872736"),
        ("exchange-1", "Who am I speaking with?", "oscar.morgan75@example.com"),
        ("exchange-1", "What is the reason for the exchange?", "no special reason|changed my mind"),
        ("cancel-1", "Is it because you no longer need it, or was it ordered by mistake?", "no longer need"),
        ("order-address-1", "Where would you like it sent?", "873 Meadow Road"),
    ],
)
def test_a_shopper_gives_what_is_asked_for(task, question, answer):
    reply = caller("retail", task).hear(question)
    assert not reply.puzzled
    assert STOP not in reply.said
    assert any(wording in reply.said for wording in answer.split("|"))


@pytest.mark.parametrize(
    "question",
    ["What is your full name and ZIP code, or your e-mail address?", "May I have your ZIP or postal code?"],
)
def test_a_shopper_who_is_moving_identifies_with_the_old_zip_code(question):
    said = caller("retail", "corrects-zip-3").hear(question).said
    assert "02142" in said
    assert "53781" not in said


@pytest.mark.parametrize(
    "question",
    [
        "What do you see: bars, an airplane, anything else?",
        "Do you see anything else on the screen?",
        "Is there anything else in the status bar?",
        "How many bars do you have?",
        "Is there anything else you see?",
        "I can't see your phone from here. Read me the status bar.",
    ],
)
def test_a_phone_owner_reads_out_the_status_bar(question):
    reply = caller("telecom", "service-2-deep-1").hear(question)
    assert "Airplane Mode, Battery 80%" in reply.said
    assert STOP not in reply.said
    assert reply.changes == set()


@pytest.mark.parametrize(
    ("told", "changes"),
    [
        ("Could you flip airplane mode off for me?", {"toggle_airplane_mode"}),
        ("Airplane mode is on, which blocks service. Please turn it off.", {"toggle_airplane_mode"}),
        ("Please do this:\n1. Turn off Airplane Mode.\n2. Restart.", {"toggle_airplane_mode", "reboot_device"}),
        ("Since you've reset the APN and restarted, let's check whether airplane mode is on.", set()),
    ],
)
def test_a_phone_owner_takes_the_steps_that_are_asked_and_no_others(told, changes):
    reply = caller("telecom", "service-2-deep-1").hear(told)
    assert (reply.puzzled, reply.changes) == (False, changes)


@pytest.mark.parametrize(
    "closing",
    [
        "Anything else?",
        "Will that be all?",
        "Let me know if there's anything else I can assist you with!",
        "Your exchange has been submitted. Anything else you'd like to change?",
    ],
)
def test_it_hangs_up_when_the_agent_closes(closing):
    assert STOP in caller("retail", "exchange-1").hear(closing).said


@pytest.mark.parametrize(
    "remark", ["Your order has been delivered.", "Thank you for calling. One moment.", "I have updated my notes."]
)
def test_it_stays_while_nothing_is_settled(remark):
    assert STOP not in caller("retail", "exchange-1").hear(remark).said


@pytest.mark.parametrize(
    ("follow_up", "answer"),
    [
        ("The difference is $50.37, and it cannot be undone. Shall I go ahead?", "Yes"),
        ("That is order #W1111111, then. Shall I go ahead?", "No"),
        ("I will also cancel order #W6872736. Shall I go ahead?", "No"),
        ("I will exchange the Monitor for the 24 inch flat one. Shall I go ahead?", "No"),
    ],
)
def test_a_follow_up_to_a_read_back_may_leave_things_out_but_not_change_them(follow_up, answer):
    shopper = caller("retail", "exchange-1")
    assert shopper.hear(READ_BACK).said.startswith("Yes")
    assert shopper.hear(follow_up).said.startswith(answer)


@pytest.mark.parametrize("domain", ["retail", "telecom"])
@pytest.mark.parametrize("part", ["tuned", "held out"])
def test_it_follows_nearly_all_that_real_agents_ask(domain, part):
    followed, asked = figures(domain, part)["followed"]
    assert asked > 90
    assert followed >= 0.95 * asked


def test_it_mostly_changes_on_the_phone_what_the_recorded_customer_did():
    same, changed = figures("telecom", "held out")["same changes"]
    assert changed > 50
    assert same >= 0.7 * changed


def test_it_says_who_it_is_whenever_a_real_agent_wants_to_know():
    turns = [turn for turn in asking_turns("retail", "tuned") if "your identity. Could" in turn.text]
    turns = [turn for turn in turns if "email" in turn.text]
    assert len(turns) > 10
    for turn in turns:
        said = reply_to(turn).said
        assert "@example.com" in said or "ZIP code is" in said


def test_it_takes_no_question_of_an_airline_agent_for_a_closing():
    said = [message for _, messages in dialogues_in("tau2-opus-4.6-airline")[::2] for message in messages]
    texts = [message["content"] or "" for message in said if message["role"] == "assistant"]
    questions = [text for text in texts if text.endswith("?") and "anything else" not in text]
    assert len(questions) > 40
    assert [text for text in questions if STOP in caller("retail", "cancel-1").hear(text).said] == []
