"""The search that a puzzle's author already has: a set, over the file's own `moves`.

python set_of_states.py PUZZLE.py
"""

import json
import runpy
import sys
from typing import Any


def level_sizes(start: Any, moves: Any) -> list[int]:
    frontier, seen, sizes = [start], {start}, []
    while frontier:
        sizes.append(len(frontier))
        level = []
        for state in frontier:
            for _, after in moves(state):
                if after not in seen:
                    seen.add(after)
                    level.append(after)
        frontier = level
    return sizes


if __name__ == "__main__":
    puzzle = runpy.run_path(sys.argv[1])
    print(json.dumps(level_sizes(puzzle["start"], puzzle["moves"])))
