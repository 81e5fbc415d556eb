"""Searches from every goal, and the positions that a table gives, held against plain models."""

import json
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.scheduler.plan.context import Tuning

from support import random_puzzles, reference
from support.harness import InlineEngine, add_job, fake_redis, finish_job, requeue, run_job
from support.reference import Blocks, Pancakes, Tiles
from support.reference_designs import arrangements, reachable, ways_to_the_goal
from support.reference_families import Gnome, Pegs, Permutation, Rush, Sokoban

TINY = Tuning(task_words=160, page_size=4, narrow=6, levels_ahead=2)
CELLAR = ["######", "#@ $.#", "# $  #", "#  . #", "######"]
PIECES = tuple((colour, 0) for colour in (0, 1, 1, 2, 3))
MODELS = {
    "a wall in a lane": Rush(["ooBooo", "AABooo", "CCxooo", "oooDDo"]),
    "two cars in a lane": Rush(["oooBoo", "AAoBoo", "oooooo", "CCDDDo"], "step"),
    "two rooms": Blocks(["A.#..", "B.#CC"], [".A#..", "..#.."]),
    "gates": Gnome(["#####", "#a*b#", "#   #", "##-##", "  .  "]),
    "pushes": Sokoban(CELLAR),
    "steps": Sokoban(CELLAR, "move"),
    "any peg": Pegs(["o###", ".o##", "ooo#", "oooo"], lattice="triangle"),
    "one peg": Pegs(["oo.o", "oooo", "oooo"], ["....", "o...", "...."]),
    "tiles": Tiles(3, (2, 1, 3, 4, 5, 0), (1, 2, 3, 4, 5, 0)),
    "pancakes": Pancakes((3, 1, 5, 2, 4)),
    "one way round": Permutation(
        {"P": ([1, 2, 0, 3, 4], [0] * 5), "Q": ([0, 1, 3, 4, 2], [0] * 5)}, PIECES, PIECES
    ),
}


def assert_matches(job, expected):
    """`expected` has each solvable position's distance, and its number of shortest solutions."""
    counts = Counter(far for far, _ in expected.values())
    assert (job.status, dict(job.stats().distances)) == ("done", counts)
    assert job.count_positions(unique=True) == sum(ways == 1 for _, ways in expected.values())
    far = max(counts, default=0) // 2
    listed = list(job.positions(far, unique=True))
    assert len(set(listed)) == len(listed) == list(expected.values()).count((far, 1))
    for result in plywave.solve_many([board.to_puzzle() for board in listed[:2]]):
        assert (result.job.cost, result.job.solution_count) == (far, 1)


@pytest.mark.parametrize("name", MODELS)
def test_every_arrangement_with_a_solution_is_found(name):
    model = MODELS[name]
    expected = ways_to_the_goal(model, arrangements(model))
    job = run_job(model.toml(), InlineEngine(fake_redis()), "explore", tuning=TINY, all_starts=True)
    assert_matches(job, expected)
    assert (job.states, job.levels) == (len(expected), job.stats().distances)
    far, _ = expected.get(model.key(model.start), (None, 0))
    assert (job.hint().status, job.hint().distance) == ("lost" if far is None else "solvable", far)
    hardest = next(job.hardest())
    assert job.hint(hardest).distance == hardest.distance == max(expected.values())[0]


@settings(max_examples=40)
@given(
    model=random_puzzles.outlined_blocks(sides=(2, 3)),
    tuning=st.sampled_from([TINY, Tuning()]),
    random=st.randoms(use_true_random=True),
)
def test_random_blocks_with_tasks_lost_and_doubled(model, tuning, random):
    assume(len(model.start) <= 4 and (expected := ways_to_the_goal(model, arrangements(model))))
    assume(len(expected) < 600)
    engine = InlineEngine(fake_redis(), random)
    job = run_job(model.toml(), engine, "explore", tuning=tuning, all_starts=True)
    assert_matches(job, expected)
    assert job.states == len(expected)


@pytest.mark.parametrize("name", ["bridge", "pegs"])
def test_unique_positions_of_a_kept_table_with_costs_or_dead_ends(name):
    model = {
        "bridge": reference.Bridge({"a": 5, "b": 10, "c": 20, "d": 25, "e": 25}),
        "pegs": MODELS["one peg"],
    }[name]
    positions = reachable(model)
    job = plywave.explore(model.toml(), keep=True)
    assert_matches(job, expected := ways_to_the_goal(model, positions))
    distances = Counter(board.distance for board in job.positions())
    assert (distances.total(), distances[None]) == (len(positions), len(positions) - len(expected))


def test_the_published_figures(cli):
    classic = json.loads(cli("explore", "klotski-classic", "--all-starts", "--json").out)
    assert (classic["states"], classic["farthest"], classic["all_starts"]) == (53_954, 93, True)
    assert cli("hint", 1).out.startswith("81 moves from the goal")
    assert "FROM START" not in cli("stats", 1, "--plot", "levels.svg").out
    assert cli("stats", 1, "--csv").out.split()[-1] == "93,,2,False"
    century = {"kind": "blocks", "metric": "move", "goal": [*["...."] * 3, ".BB.", ".BB."]}
    century["board"] = ["ABBC", "DBBE", "DF.E", "GF.H", "IIJJ"]
    assert plywave.explore(century, all_starts=True, symmetry=True).farthest == 138


