"""The definition of a puzzle in Python: all that planning needs, from a sample of its states."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from plywave.common.job_spec import STRATEGIES
from plywave.common.wording import unknown
from plywave.puzzles.model.sampling import most_seconds, sample
from plywave.puzzles.python.behaviour import MOST_STATES, behaviour_of
from plywave.puzzles.python.code import PluginCode, abridged
from plywave.puzzles.python.file_contents import Sizes
from plywave.puzzles.python.forms import MAX_STATE_BYTES, form_of
from plywave.puzzles.syntax.document import Document

_SAMPLED = 2000
_SAMPLED_IF_COMPILED = 300  # their width is known, and plain Python would outlast the search
# A level's whole search may take less time than a full sample, so a glance serves if it can.
_GLANCED, _GLANCED_BEHAVIOUR = 100, 8
_STEADY_BYTES = 4  # a state that outgrows the start by more calls for the full sample


def definition_of(code: PluginCode, sizes: Sizes) -> dict[str, Any]:
    keys = ("name", "unit", "budget", "reversible", "weighted", "state_bytes")
    values = {key: code.names[key] for key in keys if code.names.get(key) is not None}
    origin, form = code.origin, form_of(code)
    given, start = Document(values, origin.label), form.plain(code.names["start"])
    most_moves, has_costs, widest = 1, False, 0

    def neighbours(state: Any) -> list[Any]:
        nonlocal most_moves, has_costs, widest
        widest = max(widest, size := len(form.bytes_of(state)))
        moves = code.moves(state) if size <= MAX_STATE_BYTES // 2 else []
        if state is start and moves and len(moves) != len(code.moves(state)):
            raise code.error(
                f"moves is not deterministic: it differs for {abridged(state)} when asked twice"
            )
        most_moves, has_costs = max(most_moves, len(moves)), has_costs or 3 in map(len, moves)
        return [form.plain(move[1]) for move in moves]

    count, sampled = _GLANCED, []
    with suppress(TypeError):  # a state has no hash
        sampled = list(sample(start, neighbours, lambda one: one, count)) if origin.level else []
    if not sampled or widest > len(form.bytes_of(start)) + _STEADY_BYTES:
        count = _SAMPLED_IF_COMPILED if code.is_compiled else _SAMPLED
        sampled = list(sample(start, neighbours, form.bytes_of, count))
    watched = min(len(sampled), _GLANCED_BEHAVIOUR if origin.level else MOST_STATES)
    code.is_small = len(sampled) < count // 2 and most_seconds.get() == math.inf
    size = given.values.get("state_bytes", min(2 * widest + 16, MAX_STATE_BYTES))
    size = given.whole(size, "state_bytes", (1, MAX_STATE_BYTES), "state_bytes")
    name = sized_name(origin.name, sizes) if origin.path else "Your puzzle"
    definition = {
        "name": given.label(given.values.get("name", name), "the name", "name"),
        "plugin": origin.name,
        "version": origin.version,
        "file": origin.path and ascii(Path(origin.path).name)[1:-1],
        "sizes": list(sizes),
        "words": -(-(widest if form.has_fixed_width else size) // 8),
        "max_moves": most_moves,
        "weighted": given.flag("weighted", has_costs),
        "reversible": given.flag("reversible"),
        "effort": 1 if code.has("expand") or code.is_compiled else 64,
        "offers": list(filter(code.has, ("lower_bound", "goal_states", "canonical"))),
        "values": code.values,
        "behaviour": list(behaviour_of(code, watched)),
    }
    if origin.level:
        definition |= {"level": origin.level.text, "level_label": origin.level.label}
    if isinstance(strategy := code.names.get("strategy"), str) and strategy != "auto":
        if strategy not in STRATEGIES:
            raise code.error(unknown("strategy", strategy, STRATEGIES))
        definition["strategy"] = strategy
    unit = given.values.get("unit", "point" if definition["weighted"] else "move")
    definition["unit"] = given.label(unit, "the unit", "unit")
    if "budget" in given.values:
        definition["budget"] = given.budget(given.values["budget"], 0)
    return definition


def sized_name(name: str, sizes: Sizes) -> str:
    return f"{name}:{'x'.join(map(str, sizes))}" if sizes else name
