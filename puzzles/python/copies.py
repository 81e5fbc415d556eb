"""Copies of a plug-in's files, so that this user's jobs outlive an edit."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from plywave.common.files import atomic_write
from plywave.puzzles.python.code import PluginCode
from plywave.puzzles.python.loading import ORIGIN_NOTE, Edition
from plywave.puzzles.python.own_files import checksum_of, is_beside

LARGEST_COPY = 64 * 2**20  # a job refuses to go on once a larger file has changed


def folder_name(code: PluginCode) -> str:
    """The name of the folder for a plug-in's copy.

    It covers the path and the other files too, since the same source may be in two folders, or in
    one with other neighbours.
    """
    whereabouts = repr((code.origin.path, sorted(code.files.checksums().items())))
    return f"{code.origin.version}-{hashlib.sha256(whereabouts.encode()).hexdigest()[:16]}"


def keep(code: PluginCode, edition: Edition, folder: Path) -> None:
    if code.origin.path is None:
        return
    main = folder / edition.copy / f"{code.origin.name}.py"
    main.parent.mkdir(parents=True, exist_ok=True)
    for path, (name, checksum, _) in code.files.read.items():
        if is_beside(name) and checksum_of(main.parent / name) != checksum:
            with suppress(FileNotFoundError):
                _copy(Path(path), main.parent / name)
    if main.is_file() and main.read_bytes() == code.origin.source:  # as for a second level
        return
    with atomic_write(main.with_suffix(ORIGIN_NOTE)) as file:
        file.write(os.fsencode(code.origin.path))
    with atomic_write(main) as file:
        file.write(code.origin.source)


def kept(edition: Edition, folder: Path) -> Path | None:
    """The copy of a job's main file, if this user has one."""
    if not all(re.fullmatch(r"[\w-][\w.-]*", name) for name in (edition.copy, edition.plugin)):
        return None
    main = folder / edition.copy / f"{edition.plugin}.py"
    return main if main.is_file() else None


def _copy(original: Path, copy: Path) -> None:
    if original.stat().st_size <= LARGEST_COPY:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with original.open("rb") as source, atomic_write(copy) as file:
            shutil.copyfileobj(source, file)
