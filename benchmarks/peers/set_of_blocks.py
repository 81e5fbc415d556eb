"""What a Python programmer would write: a set of tuples. Prints each level's size as JSON.

    python set_of_blocks.py BOARD.toml MOST_STATES

A block is the mask of the squares that it covers, so blocks of one shape are interchangeable.
"""

import json
import sys
import tomllib
from functools import cache
from pathlib import Path


def level_sizes(rows: list[str], most_states: int) -> list[int]:
    bits = {(r, c): 1 << r * len(row) + c for r, row in enumerate(rows) for c in range(len(row))}

    @cache
    def steps(block: int) -> list[int]:
        squares = [square for square, bit in bits.items() if block & bit]
        ways = ((0, 1), (1, 0), (0, -1), (-1, 0))
        moved = ([bits.get((r + down, c + right), 0) for r, c in squares] for down, right in ways)
        return [sum(covered) for covered in moved if all(covered)]

    labels = set("".join(rows)) - {"."}
    blocks = (sum(bit for (r, c), bit in bits.items() if rows[r][c] == label) for label in labels)
    frontier = [tuple(sorted(blocks))]
    seen, sizes = set(frontier), [1]
    while frontier and len(seen) < most_states:
        level = []
        for state in frontier:
            taken = sum(state)
            for i, block in enumerate(state):
                others = taken ^ block
                for moved in steps(block):
                    if not moved & others:
                        after = tuple(sorted((*state[:i], moved, *state[i + 1 :])))
                        if after not in seen:
                            seen.add(after)
                            level.append(after)
        sizes.append(len(frontier := level))
    return sizes


if __name__ == "__main__":
    board = tomllib.loads(Path(sys.argv[1]).read_text())["board"]
    print(json.dumps(level_sizes(board.split(), int(sys.argv[2]))))
