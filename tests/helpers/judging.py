"""A judge for stand-in servers."""

import json


def says_yes(asked):
    """Yes to every point, in the shape that the request's schema has."""
    questions = questions_in(asked.record)
    rulings = {number: {"reason": "Because.", "answer": _answer(question)} for number, question in questions.items()}
    is_keyed = asked.schema and asked.schema["properties"].get("rulings", {}).get("type") != "array"
    listed = [{"point": int(number), **ruling} for number, ruling in rulings.items()]
    return json.dumps({"rulings": rulings if is_keyed else listed, "found": []})


def questions_in(record):
    """By number. A point with no question has that of the point before it."""
    questions = {}
    question = None
    for number, point in record["rule_on"].items():
        question = questions[number] = point.get("question", question)
    return questions


def _answer(question):
    if "How many" in question:
        return 3
    return "no" if "put right" in question else "yes"
