"""A batch of small puzzles, the largest known answers, and a user's own kernel."""

import json
import re
import sys
from random import Random

from bench import HERE, Bench, Entry, explore
from measure import measure
from support.executable import PLYWAVE
from support.published import PEG_SOLUTIONS


def _rush_hour_board(random: Random) -> str:
    """As full as real ones, with the red car's row free of other lying cars."""
    cells = ["o"] * 36
    cells[12:14] = "AA"
    for label in "BCDEFGHIJKLM":
        for _ in range(20):
            first, step, length = (
                random.randrange(36),
                random.choice([1, 6]),
                random.choice([2, 2, 2, 3]),
            )
            squares = range(first, first + step * length, step)
            fits = squares[-1] < 36 if step == 6 else first % 6 + length <= 6 and first // 6 != 2
            if fits and all(cells[at] == "o" for at in squares):
                cells[first : squares[-1] + 1 : step] = label * length
                break
    return "".join(cells)


def _fewest_slides(board: str) -> int | None:
    """A plain search, on strings."""
    seen, frontier, cost = {board}, [board], 0
    while frontier and not any(state[17] == "A" for state in frontier):
        level = []
        for state in frontier:
            for car in set(state) - {"o"}:
                first, last = state.index(car), state.rindex(car)
                step = 1 if last - first < 6 else 6
                for by in (-step, step):
                    cells, head, tail = list(state), *((first, last) if by < 0 else (last, first))
                    while 0 <= head + by < 36 and (step == 6 or (head + by) // 6 == head // 6):
                        if cells[head + by] != "o":
                            break
                        cells[head + by], cells[tail], head, tail = car, "o", head + by, tail + by
                        if (after := "".join(cells)) not in seen:
                            seen.add(after)
                            level.append(after)
        frontier, cost = level, cost + 1
    return cost if frontier else None


def batch(bench: Bench) -> None:
    random, costs = Random(1), dict[str, int]()
    while len(costs) < 1000:
        if cost := _fewest_slides(board := _rush_hour_board(random)):
            costs[board] = cost
    (file := bench.folder / "boards.txt").write_text("\n".join(costs))
    run = measure([PLYWAVE, "solve", file, "--fresh", "--quiet", "--json"], bench.environment)
    if [job["cost"] for job in json.loads(run.output)] != list(costs.values()):
        sys.exit("WRONG costs in the batch")
    bench.at_most("1,000 solvable Rush Hour boards, as one batch", 30, run.wall_seconds, " s")


def answers(bench: Bench) -> None:
    bench.race(explore("burnt:8"), explore("cube2"))
    command = [PLYWAVE, "solve", "peg:english", "--strategy", "bfs", *explore("").command[3:]]
    bench.race(Entry("peg:english", "local, 2, solved", command), rounds=1)
    job = json.loads(
        measure([PLYWAVE, "jobs", "--limit", "1", "--json"], bench.environment).output
    )[0]
    if (job["cost"], int(job["solution_count"])) != (31, PEG_SOLUTIONS):
        sys.exit(f"WRONG count for peg:english: {job['solution_count']}")


def plugin(bench: Bench) -> None:
    """The tutorial's pancakes, beside the built-in ones on the same sorted pages."""
    tutorial = (HERE.parent / "docs" / "tutorial.md").read_text(encoding="utf-8")
    source = "".join(re.findall(r"```python\n# flips\.py.*?\n(.*?)```", tutorial, re.DOTALL))
    source = re.sub(r"start = .*", "start = (0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9)", source, count=1)
    (file := bench.folder / "flips.py").write_text(source)
    built_in = bench.solve("pancake:11")
    command = [PLYWAVE, "solve", file, *built_in.command[3:]]
    ours, theirs = bench.race(
        built_in, built_in._replace(solver="local, 2, plug-in", command=command)
    )
    bench.at_most(
        "pancake:11: a plug-in's time beside the built-in's", 1.5, theirs.wall / ours.wall, " times"
    )
