"""Write a file for the user: whole or not at all, and never over one that is somebody's work.

The home has a receipt for each file that was written here. A file is replaced only if it still
matches its receipt, and by one of the same kind.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal

import msgspec

from plywave.common.errors import InputError, PlywaveError
from plywave.common.files import atomic_write
from plywave.common.settings import read_settings
from plywave.home.folder import create_home

FileName = str | os.PathLike[str]
Kind = Literal["an animation", "a board", "a chart", "an export", "a page", "a sheet"]


class _Receipt(msgspec.Struct):
    path: bytes
    kind: str
    checksum: str


def write(name: FileName, data: bytes, kind: Kind) -> None:
    with _as_input_errors(name):
        if holds(Path(name), data):
            _keep_receipt(Path(name).resolve(), kind)
            return
    with writing(name, kind) as file:
        file.write(data)


@contextmanager
def writing(name: FileName, kind: Kind) -> Iterator[IO[bytes]]:
    with _as_input_errors(name):
        path = Path(name)
        if path.exists() and not path.is_file():  # a pipe or a device, in which a ZIP cannot seek
            with TemporaryFile() as whole, path.open("wb") as stream:
                yield whole
                whole.seek(0)
                shutil.copyfileobj(whole, stream)
            return
        _refuse_to_destroy(name, kind)
        with atomic_write(path.resolve()) as file:
            yield file
            _refuse_to_destroy(name, kind)  # it may have been edited meanwhile
        _keep_receipt(path.resolve(), kind)


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def forget_removed() -> None:
    """Drop the receipts of files that are gone."""
    for place in read_settings().receipt_folder.glob("[0-9a-f]" * 32):
        with suppress(OSError):
            if (receipt := _read(place)) and not Path(os.fsdecode(receipt.path)).exists():
                place.unlink()


def _refuse_to_destroy(name: FileName, kind: Kind) -> None:
    path = Path(name).resolve()
    if not (path.exists() and path.stat().st_size):
        return
    receipt = _read(_place_of_receipt(path))
    if not receipt or receipt.kind != kind:
        trouble = f"exists, and is not {kind} that plywave wrote there"
    elif receipt.checksum != _checksum(path):
        trouble = "has been changed since plywave wrote it"
    else:
        return
    raise InputError(f"{name} {trouble}; choose another name, or remove it")


def _keep_receipt(path: Path, kind: Kind) -> None:
    """Record the checksum of a file that was just written.

    A failure is ignored: a file with no receipt is merely never replaced.
    """
    with suppress(OSError, PlywaveError):
        create_home(read_settings())
        (place := _place_of_receipt(path)).parent.mkdir(mode=0o700, exist_ok=True)
        place.write_bytes(msgspec.json.encode(_Receipt(bytes(path), kind, _checksum(path))))


def _place_of_receipt(path: Path) -> Path:
    return read_settings().receipt_folder / hashlib.sha256(bytes(path)).hexdigest()[:32]


def _read(place: Path) -> _Receipt | None:
    try:
        return msgspec.json.decode(place.read_bytes(), type=_Receipt)
    except (OSError, msgspec.DecodeError):
        return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _as_input_errors(name: FileName) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {(error.strerror or '').lower()}") from None
