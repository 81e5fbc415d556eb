"""`deep` skips moves and reads tables, and yet finds what a plain search does."""

import itertools
import os
import random
import time
from dataclasses import dataclass, replace

import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

import plywave
from plywave.common.progress import Progress
from plywave.common.progress_wording import activity, forecast
from plywave.formats import sources
from plywave.native import cache
from plywave.puzzles.families.permutation.bound import projections
from plywave.puzzles.model import pattern_cache
from plywave.puzzles.model.membership import why_unreachable
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.plan.strategies.bidirectional import Bidirectional
from plywave.scheduler.plan.strategies.deep import Deep
from plywave.worker.protocol.messages import Dive
from plywave.worker.tasks import dives

from support import random_families, reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_solutions_match,
    assert_unmarked_levels_are_whole,
    fake_redis,
    finish_job,
    requeue,
    run_job,
)
from support.reference_families import Permutation, as_json

SMALL_DIVES = Tuning(least_frontier=20, dive_work=20_000)
# The costs and counts of benchmarks/peers/deep_one_offs.cpp.
CUBE, CUBE_FIGURES = "R U' F' L2 F2 U' D2 F2 U2 F R D'", (12, 2)
TILES = "5 3 2 8 4 7 12 19 17 13 1 11 9 20 18 6 16 21 0 24 15 10 23 14 22"
KORF_12 = "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15"  # 45 moves, by Korf (1985)


@dataclass
class ManyGoals(Permutation):
    others: tuple = ()

    def toml(self):
        start, *goals = ([f"{c}+{t}" for c, t in one] for one in (self.start, *self._goals()))
        generators = {n: {"permutation": p, "twist": t} for n, (p, t) in self.generators.items()}
        keys = {"orientations": self.orientations, "generators": generators}
        return as_json(kind="permutation", start=start, goals=goals, **keys)

    def is_goal(self, position):
        return position in self._goals()

    def _goals(self):
        return list(dict.fromkeys([self.goal, *self.others]))


@st.composite
def small_puzzles(draw):
    """Its moves are short cycles, so many commute; often all round a ring, so it has symmetries."""
    chance = draw(st.randoms(use_true_random=True))
    size, twists = chance.choice([(4, 3), (5, 2), (6, 1), (7, 1), (7, 1)])
    colours = range(size) if chance.random() < 0.6 else chance.choices("rgby", k=size)
    goal = tuple((colour, chance.randrange(twists)) for colour in colours)
    moves = []
    for _ in range(chance.randint(1, 3)):
        cycle = chance.sample(range(size), chance.randint(2, 4))
        turn = [chance.randrange(twists) for _ in cycle]
        for shift in chance.choice([range(1), range(size), range(0, size, 2)]):
            moves.append(_cycle([(at + shift) % size for at in cycle], turn, size))
    del moves[8:]
    if chance.random() < 0.6:
        backs = [[sources.index(at) for at in range(size)] for sources, _ in moves]
        moves += [(b, [-by[at] for at in b]) for b, (_, by) in zip(backs, moves, strict=True)]
    model = ManyGoals(dict(zip("ABCDEFGHIJKLMNOP", moves, strict=False)), goal, goal, twists)
    shuffled = [tuple(chance.sample(goal, size)) for _ in range(3)]
    model.others = tuple(shuffled[: chance.choice([0, 0, 0, 1, 2])])
    model.start = chance.choice([shuffled[2], *[random_families.wander(chance, model, 30)] * 3])
    return model


def _cycle(places, turn, size):
    sources, twists = list(range(size)), [0] * size
    for (source, at), by in zip(itertools.pairwise([*places, places[0]]), turn, strict=True):
        sources[at], twists[at] = source, by
    return sources, twists


