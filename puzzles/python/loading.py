"""Find and run a plug-in's code.

A job names a plug-in and the checksums of its files, never a path. The code comes only from a file
or a Puzzle that this process was given, a path in PLYWAVE_PUZZLE_PATH, an installed entry point, or
the games that come with plywave.
"""

import hashlib
import importlib.util
import linecache
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy as shallow_copy
from functools import lru_cache
from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from plywave.common.locks import fork_safe_lock
from plywave.common.settings import read_settings
from plywave.native.references import digest
from plywave.puzzles.errors import ChangedRulesError, MissingCodeError, PuzzleError
from plywave.puzzles.model.levels import Level
from plywave.puzzles.python import functions
from plywave.puzzles.python.behaviour import Behaviour, behaviour_of
from plywave.puzzles.python.code import Origin, PluginCode
from plywave.puzzles.python.file_contents import Loaded, Sizes, puzzle_in
from plywave.puzzles.python.own_files import OwnFiles, first_difference
from plywave.puzzles.python.position_files import Footer, footer_of
from plywave.puzzles.python.snapshot import snapshot
from plywave.puzzles.syntax.text import MAX_FILE_BYTES

GROUP = "plywave.puzzles"
GAMES = Path(__file__).parent.with_name("games")
ORIGIN_NOTE = ".origin"  # beside a copy of a plug-in, it holds the path of the original
_NO_FILE = "(functions)"  # no file gets this name
_LEVELS_KEPT = 256  # a server meets any number of them, and can run their rules again


class Edition(NamedTuple):
    """The rules that a job began with. Jobs that were stored with no files or values have none."""

    plugin: str
    version: str  # the checksum of its main file, or of its functions
    sizes: Sizes
    files: Mapping[str, str]  # the checksums of the others that it has read, by name
    values: Mapping[str, str]
    behaviour: Behaviour | None
    copy: str  # names the folder of its user's copy
    level: Level | None = None

    @property
    def key(self) -> str:
        values = sorted(self.values.items())
        return repr((self.plugin, self.copy, self.sizes, self.level, self.behaviour, values))


_loaded: dict[str, PluginCode] = {}  # by their editions' keys
_levels: dict[str, PluginCode] = {}  # the same for levels, from the oldest
_snapshots: dict[str, PluginCode] = {}  # of functions, by version
_users_own: dict[str, dict[str, Any]] = {}  # the same with the user's data, until they are searched
_one_at_a_time = fork_safe_lock()


def installed(name: str) -> Path | None:
    """The source of the module that an entry point names."""
    module = _installed_module(name)
    with suppress(ImportError):
        spec = importlib.util.find_spec(module) if module else None
        return Path(spec.origin) if spec and spec.origin else None
    return None


def from_file(path: Path, name: str | None = None, sizes: Sizes = ()) -> Loaded:
    """Run a file for a new job: always anew, since anything that it reads may have changed."""
    path, source = Path(os.path.normpath(path.absolute())), source_of(path)
    footer = footer_of(source, path.name)
    home = _home_among([path], footer, footer.files)
    return load(_origin(name or plain_name(path), source, home), sizes, footer.files)


def run_file(path: Path, name: str | None = None) -> tuple[Origin, OwnFiles, dict[str, Any]]:
    """Run a file for the names that it sets, and make no puzzle of it."""
    home = Path(os.path.normpath(path.absolute()))
    origin = _origin(name or plain_name(path), source_of(path), home)
    with _running(origin, {}) as (own, names):
        return origin, own, names


def load(origin: Origin, sizes: Sizes = (), files: Mapping[str, str] = {}) -> Loaded:
    """Each load runs the source afresh, so that no level sees what another left in a variable."""
    with _running(origin, files) as (own, names):
        return puzzle_in(names, origin, sizes, own)


def remember(edition: Edition, code: PluginCode) -> None:
    with _one_at_a_time:
        (_levels if edition.level else _loaded)[edition.key] = code
        if len(_levels) > _LEVELS_KEPT:
            del _levels[next(iter(_levels))]


