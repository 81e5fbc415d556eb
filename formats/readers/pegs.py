"""Peg solitaire as a matrix: 1 for a peg, 0 for a hole, and -1 for what is off the board."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from plywave.formats.entries import Entry, name_key
from plywave.formats.prose import RULE, is_title
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.syntax.grids import split_items

_NAME = re.compile(r"^\s*\w+\s*=\s*(?=\[)")
_MARKS = ("-1", "0", "1")


def resembles(text: SourceText) -> bool:
    rows = (split_items(line) for _, line in _lines(text.sample) if not is_title(line))
    counts = Counter(cell for row in rows for cell in row)
    slips = counts.total() - sum(counts[mark] for mark in _MARKS)
    return counts["-1"] > 1 and counts["1"] > 2 and slips < 2


def read(text: SourceText) -> Iterator[Entry]:
    lines = _lines(text.content)
    text.refuse_settings(lines)
    places = [at for at, line in enumerate(lines) if not is_title(line.text)]
    if not places:
        return
    rows = lines[places[0] : places[-1] + 1]
    spacing = min((below.number - above.number for above, below in pairwise(rows)), default=1)
    for above, below in pairwise(rows):
        if below.number - above.number > spacing:
            raise text.row(below).error(
                'a second board; write kind = "peg", board and goal in TOML'
            )
    title = lines[0].text if places[0] else ""
    keys = {"kind": "peg", **name_key(title), "board": list(map(text.row, rows))}
    yield text.entry(rows, lambda: keys)


def _lines(lines: list[Line]) -> list[Line]:
    bare = (Line(n, _NAME.sub(lambda name: " " * len(name[0]), line)) for n, line in lines)
    return [line for line in bare if not RULE.fullmatch(line.text)]
