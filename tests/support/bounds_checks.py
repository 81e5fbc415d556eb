"""Search puzzles of every family, with kernels that check each index.

Numba reads NUMBA_BOUNDSCHECK once for a process, so this runs in a process of its own:
`python -m support.bounds_checks`. It fails at the first index that is out of range, and at the end
if a kernel has not run.
"""

import gc
import os
import string
import sys
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from unittest.mock import patch

import numpy as np

import plywave
from plywave.native.kernel import CompiledKernel
from plywave.puzzles.families import KINDS
from plywave.puzzles.model.rules import Rules
from plywave.scheduler.plan.context import Tuning

from support import known, random_families
from support.harness import (
    InlineEngine,
    add_job,
    assert_matches_reference,
    assert_solutions_match,
    fake_redis,
    finish_job,
    run_job,
    sizes,
)
from support.kernels import import_all_kernels, name_of
from support.random_puzzles import PARTITIONS, WITH_COORDINATES, affordable
from support.reference import Blocks, Bridge, Pancakes, Tiles, search
from support.reference_census import assert_boards_match, census_of
from support.reference_designs import Outlined
from support.reference_families import Gnome, Hanoi, Jugs, Pegs, Permutation, River, Rush, Sokoban
from support.tables import assert_table_matches

# Small pages and tasks put the ends of arrays everywhere.
SMALL = Tuning(task_words=2000, page_size=3, narrow=6, levels_ahead=0, fan_in=3, least_frontier=0)
SWEPT = replace(PARTITIONS, partition_size=30, pattern_words=2**16)
OTHER_WAYS = [{"strategy": "bounded"}, {"strategy": "bidirectional"}, {"symmetry": True}]
OTHER_WAYS += [{"strategy": "deep"}]
LETTERS = string.ascii_letters


def near_its_goal(model, moves=2):
    model.start = random_families.wander(Random(1), model, moves)
    return model


def tiles(width, height, moves):
    goal = (*range(1, width * height), 0)
    return near_its_goal(Tiles(width, goal, goal), moves)


def crowded_blocks(metric):
    """Forty blocks that the goal tells apart, of which the last must move to the corner."""
    rows = [LETTERS[at : at + 10] for at in range(0, 40, 10)]
    goal = [*rows[:3], rows[3][:-1] + ".", "#" * 8 + "." + rows[3][-1]]
    return Blocks([*rows, "#" * 8 + ".."], goal, metric)


def ring(size):
    pieces = tuple((colour, 0) for colour in range(size))
    turns = {"P": ([*range(1, size), 0], [0] * size), "Q": ([1, 0, *range(2, size)], [1] * size)}
    return near_its_goal(Permutation(turns, pieces, pieces, 2))


def warehouse(metric):
    """All but one of its boxes are on their goals, in a row along the wall."""
    rows = ["#@$ ." + " " * 26 + "#", "#" + " " * 30 + "#", "#" + "*" * 30 + "#"]
    return Sokoban(["#" * 32, *rows, "#" * 32], metric)


def car_park():
    """Two dozen cars in long lanes, and the red one near the exit."""
    lanes = zip(LETTERS[27:39], LETTERS[1:13], strict=True)
    return Rush(["o" * 13 + "AAo", *(a * 2 + b * 2 + "o" * 12 for a, b in lanes)], "step")


