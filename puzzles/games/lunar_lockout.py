"""Bring robot X to rest on the port, *. A robot slides in a straight line, and only
towards another robot, which stops it.

A level is a grid with . for space and a capital letter for each robot. Without a *, the port is
the middle square. The move Xu sends X up.
"""

from collections.abc import Iterator

import plywave

Square = tuple[int, int]
Robots = tuple[Square, ...]

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
colours = {"X": "red", "*": "target"}
pieces, floor = "ABCDEFGHIJKLMNOPQRSTUVWYZ", "."


def level(text: str) -> plywave.Puzzle:
    rows = [line.replace(" ", "").strip().upper() for line in text.splitlines() if line.strip()]
    where: dict[str, Square] = {}
    for y, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {y + 1} has {len(row)} squares, but row 1 has {len(rows[0])}")
        for x, mark in enumerate(row):
            if mark in where or mark not in f"{pieces}X*.":
                fault = "comes twice" if mark in where else "is no letter, . or *"
                raise ValueError(f"row {y + 1}, column {x + 1}: {mark!r} {fault}")
            if mark != floor:
                where[mark] = y, x
    if "X" not in where:
        raise ValueError("there is no robot X")
    height, width = len(rows), len(rows[0])
    if "*" not in where and height * width % 2 == 0:
        raise ValueError("the board has no middle square; mark the port with *")
    port = where.pop("*", (height // 2, width // 2))
    names = sorted(where, key=lambda name: (name != "X", name))

    def moves(robots: Robots) -> Iterator[tuple[str, Robots]]:
        for who, start in enumerate(robots):
            for way, (down, right) in WAYS.items():
                y, x = start
                while 0 <= y < height and 0 <= x < width and (y + down, x + right) not in robots:
                    y, x = y + down, x + right
                if 0 <= y < height and 0 <= x < width and (y, x) != start:
                    yield names[who] + way, (*robots[:who], (y, x), *robots[who + 1 :])

    def draw(robots: Robots) -> str:
        marks = {port: "*"} | dict(zip(robots, names, strict=True))
        return "\n".join(
            "".join(marks.get((y, x), floor) for x in range(width)) for y in range(height)
        )

    start = tuple(where[name] for name in names)
    return plywave.Puzzle(start=start, moves=moves, is_goal=lambda at: at[0] == port, draw=draw)
