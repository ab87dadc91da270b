"""A judge for stand-in servers."""

import json


def says_yes(asked):
    """Yes to every point, in the shape that the request's schema has."""
    points = asked.record["rule_on"]
    rulings = {number: {"reason": "Because.", "answer": _answer(point)} for number, point in points.items()}
    is_keyed = asked.schema and asked.schema["properties"].get("rulings", {}).get("type") != "array"
    listed = [{"point": int(number), **ruling} for number, ruling in rulings.items()]
    return json.dumps({"rulings": rulings if is_keyed else listed, "found": []})


def _answer(point):
    if "How many" in point["question"]:
        return 3
    return "no" if "put right" in point["question"] else "yes"
