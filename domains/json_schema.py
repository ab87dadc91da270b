"""A tool's parameters as plain JSON Schema, from the dialects that generators and other languages write."""

import re
from collections.abc import Callable, Iterator
from typing import Any, cast
from urllib.parse import unquote

Schema = dict[str, Any]
_OTHER_NAMES = {
    "object": ("dict", "hashmap", "hashtable", "map"),
    "array": ("list", "tuple", "arraylist", "set", "queue", "stack"),
    "string": ("str", "char"),
    "integer": ("int", "long", "short", "byte", "bigint"),
    "number": ("float", "double"),
    "boolean": ("bool",),
    "null": (),
}
_JSON_TYPES = {name: kind for kind, others in _OTHER_NAMES.items() for name in (kind, *others)}
_HOLD_ONE = ("items", "additionalProperties", "not", "if", "then", "else")
_HOLD_SEVERAL = ("allOf", "anyOf", "oneOf", "prefixItems")
_HOLD_NAMED = ("properties", "patternProperties", "$defs", "definitions")
_MOST_REFERENCES = 20


def with_json_types(schema: Any) -> Any:
    """With JSON's names for types. A type that has none, such as `any`, is left open."""
    return _changed_throughout(schema, _with_json_type)


def as_plain_object(schema: Schema) -> Schema:
    """With all its properties at the top, where providers and mmtau look for them, and `nullable` as a type."""
    whole = _changed_throughout(schema, _with_null_as_type)
    return _flattened(whole, whole, _MOST_REFERENCES)


def dangling_references(schema: Schema) -> list[str]:
    """Each `$ref` that leads outside the schema, as those of an OpenAPI export do."""
    return [target for target in _references(schema) if _resolved(target, schema) is None]


def _changed_throughout(written: Any, change: Callable[[Schema], Schema]) -> Any:
    if not isinstance(written, dict):
        return written
    schema = dict(cast(Schema, written))
    for key, value in schema.items():
        if key in _HOLD_ONE:
            schema[key] = _changed_throughout(value, change)
        elif key in _HOLD_SEVERAL and isinstance(value, list):
            schema[key] = [_changed_throughout(part, change) for part in cast(list[Any], value)]
        elif key in _HOLD_NAMED and isinstance(value, dict):
            schema[key] = {name: _changed_throughout(part, change) for name, part in cast(Schema, value).items()}
    return change(schema)


def _with_json_type(schema: Schema) -> Schema:
    written = schema.get("type")
    if not isinstance(written, str):
        return schema
    name = re.sub(r"<.*", "", written).strip().lower()
    if kind := _JSON_TYPES.get(name):
        return schema | {"type": kind}
    if not re.fullmatch(r"[\w.\[\]]*", name):  # no language's type, so it stays, to be refused
        return schema
    return {key: value for key, value in schema.items() if key != "type"}


def _with_null_as_type(schema: Schema) -> Schema:
    rest = {key: value for key, value in schema.items() if key != "nullable"}
    if schema.get("nullable") is not True:
        return schema
    if not isinstance(rest.get("type"), str):
        return {"anyOf": [rest, {"type": "null"}]}
    if "enum" in rest and None not in rest["enum"]:
        rest["enum"] = [*rest["enum"], None]
    return rest | {"type": list(dict.fromkeys([rest["type"], "null"]))}


def _flattened(schema: Schema, root: Schema, depth: int) -> Schema:
    """Alternatives stay, to be checked. Their properties are listed at the top too, with no demand on them."""
    if not depth or schema.keys().isdisjoint(("$ref", "allOf", "anyOf", "oneOf")):
        return schema
    flat: Schema = {"type": "object"} | {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
    referred = [_resolved(schema["$ref"], root)] if "$ref" in schema else []
    for part in _schemas([*referred, *schema.get("allOf", ())]):
        flat = _both(flat, _flattened(part, root, depth - 1))
    offered: dict[str, list[Any]] = {}
    for option in _schemas([*flat.get("oneOf", ()), *flat.get("anyOf", ())]):
        for name, part in _flattened(option, root, depth - 1).get("properties", {}).items():
            offered.setdefault(name, []).append(part)
    either = {name: parts[0] if len(parts) == 1 else {"anyOf": parts} for name, parts in offered.items()}
    return flat | {"properties": either | flat.get("properties", {})}


def _both(first: Schema, second: Schema) -> Schema:
    properties: Schema = dict(first.get("properties", {}))
    for name, part in second.get("properties", {}).items():
        properties[name] = {"allOf": [properties[name], part]} if properties.get(name, part) != part else part
    required = list(dict.fromkeys([*first.get("required", ()), *second.get("required", ())]))
    return second | first | {"properties": properties} | ({"required": required} if required else {})


def _schemas(parts: list[Any]) -> list[Schema]:
    return [cast(Schema, part) for part in parts if isinstance(part, dict)]


def _references(schema: Schema) -> Iterator[str]:
    found: list[Any] = []

    def note(part: Schema) -> Schema:
        found.append(part.get("$ref"))
        return part

    _changed_throughout(schema, note)
    return (str(target) for target in found if target is not None)


def _resolved(target: str, root: Schema) -> Any:
    place, *steps = unquote(target).split("/")
    found: Any = root if place == "#" else None
    for step in steps:
        children: Any = dict(enumerate(cast(list[Any], found))) if isinstance(found, list) else found
        by_name = (
            {str(key): child for key, child in cast(Schema, children).items()} if isinstance(children, dict) else {}
        )
        found = by_name.get(step.replace("~1", "/").replace("~0", "~"))
    return found
