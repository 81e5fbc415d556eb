"""The names in `plywave.__all__`: their signatures, fields, attributes and bases."""

import dataclasses
import inspect

import pytest
from surface.facts import REMARKS
from surface.homes import ALL, DECIMAL, KEPT, SOLVED

import plywave

# Members that other modules of plywave use, and that the manual does not show.
INTERNAL = {
    "Job": {"record", "stored", "brief_json", "check_graph", "export_to"},
    "Board": {"puzzle", "position", "of_state", "line", "picture", "as_file"},
    "Solution": {"path", "puzzle"},
    "Hint": {"board", "onward"},
}


def observe(cli):
    facts = {"__version__": type(plywave.__version__).__name__}
    for name in plywave.__all__:
        facts |= describe(name, getattr(plywave, name))
    for label, instance in _instances().items():
        facts |= attributes(label, instance)
    return facts | _options_of_resume()


def describe(name, thing):
    """Constructors are left out, since only plywave makes these objects."""
    if not inspect.isclass(thing):
        return {name: "function"} | _signature(name, thing) if callable(thing) else {name: "value"}
    facts = {name: "class"}
    for base in thing.__mro__[1:-1]:
        if base.__module__ == "builtins" or base.__name__ in plywave.__all__:
            facts[f"{name} is a {base.__name__}"] = True
    if issubclass(thing, tuple):  # one more field would break code that unpacks it
        facts[f"{name} fields"] = list(thing._fields)
    elif dataclasses.is_dataclass(thing):
        fields = _public(thing, (field.name for field in dataclasses.fields(thing)))
        facts |= {f"{name}.{field} is a field": True for field in fields}
    for member in _public(thing, dir(thing)):
        label, method = f"{name}.{member}", getattr(thing, member)
        if inspect.isfunction(method):
            facts |= {label: "method"} | _signature(label, method, skip=1)
    # Notebooks look for these.
    return facts | {f"{name} draws itself": True for m in dir(thing) if m.startswith("_repr_")}


def attributes(label, instance):
    """From a real object, since a class does not show those that its constructor sets."""
    values = {name: getattr(instance, name) for name in _public(type(instance), dir(instance))}
    return {
        f"{label}.{name}": "attribute" if name in REMARKS else type(value).__name__
        for name, value in values.items()
        if not callable(value)
    }


def _public(holder, names):
    internal = INTERNAL.get(holder.__name__, ())
    return [name for name in names if not name.startswith("_") and name not in internal]


def _signature(name, function, skip=0):
    """What **options takes is found by passing it; see keywords.py."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    facts, required = {}, []
    for place, parameter in enumerate(parameters, 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            continue
        usage = parameter.kind.description
        if parameter.kind is not parameter.KEYWORD_ONLY:
            usage += f" {place}"
        if parameter.default is not parameter.empty:
            usage += f", default {parameter.default!r}"
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            required.append(parameter.name)
        facts[f"{name}({parameter.name})"] = usage
    return facts | {f"{name} requires": required}


def _options_of_resume():
    """The job is looked for only once its options are accepted."""
    facts = {}
    for name in ("max_states", "memory", "time_limit", "workers"):
        with pytest.raises(plywave.InputError, match="no job"):
            plywave.resume(10**9, **{name: None})
        facts[f"resume({name})"] = "keyword-only, default None"
    return facts


def _instances():
    """A Worker and a JobError need a service; see test_released_settings.py."""
    job, table, reports = plywave.get_job(ALL), plywave.get_job(KEPT), []
    plywave.solve("zurg", fresh=True, progress=reports.append)
    return {
        "Job": job,
        "Job with decimal costs": plywave.get_job(DECIMAL),
        "Level": job.levels[0],
        "Solution": job.solution(),
        "Board": job.start,
        "Waypoint": plywave.get_job(SOLVED).must_pass()[0],
        "Hint": table.hint(),
        "Stats": table.stats(),
        "Progress": next(report for report in reports if report.phase == "searching"),
        "Verdict": plywave.verify("zurg", job.solution().moves),
        "Result": plywave.solve_many(["zurg"])[0],
        "Freed": plywave.gc(),
    }