def assert_like_a_plain_search(job, model):
    assert_solutions_match(job, model, reference.search(model, "solve"))
    assert_unmarked_levels_are_whole(job, model)
    [plain] = plywave.solve_many(model.toml(), strategy="bfs")
    ranks = {0, job.solution_count // 2, job.solution_count - 1} if job.solved else ()
    assert [job.solution(k) for k in ranks] == [plain.job.solution(k) for k in ranks]


@pytest.fixture
def small_factors(monkeypatch):
    """So that a small puzzle has several factors in one orbit, and a relative one."""
    monkeypatch.setattr(projections, "_FACTOR_STATES", 60)
    monkeypatch.setattr(projections, "_LEAST_RELATIVE_SLOTS", 4)


@pytest.mark.usefixtures("groups_in_this_process", "small_factors")
@settings(max_examples=100)
@given(small_puzzles(), st.sampled_from([1, 60, 400, 2000, 10**5]), st.sampled_from([0, 3, 30]))
def test_repeated_pieces_twists_several_goals_and_moves_with_no_inverse(model, tables, frontier):
    tuning = Tuning(least_frontier=frontier, dive_work=20_000, work_a_root=20)
    options = {"strategy": "deep", "tables": tables}
    job = run_job(model.toml(), InlineEngine(fake_redis()), tuning=tuning, **options)
    event(f"ends with dives: {job.levels[-1].partial}")
    assert_like_a_plain_search(job, model)


def test_every_order_of_moves_that_commute_is_counted():
    swaps = {f"s{at}": _cycle([at, at + 1], [0, 0], 16) for at in range(0, 16, 2)}
    goal = tuple((colour, 0) for colour in range(16))
    model = Permutation(swaps, tuple(goal[at ^ 1] for at in range(16)), goal)
    job = run_job(model.toml(), InlineEngine(fake_redis()), tuning=SMALL_DIVES, strategy="deep")
    assert (job.cost, job.solution_count, job.levels[-2].partial) == (8, 40320, True)


@pytest.mark.usefixtures("small_factors")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["topspin", "tiles"])
def test_ways_that_differ_in_many_moves_are_counted(name, seed):
    if name == "tiles":
        goal = (1, 2, 3, 4, 5, 6, 7, 0)
        model = reference.Tiles(4, goal, goal)
    else:
        goal, ring = tuple((colour, 0) for colour in range(8)), list(range(8))
        turns = {"L": ring[1:] + ring[:1], "R": ring[-1:] + ring[:-1], "X": ring[3::-1] + ring[4:]}
        model = Permutation({name: (one, [0] * 8) for name, one in turns.items()}, goal, goal)
    model.start = random_families.wander(random.Random(seed), model, 200)
    options = {"strategy": "deep", "tables": 1000}
    job = run_job(model.toml(), InlineEngine(fake_redis()), tuning=SMALL_DIVES, **options)
    assert job.levels[-2].partial
    assert_like_a_plain_search(job, model)


@pytest.mark.parametrize(
    ("scramble", "figures"),
    [(CUBE, CUBE_FIGURES), ("L B' D2 R2 L2 B' U2 D2 R L' U F2", (12, 16))],  # 16 by nissy's list
)
def test_auto_takes_it_for_the_cube(scramble, figures):
    job = plywave.solve("cube3", scramble=scramble, tables="20M")
    assert (job.strategy, job.cost, job.solution_count) == ("deep", *figures)


def test_a_cube_near_its_goal_needs_no_table():
    job = plywave.solve("cube3", scramble="R' D R U R' D' R U'")
    assert (job.strategy, job.cost, job.solution_count) == ("bidirectional", 8, 2)


def test_a_24_puzzle():
    job = plywave.solve(TILES, goal="hole-first", tables="3M")
    assert (job.strategy, job.cost, job.solution_count) == ("deep", 60, 15)


@pytest.mark.parametrize("strategy", ["auto", "deep", "bidirectional", "bfs"])
@pytest.mark.parametrize("fault", ["twist", "flip", "swap"])
def test_a_start_outside_the_group_is_proved_unsolvable(strategy, fault):
    definition = plywave.solve("cube3").stored.puzzle.definition()
    start = definition["start"]
    if fault == "swap":
        start[:2] = start[1::-1]
    else:
        start[0 if fault == "twist" else -1] += "+1"
    job = plywave.solve(as_json(**definition), strategy=strategy, time_limit=60)
    assert (job.status, job.solved) == ("done", False)
    assert "outside the group" in job.message


@pytest.mark.parametrize(("twists", "is_solvable"), [(["+1", ""], False), (["+1", "+2"], True)])
def test_a_twisted_corner_is_noticed_among_like_pieces(twists, is_solvable):
    definition = plywave.solve("cube3").stored.puzzle.definition()
    goal = ["corner"] * 8 + ["edge"] * 8 + definition["goal"][16:]
    start = [*("corner" + twist for twist in twists), *goal[2:]]
    puzzle = sources.load(as_json(**definition | {"start": start, "goal": goal}))
    assert (why_unreachable(puzzle) is None) == is_solvable


def test_a_stopped_job_says_the_least_cost_and_goes_on():
    engine, options = InlineEngine(fake_redis()), {"goal": "hole-first", "tables": "1K"}
    whole = run_job(KORF_12, engine, tuning=SMALL_DIVES, strategy="deep", **options)
    job_id, leasts = add_job(KORF_12, strategy="deep", max_states=30, **options), []
    while (job := finish_job(job_id, engine, SMALL_DIVES)).status == "stopped":
        leasts += [int(n) for n in job.message.split("no solution costs less than ")[1:]]
        requeue(job_id, max_states=job.states + 1)
    assert leasts == sorted(leasts)
    assert len(set(leasts)) > 2
    assert leasts[-1] <= job.cost == 45
    assert list(job.solutions()) == list(whole.solutions())


