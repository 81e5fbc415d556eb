"""A random valid puzzle is read back as itself, in each form and with any letters and digits."""

import re
from random import Random

import pytest

from plywave.formats import readers, sources
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.move_notation import notation_of
from plywave.puzzles.model.replay import replay

from support import written_forms

pytestmark = pytest.mark.quick


def essence(puzzle):
    """What makes it this puzzle, whatever its letters, its names and its usual metric."""
    if puzzle.kind == "permutation":
        return [generator.sources for generator in puzzle.generators.values()]
    if puzzle.kind in ("blocks", "rush"):
        board = puzzle.board
        blocks = {(block.start, block.shape, block.role) for block in board.blocks}
        return puzzle.kind, board.floor, blocks
    return puzzle.kind, puzzle.fields()


@pytest.mark.parametrize("family", written_forms.FAMILIES)
def test_each_form_is_read_back(family):
    for seed in range(30):
        random = Random(seed)
        for keys, forms in family(random):
            meant = essence(sources.load(keys))
            for form, text in forms.items():
                titled = random.choice(written_forms.TITLES) + text
                [entry] = readers.read(titled, f"{form}, seed {seed}")
                assert essence(entry.puzzle()) == meant, titled


@pytest.mark.parametrize(
    "family", [f for f in written_forms.FAMILIES if f.__name__ != "permutation"]
)
def test_each_form_is_read_back_from_a_collection(family):
    for seed in range(10):
        random = Random(seed)
        for group in zip(*(family(random) for _ in range(3)), strict=True):
            meant = [essence(sources.load(keys)) for keys, _ in group]
            shared = set.intersection(*(set(forms) for _, forms in group))
            for form in sorted(shared - {"SLC", "table"}):  # these have one heading a file
                text = "\n".join(forms[form] for _, forms in group)
                entries = readers.read(text, f"{form}, seed {seed}")
                assert [essence(entry.puzzle()) for entry in entries] == meant, text


@pytest.mark.parametrize(
    ("family", "form"),
    [
        *((written_forms.rush, form) for form in ("grid", "spaced", "arrow", "K")),
        *((written_forms.tiles, form) for form in ("grid", "size", "rows and columns")),
        (written_forms.sokoban, "XSB"),
    ],
)
def test_a_row_with_a_slip_is_never_left_out(family, form):
    for seed in range(10):
        random = Random(seed)
        rows = family(random)[0][1].get(form, "").splitlines()
        for at, row in enumerate(rows):
            cells = list(re.finditer(r"-?\d+|[^\s,;|>]", row))
            for cell in (cells[0], random.choice(cells)) if len(cells) > 2 else ():
                spoilt = row[: cell.start()] + random.choice("%?!") + row[cell.end() :]
                text = written_forms.lines([*rows[:at], spoilt, *rows[at + 1 :]])
                with pytest.raises(PuzzleError):
                    [entry.puzzle() for entry in readers.read(text, form)]


@pytest.mark.parametrize("family", written_forms.FAMILIES)
def test_the_moves_that_plywave_prints_are_read_back(family):
    for seed in range(20):
        random = Random(seed)
        keys, _ = random.choice(family(random))
        metrics = list(sources.load(keys).metrics) or [None]
        puzzle = sources.load(keys, metric=random.choice(metrics))
        position, names = puzzle.start, []
        while len(names) < 20 and (moves := list(puzzle.moves(position))):
            name, _, position = random.choice(moves)
            names.append(name)
        for texts in (names, [", ".join(names)], [notation_of(puzzle).separator.join(names)]):
            played = replay(puzzle, texts)
            cost = sum(move.cost for move in played.path)
            assert (played.problem, played.end, cost) == (None, position, len(names)), texts
