"""The modules and data files that a plug-in reads. They are part of its rules.

Python's audit hook tells of each file that is opened, whenever that is. Plug-ins take turns in
`sys.modules`, so that each has its own modules, as they were when it imported them.
"""

import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import psutil

from plywave.puzzles.errors import ChangedRulesError

_OPENING_EVENTS = {"open", "sqlite3.connect", "ctypes.dlopen"}
_SYSTEM_FOLDERS = ("/etc/", "/proc/", "/sys/")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_ABSENT = "absent"  # the checksum of a file that was sought in vain
_NUMBAS_CACHE = (".nbi", ".nbc")

_active: "OwnFiles | None" = None
_ever_read: dict[str, object] = {}  # the stamps of all plug-ins' files, by path


class ReadFile(NamedTuple):
    name: str  # as a job knows it; see `OwnFiles.name_of`
    checksum: str
    stamp: object  # it differs once the file has been written to


class OwnFiles:
    """What one load of a plug-in has read, and may yet read."""

    def __init__(self, main: Path | None, expected: Mapping[str, str] = {}) -> None:
        """Begin with no file read. `expected` has the checksums of a job's files, by name."""
        self.main, self.folder = main, main and main.parent
        self.expected = dict(expected)
        self.read: dict[str, ReadFile] = {}  # by path
        self.package: Path | None = None  # of an installed plug-in, which lies among libraries
        self.paths = [str(main.parent)] if main else []  # what it needs in sys.path
        self._written: set[str] = set()
        self._modules: dict[str, ModuleType | None] = {}
        self._others_paths: list[str] = []
        self._refusal: ChangedRulesError | None = None

    def activate(self) -> None:
        """Put this plug-in's modules and paths in place. Call it before the plug-in's code runs."""
        global _active
        if _active is self:
            return
        _install()
        if _active:
            _active._put_away()
        _active, self._others_paths = self, list(sys.path)
        sys.path += [path for path in self.paths if path not in sys.path]  # last, to hide nothing
        sys.modules.update({name: one for name, one in self._modules.items() if one})

    def checksums(self) -> dict[str, str]:
        return {file.name: file.checksum for file in self.read.values()}

    def name_of(self, given: str) -> str:
        """A job's name for a file.

        It is `a/b` beside the plug-in, `./a/b` in the working folder, and `b#MARK` anywhere else.
        """
        path = Path(os.path.normpath(given))
        if not path.is_absolute():
            return f"./{path.as_posix()}"
        for folder in (self.folder, self.folder.resolve()) if self.folder else ():
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
        return f"{path.name}#{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"

    def fit(self, wanted: Mapping[str, str]) -> bool:
        """Whether these are the files of a job that names the `wanted` checksums."""
        known = self.expected | self.checksums()
        unchanged = {one.name for path, one in self.read.items() if _stamp(path) == one.stamp}
        return not self._refusal and all(
            wanted[name] == checksum if name in wanted else name in unchanged
            for name, checksum in known.items()
        )

    @property
    def are_rewritten(self) -> bool:
        """Whether the plug-in writes a file that it reads. Two processes must not do so at once."""
        return any(path in self.read and Path(path).exists() for path in self._written)

    def check(self) -> None:
        """Raise if the plug-in has read a file that is not the job's.

        Its code may have caught the first such error.
        """
        if self._refusal:
            raise self._refusal
        files = self.read.copy()
        edited = [p for p in files.keys() - self._written if _stamp(p) != files[p].stamp]
        # What it has read and closed is safe in its memory.
        still_open = {one.path for one in psutil.Process().open_files()} if edited else ()
        for path in edited:
            if os.path.realpath(path) in still_open:
                self._note(path, files[path].name)

    def is_own(self, filename: str) -> bool:
        is_in_package = self.package and Path(filename).is_relative_to(self.package)
        return bool(is_in_package) or not is_in_a_library(filename)

    def is_running(self, frame: FrameType | None) -> bool:
        """Whether that frame works for the plug-in, and not for plywave or for its caller."""
        is_own = is_in_its_file = False
        while frame:
            module, filename = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
            if module.startswith("plywave."):
                return is_own and module.startswith("plywave.puzzles.python.")
            if self.is_own(filename):
                is_own = True
                is_in_its_file |= module.startswith("plywave_puzzle_") or module in self._modules
            elif not is_own and frame.f_code.co_name == "<module>":  # a library being imported
                return False
            frame = frame.f_back
        return is_in_its_file and threading.current_thread() is not threading.main_thread()

    def opened(self, given: str, flags: int) -> None:
        if given.endswith(".pyc"):
            with suppress(ValueError):
                given = source_from_cache(given)
        path = os.path.abspath(given)  # noqa: PTH100 - it also takes out `..`
        is_within = self.folder and Path(path).is_relative_to(self.folder)
        is_ignored = path.startswith(_SYSTEM_FOLDERS) and not is_within
        if is_ignored or path.endswith(_NUMBAS_CACHE) or Path(path) == self.main:
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
            if path in self.read and self.read[path].checksum == _ABSENT:  # a cache, to be made
                del self.read[path]
        is_read = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        if is_read and (self.is_own(path) or self._is_beside(path)):
            self._note(path, self.name_of(given))

    def imported(self, name: str) -> None:
        """Note a module as the plug-in's own, unless the caller has imported its package."""
        package = name.rpartition(".")[0]
        if self.main and (not package or package in self._modules):
            self._modules[name] = None

    def _is_beside(self, path: str) -> bool:
        return bool(self.folder) and Path(path).parent == self.folder

    def _note(self, path: str, name: str) -> None:
        before, stamp = self.read.get(path), _stamp(path)
        if before and (before.stamp == stamp or path in self._written):
            return
        name = before.name if before else name
        if (checksum := checksum_of(Path(path))) is None:
            return  # the plug-in's own attempt will say why
        if checksum != (before.checksum if before else self.expected.get(name, checksum)):
            self._refusal = ChangedRulesError.of_file(name)
            raise self._refusal
        self.read[path], _ever_read[path] = ReadFile(name, checksum, stamp), stamp

    def _put_away(self) -> None:
        self._modules = {name: sys.modules.pop(name, None) for name in self._modules}
        if self.main:
            sys.path[:] = [p for p in sys.path if p in self._others_paths or p not in self.paths]


