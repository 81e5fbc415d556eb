"""A home that a release wrote opens whole, and its unfinished jobs end with the right answers."""

from collections import Counter

import pytest
from surface import facts, homes

import plywave

from support import reference
from support.harness import assert_matches_reference


@pytest.fixture(autouse=True, params=facts.releases(), ids=lambda path: path.name)
def released_home(request, home):
    homes.restore(request.param, home)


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


def test_kept_distances_give_hints():
    job, model = plywave.get_job(homes.KEPT), homes.MODELS[homes.KEPT]
    distances = reference.distances(model)
    assert dict(job.stats().distances) == Counter(distances.values())
    assert job.hint(next(job.hardest())).distance == max(distances.values())
    assert job.hint().distance == distances[model.start]
    for move, _, position in model.moves(model.start):
        assert job.hint(after=move).distance == distances[position]


def test_an_answer_outlives_the_job_that_searched():
    assert plywave.get_job(homes.ANSWERED).answered_from == homes.SOLVED
    plywave.delete(homes.SOLVED)
    assert_matches_reference(plywave.get_job(homes.ANSWERED), homes.MODELS[homes.ANSWERED])


@pytest.mark.parametrize(
    ("job_id", "status", "limits"),
    [(homes.STOPPED, "stopped", {"max_states": 10**6}), (homes.PAUSED, "paused", {})],
)
def test_an_unfinished_job_resumes(job_id, status, limits):
    job, model = plywave.get_job(job_id), homes.MODELS[job_id]
    expected = reference.search(model, "solve")
    assert (job.status, job.solved) == (status, None)
    assert len(job.levels) > 2
    assert dict(job.levels).items() < expected.levels.items()
    reports = []
    resumed = plywave.resume(job_id, progress=reports.append, **limits)
    assert_matches_reference(resumed, model, expected)
    new_levels = [report.cost for report in reports if report.phase == "searching"]
    assert min(new_levels) > job.levels[-1].cost  # it went on from its checkpoint
