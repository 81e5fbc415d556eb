"""Build the molecule that is shown below the board, anywhere on it. An atom slides until a wall or
another atom stops it.

A level is a board with # for a wall, . for the floor and a letter or digit for each atom; then a
blank line; then the molecule, with . for its gaps. Atoms with the same mark are alike, so give
other bonds another mark. The move r2c5d sends down the atom in row 2, column 5.
"""

import re
from collections.abc import Iterator

import numpy as np

import plywave

Square = tuple[int, int]

STEPS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
WORTH_COMPILING = 1_000_000  # ways to place the atoms
MOST_SQUARES, NEVER = 600, 1 << 20
colours = {"Hh": "blue", "Oo": "red", "Cc": "#444c59", "Nn": "green"}


def atoms_in(part: str, name: str) -> list[tuple[str, Square]]:
    atoms = []
    for y, row in enumerate(part.split("\n")):
        for x, mark in enumerate(row):
            if mark.isalnum():
                atoms.append((mark, (y, x)))
            elif mark not in "#. ":
                raise ValueError(
                    f"{name}, row {y + 1}, column {x + 1}: {mark!r} is no atom or wall"
                )
    return sorted(atoms)


def level(text: str) -> plywave.Puzzle:
    parts = re.split("\n\n+", "\n".join(map(str.rstrip, text.splitlines())).strip("\n"))
    if len(parts) != 2:
        raise ValueError("expected a board, a blank line and a molecule")
    rows = parts[0].split("\n")
    atoms, molecule = atoms_in(parts[0], "the board"), atoms_in(parts[1], "the molecule")
    kinds, wanted = ("".join(mark for mark, _ in some) for some in (atoms, molecule))
    if not kinds or kinds != wanted:
        raise ValueError(f"the board has the atoms {kinds!r}, and the molecule {wanted!r}")
    squares = [(y, x) for y, row in enumerate(rows) for x, c in enumerate(row) if c not in "# "]
    if len(squares) > MOST_SQUARES:
        raise ValueError(f"the board has {len(squares)} squares; the limit is {MOST_SQUARES}")
    if re.search(r"[^#\s] | [^#\s]", parts[0]):
        raise ValueError("the board has a space within its walls; write . for the floor")
    number = {square: n for n, square in enumerate(squares)}
    ahead = np.array(
        [[number.get((y + dy, x + dx), -1) for dy, dx in STEPS.values()] for y, x in squares]
    )

    # A state has a field of bits for each atom's square. Alike atoms are in rising order.
    count, bits = len(kinds), (len(squares) - 1).bit_length()
    mask, kind = (1 << bits) - 1, tuple(map(ord, kinds))
    top, left = molecule[0][1]
    shifted = ([(y + r - top, x + c - left) for _, (r, c) in molecule] for y, x in squares)
    sites = np.array([[number[at] for at in site] for site in shifted if {*site} <= number.keys()])
    if not len(sites):
        raise ValueError("the molecule fits nowhere on the board")

    # The slides between any two squares, if an atom could stop wherever it liked.
    far = np.where(np.eye(len(squares)), 0, NEVER)
    for square, way in np.ndindex(ahead.shape):
        to = square
        while (to := int(ahead[to, way])) >= 0:
            far[square, to] = 1
    for via in range(len(squares)):
        far = np.minimum(far, far[:, via, None] + far[via])
    alike = [[other for other in range(count) if kinds[other] == mark] for mark in kinds]
    to_site = np.array([far[:, sites[:, group]].min(axis=2) for group in alike], np.int32)

    def slides(state: int) -> Iterator[tuple[int, int]]:
        for atom in range(count):
            start = state >> bits * atom & mask
            for way in range(4):
                end, to = start, start
                while to >= 0:
                    end, to = to, int(ahead[to, way])
                    for other in range(count):
                        to = -1 if state >> bits * other & mask == to else to
                if end != start:
                    yield 4 * start + way, in_order(state ^ (start ^ end) << bits * atom)

    def in_order(state: int) -> int:
        atom = 1
        while atom < count:
            low, high = state >> bits * (atom - 1) & mask, state >> bits * atom & mask
            if kind[atom - 1] == kind[atom] and low > high:
                state ^= (low ^ high) << bits * (atom - 1) | (low ^ high) << bits * atom
                atom = max(1, atom - 1)
            else:
                atom += 1
        return state

    def lower_bound(state: int) -> int:
        """It is 0 only if each atom is on a square of its kind in one site."""
        least = NEVER
        for site in range(len(sites)):
            total = 0
            for atom in range(count):
                total += int(to_site[atom, state >> bits * atom & mask, site])
            least = min(least, total)
        return least

    def move_name(move: int) -> str:
        y, x = squares[move // 4]
        return f"r{y + 1}c{x + 1}{'udlr'[move % 4]}"

    def draw(state: int) -> str:
        board = [list(re.sub("[^# ]", ".", row)) for row in rows]
        for atom, mark in enumerate(kinds):
            y, x = squares[state >> bits * atom & mask]
            board[y][x] = mark
        return "\n".join([*map("".join, board), "", parts[1]])

    compiled = len(squares) ** count > WORTH_COMPILING and bits * count < 64
    return plywave.Puzzle(
        start=sum(number[square] << bits * atom for atom, (_, square) in enumerate(atoms)),
        moves=slides if compiled else lambda at: [(move_name(m), to) for m, to in slides(at)],
        is_goal=lambda state: lower_bound(state) == 0,
        compiled=compiled,
        move_name=move_name,
        lower_bound=lower_bound,
        strategy="bounded",
        draw=draw,
    )
