"""Find and run a plug-in's code.

A job names a plug-in and the checksum of its source, never a path. The code comes only from a file
that this process was given, an installed entry point, or a path in PLYWAVE_PUZZLE_PATH.
"""

import hashlib
import importlib.util
import linecache
import os
import re
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from plywave.common.files import atomic_write
from plywave.common.settings import read_settings
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.plugins.code import PluginCode, explaining_errors
from plywave.puzzles.syntax.text import MAX_FILE_BYTES

GROUP = "plywave.puzzles"

_loaded: dict[tuple[str, str], PluginCode] = {}
_one_at_a_time = threading.RLock()


def installed(name: str) -> Path | None:
    """The source of the module that an entry point names."""
    module = _installed_module(name)
    with suppress(ImportError):
        spec = importlib.util.find_spec(module) if module else None
        return Path(spec.origin) if spec and spec.origin else None
    return None


def from_file(path: Path, name: str | None = None, origin: Path | None = None) -> PluginCode:
    """Load a plug-in. `origin` is where a copy came from; its neighbours can then be imported."""
    name, source, origin = name or plain_name(path), _source(path), (origin or path).absolute()
    key = name, _version(source)
    with _one_at_a_time:
        if key not in _loaded:
            module_name = _installed_module(name) if installed(name) == path else None
            with explaining_errors(str(origin)):
                module = (
                    importlib.import_module(module_name) if module_name else _run(source, origin)
                )
            _loaded[key] = PluginCode(module, *key, str(origin), source)
        return _loaded[key]


def find(name: str, version: str) -> PluginCode:
    if code := _loaded.get((name, version)):
        return code
    others = []
    for path in _candidates(name):
        if (found := _version(_source(path))) == version:
            return from_file(path, name, _origin_of(path))
        others.append(found)
    if others:
        problem = f"has version {others[0]} of the plug-in {name!r}, but the job needs {version}"
    else:
        problem = f"lacks the plug-in {name!r}; install it, or name its file in PLYWAVE_PUZZLE_PATH"
    raise PuzzleError(f"{socket.gethostname()}:{os.getpid()} {problem}")


def keep_copy(code: PluginCode, folder: Path) -> None:
    """Keep the source, so that this user's later commands can read the job once it changes."""
    copy = folder / code.version / f"{code.name}.py"
    copy.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(copy.with_suffix(".origin")) as file:
        file.write(os.fsencode(code.path))
    with atomic_write(copy) as file:
        file.write(code.source)


def load_copy(name: str, version: str, folder: Path) -> Path | None:
    """Load what `keep_copy` kept, if it did, and return its path."""
    is_plain = re.fullmatch(r"[\w-][\w.-]*", name) and re.fullmatch("[0-9a-f]+", version)
    copy = folder / version / f"{name}.py"
    if not (is_plain and copy.is_file() and _version(_source(copy)) == version):
        return None
    from_file(copy, name, _origin_of(copy))
    return copy


def plain_name(path: Path) -> str:
    return re.sub(r"[^\w-]", "_", path.stem)[:100]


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
    compiled = compile(source, filename, "exec", dont_inherit=True)
    lines = importlib.util.decode_source(source).splitlines(keepends=True)
    linecache.cache[filename] = (len(source), None, lines, filename)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that it hides nothing of ours
    exec(compiled, vars(module))
    return module
