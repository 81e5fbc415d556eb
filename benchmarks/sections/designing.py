"""How fast boards are made, and all starts are found."""

import json

from harness import Bench, Section, check, explore
from results import Figures
from support import reference
from support.executable import PLYWAVE
from support.reference_families import Rush
from tables import facts, seconds, times
from time_and_memory import measure

_TEXT = """
A plain search checks the cost of each board that `generate` makes.

$figures
"""


def _seconds_to_generate(seed: int) -> float:
    wish = ["rush:6x6", "--count", "20", "--min-cost", "20", "--seed", str(seed)]
    run = measure([PLYWAVE, "generate", *wish, "--workers", "2", "-q", "--json"])
    boards = [json.loads(line) for line in run.output.splitlines()]
    costs = [min(reference.search(Rush(one["board"]), "solve").counts) for one in boards]
    is_right = costs == [one["distance"] for one in boards]
    check(is_right and len(costs) == 20 and min(costs) >= 20, f"the boards of seed {seed}")
    return run.wall_seconds


def _measure(bench: Bench) -> Figures:
    slowest = max(map(_seconds_to_generate, (1, 2, 3)))
    command = explore("big-blocks").command
    timings = bench.in_turns([*command, "--keep"], [*command, "--all-starts"])
    keep, all_starts = (one.answers[0]["states"] / one.wall for one in timings)
    boards = "20 Rush Hour boards of 20 moves or more, the slowest of 3 seeds"
    starts = "big-blocks: states a second of `--all-starts`, beside `--keep`"
    bench.at_most(boards, 60, slowest, " s")
    bench.at_least(starts, 1, all_starts / keep)
    return Figures({"figures": facts({boards: seconds(slowest), starts: times(all_starts / keep)})})


SECTION = Section("designing", "Designing", 70, _TEXT, _measure)
