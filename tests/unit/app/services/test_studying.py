"""Estimates, growth tables and the whole graph."""

import csv
import json
import math
import time
import tracemalloc
from collections import Counter, deque
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.puzzles.families import KINDS
from plywave.puzzles.model.orbit_size import orbit_size
from plywave.scheduler.plan.context import Tuning
from plywave.services import estimation

from support import random_families, random_puzzles, reference
from support.harness import InlineEngine, add_job, fake_redis, finish_job

RING = """
def puzzle(n):
    order = list(range(n))
    turns = {"L": order[1:] + order[:1], "R": order[-1:] + order[:-1], "X": [1, 0, *order[2:]]}
    return {"kind": "permutation", "generators": turns}
"""


def whole_cube(colour_of):
    """A sticker is its piece's place and the way that it faces."""
    ways = [tuple(sign * (axis == n) for n in range(3)) for axis in range(3) for sign in (1, -1)]
    places = [(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1)]
    stickers = [(place, way) for place in places for way in ways if dot(place, way) == 1]

    def turned(v, axis):
        cross = (axis[n - 2] * v[n - 1] - axis[n - 1] * v[n - 2] for n in range(3))
        return tuple(c + a * dot(axis, v) for c, a in zip(cross, axis, strict=True))

    def turn(axis):
        moved = (
            (turned(p, axis), turned(w, axis)) if dot(p, axis) == 1 else (p, w) for p, w in stickers
        )
        return list(map(stickers.index, moved))

    goal = [colour_of(number, ways.index(way)) for number, (_, way) in enumerate(stickers)]
    return {"kind": "permutation", "goal": goal, "generators": list(map(turn, ways))}


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


@pytest.fixture
def brief(monkeypatch):
    """A short probe, and time enough for a group on a busy machine."""
    monkeypatch.setattr(estimation, "_PROBE_SECONDS", 0.3)
    monkeypatch.setattr(estimation, "_COUNT_SECONDS", 60)


@pytest.mark.parametrize(
    "colour_of", [lambda n, _: n, lambda _, face: face], ids=["numbers", "colours"]
)
def test_the_whole_cube_has_its_published_size_and_does_not_fit(brief, colour_of):
    found = plywave.estimate(whole_cube(colour_of))
    assert (found.states, found.exact, found.fits) == (43_252_003_274_489_856_000, True, False)


def test_an_estimate_is_exact_or_says_that_it_is_not_and_stores_no_job(brief, cli):
    found = json.loads(cli("estimate", "cube2", "--json").out)
    assert (found["states"], found["exact"], found["fits"]) == ("3674160", True, True)
    assert plywave.estimate("hanoi:4x30").states == 4**30
    endless = plywave.Puzzle(
        start=1, moves=lambda n: [("a", 2 * n), ("b", 2 * n + 1)], is_goal=bool
    )
    found = plywave.estimate(endless)
    assert (found.exact, found.seconds, found.memory, found.fits) == (False, None, None, None)
    assert "only a lower bound" in cli("estimate", "peg:english").out
    assert plywave.list_jobs() == []


def test_an_estimate_asks_slow_rules_about_few_states(tmp_path):
    def moves(n):
        (tmp_path / f"{n}.asked").touch()
        time.sleep(0.03)
        return [("a", 2 * n), ("b", 2 * n + 1)]

    found = plywave.estimate(plywave.Puzzle(start=1, moves=moves, is_goal=bool), workers=2)
    assert 1 < found.states < 500
    assert len(list(tmp_path.glob("*.asked"))) < 500


def test_a_search_that_ends_gives_the_exact_size(monkeypatch):
    monkeypatch.setattr(estimation, "_PROBE_SECONDS", 60)
    found = plywave.estimate("klotski")
    assert (found.states, found.exact) == (25_955, True)


def test_a_group_gives_the_size_that_a_plain_search_finds():
    tried = 0
    for seed in range(150):
        model = random_families.permutation(Random(seed))
        if math.factorial(len(model.start)) * model.orientations ** len(model.start) < 50_000:
            expected = sum(reference.search(model, "explore").levels.values())
            assert orbit_size(*sources.load(model.toml()).action()) == expected, model
            tried += 1
    assert tried > 80


def test_pieces_that_turn_by_unlike_amounts_are_counted_as_they_are_searched():
    turns = {"a": {"permutation": [1, 2, 3, 0], "twist": [1, 0, 0, 0]}, "b": [1, 0, 2, 3]}
    keys = {"kind": "permutation", "goal": list("xxyz"), "orientations": [2, 2, 3, 1]}
    assert orbit_size(*sources.load(keys | {"generators": turns}).action()) == 12 * 2 * 2 * 3


def test_progress_has_a_groups_total(monkeypatch):
    monkeypatch.setattr("plywave.puzzles.model.state_count._BRIEF_SECONDS", 60)
    heard = []
    plywave.explore("burnt:5", progress=heard.append)
    assert {progress.total for progress in heard} == {2**5 * 120}


