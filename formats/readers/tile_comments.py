"""Find the rows of tiles that begin like a comment: ;7;8 has a blank, and % 7 8 has a slip."""

import re
from collections.abc import Iterator

from plywave.formats.entries import Line, SourceText

_MARKED_ROW = re.compile(r"\s*(;(?=.)|[#%][\s,;|]+|[#%](?=\d+$))[\d\s,;|._*xXbB-]{1,200}")
_ROW = re.compile(r"[\d\s,;|._*xXbB-]{2,200}")
_MOST_ROWS = 16


def rows_among_comments(text: SourceText, lines: int | None = None) -> Iterator[Line]:
    """Such a row touches a grid, is as wide, and has tiles that the grid lacks."""
    marked = [line for line in text.numbered[:lines] if _MARKED_ROW.fullmatch(line[1])]
    content = dict(text.content[:lines]) if marked else {}
    for number, line in marked:
        cells = _cells(line)
        above, below = (_neighbours(content, number, way, len(cells)) for way in (-1, 1))
        tiles = set(filter(str.isdecimal, cells))
        # Boards may be stacked with no gap, so the rows on one side are enough.
        lacks_them = any(side and not side & tiles for side in (above, below))
        is_a_number = len(cells) == 2 and " " in line.strip() and not (above and below)
        if number not in content and tiles and lacks_them and not is_a_number:
            yield number, line


def _neighbours(content: dict[int, str], number: int, way: int, width: int) -> set[str]:
    """The cells of the rows of that width on one side of a line."""
    found = set()
    for distance in range(1, _MOST_ROWS):
        row = content.get(number + way * distance, "")
        if not _ROW.fullmatch(row) or len(_cells(row)) != width:
            break
        found |= set(_cells(row))
    return found


def _cells(row: str) -> list[str]:
    words = re.split(r"\s*[,;|]\s*|\s+", row.strip())
    return words if len(words) > 1 else list(words[0])
