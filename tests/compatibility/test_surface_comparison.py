"""The comparison itself: a removal or a change is reported, and an addition is not."""

import dataclasses
from typing import NamedTuple

import click
import pytest
from fastapi import FastAPI
from pydantic import create_model
from surface import commands, facts, manual, openapi, python


def misjudged(describe, before, added, broken):
    """The names of the additions that are reported, and of the breaks that are not."""

    def is_broken(after):
        return bool(facts.broken(describe(before), describe(after)))

    return [name for name, after in added.items() if is_broken(after)] + [
        name for name, after in broken.items() if not is_broken(after)
    ]


@pytest.mark.parametrize(
    ("current", "problems"),
    [
        ({"a": 1, "b": None}, []),
        ({"a": 1, "b": None, "c": 2}, []),
        ({"a": 1}, ["removed: b"]),
        ({"a": 2, "b": None}, ["changed: a was 1, and is 2"]),
        ({"a": 1.0, "b": None}, ["changed: a was 1, and is 1.0"]),
    ],
)
def test_facts(current, problems):
    assert facts.broken({"a": 1, "b": None}, current) == problems


def test_a_listed_break_is_let_pass():
    recorded = {"job $.levels[].cost": 1, "job $.levels[].states": 1, "job $.id": 1}
    assert facts.broken(recorded, {}, ["job $.levels[]*"]) == ["removed: job $.id"]


def test_only_the_names_in_the_manual_are_recorded():
    shown = ["plywave jobs --tag", "jobs --json $[].id", "Job.hint(after)", "a limit"]
    others = ["plywave jobs --kind", "jobs --json $[].secret", "Job.hint(before)"]
    code = "`jobs --tag --json` `id` `hint(after)`"
    assert list(manual.shown(dict.fromkeys(shown + others), code)) == shown


def test_commands():
    def group(*parameters, names=("run",)):
        return click.Group(commands=[click.Command(n, params=list(parameters)) for n in names])

    def size(*flags, **options):
        return click.Option(flags or ("--size", "-s"), **{"default": "1"} | options)

    file, more = click.Argument(["file"]), click.Argument(["more"], required=False)
    added = {
        "a command": group(file, size(), names=("run", "walk")),
        "a flag": group(file, size(), click.Option(["--new"])),
        "an alias": group(file, size("--size", "-s", "--bulk")),
        "an optional argument": group(file, more, size()),
        "an argument that became optional": group(click.Argument(["file"], required=False), size()),
        "another Python name": group(click.Argument(["path"]), size()),
    }
    broken = {
        "a renamed command": group(file, size(), names=("walk",)),
        "no flag": group(file),
        "no short form": group(file, size("--size")),
        "a short form that moved": group(file, size("--size"), size("--speed", "-s")),
        "no argument": group(size()),
        "a required argument": group(file, click.Argument(["more"]), size()),
        "a required flag": group(file, size(), click.Option(["--new"], required=True)),
        "another default": group(file, size(default="2")),
        "no value": group(file, size(is_flag=True)),
    }
    before = group(file, size())
    assert misjudged(lambda one: commands.describe(one, "tool"), before, added, broken) == []


def test_json():
    added = {"a field": {"id": 2, "levels": [{"cost": 1, "new": 0}], "new": None}}
    broken = {
        "no field": {"levels": [{"cost": 0}]},
        "no nested field": {"id": 1, "levels": [{}]},
        "another type": {"id": "1", "levels": [{"cost": 0}]},
        "sometimes null": {"id": 1, "levels": [{"cost": 0}, {"cost": None}]},
    }
    before = {"id": 1, "levels": [{"cost": 0}]}
    assert misjudged(lambda value: facts.shape("job", value), before, added, broken) == []


def describe_python(thing):
    return python.describe("thing", thing)


def test_signatures():
    added = {
        "a last parameter": lambda a, b=1, new=0, *, c=2: None,
        "a first default": lambda a=None, b=1, *, c=2: None,
        "a keyword": lambda a, b=1, *, new=0, c=2: None,
    }
    broken = {
        "no parameter": lambda a, b=1: None,
        "another name": lambda x, b=1, *, c=2: None,
        "another order": lambda a, new=0, b=1, *, c=2: None,
        "another default": lambda a, b=0, *, c=2: None,
        "another kind": lambda a, *, b=1, c=2: None,
        "a required keyword": lambda a, b=1, *, c=2, new: None,
    }
    assert misjudged(describe_python, lambda a, b=1, *, c=2: None, added, broken) == []


def test_classes():
    def record(fields, bases=(ValueError,), method="show"):
        methods = {method: lambda self: None}
        return dataclasses.make_dataclass("Record", list(fields), bases=bases, namespace=methods)

    broken = {
        "no field": record("a"),
        "no base": record("ab", bases=(Exception,)),
        "no method": record("ab", method="tell"),
    }
    added = {"a field": record("acb"), "another order": record("ba")}
    assert misjudged(describe_python, record("ab"), added, broken) == []

    class Single(NamedTuple):
        a: int

    class Pair(NamedTuple):
        a: int
        b: int

    assert misjudged(describe_python, Single, {}, {"a longer tuple": Pair}) == []


def test_routes():
    def api(path="/jobs", model="Body", **fields):
        def route(body):
            pass

        route.__annotations__["body"] = create_model(model, **fields)
        app = FastAPI()
        app.post(path)(route)
        return app.openapi()

    size = (int, 1)
    added = {"a field": api(size=size, new=(int, 0)), "a renamed model": api(model="B", size=size)}
    broken = {
        "another path": api("/tasks", size=size),
        "no field": api(),
        "another type": api(size=(str, 1)),
        "another default": api(size=(int, 2)),
        "a required field": api(size=size, new=(int, ...)),
    }
    assert misjudged(openapi.describe, api(size=size), added, broken) == []
