"""The cache key of a kernel's machine code: a hash of everything that the code depends on."""

import hashlib
import inspect
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import llvmlite
import numpy as np

from plywave.native.references import names_in, outer_values

_NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "CPU_NAME", "CPU_FEATURES")


def cache_key(function: object, parameters: object, machine: object) -> str:
    """A kernel's cache key. It covers `machine`, since unlike processors may share a folder."""
    settings = [os.environ.get(f"NUMBA_{name}") for name in _NUMBA_SETTINGS]
    everything = parameters, list(_inputs(function, set())), _compiler_version(), settings, machine
    return hashlib.sha256(repr(everything).encode()).hexdigest()[:20]


@cache
def _compiler_version() -> list[str]:
    """The versions of llvmlite, Numba and this package, found without the slow import of Numba."""
    numba = Path(str(getattr(find_spec("numba"), "origin", ""))).with_name("_version.py")
    own = sorted(Path(__file__).parent.rglob("*.py"))
    return [llvmlite.__version__, *map(_file_digest, [numba, *own])]


def _inputs(value: object, met: set[FunctionType]) -> Iterator[object]:
    """What Numba freezes into the code: each outside value that a function or its callees use."""
    if isinstance(value, FunctionType):
        yield value.__qualname__
        if value not in met and not value.__module__.startswith("numpy"):
            met.add(value)
            yield _file_digest(Path(inspect.getfile(value))), value.__code__.co_firstlineno
            for outer in _outer_values(value):
                yield from _inputs(outer, met)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, tuple):
        yield len(value)
        for item in value:
            yield from _inputs(item, met)
    else:
        yield value.__name__ if isinstance(value, ModuleType) else value


def _outer_values(function: FunctionType) -> list[Any]:
    values, names = list(outer_values(function).values()), sorted(names_in(function.__code__))
    modules = [vars(one) for one in values if isinstance(one, ModuleType) and one is not np]
    members = [module[name] for module in modules for name in names if name in module]
    return [*values, *members, function.__defaults__]


@cache
def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
