"""Turn the bytes that people save into clean text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE, lookup
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from plywave.common.checks import CONTROL
from plywave.puzzles.errors import Place, PuzzleError

MAX_FILE_BYTES = 8 * 2**20
MAX_BYTES = 256 * 1024  # of one puzzle
MAX_LINE = 2000  # the TOML parser is quadratic in the length of a dotted key

_FENCE = re.compile(r"\s*```\w*\s*|sep=.")  # from Markdown, and from Excel
_PASTED = str.maketrans(
    {"\ufeff": "", "\u200b": "", "\xa0": " ", "\u202f": " ", "\u3000": " ", "\u2212": "-"}
)


def read_text(stream: BinaryIO, origin: str) -> str:
    data = stream.read(MAX_FILE_BYTES + 1)
    _check_size(len(data), origin)
    if data in (BOM_UTF16_LE, BOM_UTF16_BE):  # bs4 would log a failure for these
        return ""
    if not re.match(rb"\s*<\?xml", data):  # most files, with no slow import
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from bs4.dammit import EncodingDetector, UnicodeDammit

    # Past this list bs4 asks any installed detector, and those garble short Windows-1252 files.
    # Latin-1 decodes any bytes, and `clean_lines` refuses those that are no text.
    declared = _meant_by(EncodingDetector.find_declared_encoding(data))
    encodings = [declared, "utf-8", "cp1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def _meant_by(declared: str | None) -> str:
    """The encoding that an XML declaration stands for, as browsers take it.

    Latin-1 means Windows-1252. One that would garble the declaration, as UTF-16 would, is false.
    """
    with suppress(LookupError, ValueError):
        if declared and b"<?xml ".decode(declared) == "<?xml ":
            return "cp1252" if lookup(declared).name == "iso8859-1" else declared
    return "utf-8"


def plain_lines(text: str, origin: str) -> list[str]:
    """The lines as their writer saw them, whichever way the file was saved."""
    _check_size(len(text), origin)
    # 0x1A ends the text files of some DOS tools.
    lines = re.split(r"\r*\n|\r", text.removeprefix("\ufeff").removesuffix("\x1a"))
    for number, line in enumerate(lines, 1):
        if control := CONTROL.search(line):
            raise PuzzleError.at(
                Place.of(origin, number, control.start() + 1),
                f"this is binary data, not text "
                f"(character {ord(control.group()):#04x}); save the puzzle as UTF-8 text",
            )
    return lines


def clean_lines(text: str, origin: str) -> list[str]:
    """The plain lines, less what pasting brings in."""
    lines = plain_lines(text.translate(_PASTED), origin)
    lines = ["" if _FENCE.fullmatch(line) else line for line in lines]
    if not any(line.strip() for line in lines):
        raise PuzzleError.at(origin, "empty; expected a grid or a TOML puzzle")
    return lines


def without_remark(row: str) -> str:
    """Drop a comment after a grid's row. No spaced-out row has two different letters together."""
    mark = re.search(r"(?<=\S)\s+(#|//|; )", row)
    is_prose = mark and re.search(r"([^\W\d_])(?!\1)[^\W\d_]", row[mark.end() :])
    return row[: mark.start()] if mark and is_prose else row


def check_one_puzzle(lines: Sequence[str], origin: str, first: int = 1) -> None:
    if sum(map(len, lines)) > MAX_BYTES:
        raise PuzzleError.at(
            origin, f"too large for a puzzle; the limit is {MAX_BYTES // 1024} KiB"
        )
    for number, line in enumerate(lines, first):
        if len(line) > MAX_LINE:
            raise PuzzleError.at(
                Place.of(origin, number),
                f"the line is too long; the limit is {MAX_LINE} characters",
            )


def _check_size(size: int, origin: str) -> None:
    if size > MAX_FILE_BYTES:
        raise PuzzleError.at(origin, f"too large; the limit is {MAX_FILE_BYTES >> 20} MiB")
