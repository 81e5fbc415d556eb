"""Write a file for the user: whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from plywave.common.errors import InputError
from plywave.common.files import atomic_write

FileName = str | os.PathLike[str]


def write(name: FileName, data: bytes) -> None:
    with writing(name) as file:
        file.write(data)


@contextmanager
def writing(name: FileName) -> Iterator[IO[bytes]]:
    try:
        path = Path(name)
        is_a_stream = path.exists() and not path.is_file()  # a pipe or a terminal
        with path.open("wb") if is_a_stream else atomic_write(path.resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {(error.strerror or '').lower()}") from None
