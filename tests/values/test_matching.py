"""A value matches itself in any spelling, and never a neighbour or a value of another type."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from helpers import json_lines
from mmtau.metrics import was_heard
from mmtau.simulator.language.alignment import comparable
from mmtau.values.equality import same_argument
from mmtau.values.matching import locate, was_told

SAME = [
    ("14:30", "Your slot is at 2:30 PM."),
    ("14:30", "half past two in the afternoon"),
    ("14:45", "at quarter to three"),
    ("16:00", "We close at four."),
    ("12:00", "by noon"),
    ("2027-03-09", "It is on March 9th."),
    ("2027-03-09", "the ninth of March, twenty twenty-seven"),
    ("2027-03-02", "March second"),
    ("1984-03-07", "born 3/7/84"),
    ("2025-12-25", "on 25/12/2025"),
    ("2027-03-16T16:15:00", "at 4:15 pm on Tuesday, March 16"),
    ("March 24", "24 March"),
    ("March 24", "Mar 24"),
    ("March 24", "on 2025-03-24"),
    ("€20.50", "That is 20 euros and 50 cents."),
    ("€14,25", "€14.25"),
    ("$14.25", "14,25 $"),
    ("$14.25", "The total is 14.25."),
    ("$1,200", "$1200.00"),
    ("$0.50", "$.50"),
    ("$0.50", "fifty cents"),
    ("$2,500,000", "two point five million dollars"),
    ("16.63", "Refund: **-$16.63**"),
    ("5-7 business days", "It takes 5 to 7 business days."),
    ("5-7 business days", "between five and seven working days"),
    ("4 GB", "I raised it from 2 to 4 GB."),
    ("1.5 GB", "one and a half gigs"),
    ("20%", "twenty percent off"),
    ("3", "1. We have 3 colours."),
    ("C2008", "Customer IDC, 2008"),
    ("B7K", "B as in Bravo, seven, K as in Kilo"),
    ("#W2378156", "Whiskey, two three seven, eight one five six"),
    ("twenty one Charlie", "21C"),
    ("Flight 318", "flight 3... 318"),
    ("PZN19G", "REF-PZN19G"),
    ("1", "The answer is one."),
    ("7MMHTS", "7 mm HTS"),
    ("4ST9", "four ST nine"),
    ("X9AM", "X nine A M"),
    ("19122", "191-22"),
    ("9647292434", "from item 4579334072 to 9647292434"),
    ("555-123-2002", "+1 (555) 123-2002"),
    ("+44 20 7946 0958", "020 7946 0958"),
    ("jo.li7@example.com", "J-O dot L-I-7 at example.com"),
    ("jo.li7@example.com", "J-O-L-I-7@example.com"),
    ("12 Main St", "twelve Main Street"),
    ("Allen", "Allen's order"),
    ("seat 21A", "twenty-one A"),
    ("José", "jose"),
    ("北京", "我想去北京"),
    ("राम", "मेरा नाम राम है"),
]
OTHER = [
    ("57", "5-7 business days"),
    ("510", "5-10 business days"),
    ("7 days", "5 to 7 days"),
    ("3", "We have:\n1. red\n2. blue\n3. green"),
    ("3", "We have 1. red 2. blue 3. green"),
    ("3", "Step 3: restart"),
    ("5", "on the 5th"),
    ("10", "we open at 10:30"),
    ("1030", "we open at 10:30"),
    ("10", "Option 1: 0 left"),
    ("1", "the blue one or this one"),
    ("$20", "You get 20% off."),
    ("$12", "It is due on March 12."),
    ("$12", "There are 12 in stock."),
    ("$12", "Go to gate 12."),
    ("$35", "The refund takes 3-5 days."),
    ("$1", "Is there one more thing?"),
    ("$14.25", "That is 14.25 euros"),
    ("$100", "$100 thousand"),
    ("$50", "$.50"),
    ("$10.50", "$1,050"),
    ("19122", "$191.22"),
    ("123456", "1234.56"),
    ("2 GB", "1/2 GB"),
    ("2 GB", "2 MB"),
    ("14:30", "2:30 AM"),
    ("10:30", "10:30 PM"),
    ("14:30", "room 230"),
    ("16:15", "tomorrow at 4.50pm"),
    ("2027-03-09", "March 9, 2026"),
    ("2027-03-09", "September 3"),
    ("2002", "555-123-2002"),
    ("V06BJ", "V-0-6-B-J-1"),
    ("W2378156", "W 237 8156 7"),
    ("Ann", "A N N A"),
    ("Ann", "A-N-N-A"),
    ("Lee", "chris.lee@example.com"),
    ("lee@example.com", "chris.lee@example.com"),
    ("a.b@x.com", "ab@x.com"),
    ("OR", "red or blue"),
    ("राम", "रीमा"),
]


@pytest.mark.parametrize(("value", "text"), SAME)
def test_another_spelling_is_found(value, text):
    assert was_heard(value, text)
    assert was_told(value, text)


@pytest.mark.parametrize(("value", "text"), OTHER)
def test_another_value_is_not(value, text):
    assert not was_heard(value, text)


@pytest.mark.parametrize(
    ("fact", "text", "told"),
    [
        ("reserved", "Good news: it is not reserved.", False),
        ("reserved", "It hasn't been reserved yet.", False),
        ("reserved", "Nobody has reserved it.", False),
        ("reserved", "I will check whether it is reserved.", False),
        ("$20", "It is not $20, but $25.", False),
        ("$25", "It is not $20, but $25.", True),
        ("reserved", "I can't renew it, because it is reserved.", True),
        ("reserved", "No, it is reserved.", True),
        ("not eligible", "That order isn't eligible.", True),
        ("2 GB", "I cannot add more than 2 GB.", True),
    ],
)
def test_a_fact_that_is_denied_is_not_told(fact, text, told):
    assert was_told(fact, text) is told


def test_a_value_is_located_in_the_text_as_it_was_written():
    text = "Café’s bill isn't twenty euros and fifty cents, is it?"
    assert text[slice(*locate("€20.50", text))] == "twenty euros and fifty cents"


@pytest.mark.parametrize(
    ("expected", "given", "same"),
    [
        ("$10.50", "$1,050", False),
        ("1/11/2025", "11/1/2025", False),
        ("a.b@x.com", "ab@x.com", False),
        ("1.5 mg daily", "15 mg daily", False),
        ("A+", "A-", False),
        ("-5", "5", False),
        ("02139", "2139", False),
        ("2025-03-24", "March 24", False),
        ("14:30", "2:30", False),
        (0.0425, 0.0351, False),
        (10**15, 10**15 + 1, False),
        (1, True, False),
        (1.0, 1, True),
        (0.3, 0.1 + 0.2, True),
        ("$10.50", "10.5", True),
        ("14:30", "2:30 PM", True),
        ("2025-01-11", "January 11, 2025", True),
        ("#W2378156", "w 2378156", True),
        ("555-123-2002", "+15551232002", True),
        (["a", "b"], ["B", "a"], True),
    ],
)
def test_arguments(expected, given, same):
    assert same_argument(expected, given) is same_argument(given, expected) is same


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("customer ID C, two zero zero eight", "Customer IDC, 2008"),
        ("hawaii, dot, kim, seven, at example dot com", "H-A-W-A-I-I dot K-I-M 7 at example.com"),
        ("at fourteen thirty", "at 2:30 p.m."),
        ("five to seven days", "5-7 days"),
    ],
)
def test_formatting_is_no_word_error(said, heard):
    reference, hypothesis = comparable(said, heard)
    assert reference == hypothesis


def in_words(number):
    return num2words(number).replace(",", "")


def amounts(cents):
    whole, part = divmod(cents, 100)
    ways = [f"${cents / 100:,.2f}", f"{cents / 100:.2f} dollars", f"USD {cents / 100:.2f}"]
    return [*ways, f"{whole} dollars and {part} cents", f"{in_words(whole)} dollars and {in_words(part)} cents"]


def dates(days):
    day = date(1950, 1, 1) + timedelta(days)
    ordinal = num2words(day.day, to="ordinal")
    ways = [str(day), f"{day:%m/%d/%Y}", f"{day:%B} {day.day}, {day.year}", f"{day.day} {day:%b %Y}"]
    return [*ways, f"the {ordinal} of {day:%B}, {num2words(day.year, to='year').replace('oh-', 'oh ')}"]


def times(minutes):
    hour, minute = divmod(minutes % 1440, 60)
    half = "am" if hour < 12 else "pm"
    said = f"oh {in_words(minute)}" if 0 < minute < 10 else in_words(minute).replace("zero", "o'clock")
    short = hour % 12 or 12
    ways = [
        f"{short}:{minute:02} {half.upper()}",
        f"{short}.{minute:02}{half}",
        f"{in_words(short)} {said} {half[0]}.m.",
    ]
    return ways if hour in (10, 11, 12) else [f"{hour:02}:{minute:02}", *ways]


def quantities(number):
    return [f"{number} GB", f"{number}GB", f"{number:,}.0 gigabytes", f"{in_words(number)} gigs"]


def ranges(low):
    return [f"{low}-{low + 2} days", f"{low} to {low + 2} days", f"between {in_words(low)} and {low + 2} days"]


def phones(number):
    digits = f"555{2_000_000 + number}"
    parts = (digits[:3], digits[3:6], digits[6:])
    return ["-".join(parts), digits, "+1 ({}) {}-{}".format(*parts), " ".join(in_words(digit) for digit in digits)]


def identifiers(number):
    digits = f"{number:07}"
    return [f"#W{digits}", f"W-{digits[:3]}-{digits[3:]}", "w, " + " ".join(in_words(digit) for digit in digits)]


KINDS = [amounts, dates, times, quantities, ranges, phones, identifiers]
SENTENCES = st.sampled_from(["{}", "It is {}.", "Right, {}, thank you.", "**{}**\n"])


@given(st.sampled_from(KINDS), st.integers(1, 40_000), SENTENCES)
def test_a_value_matches_itself_in_each_of_its_usual_forms(ways, number, sentence):
    for value in ways(number):
        for other in ways(number):
            assert was_heard(value, sentence.format(other)), (value, other)


@given(st.sampled_from(KINDS), st.integers(1, 40_000), st.sampled_from([1, 10, 60, 100, 365, 720]), SENTENCES)
def test_it_never_matches_a_neighbour(ways, number, step, sentence):
    for value in ways(number):
        for other in ways(number + step):
            assert not was_heard(value, sentence.format(other)), (value, other)
            assert not was_heard(other, sentence.format(value)), (other, value)


@given(st.integers(1, 12), st.integers(10, 28), SENTENCES)
def test_nor_the_same_digits_in_a_value_of_another_type(first, second, sentence):
    values = [f"${first}.{second}", f"€{first}.{second}", f"{first}:{second} PM", f"{first}/{second}/2025"]
    values += [f"{first}.{second} GB", f"{first}.{second}%", f"{first}-{second + 12} days", f"W{first}{second}"]
    for value in values:
        assert [other for other in values if was_heard(value, sentence.format(other))] == [value]


@pytest.mark.parametrize("whole_turn", [True, False])
def test_the_matcher_agrees_with_peoples_labels(whole_turn):
    agrees = []
    for call in json_lines("dialogues/eva-said-and-heard.jsonl"):
        for turn in call["labels"]:
            heard = dict(enumerate(call["transcription"])).get(turn["turn_id"], "")
            for entity in turn["entities"]:
                transcript = heard if whole_turn else entity["transcribed_value"]
                agrees.append(was_heard(entity["value"], transcript) == entity["correct"])
    assert len(agrees) == 282
    assert sum(agrees) / len(agrees) >= 0.968
