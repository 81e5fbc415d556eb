"""Change one mark of a file, or add one line: the result is the new file's meaning, or a refusal.

The meaning comes from the cells before they are written, by rules that share nothing with plywave.
"""

import re
from collections import Counter
from itertools import permutations, product
from random import Random
from typing import NamedTuple

import pytest

from plywave.formats import readers
from plywave.puzzles.errors import PuzzleError

from support import written_forms
from support.written_forms import lines

pytestmark = pytest.mark.quick

SEEDS = 12
MARKS = "0123456789ABXZaxo.#*@$+_-?%!;/:="
PROSE = ["Made for the club", "; a remark", "// a remark", ""]
DATA = ["metric: step", "budget = 3", "depth: 44", "--goal hole-first", "41 42 43", "77", "40, 41"]


def squares_by_mark(grid, ignored):
    found = {}
    for r, row in enumerate(grid):
        for c, mark in enumerate(row):
            if mark not in ignored:
                found.setdefault(mark, set()).add((r, c))
    return found


def rectangle(squares):
    """Its height and width, or None if the squares make none."""
    height, width = (max(axis) - min(axis) + 1 for axis in zip(*squares, strict=True))
    return (height, width) if height * width == len(squares) else None


def tiles_mean(grid):
    """Beside a separator, another one leaves a blank, which is a hole too."""
    cells = ["0" if cell in "_.*xX-B;/" else cell for row in grid for cell in row]
    if "0" not in cells:
        cells = ["0" if cell == str(len(cells)) else cell for cell in cells]
    if sorted(cells) == sorted(map(str, range(len(cells)))):
        return len(grid[0]), tuple(map(int, cells))
    return None


def klotski_means(grid):
    """Each mark is a block; or with four marks at most, a shape, if only one choice fits."""
    blocks, shapes = squares_by_mark(grid, ".0#"), [(2, 2), (1, 2), (2, 1), (1, 1)]
    walls = squares_by_mark(grid, "").get("#", set())
    sizes = [rectangle(squares) for squares in blocks.values()]
    if len(grid) != 5 or any(not (m.isalnum() or m == "*") for m in blocks):
        return None
    if set(sizes) <= set(shapes) and sizes.count((2, 2)) == 1:
        return walls, set(map(frozenset, blocks.values()))
    cuts = []
    for chosen in permutations(shapes, len(blocks)):
        cut = [
            paved(squares, shape) for squares, shape in zip(blocks.values(), chosen, strict=True)
        ]
        if all(cut) and sum(len(block) == 4 for some in cut for block in some) == 1:
            cuts.append(set().union(*cut))
    return (walls, cuts[0]) if len(cuts) == 1 else None


def paved(squares, shape):
    left, blocks = set(squares), set()
    while left:
        top, side = min(left)
        block = frozenset(product(range(top, top + shape[0]), range(side, side + shape[1])))
        if not block <= left:
            return None
        left -= block
        blocks.add(block)
    return blocks


def rush_means(grid):
    cars, walls = squares_by_mark(grid, ".o0_x#"), squares_by_mark(grid, "")
    sizes = [rectangle(squares) for squares in cars.values()]
    if len(grid) != len(grid[0]) or not all(size and min(size) == 1 < max(size) for size in sizes):
        return None
    walls = walls.get("x", set()) | walls.get("#", set())
    return walls, set(map(frozenset, cars.values())), cars.get("A")


def sokoban_means(grid):
    rows = ["".join(row).translate(str.maketrans("-_B", "  *")) for row in grid]
    return tuple(row.rstrip() for row in rows) if set("".join(rows)) <= set("#@+$*. ") else None


def pegs_mean(grid):
    marks = squares_by_mark(grid, ["-1", "#", "-"])
    return (marks["1"], marks["0"]) if marks.keys() == {"0", "1"} else None


def cycles_mean(grid):
    """Each row is a generator of two cycles: its first two cells, and the others."""
    if not all(cell.isdecimal() and int(cell) for row in grid for cell in row):
        return None
    moves = []
    for row in ([*map(int, row)] for row in grid):
        if len(set(row)) < len(row):
            return None
        cycles = row[:2], row[2:]
        moves.append({a: b for c in cycles for a, b in zip(c, c[1:] + c[:1], strict=True)})
    return moves


def what_was_read(puzzle):
    if puzzle.kind == "tiles":
        return puzzle.width, puzzle.start
    if puzzle.kind == "sokoban":
        return tuple(puzzle.fields()["board"].splitlines())
    if puzzle.kind == "peg":
        return set(puzzle.start), set(puzzle.holes) - puzzle.start
    if puzzle.kind == "permutation":
        moves = (enumerate(one.sources) for one in puzzle.generators.values())
        return [{a + 1: b + 1 for b, a in move if a != b} for move in moves]
    board = puzzle.board
    walls = set(product(range(board.height), range(board.width))) - board.floor
    blocks = {frozenset(block.squares(block.start)) for block in board.blocks}
    if puzzle.kind == "rush":
        return walls, blocks, set(puzzle.red.squares(puzzle.red.start))
    return walls, blocks


def tile_cells(random, sizes=((3, 3), (4, 4), (2, 3), (4, 3), (3, 4))):
    height, width = random.choice(sizes)
    cells = random.sample([*map(str, range(height * width))], height * width)
    return [cells[at : at + width] for at in range(0, len(cells), width)]


def eight_cells(random):
    return tile_cells(random, [(3, 3)])


def klotski_cells(random):
    return list(map(list, written_forms.klotski(random)[0][0]["board"]))


