"""Peg solitaire as a matrix: 1 for a peg, 0 for a hole, and -1 for what is off the board."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from plywave.formats.boards import Board, check_numbers, numbers_in
from plywave.formats.entries import Entry, name_key
from plywave.formats.prose import RULE, is_title
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.syntax.grids import split_items

_NO_CELL = re.compile(r"^\s*\w+\s*=\s*(?=\[)|(?<=\d)\.0\b")  # a name, or a spreadsheet's .0
_MARKS = ("-1", "0", "1")


def resembles(text: SourceText) -> bool:
    rows = (split_items(line) for _, line in _lines(text.sample) if _is_row(line))
    counts = Counter(cell for row in rows for cell in row)
    slips = counts.total() - sum(counts[mark] for mark in _MARKS)
    return counts["-1"] > 1 and counts["1"] > 2 and slips < 2


def read(text: SourceText) -> Iterator[Entry]:
    lines = _lines(text.content)
    text.refuse_settings(line for line in lines if not numbers_in(line.text))
    places = [at for at, line in enumerate(lines) if _is_row(line.text)]
    if not places:
        return
    rows = lines[places[0] : places[-1] + 1]
    gaps = [below.number - above.number for above, below in pairwise(rows)]
    least = min(gaps, default=1)
    wide = [at for at, gap in enumerate(gaps, 1) if gap > least]
    if wide and wide[0] > 1 and len(rows) % wide[0] == 0:  # parts of one height
        raise text.error(
            rows[wide[0]], 'a second board; write kind = "peg", board and goal in TOML'
        )
    numbers = [line for line in lines if numbers_in(line.text)]
    check_numbers(text, Board("", numbers, rows, rows), len(rows), len(split_items(rows[0].text)))
    title = lines[0].text if is_title(lines[0].text) else ""
    keys = {"kind": "peg", **name_key(title), "board": list(map(text.row, rows))}
    yield text.entry(rows, lambda: keys)


def _is_row(line: str) -> bool:
    return not (is_title(line) or numbers_in(line))


def _lines(lines: list[Line]) -> list[Line]:
    bare = (Line(n, _NO_CELL.sub(lambda found: " " * len(found[0]), line)) for n, line in lines)
    return [line for line in bare if not RULE.fullmatch(line.text)]
