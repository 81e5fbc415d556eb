"""Fill each tube with one colour, or empty it. Pour the top colour of a tube into an empty tube
or onto the same colour; as much of it goes as fits.

A level is a grid with a column for each tube: a letter or digit for each measure of water, and .
for air. Lines and spaces between the tubes are optional. The move 1-3 pours tube 1 into tube 3.
"""

from collections.abc import Iterator
from itertools import groupby

import plywave

Tubes = tuple[str, ...]  # each from the bottom up

colours = {"r": "red", "g": "green", "b": "blue", "y": "yellow", "o": "orange", "p": "purple"}
colours |= {"c": "cyan", "l": "lime", "m": "pink", "n": "#8a5a36", "s": "silver", "v": "#3d4bb5"}


def level(text: str) -> plywave.Puzzle:
    lines = ([mark for mark in line if mark not in "|+- \t"] for line in text.splitlines())
    rows = [line for line in lines if line]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} tubes, but row 1 has {len(rows[0])}")
    depth = len(rows)
    start = tuple("".join(column).rstrip(".") for column in zip(*reversed(rows), strict=True))
    if not (water := "".join(start)):
        raise ValueError("there is no water")
    for number, tube in enumerate(start, 1):
        for mark in tube:
            if not mark.isalnum():
                fault = (
                    "has air below water" if mark == "." else f"has {mark!r}, which is no colour"
                )
                raise ValueError(f"tube {number} {fault}")
    for colour in sorted(set(water)):
        if (amount := water.count(colour)) % depth:
            raise ValueError(f"{amount} of the colour {colour!r} do not fill tubes of {depth}")

    def moves(tubes: Tubes) -> Iterator[tuple[str, Tubes]]:
        open_tubes = [(to, tube) for to, tube in enumerate(tubes) if len(tube) < depth]
        for source, tube in enumerate(tubes):
            for to, other in open_tubes if tube else ():
                if to != source and other[-1:] in ("", top := tube[-1]):
                    amount = min(len(tube) - len(tube.rstrip(top)), depth - len(other))
                    after = list(tubes)
                    after[source], after[to] = tube[:-amount], other + top * amount
                    yield f"{source + 1}-{to + 1}", tuple(after)

    def is_goal(tubes: Tubes) -> bool:
        return all(tube == tube[:1] * depth for tube in tubes)

    def lower_bound(tubes: Tubes) -> int:
        """Each layer must be poured, but for those on which a colour's full tubes can be built."""
        layers = sum(1 for tube in tubes for _ in groupby(tube))
        bottoms = [tube[0] for tube in tubes if tube]
        return layers - sum(min(bottoms.count(c), water.count(c) // depth) for c in set(bottoms))

    def draw(tubes: Tubes) -> str:
        rows = zip(*(tube.ljust(depth, ".")[::-1] for tube in tubes), strict=True)
        return "\n".join(f"|{'|'.join(row)}|" for row in rows)

    return plywave.Puzzle(
        start=start,
        moves=moves,
        is_goal=is_goal,
        lower_bound=lower_bound,
        strategy="bounded",
        draw=draw,
        unit="pour",
    )
