"""The pipeline gives a plain search's answers, however the work is cut up and delivered."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywave.formats import sources
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.rules import Rules
from plywave.scheduler.engines.local_engine import LocalEngine
from plywave.scheduler.plan.context import Tuning
from plywave.store.ops.bit_set import BitSet
from plywave.store.ops.hash_set import HashSet
from plywave.worker.protocol.messages import Merge

from support import known, reference
from support.harness import (
    InlineEngine,
    assert_matches_reference,
    assert_solutions_match,
    fake_redis,
    run_job,
)
from support.random_puzzles import (
    MODES,
    affordable,
    cases,
    models,
    small_puzzles,
    tunings,
    wide_cases,
    wide_puzzles,
)
from support.reference_families import Jugs

on_small_and_wide = pytest.mark.parametrize(
    "family", [cases(), wide_cases()], ids=["small", "wide"]
)


@on_small_and_wide
@settings(max_examples=80)
@given(data=st.data(), tuning=tunings, workers=st.integers(1, 3))
def test_local_engine(tmp_path, family, data, tuning, workers):
    model, mode, budget = data.draw(family)
    (tmp_path / "states").mkdir(exist_ok=True)
    with closing(LocalEngine(tmp_path / "states", workers)) as engine:
        job = run_job(model.toml(), engine, mode, budget, tuning=tuning)
    assert_matches_reference(job, model)
    assert list((tmp_path / "states").iterdir()) == []


@pytest.mark.parametrize(
    ("kind", "form"),
    [("jugs", BitSet), ("sokoban", BitSet), ("jugs", HashSet), ("permutation", HashSet)],
)
def test_screens_drop_only_what_was_seen(tmp_path, monkeypatch, kind, form):
    screened, absent = [], form.absent
    if form is HashSet:  # as if the states were too long for a bit each
        monkeypatch.setattr(Rules, "bits", 64)

    def noting(screen, rows):
        before = len(rows)
        screened.append(before - len(rows := absent(screen, rows)))
        return rows

    monkeypatch.setattr(form, "absent", noting)

    @settings(max_examples=25)
    @given(data=st.data(), mode=MODES, strategy=st.sampled_from(["bfs", "bounded"]))
    def search(data, mode, strategy):
        model = data.draw(models(kind))
        budget = affordable(model, 7 if mode == "all" else None)
        tuning = Tuning(chunk_size=7, page_size=3, levels_ahead=0, screen_moves=0)
        is_bounded = (kind, mode, strategy) == ("sokoban", "solve", "bounded")
        (tmp_path / "states").mkdir(exist_ok=True)
        with closing(LocalEngine(tmp_path / "states", 2)) as engine:
            options = {"strategy": strategy} if is_bounded else {}
            job = run_job(model.toml(), engine, mode, budget, tuning=tuning, **options)
        expected = reference.search(model, mode, budget)
        (assert_solutions_match if is_bounded else assert_matches_reference)(job, model, expected)

    search()
    assert sum(screened) > 0


def test_a_screen_spares_the_merges_all_earlier_levels(tmp_path, monkeypatch):
    model, sent = Jugs((7, 11, 13), (0, 0, 0), 5), []
    with closing(LocalEngine(tmp_path, 2)) as engine:
        send = engine.send
        monkeypatch.setattr(engine, "send", lambda task, job: (sent.append(task), send(task, job)))
        job = run_job(
            model.toml(), engine, "explore", tuning=Tuning(levels_ahead=0, screen_moves=0)
        )
    assert_matches_reference(job, model)
    assert {len(task.seen.packed) for task in sent if isinstance(task, Merge)} == {0}


@on_small_and_wide
@settings(max_examples=50)
@given(
    data=st.data(),
    tuning=tunings,
    seen=st.sampled_from(["auto", "set", "packed"]),
    random=st.randoms(use_true_random=True),
)
def test_tasks_lost_doubled_late_and_out_of_order(family, data, tuning, seen, random):
    model, mode, budget = data.draw(family)
    client = fake_redis()
    engine = InlineEngine(client, random)
    job = run_job(model.toml(), engine, mode, budget, seen, tuning)
    assert_matches_reference(job, model)

    for task in engine.history[-3:]:
        engine.send(task, job.id)
    engine.receive(0)
    assert client.keys() == []


@settings(max_examples=300)
@given(model=small_puzzles | wide_puzzles, random=st.randoms(use_true_random=True))
def test_kernel_and_plain_rules_agree_with_the_reference(model, random):
    puzzle = from_definition(sources.load(model.toml()).definition())
    kernel = puzzle.kernel()
    ours, theirs = puzzle.start, model.start
    for _ in range(15):
        moves = list(puzzle.moves(ours))
        assert len(moves) <= puzzle.max_moves
        played = [model.play(theirs, move.name) for move in moves]
        assert len(moves) == len(list(model.moves(theirs)))
        assert {(cost, model.key(after)) for cost, after in played} == {
            (cost, model.key(after)) for _, cost, after in model.moves(theirs)
        }

        state = np.array([puzzle.encode(ours)], np.uint64)
        found, ends, costs = kernel.expand(state)
        costs = [1] * len(found) if costs is None else costs.tolist()
        assert ends.tolist() == [len(moves)]
        assert sorted(zip(map(tuple, found.tolist()), costs, strict=True)) == sorted(
            (puzzle.encode(move.position), move.cost) for move in moves
        )
        assert kernel.is_goal(state)[0] == puzzle.is_goal(ours) == model.is_goal(theirs)
        if not moves:
            break
        pick = random.randrange(len(moves))
        ours, theirs = moves[pick].position, played[pick][1]


def test_the_reference_gives_the_known_figures():
    assert reference.count_plans(known.ZURG, 1000) == known.ZURG_PLANS_BY_TIME
    answer = reference.search(known.KLOTSKI, "solve")
    assert (answer.counts, answer.goal_positions) == ({112: 274176000}, 2)