def behaves_as(edition: Edition, code: PluginCode) -> bool:
    expected = edition.behaviour
    return not expected or behaviour_of(code, expected.states) == expected


def from_functions(puzzle: functions.Puzzle) -> PluginCode:
    names, files = snapshot(puzzle)
    origin = Origin(_NO_FILE, digest(sorted(names.items())), other_files=files)
    return PluginCode(names, origin, OwnFiles(None))


def keep_functions(puzzle: functions.Puzzle, code: PluginCode, edition: Edition) -> None:
    """Keep a Puzzle's functions where jobs can find them.

    They get copies of their data, unless other code must share that with them.
    """
    _users_own[edition.version], kept = code.names, shallow_copy(code)
    kept.names = snapshot(puzzle, copies_data=True).names
    _snapshots[edition.version] = code
    with suppress(PuzzleError):
        if behaves_as(edition, kept):
            _snapshots[edition.version] = kept


@contextmanager
def with_the_users_data(code: PluginCode) -> Iterator[PluginCode]:
    """Let new functions change the user's own lists for one search, and not the job's copies."""
    version, in_use = code.origin.version, shallow_copy(code)
    in_use.names = _users_own.pop(version, code.names)
    _snapshots[version] = in_use
    try:
        yield in_use
    finally:
        _snapshots[version] = code


def adopt(names: dict[str, Any], origin: Origin) -> PluginCode:
    """Let jobs find these functions by their version."""
    _snapshots[origin.version] = code = PluginCode(names, origin, OwnFiles(None))
    return code


def find(edition: Edition, copy: Path | None = None) -> PluginCode:
    """The code of a job. `copy` is this user's own copy of its main file."""
    with _one_at_a_time:
        if edition.plugin == _NO_FILE:
            code = _find_functions(edition)
        else:
            known = _levels if edition.level else _loaded
            code = known.get(edition.key) or _load_edition(edition, copy)
            if not code.files.fit(edition.files):
                code = _load_edition(edition, copy)
            remember(edition, code)
        code.files.expected |= edition.files
        return code


def provided(name: str) -> Iterator[Path]:
    """The files that any job may name: those of this machine's owner, and then our own."""
    yield from (path for path in _on_the_path() if plain_name(path) == name)
    if path := installed(name):
        yield path
    yield from (path for path in _games() if path.stem == name)


def all_provided() -> Iterator[tuple[str, Path]]:
    yield from ((plain_name(path), path) for path in _on_the_path())
    for entry in entry_points(group=GROUP):
        if path := installed(entry.name):
            yield entry.name, path
    yield from ((path.stem, path) for path in _games())


def plain_name(path: Path) -> str:
    return re.sub(r"[^\w-]", "_", path.stem)[:100]


def source_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PuzzleError(f"{path}: cannot be read: {error.strerror}") from None
    if len(source) > MAX_FILE_BYTES:
        raise PuzzleError(f"{path}: too large; the limit is {MAX_FILE_BYTES >> 20} MiB")
    return source


def _load_edition(edition: Edition, copy: Path | None) -> PluginCode:
    other_versions, refusals = [], []
    for path in chain([copy] if copy else [], provided(edition.plugin)):
        if (version := _version(source := source_of(path))) != edition.version:
            other_versions.append(version)
            continue
        footer = footer_of(source, path.name)
        try:
            home = _home_among([_original_of(path), path], footer, edition.files)
        except ChangedRulesError as error:
            refusals.append(error)
            continue
        origin = _origin(edition.plugin, source, home)._replace(level=edition.level)
        code = load(origin, edition.sizes, edition.files)
        if not isinstance(code, PluginCode):
            raise PuzzleError(f"{path.name}: its puzzle has no functions, but the job's had")
        return code
    if refusals:
        raise refusals[0]
    if other_versions:
        raise MissingCodeError(
            f"has version {other_versions[0]} of the plug-in {edition.plugin!r}, "
            f"but the job needs {edition.version}"
        )
    raise MissingCodeError(
        f"lacks the plug-in {edition.plugin!r}, version {edition.version}; "
        "install it, or name its file in PLYWAVE_PUZZLE_PATH"
    )


