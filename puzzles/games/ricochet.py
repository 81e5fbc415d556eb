"""Bring the target's robot to rest on it: R on r, B on b, or any robot on *. A robot slides until
a wall or another robot stops it.

A level is a grid with . for the floor, # for a block, a capital letter for each robot, and one
target. For walls between squares, draw a frame of + and -, and leave a character between any two
squares and a line between any two rows: | and - are walls there. The move Ru sends R up.
"""

from collections.abc import Iterator
from string import ascii_letters, ascii_uppercase

import numpy as np

import plywave

Square = tuple[int, int]  # a line and a column of the level's text

WAYS = ((-1, 0), (1, 0), (0, -1), (0, 1))
WORTH_COMPILING = 1_000_000  # ways to place the robots
colours = {"Rr": "red", "Gg": "green", "Bb": "blue", "Yy": "yellow", "Ss": "silver", "*": "target"}
pieces, floor = ascii_uppercase, "."


def read(rows: list[str], pitch: int) -> dict[Square, str]:
    """The mark on each square that is no block."""
    marks = {}
    for y, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {y + 1} is {len(row)} wide, but row 1 is {len(rows[0])}")
        for x, mark in enumerate(row):
            is_square = pitch == 1 or y % 2 == x % 2 == 1
            between = " |" if y % 2 else " -" if x % 2 else " +-|"
            if mark not in (f"{ascii_letters}*.#" if is_square else between):
                raise ValueError(f"row {y + 1}, column {x + 1}: {mark!r} cannot stand here")
            if is_square and mark != "#":
                marks[y, x] = mark
    return marks


def level(text: str) -> plywave.Puzzle:
    rows = [line.strip() for line in text.strip().splitlines()]
    pitch = 2 if text.lstrip().startswith("+") else 1
    marks = read(rows, pitch)
    squares, number = list(marks), {square: n for n, square in enumerate(marks)}
    robots = sorted((mark, number[at]) for at, mark in marks.items() if mark.isupper())
    targets = [(mark, number[at]) for at, mark in marks.items() if mark.islower() or mark == "*"]
    if len(targets) != 1:
        raise ValueError(f"there are {len(targets)} targets; mark one with * or a small letter")
    [(wanted, target)], names = targets, [name for name, _ in robots]
    if twins := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"there are two robots {twins[0]}")
    takers = tuple(who for who, name in enumerate(names) if wanted in ("*", name.lower()))
    if not takers:
        raise ValueError(f"there is no robot for the target {wanted}")

    beside = np.full((len(squares), 4), -1)
    for (y, x), square in number.items():
        for way, (down, right) in enumerate(WAYS):
            to = y + pitch * down, x + pitch * right
            if to in number and rows[y + down][x + right] not in "|-":
                beside[square, way] = number[to]

    # The slides from each square to the target, if a robot could stop wherever it liked.
    far, queue = np.full(len(squares), 1 << 30), [target]
    far[target] = 0
    for square in queue:
        for way in range(4):
            at = square
            while (at := int(beside[at, way])) >= 0:
                if far[at] > far[square] + 1:
                    far[at] = far[square] + 1
                    queue.append(at)

    # A state has a field of bits for each robot's square.
    count, bits = len(names), (len(squares) - 1).bit_length()
    mask = (1 << bits) - 1

    def is_free(state: int, square: int) -> bool:
        who = 0
        while who < count and state >> bits * who & mask != square:
            who += 1
        return who == count

    def slides(state: int) -> Iterator[tuple[int, int]]:
        for who in range(count):
            start = state >> bits * who & mask
            for way in range(4):
                end = start
                while beside[end, way] >= 0 and is_free(state, int(beside[end, way])):
                    end = int(beside[end, way])
                if end != start:
                    yield 4 * who + way, state ^ (start ^ end) << bits * who

    def lower_bound(state: int) -> int:
        least = 1 << 30
        for who in takers:
            least = min(least, int(far[state >> bits * who & mask]))
        return least

    def move_name(move: int) -> str:
        return names[move // 4] + "udlr"[move % 4]

    def draw(state: int) -> str:
        shown = dict.fromkeys(squares, floor) | {squares[target]: wanted}
        shown |= {squares[state >> bits * who & mask]: name for who, name in enumerate(names)}
        return "\n".join(
            "".join(shown.get((y, x), mark) for x, mark in enumerate(row))
            for y, row in enumerate(rows)
        )

    def named_slides(state: int) -> Iterator[tuple[str, int]]:
        return ((move_name(move), after) for move, after in slides(state))

    compiled = len(squares) ** count > WORTH_COMPILING and bits * count < 64
    return plywave.Puzzle(
        start=sum(square << bits * who for who, (_, square) in enumerate(robots)),
        moves=slides if compiled else named_slides,
        is_goal=lambda state: lower_bound(state) == 0,
        lower_bound=lower_bound,
        strategy="bounded",
        compiled=compiled,
        move_name=move_name,
        draw=draw,
    )