def shape_cells(random):
    while True:
        blocks = squares_by_mark(grid := klotski_cells(random), ".")
        codes = {(2, 2): "4", (1, 2): "2", (2, 1): "3", (1, 1): "1"}
        grid = [[codes[rectangle(blocks[m])] if m in blocks else "0" for m in row] for row in grid]
        if klotski_means(grid):
            return grid


def rush_cells(random):
    cells = {(2, 0): "A", (2, 1): "A"}
    for label in "BCDEFGHIJ":
        corner, shape = divmod(random.randrange(36), 6), random.choice([(1, 2), (2, 1), (3, 1)])
        written_forms.place(cells, (6, 6), corner, shape, label)
    return list(map(list, written_forms.rows_of(cells, 6, 6, random.choice(".o"))))


def sokoban_cells(random):
    return list(map(list, written_forms.sokoban(random)[0][0]["board"]))


def peg_cells(random):
    grid = [["-1" if r in (0, 4) and c in (0, 4) else "1" for c in range(5)] for r in range(5)]
    for _ in range(2):
        grid[random.randrange(1, 4)][random.randrange(5)] = "0"
    return grid


def cycle_cells(random):
    return [list(map(str, random.sample(range(1, 9), 5))) for _ in range(2)]


def grid(separator="", above="", below=""):
    return lambda cells: above + lines(map(separator.join, cells)) + below


def one_line(separator, around="{}"):
    return lambda cells: around.format(separator.join(map(separator.join, cells))) + "\n"


def nested(cells):
    return "[" + ",\n ".join(f"[{', '.join(row)}]" for row in cells) + "]\n"


def gap(cells):
    written = [f"({','.join(row[:2])})({','.join(row[2:])})" for row in cells]
    return f"a := {written[0]};\nb := {written[1]};\nG := Group(a, b);\n"


class Form(NamedTuple):
    cells: object
    write: object
    meaning: object
    marks: str = MARKS


TOML = 'kind = "{}"\nboard = """\n'
FORMS = {
    "tiles": Form(tile_cells, grid(" "), tiles_mean),
    "tiles in CSV": Form(tile_cells, grid(",", "My tiles\n"), tiles_mean),
    "tiles as digits": Form(eight_cells, grid(), tiles_mean),
    "tiles in a line": Form(eight_cells, one_line(" "), tiles_mean),
    "nine digits": Form(eight_cells, one_line(""), tiles_mean),
    "tiles under a size": Form(eight_cells, grid(" ", "3\n"), tiles_mean),
    "tiles in lists": Form(tile_cells, nested, tiles_mean),
    "Klotski": Form(klotski_cells, grid(), klotski_means),
    "Klotski, spaced": Form(klotski_cells, grid(" ", "Easy\n"), klotski_means),
    "Klotski by shapes": Form(shape_cells, grid(" "), klotski_means),
    "Rush Hour": Form(rush_cells, grid(), rush_means),
    "Rush Hour, spaced": Form(rush_cells, grid(" ", "Card 1\n"), rush_means),
    "Rush Hour in a line": Form(rush_cells, one_line("", "12 {} 345"), rush_means),
    "Rush Hour in TOML": Form(rush_cells, grid("", TOML.format("rush"), '"""\n'), rush_means),
    "Sokoban": Form(sokoban_cells, grid("", "; 1\n"), sokoban_means),
    "pegs": Form(peg_cells, grid(" "), pegs_mean),
    "pegs in TOML": Form(peg_cells, grid(" ", TOML.format("peg"), '"""\n'), pegs_mean),
    "GAP": Form(cycle_cells, gap, cycles_mean),
}


def readings(text):
    """What each entry that is not refused was read as."""
    found = []
    try:
        entries = readers.read(text, "f")
    except PuzzleError:
        return []
    for entry in entries:
        try:
            found.append(what_was_read(entry.puzzle()))
        except PuzzleError:
            continue
    return found


@pytest.mark.parametrize("name", FORMS)
def test_with_one_mark_changed(name):
    form, outcomes = FORMS[name], Counter()
    for seed in range(SEEDS):
        cells = form.cells(random := Random(seed))
        assert readings(form.write(cells)) == [form.meaning(cells)], form.write(cells)
        for _ in range(12):
            changed = [list(row) for row in cells]
            row = random.choice(changed)
            own = [cell for line in cells for cell in line]
            row[random.randrange(len(row))] = random.choice(random.choice([MARKS, MARKS, own]))
            found = readings(text := form.write(changed))
            assert found in ([], [form.meaning(changed)]), text
            outcomes[bool(found)] += 1
    assert outcomes[False] > 0 < outcomes[True]


@pytest.mark.parametrize("name", FORMS)
def test_with_one_line_added(name):
    form = FORMS[name]
    for seed in range(SEEDS):
        cells = form.cells(random := Random(seed))
        rows = form.write(cells).splitlines()
        copies = [row for row in rows if not re.search("[a-np-z]{2}|^;|^3$", row)]
        for line in [
            *random.sample(PROSE, 2),
            *random.sample(DATA, 3),
            random.choice(copies or DATA),
        ]:
            at = random.randint(0, len(rows))
            text = lines([*rows[:at], line, *rows[at:]])
            found = readings(text)
            if line in PROSE or (line in rows and len(rows) == 1):
                assert all(one == form.meaning(cells) for one in found), text
            elif line in rows and name.startswith(("Sokoban", "pegs", "Rush Hour in TOML")):
                continue  # these may have any number of rows
            elif not (
                name == "Sokoban" and line in ("77", "depth: 44")
            ):  # notes, by its specification
                assert not found or ("budget" in line and name.endswith(("TOML", "GAP"))), text
