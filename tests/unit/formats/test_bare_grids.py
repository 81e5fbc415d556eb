"""A bare Klotski grid is read as itself, whatever its letters spell."""

from itertools import product
from random import Random

import pytest

import plywave
from plywave.formats import sources

from support import reference

SQUARES = list(product(range(5), range(4)))


def random_board(random, alphabet):
    """Its rows, and the letter of its 2x2 block."""
    labels, cells = random.sample(alphabet, len(alphabet)), {}

    def place(row, column, height, width):
        squares = {(row + r, column + c) for r in range(height) for c in range(width)}
        if labels and squares <= set(SQUARES) - cells.keys():
            cells.update(dict.fromkeys(squares, labels.pop()))

    big = labels[-1]
    place(random.randrange(4), random.randrange(3), 2, 2)
    for square in random.sample([square for square in SQUARES if square not in cells], 2):
        cells[square] = "."
    for square in SQUARES:
        place(*square, *random.choice([(1, 2), (2, 1), (1, 1)]))
        place(*square, 1, 1)
    return ["".join(cells.get((r, c), ".") for c in range(4)) for r in range(5)], big


def with_exit(rows, big):
    return reference.Blocks(rows, ["...."] * 3 + [f".{big}{big}."] * 2)


def test_a_last_row_of_hex_digits_is_no_code():
    rows = ["GXXH", "GXXH", ".JK.", "LMNP", "DDEE"]
    expected = reference.search(with_exit(rows, "X"), "solve").counts
    job = plywave.solve("\n".join(rows))
    assert ({job.cost: job.solution_count}, job.cost) == (expected, 66)


@pytest.mark.parametrize(
    "alphabet", ["ABCDEFGHIJKLMNP", "abcdefghijklmnp", "123456789ABCDEF", "123456789", "ABCDEFXYZ1"]
)
@pytest.mark.parametrize(
    ("hole", "separator", "title"),
    [(".", "", ""), ("0", "", ""), (".", "", "My own layout\n"), ("0", " ", ""), (".", ",", "")],
)
def test_random_boards_are_read_back(alphabet, hole, separator, title):
    random = Random(alphabet)
    for _ in range(25):
        rows, big = random_board(random, alphabet)
        text = title + "\n".join(map(separator.join, rows)).replace(".", hole) + "\n"
        assert sources.load(text).fields() == sources.load(with_exit(rows, big).toml()).fields(), (
            text
        )


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("GXXH\nGXXH\n.JK.\nDDEE\n", "4 wide and 4 high"),
        ("GXYH\nGXYH\n.JK.\nLMNP\nDDEE\n", "one 2x2 block"),
        *((f"GXXH\nGXXH\n.JK.\nLMNP\n{row}\n", "ragged") for row in ("DDE", "DDEE0", "DDEEAB")),
        ("GXXHJK\nGXXH..\n1A9BF0\n", "no form that can be read"),
    ],
)
def test_a_grid_with_a_slip_is_no_code_either(text, phrase):
    with pytest.raises(plywave.InputError, match=phrase):
        plywave.solve(text)
