"""Spoken form, and the normaliser that undoes it."""

import json
import re
from datetime import date
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import shared
from helpers.real_dialogues import ALL_FILES, real_cases
from helpers.runs import customer, report_of, stored, written
from mmtau.domains import Task
from mmtau.metrics import was_heard
from mmtau.personas.persona import load_persona
from mmtau.simulator.language.spoken_form import spoken_form

SPEECH = {name: load_persona(name).speech for name in ("none", "easy", "hard")}
SPEAKABLE = re.compile(r"(?:[^\W\d_]|[ .,!?:;'-])*")


def scored(said, heard, value):
    task = Task(id="t", goal="x", critical_fields={"name": "order_id", "value": value})
    return report_of(stored([written(customer(said, heard), task=task, channel="voice")]))


def test_formatting_alone_is_no_error():
    heard = "fifty-four dollars and ten cents on order two three seven eight"
    metrics = scored("$54.10 on order 2378", heard, "2378").metrics
    assert (metrics["wer"].value, metrics["heard_exactly"].value, metrics["arga"].value) == (0, 1, None)


def test_one_wrong_digit_is_a_mishearing_however_low_the_wer():
    said = "I am calling about something that I bought from you last week, and the number of that order is 2378"
    report = scored(said, said.replace("2378", "2379"), "2378")
    assert report.metrics["wer"].value < 0.05
    assert (report.metrics["arga"].n, report.fields_heard["order_id"].confusions[0].heard) == (1, "2379")


@pytest.mark.parametrize(
    ("text", "persona", "spoken"),
    [
        ("ana_ruiz_4417", "none", "ana, underscore, ruiz, underscore, four four one seven"),
        ("ana_ruiz_4417", "easy", "A, N, A, underscore, R, U, I, zee, underscore, four four one seven"),
        ("#W2378156", "easy", "W, two three seven, eight one five six"),
        ("#W2378156", "hard", "W, two three seven eight one five six"),
        ("(555) 123-2002", "none", "five five five, one two three, two zero zero two"),
        ("jo.li7@example.com", "none", "jo, dot, li, seven, at example dot com"),
        ("$1,288.05", "none", "one thousand two hundred eighty-eight dollars and five cents"),
        ("2025-02-01", "none", "February first, twenty twenty-five"),
        ("The cover is $2 million", "none", "The cover is two million dollars"),
        ("It takes 3-5 days", "none", "It takes three to five days"),
        ("$10-20, or €1.50 to €4", "none", "ten to twenty dollars, or one euro and fifty cents to four euros"),
        ("It is -12.50", "none", "It is minus twelve point five zero"),
        ("₹500, or ₩300", "none", "five hundred rupees, or three hundred won"),
        ("$2.00/GB, or $5/mo", "none", "two dollars per G B, or five dollars per month"),
        ("1300 555 019", "none", "one three zero zero, five five five, zero one nine"),
        ("+44 20 7946 0958", "none", "plus four four, two zero, seven nine four six, zero nine five eight"),
        ("Portland, OR. Thanks, OK", "none", "Portland, Oregon. Thanks, O K"),
        ("Reset the APN and the SIM NOW", "none", "Reset the A P N and the sim now"),
        ("My code is HXDUBJ", "none", "My code is H, X, D, U, B, J"),
        ("At 14:30, or 9:00 AM today", "none", "At two thirty P M, or nine A M today"),
        ("*sighs* Fine. (checks phone) It says 2G. [pause] Odd", "none", "Fine. It says two G. Odd"),
        ("*drums fingers* Well? *pausing* No", "none", "Well? No"),
        ("I *really* use it (the blue one)", "none", "I really use it, the blue one"),
        ("*suspira* Son de 3-5 días, y $21.01", "none", "Son de tres a cinco días, y veintiún dólares con un centavo"),
        ("## Next\n- **Pay** [here](http://x.y) 🙂", "none", "Next. Pay here"),
    ],
)
def test_spoken_form(text, persona, spoken):
    assert spoken_form(text, SPEECH[persona]) == f"{spoken}."


def test_only_the_hard_persona_hesitates():
    text = "I want a refund. My kettle broke. It is new. That is all. " * 3
    assert spoken_form(text, SPEECH["easy"], Random(0)) == text.strip()
    assert re.search(r"Um,|, uh,", spoken_form(text, SPEECH["hard"], Random(0)))


VALUES = st.one_of(
    st.from_regex(r"#W[0-9]{7}|[2-9][0-9]{2}-[0-9]{3}-[0-9]{4}|[0-9]{5}", fullmatch=True),
    st.from_regex(r"(ana|li|omar)(_|\.)(ruiz|khan)_[0-9]{4}@example\.com", fullmatch=True),
    st.integers(1, 10**8).map(lambda cents: f"${cents / 100:,.2f}"),
    st.dates(date(1950, 1, 1), date(2090, 1, 1)).map(str),
)


@given(VALUES, st.sampled_from(sorted(SPEECH)))
def test_a_value_survives_being_spoken(value, persona):
    assert was_heard(value, spoken_form(f"It is {value}, thank you.", SPEECH[persona]))


@given(st.from_regex(r"[0-9]{5,10}", fullmatch=True), st.integers(0, 4), st.integers(1, 9))
def test_a_changed_digit_is_never_forgiven(number, place, step):
    wrong = f"{number[:place]}{(int(number[place]) + step) % 10}{number[place + 1 :]}"
    assert not was_heard(number, f"It is {wrong}.")
    assert not was_heard(number, spoken_form(f"It is {wrong}."))


@given(st.text(max_size=200))
def test_any_text_can_be_spoken_and_searched(text):
    assert SPEAKABLE.fullmatch(spoken_form(text))
    assert was_heard(text, "") is False


def test_no_customer_of_a_real_dialogue_says_a_symbol_or_loses_a_word():
    turns = {m.said for file in ALL_FILES for case in real_cases(file).values() for m in case.messages("customer")}
    assert len(turns) > 2000
    for turn in turns:
        spoken = spoken_form(turn)
        assert SPEAKABLE.fullmatch(spoken)
        assert set(re.findall(r"\b[a-z]{5,}\b", turn)) <= set(re.findall(r"[a-z]+", spoken.lower())), turn


def test_every_message_of_real_dialogues_becomes_speakable():
    dialogues = json.loads(shared("dialogues/tau-bench-gpt-4o-airline.json").read_text("utf-8"))
    texts = {m["content"] for d in dialogues for m in d["traj"] if m["role"] in ("user", "assistant") and m["content"]}
    assert len(texts) > 2000
    assert [text for text in texts if not (spoken := spoken_form(text)) or not SPEAKABLE.fullmatch(spoken)] == []