def test_a_stopped_search_goes_on_and_many_goals_stop_it_early():
    model, engine = MODELS["two rooms"], InlineEngine(fake_redis())
    expected = ways_to_the_goal(model, arrangements(model))
    job = add_job(model.toml(), "explore", all_starts=True, max_states=len(expected) // 2)
    assert finish_job(job, engine, TINY).status == "stopped"
    requeue(job, max_states=None)
    assert_matches(finish_job(job, engine, TINY), expected)

    engine = InlineEngine(fake_redis())
    job = run_job("big-blocks", engine, "explore", tuning=TINY, all_starts=True, max_states=100)
    assert (job.status, len(engine.history)) == ("stopped", 1)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["explore", "zurg", "--all-starts"], "its moves differ in cost"),
        (["explore", "jugs", "--all-starts"], "cannot be run backwards"),
        (["explore", "eight", "--all-starts", "--budget", 3], "--all-starts needs every position"),
        (["explore", "stuck.json", "--all-starts"], "no arrangement of its pieces is a goal"),
        (["explore", "own.py", "--all-starts"], "no function goal_states"),
        (["submit", "eight", "--all", "--all-starts"], "--all-starts is for explore"),
    ],
)
def test_what_cannot_be_searched_from_its_goals_is_refused(cli, tmp_path, arguments, complaint):
    stuck = Blocks(["AA.", "..."], ["...", ".AA"], rails=True)
    (tmp_path / "stuck.json").write_text(json.dumps(sources.load(stuck.toml()).definition()))
    (tmp_path / "own.py").write_text(
        "start, reversible = 0, True\ndef moves(n): yield 'x', n ^ 1\ndef is_goal(n): return n\n"
    )
    status, _, err = cli(*arguments)
    assert (status, complaint in err, plywave.list_jobs()) == (2, True, [])


def test_a_puzzle_in_python_that_lists_its_goals():
    puzzle = plywave.Puzzle(
        start=0,
        moves=lambda n: [("up", (n + 2) % 12), ("down", (n - 2) % 12)],
        is_goal=lambda n: n in (0, 5),
        goal_states=lambda: [0, 5],
        reversible=True,
    )
    job = plywave.explore(puzzle, all_starts=True)
    assert {board.state for board in job.positions(3)} == {6, 11}


def test_a_draw_is_uniform_and_does_not_depend_on_how_the_pages_are_cut():
    model = MODELS["pancakes"]
    jobs = [
        run_job(model.toml(), InlineEngine(fake_redis()), "explore", tuning=tuning, keep=True)
        for tuning in (TINY, Tuning())
    ]
    for wanted in ({}, {"distance": 4}, {"unique": True}):
        ours, theirs = (list(job.positions(**wanted, seed=5, limit=7)) for job in jobs)
        assert (ours, len(set(ours))) == (theirs, 7)
        assert set(ours) < set(jobs[0].positions(**wanted))
    drawn = Counter(one for seed in range(400) for one in jobs[1].positions(2, seed=seed, limit=3))
    assert len(drawn) == reference.search(Pancakes((1, 2, 3, 4, 5)), "explore").levels[2] == 12
    assert all(65 < times < 135 for times in drawn.values())  # 100, give or take four deviations


def test_the_command_prints_a_collection_that_solve_accepts(cli, tmp_path):
    plywave.explore("tiles:3x3", keep=True)
    assert cli("positions", 1, "--distance", 30, "--count").out == "221\n"  # OEIS A089473
    assert cli("positions", 1, "--distance", 32, "--count").out == "0\n"
    status, out, err = cli("positions", 1, "--distance", 30, "--random", "--seed", 2, "--limit", 3)
    assert (status, err) == (0, "3 of 221 positions; --limit gives more.\n")
    assert [result.job.cost for result in plywave.solve_many(out)] == [30] * 3
    lines = cli("positions", 1, "--distance", 31, "--out", "pack", "--json").out.splitlines()
    assert [plywave.solve(json.loads(line)["file"]).cost for line in lines] == [31, 31]
    for _ in range(2):
        assert cli("positions", 1, "--distance", 1, "--limit", 1, "--out", "pack").status == 0
    pack = plywave.solve_many(sorted((tmp_path / "pack").iterdir()))
    assert [result.job.cost for result in pack] == [31, 31, 1]
    assert pack[0].job.name == "A position of tiles:3x3"
    assert "the hardest is 31 moves" in cli("positions", 1, "--distance", 32).err
    assert cli("positions", 1, "--distance", "far").status == 2
    assert "keeps no distances" in cli("positions", plywave.solve("zurg").id).err
