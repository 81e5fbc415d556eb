"""A home that a release wrote opens whole, and its unfinished jobs end with the right answers."""

from collections import Counter

import pytest
from surface import facts, homes

import plywave

from support import reference
from support.harness import (
    assert_matches_reference,
    assert_solutions_match,
    assert_unmarked_levels_are_whole,
)


def in_the_home_of(releases):
    return pytest.mark.parametrize("release", releases, ids=lambda path: path.name)


every_release = in_the_home_of(facts.releases())
from_f94d2fe_on = in_the_home_of([one for one in facts.releases() if one.name != "06579b3"])


@pytest.fixture(autouse=True)
def released_home(release, home):
    homes.restore(release, home)


@every_release
@pytest.mark.parametrize(
    ("job_id", "mode", "budget"),
    [
        (homes.SOLVED, "solve", None),
        (homes.ALL, "all", 70),
        (homes.KEPT, "explore", None),
        (homes.ANSWERED, "solve", None),
        (homes.PYTHON, "solve", None),
        (homes.UNSOLVABLE, "solve", 59),
        (homes.DECIMAL, "solve", None),
    ],
)
def test_a_finished_job_is_whole(job_id, mode, budget):
    job = plywave.get_job(job_id)
    assert (job.mode, job.budget) == (mode, budget)
    assert_matches_reference(job, homes.MODELS[job_id])


@from_f94d2fe_on
@pytest.mark.parametrize(
    "job_id", [homes.PYTHON_CLASSES, homes.PYTHON_COMPILED, homes.PYTHON_FAMILY, homes.ALL_STARTS]
)
def test_more_kinds_of_job_are_whole(job_id):
    assert_matches_reference(plywave.get_job(job_id), homes.MODELS[job_id])


@from_f94d2fe_on
@pytest.mark.parametrize("job_id", [homes.BOUNDED, homes.BIDIRECTIONAL])
def test_other_strategies_keep_their_solutions(job_id):
    job, model = plywave.get_job(job_id), homes.MODELS[job_id]
    assert_solutions_match(job, model, reference.search(model, "solve"))


@from_f94d2fe_on
@pytest.mark.parametrize(
    ("job_id", "is_partial"),
    [
        (homes.BOUNDED, True),
        (homes.BIDIRECTIONAL, True),
        (homes.KEPT, False),
        (homes.SOLVED, False),
    ],
)
def test_partial_levels_are_marked(job_id, is_partial):
    job = plywave.get_job(job_id)
    assert_unmarked_levels_are_whole(job, homes.MODELS[job_id])
    assert job.levels[-1].partial is is_partial


@from_f94d2fe_on
def test_a_puzzle_in_python_keeps_its_distances():
    job = plywave.get_job(homes.PYTHON_KEPT)
    distances = reference.distances(homes.MODELS[homes.PYTHON_KEPT])
    assert {board.state: board.distance for board in job.positions()} == distances
    assert {state: job.hint(state).distance for state in distances} == distances


@every_release
def test_kept_distances_give_hints():
    job, model = plywave.get_job(homes.KEPT), homes.MODELS[homes.KEPT]
    distances = reference.distances(model)
    assert dict(job.stats().distances) == Counter(distances.values())
    assert job.hint(next(job.hardest())).distance == max(distances.values())
    assert job.hint().distance == distances[model.start]
    for move, _, position in model.moves(model.start):
        assert job.hint(after=move).distance == distances[position]


@every_release
def test_an_answer_outlives_the_job_that_searched():
    assert plywave.get_job(homes.ANSWERED).answered_from == homes.SOLVED
    plywave.delete(homes.SOLVED)
    assert_matches_reference(plywave.get_job(homes.ANSWERED), homes.MODELS[homes.ANSWERED])


@every_release
@pytest.mark.parametrize(
    ("job_id", "status", "limits"),
    [(homes.STOPPED, "stopped", {"max_states": 10**6}), (homes.PAUSED, "paused", {})],
)
def test_an_unfinished_job_resumes(job_id, status, limits):
    job, model = plywave.get_job(job_id), homes.MODELS[job_id]
    expected = reference.search(model, "solve")
    assert (job.status, job.solved) == (status, None)
    assert len(job.levels) > 2
    assert dict(job.levels).items() <= expected.levels.items()
    assert_matches_reference(plywave.resume(job_id, **limits), model, expected)