# States of one word.
NARROW = [
    *(Blocks(["A.B", "CD.", "..."], ["...", "...", ".A."], way) for way in ("step", "move")),
    Blocks(["A.B", "...", ".C."], ["...", "...", "B.A"], "slide"),
    Outlined(["A.B", "CD.", "..."], [["XY", ".Z"], ["XYZ"]], match="shape", anywhere=True),
    Bridge({"a": 1, "b": 1, "c": 3, "d": 3, "e": 4}),
    tiles(3, 3, 6),
    Tiles(3, (4, 1, 3, 0, 2, 5), (1, 2, 3, 4, 5, 0)),
    Pancakes((3, 1, 5, 2, 4)),
    Sokoban(["#######", "#@    #", "# $ $ #", "#     #", "# . . #", "#######"]),
    Sokoban(["######", "#@ $.#", "#    #", "######"], "move"),
    Rush(["oBBooo", "AAoCoo", "oooCoD", "oEEEoD"]),
    Gnome(["#####", "#a*b#", "#c d#", "#  e#", "#-###", "    ."]),
    Hanoi(((3, 1), (2,), (), ()), ((), (), (), (3, 2, 1))),
    Jugs((3, 3, 5), (1, 0, 0), 4),
    River(list("aaabbb"), 2, ["a", "b"], [], [{"who": "a", "by": "b"}]),
    Pegs(["o###", ".o##", "ooo#", "oooo"], lattice="triangle"),
    ring(4),
    *known.WITH_COORDINATES[-2:],
]
# States of several words.
WIDE = [
    *map(crowded_blocks, ("step", "move")),
    Bridge({f"t{n}": 1 + n % 3 for n in range(66)}, [1, 66], [1]),
    tiles(17, 1, 3),  # a board in two dimensions would take long to get its pattern databases
    tiles(9, 9, 3),  # too large to have any
    Pancakes((*range(18, 2, -1), 1, 2)),
    *map(warehouse, ("push", "move")),
    car_park(),
    Gnome(
        ["#" * 22, f"#{LETTERS[:20]}#", f"#{LETTERS[20:38]} *#", "#" * 20 + "-#", " " * 20 + ". "]
    ),
    Hanoi((tuple(range(30, 0, -1)), (), (), (), ()), (tuple(range(30, 2, -1)), (), (), (), (2, 1))),
    Jugs((10**5,) * 4, (10**5, 0, 0, 0), [0, 10**5, 10**5, "any"]),
    River([f"p{n // 2}" for n in range(70)], 1, ["p0", "p34"]),
    Pegs(["oo.o....", *["." * 8] * 8]),
    ring(20),
    ring(70),  # too large for tables of its moves
]


@contextmanager
def bounds_checks():
    """Yields a list of (kernel, arguments) that grows with each call of a kernel.

    A kernel cannot raise into its caller: Python reports the error as unraisable, and the search
    would go on with whatever the kernel had written so far. So that report ends the process.
    """
    assert "numba" not in sys.modules, "Numba has read its settings already"
    calls, call = [], CompiledKernel.__call__

    def call_and_note(kernel, *arguments):
        calls.append((kernel, arguments))
        return call(kernel, *arguments)

    def fail(report):
        print(f"{name_of(calls[-1][0])}: {report.exc_value!r}", file=sys.stderr, flush=True)
        os._exit(1)

    with (
        patch.dict(os.environ, NUMBA_BOUNDSCHECK="1", NUMBA_OPT="0"),
        patch.object(CompiledKernel, "__call__", call_and_note),
        patch.object(sys, "unraisablehook", fail),
        # Code that can raise is never cached, so spare it the passes that would find that out.
        patch("plywave.native.loader._machine_code", return_value=None),
    ):
        yield calls


def search_in_every_way(model):
    """Returns the puzzle's family."""

    def run(mode, budget, tuning, **options):
        engine = InlineEngine(fake_redis())
        return run_job(model.toml(), engine, mode, budget, "packed", tuning, **options)

    budget = affordable(model, None)
    expected = search(model, "solve", budget)
    for tuning in (SMALL, None):
        assert_matches_reference(job := run("solve", budget, tuning), model, expected)
    assert_matches_reference(run("explore", budget, SWEPT), model)
    assert_matches_reference(run("solve", budget, SWEPT, strategy="bfs"), model, expected)
    for options in OTHER_WAYS:
        try:
            other = run("solve", budget, SMALL, tables=2**14, **options)
        except plywave.InputError:  # the strategy does not fit the family
            continue
        assert_solutions_match(other, model, expected)
    if budget is None and job.kind in WITH_COORDINATES.keys() - {"peg"}:
        assert_solutions_match(run("solve", None, SWEPT, **OTHER_WAYS[1]), model, expected)
        assert_table_matches(run("explore", None, SWEPT, keep=True), model)
    return job.kind


