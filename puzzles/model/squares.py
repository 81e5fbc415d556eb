"""Squares of a board, and the ways between them."""

from collections.abc import Callable, Sequence

Square = tuple[int, int]  # row, column

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}


def step(square: Square, way: str) -> Square:
    down, right = WAYS[way]
    return square[0] + down, square[1] + right


def flood(start: Square, ways: str, allowed: Callable[[Square], bool]) -> dict[Square, str]:
    """The shortest path from `start` to each square that it can reach, nearest first."""
    paths, queue, steps = {start: ""}, [start], [(way, *WAYS[way]) for way in ways]
    for square in queue:
        for way, down, right in steps:
            beside = square[0] + down, square[1] + right
            if beside not in paths and allowed(beside):
                paths[beside] = paths[square] + way
                queue.append(beside)
    return paths


def squares_with(marks: str, lines: Sequence[str]) -> list[Square]:
    return [(r, c) for r, line in enumerate(lines) for c, mark in enumerate(line) if mark in marks]