def is_beside(name: str) -> bool:
    """Whether a job's name for a file is a path within the plug-in's folder."""
    path = Path(name)
    return not ("#" in name or name.startswith("./") or path.anchor or ".." in path.parts)


def first_difference(folder: Path, wanted: Mapping[str, str]) -> str | None:
    """The name of a file beside a plug-in that the folder lacks, or has with other contents."""
    beside = filter(is_beside, wanted)
    return next((name for name in beside if checksum_of(folder / name) != wanted[name]), None)


def any_was_edited() -> bool:
    """Whether this process may hold the old contents of some plug-in's file."""
    return any(_stamp(path) != stamp for path, stamp in _ever_read.items())


def checksum_of(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if not path.exists():
            return _ABSENT
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None


def is_in_a_library(filename: str) -> bool:
    if filename.startswith(("<frozen ", _STANDARD_LIBRARY)):
        return True
    return any(f"{os.sep}{kind}-packages{os.sep}" in filename for kind in ("site", "dist"))


def _stamp(path: str) -> object:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


@cache
def _install() -> None:
    sys.addaudithook(_audit)
    sys.meta_path.insert(0, _Finder)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _OPENING_EVENTS or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    if (files := _active) and files.is_running(sys._getframe().f_back):
        path = os.fsdecode(arguments[0])
        if event == "sqlite3.connect" and path.startswith("file:"):
            path = unquote(urlsplit(path).path)
        if event == "open" or Path(path).is_file():  # else it is made, or is no file's name
            files.opened(path, arguments[2] if event == "open" else os.O_RDONLY)


class _Finder:
    """Finds the modules that are the active plug-in's own. Those beside it come first."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        files = _active
        if not files or name.partition(".")[0] == "plywave":
            return None
        if not files.is_running(sys._getframe().f_back):
            return None
        others = (one for one in sys.meta_path if one is not _Finder)
        spec = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if not spec or (spec.origin and not (spec.has_location and files.is_own(spec.origin))):
            return spec
        beside = None if path or not files.folder else PathFinder.find_spec(name, files.paths[:1])
        spec = beside if beside and beside.origin else spec
        if type(spec.loader) is SourceFileLoader:
            spec.loader = _FromSource(name, str(spec.origin))
            files.imported(name)
        elif spec.origin is None and all(map(files.is_own, spec.submodule_search_locations or ())):
            files.imported(name)  # a package with no __init__.py
        return spec


class _FromSource(SourceFileLoader):
    def path_stats(self, path: str) -> Mapping[str, Any]:
        """Raise, which turns off cached bytecode.

        That would miss an edit within the same second.
        """
        raise OSError
