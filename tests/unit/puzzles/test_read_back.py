"""A random valid puzzle is read back as itself, in each form and with any letters and digits."""

from random import Random

import pytest

from plywave.puzzles.input import formats, sources

from support import written_forms

pytestmark = pytest.mark.quick


def essence(puzzle):
    """What makes it this puzzle, whatever its letters, its names and its usual metric."""
    if puzzle.kind == "permutation":
        return [generator.sources for generator in puzzle.generators.values()]
    if puzzle.kind in ("blocks", "rush"):
        board = puzzle.board
        blocks = {(block.start, block.shape, block.goal) for block in board.blocks}
        return puzzle.kind, board.floor, blocks
    return puzzle.kind, puzzle.fields()


def check_family(family, seeds):
    for seed in seeds:
        random = Random(seed)
        for keys, forms in family(random):
            meant = essence(sources.load(keys))
            for form, text in forms.items():
                titled = random.choice(written_forms.TITLES) + text
                [entry] = formats.read(titled, f"{form}, seed {seed}")
                assert essence(entry.puzzle()) == meant, titled


@pytest.mark.parametrize("family", written_forms.FAMILIES)
def test_each_form_is_read_back(family):
    check_family(family, range(30))