def test_an_interrupted_pass_repeats_no_dive(monkeypatch):
    done, dive = [], dives._search

    def search_and_count(*arguments):
        done.append(arguments)
        return dive(*arguments)

    def interrupt(task):
        if isinstance(task, Dive) and task.graph.limit == 45 and task.part == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(dives, "_search", search_and_count)
    options = {"goal": "hole-first", "tables": "100K", "strategy": "deep"}
    run_job(KORF_12, InlineEngine(fake_redis()), tuning=SMALL_DIVES, **options)
    needed, redis, job_id = len(done), fake_redis(), add_job(KORF_12, **options)
    with pytest.raises(KeyboardInterrupt):
        finish_job(job_id, InlineEngine(redis, before_task=interrupt), SMALL_DIVES)
    requeue(job_id)
    assert finish_job(job_id, InlineEngine(redis), SMALL_DIVES).cost == 45
    assert len(done) == 2 * needed


def test_progress_has_the_limit_the_share_and_the_time_left():
    def slowly(task):
        time.sleep(0.06 if isinstance(task, Dive) and task.graph.limit == 45 else 0)

    class OneAtATime(InlineEngine):
        def receive(self, timeout):
            self._queue, rest = self._queue[:1], self._queue[1:]
            events = super().receive(timeout)
            self._queue += rest
            return events

    heard, tuning = list[Progress](), replace(SMALL_DIVES, dive_work=10**6)
    job_id = add_job(KORF_12, goal="hole-first", tables="100K", strategy="deep")
    finish_job(job_id, OneAtATime(fake_redis(), before_task=slowly), tuning, heard.append)
    last = [one for one in heard if (one.phase, one.stage) == ("diving", "deep, within 45")]
    assert [one.chunks_done for one in last] == list(range(1, last[0].chunks + 1))
    assert activity(last[-1]) == "searching depth first, 100% of this pass (deep, within 45)"
    assert any(words.endswith("left in this pass") for one in last for words in forecast(one))


def test_a_time_limit_ends_a_dive_that_would_take_years():
    hard = "24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0"
    options = {"goal": "hole-first", "tables": "1M", "strategy": "deep", "time_limit": 0.5}
    assert plywave.solve(hard, all=True, budget=170, **options).status == "stopped"


@pytest.mark.parametrize("harm", ["a bit", "cut short", "emptied"])
def test_a_damaged_table_is_built_again(harm, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(pattern_cache, "_loaded", {})
    monkeypatch.setattr(cache, "_QUICKLY_HASHED", 1000 if harm == "a bit" else 2**26)
    options = {"goal": "hole-first", "tables": "1M", "strategy": "deep", "fresh": True}
    plywave.solve(KORF_12, **options)
    [file] = cache.made_for_puzzles()
    sound = file.read_bytes()
    harmed = {"a bit": sound[:999] + bytes([sound[999] ^ 64]) + sound[1000:], "emptied": b""}
    file.unlink()
    file.write_bytes(harmed.get(harm, sound[:-9]))
    pattern_cache._loaded.clear()
    assert plywave.solve(KORF_12, **options).cost == 45
    assert file.read_bytes()[32:5000] == sound[32:5000]
    assert cache.made_for_puzzles() == [file]


def test_old_tables_make_room_for_new_ones(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_PATTERN_BYTES", 3500)
    for age, name in enumerate("abc"):
        cache.write(name + cache.PATTERNS, bytes(1000))
        os.utime(tmp_path / "plywave" / f"{name}{cache.PATTERNS}", (1000 - age, 0))
    (stranger := tmp_path / "plywave" / f"other{cache.PATTERNS}").write_bytes(bytes(100))
    os.utime(stranger, (0, 0))
    cache.make_room_for_patterns(1000)
    assert sorted(path.stem for path in tmp_path.glob("*/*")) == ["a", "b", "other"]


def test_a_cube_of_stickers_gets_a_table_of_different_pieces():
    """Three stickers of one corner tell no more than one does, although they seem to."""
    action = plywave.solve("cube3").stored.puzzle.action()
    generators = dict(zip("URFDLB", action.generators, strict=True))
    stickers = as_json(kind="permutation", metric="half", generators=generators)
    job = plywave.solve(stickers, scramble=CUBE, tables="20M", max_states=10**7)
    assert (job.strategy, job.cost, job.solution_count) == ("deep", *CUBE_FIGURES)


def test_auto_keeps_to_both_ends_where_no_table_would_know_enough():
    ring = list(range(60))
    turns = {"L": ring[1:] + ring[:1], "X": [1, 0, *ring[2:]], "F": ring[::-1]}
    lamps = as_json(kind="permutation", goal=[0] * 30 + [1] * 30, generators=turns)
    puzzle = plywave.solve(lamps).stored.puzzle
    assert Deep.why_best(puzzle, "solve") is None
    assert Bidirectional.why_best(puzzle, "solve")
