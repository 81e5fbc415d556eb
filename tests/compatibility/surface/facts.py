"""A surface is a flat dictionary of facts. A later version may add keys, but must keep these."""

import json
import re
import tomllib
from collections import defaultdict
from pathlib import Path

RELEASES = Path(__file__).parents[1] / "releases"
BREAKS = tomllib.loads(RELEASES.with_name("breaks.toml").read_text())
JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
# Whether there is something to say is a matter of wording, which is not promised.
REMARKS = ("message", "note", "reason")


def releases():
    return sorted(path for path in RELEASES.iterdir() if path.is_dir())


def read(path):
    return json.loads(path.read_text())


def write(path, facts):
    """One fact a line, so that two releases can be compared with diff."""
    lines = (f"  {json.dumps(key)}: {json.dumps(facts[key])}" for key in sorted(facts))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def matches(key, pattern):
    """Only * is special, since keys hold brackets and question marks."""
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), key))


def broken(recorded, current, given_up=()):
    """A line for each recorded fact that no longer holds, unless it was given up."""
    problems = []
    for key, value in recorded.items():
        if any(matches(key, pattern) for pattern in given_up):
            continue
        # As text, since Python takes 1, 1.0 and True to be equal.
        was, now = json.dumps(value), json.dumps(current.get(key))
        if key not in current:
            problems.append(f"removed: {key}")
        elif now != was and not _asks_less(key, value, current[key]):
            problems.append(f"changed: {key} was {was}, and is {now}")
    return problems


def _asks_less(key, was, now):
    """Whether the change is only that something may now be left out."""
    if key.endswith(" requires"):
        return set(now) <= set(was)
    return key.endswith(")") and isinstance(now, str) and now.startswith(f"{was}, default ")


def joined(pairs):
    """Facts from (field, type) pairs, where a field may have several types."""
    types = defaultdict(set)
    for field, name in pairs:
        types[field].add(name)
    return {field: " or ".join(sorted(names)) for field, names in types.items()}


def shape(label, value):
    """The type of every field of a JSON value, however deep."""
    return joined(_fields(f"{label} $", value))


def _fields(path, value):
    yield path, JSON_TYPES[type(value)]
    if isinstance(value, list):
        for item in value:
            yield from _fields(f"{path}[]", item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name in REMARKS and isinstance(item, str | None):
                yield from ((f"{path}.{name}", "null"), (f"{path}.{name}", "string"))
            else:
                yield from _fields(f"{path}.{name}", item)
