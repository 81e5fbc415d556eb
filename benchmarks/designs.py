"""How fast boards are made, and all starts are found."""

import json
import sys

from bench import Bench, engine_options
from support import reference
from support.executable import PLYWAVE
from support.reference_families import Rush


def designing(bench: Bench) -> None:
    slowest = 0.0
    for seed in ("1", "2", "3"):
        wish = ["rush:6x6", "--count", "20", "--min-cost", "20", "--seed", seed]
        [made] = bench.in_turns([PLYWAVE, "generate", *wish, "--workers", "2", "-q", "--json"])
        boards = [json.loads(line) for line in made.outputs[0].splitlines()]
        costs = [min(reference.search(Rush(one["board"]), "solve").counts) for one in boards]
        if costs != [one["distance"] for one in boards] or len(costs) != 20 or min(costs) < 20:
            sys.exit(f"WRONG boards for seed {seed}")
        slowest = max(slowest, made.wall)
    bench.at_most(
        "20 Rush Hour boards of 20 moves or more, the slowest of 3 seeds", 60, slowest, " s"
    )

    explore = [PLYWAVE, "explore", "big-blocks", *engine_options()]
    results = bench.in_turns([*explore, "--keep"], [*explore, "--all-starts"])
    keep, all_starts = (json.loads(one.outputs[0])["states"] / one.wall for one in results)
    bench.at_least(
        "big-blocks: states a second of --all-starts, beside --keep", 1, all_starts / keep
    )
