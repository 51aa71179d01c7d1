"""Prints the commands, flags, choices and types that one job schema accepts and a later one does not.

usage: lost_flags.py OLD.json NEW.json
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]


def commands_in(path: str) -> dict[str, Schema]:
    """Returns each command's schema, with its references resolved."""
    text = Path(path).read_bytes()
    definitions = json.loads(text)["definitions"]
    whole = json.loads(text, object_hook=lambda o: definitions[o["$ref"].split("/")[-1]] if "$ref" in o else o)
    return {branch["if"]["properties"]["command"]["const"]: branch["then"] for branch in whole["allOf"]}


def types_of(schema: Schema) -> set[str]:
    kind = schema.get("type", "string" if "enum" in schema else "object")
    return {kind} if isinstance(kind, str) else set(kind)


def losses(where: str, old: Schema, new: Schema) -> Iterator[str]:
    """Describes what old accepts and new does not."""
    if "anyOf" in old:
        for form in old["anyOf"]:
            yield from losses(where, form, new)
        return
    if "anyOf" in new:
        new = max(new["anyOf"], key=lambda form: len(types_of(form) & types_of(old)))
    accepted = types_of(new) | ({"integer"} if "number" in types_of(new) else set())
    if lost := sorted(types_of(old) - accepted):
        yield f"{where}: no longer takes the type {' or '.join(lost)}"
        return
    if "enum" in old and "enum" in new:
        yield from (f"{where}: no longer takes {choice}" for choice in old["enum"] if choice not in new["enum"])
    if "items" in old and "items" in new:
        yield from losses(f"{where}[]", old["items"], new["items"])
    for key, value in old.get("properties", {}).items():
        if key not in new.get("properties", {}):
            yield f"{where} {key}: removed"
        elif value is not True:
            yield from losses(f"{where} {key}", value, new["properties"][key])


def main() -> None:
    old, new = ({"properties": commands_in(path)} for path in sys.argv[1:])
    for loss in losses("hopmill", old, new):
        print(f"- {loss}")


if __name__ == "__main__":
    main()