def test_a_log_has_the_share_that_is_done(cli):
    assert "100.0% of 120 states" in cli("explore", "pancake:5", "--verbose").err


def test_a_job_that_runs_long_counts_its_group_meanwhile(monkeypatch):
    monkeypatch.setattr("plywave.scheduler.run.meter._SECONDS_WORTH_A_COUNT", 0)

    def stop_at_a_total(progress):
        if progress.total:
            raise StopIteration(progress.total)

    job = add_job("burnt:14", "explore", seen="packed")
    with pytest.raises(StopIteration, match=str(2**14 * math.factorial(14))):
        finish_job(job, InlineEngine(fake_redis()), Tuning(task_words=10_000), stop_at_a_total)


def test_a_range_gives_the_published_diameters_with_no_plug_in_stored(cli):
    Path("ring.py").write_text(RING)
    rows = list(csv.DictReader(cli("explore", "ring.py:4..8", "--csv").out.splitlines()))
    assert [int(row["farthest"]) for row in rows] == [6, 10, 15, 21, 28]  # OEIS A186783
    for size, row in enumerate(rows, 4):
        assert sum(json.loads(row["levels"])) == int(row["states"]) == math.factorial(size)
    jobs = json.loads(cli("jobs", "--json").out)
    assert [(job["kind"], job["farthest"]) for job in jobs[:1]] == [("permutation", 28)]
    assert next(csv.DictReader(cli("jobs", "--csv").out.splitlines()))["farthest"] == "28"


def test_a_bad_size_of_a_range_spoils_no_other():
    with pytest.raises(plywave.InputError, match="is a range, where one"):
        plywave.solve("hanoi:3x1..2")
    results = plywave.solve_many("hanoi:3x0..2", explore=True)
    assert [result.job and result.job.farthest for result in results] == [None, 1, 3]
    assert [entry.place for entry in sources.from_text("tiles:2..3x2")] == [
        "tiles:2x2",
        "tiles:3x2",
    ]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=4)
@given(data=st.data())
def test_edges_are_those_of_a_plain_search(kind, data):
    model = data.draw(
        random_puzzles.models(kind).filter(lambda m: random_puzzles.affordable(m, None) is None)
    )
    found, pending, degrees = {model.key(model.start)}, [model.start], Counter()
    for position in pending:
        onward = dict(model.distinct_moves(position))
        degrees[tuple(sorted(cost for _, cost in onward))] += 1
        pending += {key: after for (key, _), after in onward.items() if key not in found}.values()
        found.update(key for key, _ in onward)
    job = plywave.explore(model.toml(), keep=True)
    graph = {job.start: set()}
    for source, _, target, cost in job.edges():
        graph.setdefault(source, set()).add((target, cost))
        graph.setdefault(target, set())
    assert Counter(tuple(sorted(cost for _, cost in out)) for out in graph.values()) == degrees
    assert len({board.line() for board in graph}) == len(found)


def test_the_eight_puzzles_edges_stream_in_little_memory():
    edges = plywave.explore("tiles:3x3", keep=True).edges()
    next(edges)
    tracemalloc.start()
    deque(zip(range(60_000), edges, strict=False), maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (1 + 60_000 + sum(1 for _ in edges), peak < 3 * 2**20) == (483_840, True)


def test_the_whole_graph_is_printed_with_states_that_no_drawing_hides(cli):
    moves = lambda n: [("=up", (n[0] % 2 + 1,), 4)]  # noqa: E731
    plywave.explore(plywave.Puzzle(start=(1,), moves=moves, is_goal=bool, draw=len), keep=True)
    table = list(csv.reader(cli("graph", 1, "--whole", "--csv").out.splitlines()))
    assert [[cell.lstrip("'") for cell in row] for row in table] == [
        ["source", "move", "target", "cost"],
        ["(1,)", "=up", "(2,)", "4"],
        ["(2,)", "=up", "(1,)", "4"],
    ]
    assert table[1][1] == "'=up"
    assert '"(1,)" -> "(2,)" [label="=up", cost=4];' in cli("graph", 1, "--whole").out
    assert cli("graph", plywave.solve("zurg").id, "--whole", "--csv")[:2] == (2, "")


@pytest.mark.parametrize(
    ("puzzle", "positions"),
    [
        ({"kind": "permutation", "goal": ["a", "b", "a b"], "generators": ["(1,2)", "(2,3)"]}, 6),
        ({"kind": "river", "people": {"a": 1, "b": 1, "a b": 1}, "boat": 3}, 14),
    ],
    ids=["pieces", "people"],
)
def test_names_with_spaces_join_no_two_positions_of_the_graph(cli, puzzle, positions):
    """The river has two places for each person and the boat, which is never alone."""
    plywave.explore(puzzle, keep=True)
    table = csv.DictReader(cli("graph", 1, "--whole", "--csv").out.splitlines())
    assert len({row["source"] for row in table}) == positions
