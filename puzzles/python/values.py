"""Checksums of the values that a plug-in's functions use, by name.

The same files may give other values in another process: by chance, by the clock, from the
environment, or in the order of a set. Two processes search together only if theirs agree.
"""

import hashlib
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from plywave.native.references import outer_values, unwrapped, written_members
from plywave.puzzles.python.own_files import OwnFiles

Values = Mapping[str, str]

_PLAIN = {type(None), bool, int, float, bytes, bytearray, tuple, list, dict}
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"  # each has its own bytecode
_NOT_RULES = ("name", "unit", "budget", "strategy", "draw", "move_name", "colours", "keys")


def values_of(given: Mapping[str, Any], files: OwnFiles) -> dict[str, str]:
    """The checksum of each value that a puzzle uses, by name, starting from the names `given`.

    Code goes by names such as `f() in 3.12`.
    """
    walk = _Walk(files)
    for name in sorted(given.keys() - _NOT_RULES):
        walk.add(name, given[name])
    while walk.pending or walk.look_into_modules():
        if walk.pending:
            walk.look_into(walk.pending.popleft())
    # Two functions may have variables of the same name.
    return {name: _checksum(repr(sorted(own)).encode()) for name, own in walk.found.items()}


def first_difference(ours: Values, theirs: Values) -> str | None:
    """The name of the first value whose checksums differ, or None."""
    names = (name for name in sorted(ours.keys() & theirs.keys()) if ours[name] != theirs[name])
    return next((name.partition(" in ")[0] for name in names), None)


class _Walk:
    def __init__(self, files: OwnFiles) -> None:
        self.found: dict[str, set[str]] = {}
        self.pending: deque[Any] = deque()  # the plug-in's functions and classes
        self._files, self._folder = files, str(files.folder or "\0")
        self._modules: dict[str, ModuleType] = {}  # the plug-in's own
        self._words: set[str] = set()  # all that its code could mean an attribute by
        self._attributes_met: set[str] = set()
        self._met: dict[int, Any] = {}
        self._by_identity: dict[int, tuple[Any, str]] = {}  # many functions use one large table
        self._objects: dict[int, tuple[int, Any]] = {}  # within the value at hand

    def add(self, name: str, value: Any) -> None:
        if id(value) not in self._by_identity:
            self._objects = {}
            self._by_identity[id(value)] = value, self._checksum_of(value)
        self.found.setdefault(name, set()).add(self._by_identity[id(value)][1])

    def look_into(self, owner: FunctionType | type) -> None:
        if isinstance(owner, type):
            self.add(f"the bases of {owner.__name__}", owner.__bases__)
            for name, member in written_members(owner):
                self.add(f"{owner.__name__}.{name}", member)
            return
        self.add(f"{owner.__name__}() in {_PYTHON}", owner.__code__)
        self.add(f"{owner.__name__}()", (owner.__defaults__, owner.__kwdefaults__))
        for name, value in outer_values(owner).items():
            self.add(name, value)
        self._words |= (words := _words_in(owner.__code__))
        if words & {"environ", "getenv"}:
            for word in filter(str.isupper, words):
                self.add(f"environment variable {word}", os.environ.get(word))

    def look_into_modules(self) -> bool:
        """Add the attributes that any of the code names. Returns whether one was new."""
        new = {
            f"{name}.{word}": vars(module)[word]
            for name, module in sorted(self._modules.items())
            for word in sorted(self._words & vars(module).keys())
            if f"{name}.{word}" not in self._attributes_met and not word.startswith("__")
        }
        self._attributes_met |= new.keys()
        for name, value in new.items():
            self.add(name, value)
        return bool(new)

    def _checksum_of(self, value: Any) -> str:
        """A value's checksum.

        Pickle only walks the containers, at the speed of C, and nothing is ever unpickled.
        """
        checksum = hashlib.sha256()
        pickler = _Pickler(SimpleNamespace(write=checksum.update), protocol=5)
        pickler.fast, pickler.describe = True, self._describe  # equal values give equal bytes
        with suppress(RecursionError, ValueError):  # it contains itself
            pickler.dump(value)
        return checksum.hexdigest()

    def _describe(self, value: Any) -> Any:
        """A list to pickle in the value's place, or None if it is plain."""
        kind = type(value)
        if kind is dict and set(map(type, value)) == {str}:  # it may have been made from a set
            return ["dict", sorted(value.items())]
        if kind in _PLAIN:
            return None
        if kind is str:  # the plug-in's folder differs from machine to machine
            return [value[len(self._folder) :]] if value.startswith(self._folder) else None
        if isinstance(value, set | frozenset):
            is_flat = set(map(type, value)) in ({int}, {str})
            return ["set", sorted(value if is_flat else map(self._checksum_of_member, value))]
        return [kind.__name__, self._contents(unwrapped(value))]

    def _checksum_of_member(self, member: Any) -> str:
        outer, self._objects = self._objects, dict(self._objects)  # no order may show
        try:
            return self._checksum_of(member)
        finally:
            self._objects = outer

    def _contents(self, value: Any) -> Any:
        match value:
            case FunctionType() | type():
                if self._is_own(value) and id(value) not in self._met:
                    self._met[id(value)] = value
                    self.pending.append(value)
                return value.__name__
            case ModuleType():
                if self._is_own(value):
                    self._modules[value.__name__] = value
                return None
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case MethodType():
                return [value.__self__, value.__func__]
            case partial():
                return [value.func, value.args, value.keywords]
            case np.ndarray() if value.dtype.hasobject:
                return value.tolist()
            case np.ndarray():
                return [str(value.dtype), value.shape, _checksum(np.ascontiguousarray(value))]
            case Enum():
                return [type(value), value.name, value.value]
            case Number() | np.generic() | range() | slice() | str() | bytes():
                return repr(value)
            case PurePath():
                return str(value) if str(value).startswith(self._folder) else value.name
            case dict():
                return dict(value)
            case tuple() | list() | deque():
                return [type(value), *value]
        is_open = isinstance(value, SimpleNamespace) or self._is_own(type(value))
        return self._attributes(value) if is_open else None  # a library's object is opaque

    def _attributes(self, value: Any) -> Any:
        if id(value) in self._objects:
            return self._objects[id(value)][0]
        # Whether two equal values are one object is chance.
        if not any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1]):
            self._objects[id(value)] = len(self._objects), value
        return [type(value), object.__getstate__(value)]

    def _is_own(self, value: FunctionType | type | ModuleType) -> bool:
        name = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
        if name.partition(".")[0] == "plywave":
            return False
        if isinstance(value, FunctionType):
            return self._files.is_own(value.__code__.co_filename)
        module = value if isinstance(value, ModuleType) else sys.modules.get(name)
        if filename := vars(module).get("__file__") if module else None:
            return self._files.is_own(filename)
        return name.partition(".")[0] not in sys.stdlib_module_names


class _Pickler(pickle.Pickler):
    describe: Callable[[Any], Any]

    def persistent_id(self, value: Any) -> Any:
        return self.describe(value)


def _words_in(code: CodeType) -> set[str]:
    """The names that some code uses, and its texts that could be names."""
    texts = (one for one in code.co_consts if isinstance(one, str) and one.isidentifier())
    inner = (_words_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(texts, *inner)


def _checksum(data: Any) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
