"""What `estimate` says of puzzles whose size is known, beside what exploring them takes."""

import json

from harness import Bench, Section, check, explore, source_of
from results import Figures
from support.executable import PLYWAVE
from tables import seconds, table, times
from time_and_memory import measure

_TEXT = """
`estimate` gives each of these puzzles' positions exactly. For a large search in partitions, its
time and memory rest on two constants that were taken from these same puzzles, so expect larger
errors on others.

$estimates
"""
_PUZZLES = (
    *("cube2", "burnt:8", "corners.toml", "pancake:11", "pancake:12", "pancake:13"),
    *("tiles:4x3", "hanoi:4x14", "hanoi:4x15"),
)


def _measure(bench: Bench) -> Figures:
    waits, time_ratios, memory_ratios = [], [], []
    for puzzle in _PUZZLES:
        run = measure([PLYWAVE, "estimate", source_of(puzzle), "--workers", "2", "--json"])
        said, real = json.loads(run.output), bench.timed(explore(puzzle).command)
        is_exact = said["exact"] and int(said["states"]) == real.answers[0]["states"]
        check(is_exact, f"the estimate for {puzzle}: {said}")
        waits.append(run.wall_seconds)
        time_ratios.append(said["seconds"] / real.wall)
        memory_ratios.append(said["memory"] / real.memory)
    bench.at_most("The slowest estimate", 5, max(waits), " s")
    for what, ratios in (("time", time_ratios), ("memory", memory_ratios)):
        worst = max(*ratios, 1 / min(ratios))
        bench.at_most(f"Estimated {what} beside the real one, at worst", 3, worst)
    titles = ["Puzzle", "Answered in", "Estimated time beside the real", "The same for memory"]
    columns = map(seconds, waits), map(times, time_ratios), map(times, memory_ratios)
    return Figures({"estimates": table(titles, zip(_PUZZLES, *columns, strict=True))})


SECTION = Section("estimates", "Estimates", 20, _TEXT, _measure)
