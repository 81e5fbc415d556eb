"""Build a pattern database once for each machine, and share it among that machine's workers."""

import hashlib
import io
import threading
from collections.abc import Callable
from functools import cache as memoised
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native import cache
from plywave.native.loader import first_use
from plywave.puzzles.model.bounds import Allowance

_KEPT = 4  # in this process, for later jobs
_LENGTH_BYTES = 8
_one_at_a_time = threading.Lock()


class Database(NamedTuple):
    table: NDArray[np.uint8]
    guide: dict[str, NDArray[Any]]  # the small arrays that say how to read it


class Recipe(NamedTuple):
    family: str  # its folder's name
    inputs: object  # its `repr` tells all that the database depends on
    build: Callable[[], Database]


_loaded: dict[str, Database] = {}


def database(allowance: Allowance, recipe_within: Callable[[int], Recipe]) -> Database:
    """The largest that is allowed, if it is at hand; or else the one that is worth building."""
    largest = recipe_within(allowance.most_bytes)
    with _one_at_a_time:
        if (found := _at_hand(_name(largest))) is None:
            found = _made(recipe_within(min(allowance.worth_bytes, allowance.most_bytes)))
    return found


def _made(recipe: Recipe) -> Database:
    if found := _at_hand(name := _name(recipe)):
        return found
    with first_use("building the pattern databases"), cache.building():
        if found := _at_hand(name):  # another process was building it
            return found
        built = recipe.build()
        cache.make_room_for_patterns(len(built.table))
        if not cache.write(name, built.table.data, _trailer(built)):
            return _keep(name, built)
    del built  # the file's copy is the one that other processes share
    return _at_hand(name) or _keep(name, recipe.build())


def _at_hand(name: str) -> Database | None:
    if name in _loaded:
        return _keep(name, _loaded.pop(name))
    if (data := cache.mapped(name)) is None:
        return None
    size = int.from_bytes(data[-_LENGTH_BYTES:])
    guide = dict(np.load(io.BytesIO(data[size:-_LENGTH_BYTES])))
    return _keep(name, Database(np.frombuffer(data[:size], np.uint8), guide))


def _keep(name: str, found: Database) -> Database:
    _loaded[name] = found
    if len(_loaded) > _KEPT:
        del _loaded[next(iter(_loaded))]
    return found


def _trailer(built: Database) -> bytes:
    guide = io.BytesIO()
    np.savez(guide, **built.guide)  # type: ignore[arg-type]
    return guide.getvalue() + len(built.table).to_bytes(_LENGTH_BYTES)


def _name(recipe: Recipe) -> str:
    inputs = hashlib.sha256(repr((recipe.inputs, _version(recipe.family))).encode())
    return f"{recipe.family}.{inputs.hexdigest()[:20]}{cache.PATTERNS}"


@memoised
def _version(family: str) -> bytes:
    """A checksum of the code that builds and reads the family's databases."""
    model = Path(__file__).parent
    shared = [model / f"{name}.py" for name in ("automaton", "distance_table", "pattern_cache")]
    own = sorted((model.parent / "families" / family / "bound").glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in shared + own)).digest()