def search_plain_python():
    """States with each kind of part that is packed in batches, in levels wide enough for that."""

    def moves(state):
        number, letters, text = state
        for letter in "abcdefg":
            yield letter, (number * 7 % 1009 - 300, letters ^ {letter}, text[1:] + letter)

    puzzle = plywave.Puzzle(start=(1, frozenset(), "..."), moves=moves, is_goal=lambda _: False)
    job = finish_job(add_job(puzzle, "explore", 5, engine="local"), InlineEngine(fake_redis()))
    levels, seen = [{puzzle.start}], {puzzle.start}
    for _ in range(5):
        levels.append({after for state in levels[-1] for _, after in moves(state)} - seen)
        seen |= levels[-1]
    assert sizes(job) == list(map(len, levels))


def search_a_reversible_puzzle():
    """Its moves are balanced and recounted, and its levels are gathered from several batches."""
    puzzle = plywave.Puzzle(
        start=0,
        moves=lambda lit: [(str(lamp), lit ^ 1 << lamp) for lamp in range(8)],
        is_goal=lambda lit: lit == 31,
        reversible=True,
        encode=int,
        decode=int,
    )
    with patch("plywave.worker.tasks.levels._PORTION_WORDS", 64):
        job = finish_job(add_job(puzzle, engine="local"), InlineEngine(fake_redis()))
    assert (sizes(job), job.solution_count) == ([1, 8, 28, 56, 70, 56], 120)


def search_with_a_screen():
    engine, model = InlineEngine(fake_redis()), Jugs((7, 11, 13), (0, 0, 0), 5)
    engine.uses_redis = False
    tuning = replace(SMALL, screen_moves=0)
    for bits in (12, 64):  # a screen of bits, and a hash set
        with patch.object(Rules, "bits", bits):
            assert_matches_reference(run_job(model.toml(), engine, "explore", tuning=tuning), model)


def take_censuses():
    """With so little room at first that every array must grow."""
    wishes = [{}, {"minimal": True, "unique": True}]
    with patch("plywave.puzzles.families.blocks.census.workspace._FIRST_ROOM", 256):
        for name, metric, walls in (("rush:4x3", "step", 1), ("blocks:4x3", "move", 0)):
            for wish in wishes:
                job = plywave.census(name, metric=metric, walls=walls, workers=1, **wish)
                assert_boards_match(job, census_of(name, metric, walls), **wish)
        for name in ("rush:8x3", "rush:3x8", "blocks:3x5"):  # the longest lines; long searches
            assert plywave.census(name, minimal=True, workers=1).status == "done"
        assert len(list(plywave.generate("rush:4x3", 60, workers=1))) == 60  # over its components


def has_wide_states(calls):
    """A kernel that takes rows of states takes them first."""
    firsts = (arguments[0] for _, arguments in calls)
    return any(np.ndim(first) == 2 and first.shape[1] > 1 for first in firsts)


def main():
    gc.set_threshold(200_000)  # Numba makes many objects, and little garbage
    unused = set(import_all_kernels())
    with bounds_checks() as calls, patch("plywave.store.ops.sets._FEW", 3):  # to hash small sets
        for models, are_wide in ((NARROW, False), (WIDE, True)):
            families = set()
            for model in models:
                families.add(search_in_every_way(model))
                assert has_wide_states(calls) or not are_wide, f"not wide: {model.toml()}"
                unused -= {kernel for kernel, _ in calls}
                calls.clear()
            assert families == set(KINDS), f"no puzzle of {set(KINDS) - families}"
        search_plain_python()
        search_a_reversible_puzzle()
        search_with_a_screen()
        take_censuses()
        unused -= {kernel for kernel, _ in calls}
    assert not unused, f"never run: {sorted(map(name_of, unused))}"


if __name__ == "__main__":
    main()
