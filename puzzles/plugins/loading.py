"""Find and run a plug-in's code.

A job names a plug-in and the checksum of its source, never a path. The code comes only from a file
or a Puzzle that this process was given, an installed entry point, or a path in PLYWAVE_PUZZLE_PATH.
"""

import hashlib
import importlib.util
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from plywave.common.files import atomic_write
from plywave.common.locks import fork_safe_lock
from plywave.common.settings import read_settings
from plywave.native.references import digest
from plywave.puzzles.errors import MissingCodeError, PuzzleError
from plywave.puzzles.plugins import functions
from plywave.puzzles.plugins.code import Origin, PluginCode
from plywave.puzzles.plugins.file_contents import Loaded, Sizes, puzzle_in
from plywave.puzzles.plugins.snapshot import snapshot
from plywave.puzzles.syntax.text import MAX_FILE_BYTES

GROUP = "plywave.puzzles"
_NO_FILE = "(functions)"  # no file gets this name

_loaded: dict[tuple[str, str], "_File"] = {}  # by name and version
_snapshots: dict[str, PluginCode] = {}  # of functions, by version
_one_at_a_time = fork_safe_lock()


class _File(NamedTuple):
    names: dict[str, Any]
    origin: Origin
    puzzles: dict[Sizes, Loaded]


def installed(name: str) -> Path | None:
    """The source of the module that an entry point names."""
    module = _installed_module(name)
    with suppress(ImportError):
        spec = importlib.util.find_spec(module) if module else None
        return Path(spec.origin) if spec and spec.origin else None
    return None


def from_file(path: Path, name: str | None = None, sizes: Sizes = ()) -> Loaded:
    return _made_by(_file(path, name or plain_name(path), path), sizes)


def from_functions(puzzle: functions.Puzzle) -> PluginCode:
    names, files = snapshot(puzzle)
    origin = Origin(_NO_FILE, digest(sorted(names.items())), other_files=files)
    _snapshots[origin.version] = code = PluginCode(names, origin)
    return code


def find(name: str, version: str, sizes: Sizes) -> PluginCode:
    """The code of a job."""
    if name == _NO_FILE:
        return _find_functions(version)
    file = _loaded.get((name, version)) or _find_file(name, version)
    if not isinstance(code := _made_by(file, sizes), PluginCode):
        raise file.origin.error("its puzzle has no functions, but the job's had")
    return code


def keep_copy(origin: Origin, folder: Path) -> None:
    """Keep the source, so that this user's later commands can read the job once it changes."""
    if origin.path is None:
        return
    copy = folder / origin.version / f"{origin.name}.py"
    copy.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(copy.with_suffix(".origin")) as file:
        file.write(os.fsencode(origin.path))
    with atomic_write(copy) as file:
        file.write(origin.source)


def load_copy(name: str, version: str, folder: Path) -> Path | None:
    """Load what `keep_copy` kept, if it did, and return its path."""
    is_plain = re.fullmatch(r"[\w-][\w.-]*", name) and re.fullmatch("[0-9a-f]+", version)
    copy = folder / version / f"{name}.py"
    if not (is_plain and copy.is_file() and _version(_source(copy)) == version):
        return None
    _file(copy, name, _origin_of(copy))
    return copy


def plain_name(path: Path) -> str:
    return re.sub(r"[^\w-]", "_", path.stem)[:100]


def _file(path: Path, name: str, home: Path) -> _File:
    """Run a plug-in. `home` is where a copy came from; its neighbours can then be imported."""
    source, home = _source(path), home.absolute()
    origin = Origin(name, _version(source), str(home), source)
    with _one_at_a_time:
        if (key := (name, origin.version)) not in _loaded:
            module_name = _installed_module(name) if installed(name) == path else None
            with origin.explaining_errors():
                module = importlib.import_module(module_name) if module_name else _run(source, home)
            _loaded[key] = _File(vars(module), origin, {})
        return _loaded[key]


def _made_by(file: _File, sizes: Sizes) -> Loaded:
    with _one_at_a_time:
        if sizes not in file.puzzles:
            file.puzzles[sizes] = puzzle_in(file.names, file.origin, sizes)
        return file.puzzles[sizes]


def _find_file(name: str, version: str) -> _File:
    others = []
    for path in _candidates(name):
        if (found := _version(_source(path))) == version:
            return _file(path, name, _origin_of(path))
        others.append(found)
    if others:
        problem = f"has version {others[0]} of the plug-in {name!r}, but the job needs {version}"
    else:
        problem = (
            f"lacks the plug-in {name!r}, version {version}; "
            "install it, or name its file in PLYWAVE_PUZZLE_PATH"
        )
    raise MissingCodeError(problem)


def _find_functions(version: str) -> PluginCode:
    for puzzle in () if version in _snapshots else list(functions.living):
        with suppress(PuzzleError):
            from_functions(puzzle)
    if not (code := _snapshots.get(version)):
        raise PuzzleError(
            "the puzzle was made of functions, which no job stores; in Python, make the same "
            "plywave.Puzzle again and then get the job, or search it anew"
        )
    return code


def _candidates(name: str) -> Iterator[Path]:
    if path := installed(name):
        yield path
    for part in filter(None, read_settings().puzzle_path.split(os.pathsep)):
        path = Path(part).expanduser()
        files = sorted(path.glob("*.py")) if path.is_dir() else filter(Path.is_file, [path])
        yield from (file for file in files if plain_name(file) == name)


def _installed_module(name: str) -> str | None:
    return next((entry.module for entry in entry_points(group=GROUP, name=name)), None)


def _origin_of(path: Path) -> Path:
    note = path.with_suffix(".origin")
    return Path(os.fsdecode(note.read_bytes())) if note.is_file() else path


def _source(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PuzzleError(f"{path}: cannot be read: {error.strerror}") from None
    if len(source) > MAX_FILE_BYTES:
        raise PuzzleError(f"{path}: too large; the limit is {MAX_FILE_BYTES >> 20} MiB")
    return source


def _version(source: bytes) -> str:
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _run(source: bytes, path: Path) -> ModuleType:
    """Runs the very bytes whose checksum was taken, as `python FILE` would but for `__name__`."""
    module = ModuleType(f"plywave_puzzle_{_version(source)}")
    module.__file__ = filename = str(path)
    lines = importlib.util.decode_source(source).splitlines(keepends=True)
    linecache.cache[filename] = (len(source), None, lines, filename)
    compiled = compile(source, filename, "exec", dont_inherit=True)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that it hides nothing of ours
    exec(compiled, vars(module))
    return module
