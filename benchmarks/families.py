"""A batch of small puzzles, a large one of every other family, and a user's own kernel."""

import json
import re
import sys
from collections.abc import Mapping
from string import ascii_letters
from typing import Any

from bench import HERE, QUIETLY, Bench, Command, engine_options, explore
from measure import measure
from rush_boards import solvable_boards
from support.executable import PLYWAVE
from support.reference import search
from support.reference_families import Blocks, Gnome, Jugs, River, Rush, Sokoban

_CHECKED_STATES = 30_000
_BLOCKS = ["ABBCK", "ABBCK", "LDDMM", "EFGHN", "E...."]
_CARS = [
    "BBoCoDDo",
    "EooCooFo",
    "EAAooGFo",
    "ooHHoGoo",
    "IooJoKKo",
    "IooJoooL",
    "oMMoNNoL",
    "ooOOooPP",
]
# Those with no one-off and no published levels.
_MODELS: Mapping[str, Any] = {
    "blocks, by whole moves": Blocks(_BLOCKS, [*["....."] * 3, *["...BB"] * 2], "move"),
    "gnome": Gnome(
        ["#######", "#a**ck#", "#a**ck#", "#lddmm#", "#efghn#", "#e    #", "####--#"]
        + ["    .. "] * 2
    ),
    "rush, 8x8": Rush(_CARS),
    "sokoban, by moves": Sokoban(
        [
            "#########",
            "#       #",
            "# $ . $ #",
            "# .$#$. #",
            "#  .@.$ #",
            "# $.#$. #",
            "#       #",
            "#########",
        ],
        "move",
    ),
    "jugs, four": Jugs((101, 127, 149, 163), (0, 0, 0, 0), 1),
    "river, 20 people": River([*ascii_letters[:20]], 2, [*ascii_letters[:20]]),
}
_BUDGETS = {"gnome": 20, "rush, 8x8": 8}  # these would go on for hours


def batch(bench: Bench) -> None:
    file, costs = solvable_boards(bench.folder)
    run = measure([PLYWAVE, "solve", file, *QUIETLY], bench.environment)
    if [job["cost"] for job in json.loads(run.output)] != costs:
        sys.exit("WRONG costs in the batch")
    bench.at_most("1,000 solvable Rush Hour boards, as one batch", 30, run.wall_seconds, " s")


def answers(bench: Bench) -> None:
    """Where no table gives the levels, a plain search confirms the first ones."""
    bench.race(explore("burnt:8"), explore("cube2"))
    for name, model in _MODELS.items():
        (file := bench.folder / "puzzle.json").write_text(model.toml())
        # The last level that it came to may not be whole.
        *expected, _ = search(model, "explore", stop_after=_CHECKED_STATES).levels.values()
        budget = ["--budget", str(_BUDGETS[name])] if name in _BUDGETS else []
        [run] = bench.in_turns([*explore(str(file)).command, *budget])
        for job in map(json.loads, run.outputs):
            sizes = [level["states"] for level in job["levels"]]
            if job["status"] != "done" or sizes[: len(expected)] != expected:
                sys.exit(f"WRONG levels for {name}: {sizes}")
        bench.results[name, "local, 2"] = run._replace(states=sum(sizes))


def plugin(bench: Bench) -> None:
    """The manual's pancakes, beside the built-in ones on the same sorted pages."""
    page = (HERE.parent / "docs" / "own-puzzles.md").read_text(encoding="utf-8")
    source = "".join(re.findall(r"```python\n# flips\.py.*?\n(.*?)```", page, re.DOTALL))
    source = re.sub(r"start = .*", "start = (0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9)", source, count=1)
    (file := bench.folder / "flips.py").write_text(source)
    built_in = bench.solve("pancake:11")
    command: Command = [PLYWAVE, "solve", file, "--strategy", "bfs", *engine_options()]
    ours, theirs = bench.race(
        built_in, built_in._replace(solver="local, 2, plug-in", command=command)
    )
    bench.at_most(
        "pancake:11: a plug-in's time beside the built-in's", 1.5, theirs.wall / ours.wall, " times"
    )
