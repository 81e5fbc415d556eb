"""Write a file for the user: whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from plywave.common.errors import InputError

FileName = str | os.PathLike[str]


def write(name: FileName, data: bytes) -> None:
    with writing(name) as file:
        file.write(data)


@contextmanager
def writing(name: FileName) -> Iterator[BinaryIO]:
    try:
        path = Path(name).resolve()
        if Path(name).exists() and not Path(name).is_file():  # a pipe or a terminal
            with Path(name).open("wb") as file:
                yield file
            return
        draft = path.with_name(f".plywave-{os.urandom(4).hex()}")
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {(error.strerror or '').lower()}") from None
