"""Put out every light. A press switches a lamp and the four beside it. Press in reading order.
Below the first row, only the lamp under the first light can be pressed.

A level is a grid with * for a light that is on and . for one that is off. The move r2c3 presses
the third lamp of the second row.

The order of presses changes nothing, and a second press undoes the first. So a state holds the
first lamp that may still be pressed, and each set of presses is one solution.
"""

from collections.abc import Iterator

import plywave

State = tuple[int, int]  # a bit for each light that is on, and the first lamp left to press

MARKS = {"*": 1, "1": 1, ".": 0, "0": 0}
colours = {"*": "yellow", ".": "wall"}
pieces, floor = "*", "."


def level(text: str) -> plywave.Puzzle:
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    if not rows:
        raise ValueError("there are no lamps")
    for number, row in enumerate(rows, 1):
        if strays := [mark for mark in row if mark not in MARKS]:
            raise ValueError(f"row {number} has {strays[0]!r}; write * for on and . for off")
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} lamps, but row 1 has {len(rows[0])}")
    height, width = len(rows), len(rows[0])
    lamps = [(y, x) for y in range(height) for x in range(width)]
    switched = [
        sum(
            1 << row * width + column
            for row, column in ((y, x), (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1))
            if 0 <= row < height and 0 <= column < width
        )
        for y, x in lamps
    ]

    def moves(state: State) -> Iterator[tuple[str, State]]:
        lit, first = state
        # Only the lamp below a light can still put it out, so that one may not be passed over.
        for lamp in range(first, len(lamps)):
            is_forced = lamp >= width and lit >> lamp - width & 1
            if is_forced or lamp < width:
                y, x = lamps[lamp]
                yield f"r{y + 1}c{x + 1}", (lit ^ switched[lamp], lamp + 1)
            if is_forced:
                return

    def draw(state: State) -> str:
        marks = "".join(".*"[state[0] >> lamp & 1] for lamp in range(len(lamps)))
        return "\n".join(marks[at : at + width] for at in range(0, len(marks), width))

    lit = sum(MARKS[mark] << lamp for lamp, mark in enumerate("".join(rows)))
    return plywave.Puzzle(
        start=(lit, 0), moves=moves, is_goal=lambda state: not state[0], draw=draw, unit="press"
    )