def _home_among(paths: list[Path], footer: Footer, files: Mapping[str, str]) -> Path:
    """The path to run the plug-in under: the first that has the job's files beside it."""
    paths = [path.absolute() for path in paths]
    paths += [Path(footer.folder, paths[0].name)] if footer.folder else []
    changed = []
    for path in paths:
        if not (name := first_difference(path.parent, files)):
            return path
        changed.append(name)
    raise ChangedRulesError.of_file(changed[-1 if footer.folder else 0])


def _origin(name: str, source: bytes, home: Path) -> Origin:
    return Origin(name, _version(source), str(home), source)


@contextmanager
def _running(origin: Origin, files: Mapping[str, str]) -> Iterator[tuple[OwnFiles, dict[str, Any]]]:
    """Run the file. What the caller then calls of it still counts as loading."""
    home, package = Path(str(origin.path)), ""
    own = OwnFiles(home, files)
    if module_name := _module_installed_at(origin.name, home):
        package = module_name if home.stem == "__init__" else module_name.rpartition(".")[0]
        own.package = home.parents[package.count(".")] if package else home
        own.paths = [] if package else own.paths
    with _one_at_a_time:
        importlib.invalidate_caches()
        own.activate()
        paths_before = list(sys.path)
        try:
            with origin.explaining_errors():
                names = vars(_run(origin.source, home, package))
            yield own, names
        finally:
            own.paths += [path for path in sys.path if path not in paths_before]
            own.check()


def _find_functions(edition: Edition) -> PluginCode:
    for puzzle in () if edition.version in _snapshots else list(functions.living):
        with suppress(PuzzleError):
            if (found := from_functions(puzzle)).origin.version == edition.version:
                keep_functions(puzzle, found, edition)
    if not (code := _snapshots.get(edition.version)):
        raise PuzzleError(
            "the puzzle was made of functions, which no job stores; in Python, make the same "
            "plywave.Puzzle again and then get the job, or search it anew"
        )
    for name, checksum in code.files.checksums().items():
        if edition.files.get(name, checksum) != checksum:
            raise ChangedRulesError.of_file(name)
    return code


def _on_the_path() -> Iterator[Path]:
    for part in filter(None, read_settings().puzzle_path.split(os.pathsep)):
        path = Path(part).expanduser()
        yield from sorted(path.glob("*.py")) if path.is_dir() else filter(Path.is_file, [path])


def _games() -> list[Path]:
    return sorted(GAMES.glob("[a-z]*.py"))


@lru_cache(64)  # each level asks, and listing the entry points is slow
def _module_installed_at(name: str, home: Path) -> str | None:
    return _installed_module(name) if installed(name) == home else None


def _installed_module(name: str) -> str | None:
    return next((entry.module for entry in entry_points(group=GROUP, name=name)), None)


def _original_of(path: Path) -> Path:
    note = path.with_suffix(ORIGIN_NOTE)
    return Path(os.fsdecode(note.read_bytes())) if note.is_file() else path


def _version(source: bytes) -> str:
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _run(source: bytes, path: Path, package: str) -> ModuleType:
    """Runs the very bytes whose checksum was taken, as `python FILE` would but for `__name__`."""
    module = ModuleType(f"plywave_puzzle_{_version(source)}")
    module.__file__, module.__package__ = str(path), package
    lines = importlib.util.decode_source(source).splitlines(keepends=True)
    linecache.cache[str(path)] = (len(source), None, lines, str(path))
    compiled = _compiled(source, str(path))
    sys.modules[module.__name__] = module
    exec(compiled, vars(module))
    return module


@lru_cache(4)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)
