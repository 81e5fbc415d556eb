"""The search that a game's author already has: each level's cost and count, with a set and a dict.

python set_of_levels.py RULES.py FOLDER
"""

import json
import runpy
import sys
from pathlib import Path
from typing import Any


def cost_and_count(puzzle: Any) -> tuple[int | None, int]:
    ways, seen, cost = {puzzle.start: 1}, {puzzle.start}, 0
    while ways:
        if count := sum(ways[state] for state in ways if puzzle.is_goal(state)):
            return cost, count
        onward: dict[Any, int] = {}
        for state, own in ways.items():
            for _, after in puzzle.moves(state):
                if after not in seen:
                    onward[after] = onward.get(after, 0) + own
        seen.update(onward)
        ways, cost = onward, cost + 1
    return None, 0


if __name__ == "__main__":
    level, files = runpy.run_path(sys.argv[1])["level"], sorted(Path(sys.argv[2]).iterdir())
    print(json.dumps([cost_and_count(level(file.read_text())) for file in files]))
