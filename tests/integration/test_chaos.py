"""A short chaos run, with each fault once. `benchmarks/chaos.py` is the long one."""

import pytest

from support.chaos.stages import CASES, Stage

pytestmark = pytest.mark.long

FAULTS = list(dict.fromkeys(case.fault for case in CASES))


def stage_of(fault):
    """Faults take turns among the stages that they can have."""
    stages = [case.stage for case in CASES if case.fault is fault]
    return stages[FAULTS.index(fault) % len(stages)]


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "archive", "local", "celery"])
def test_disturbed_runs_end_as_undisturbed_ones_do(name):
    ours = [
        (seed, case)
        for seed, case in enumerate(CASES)
        if case.stage == stage_of(case.fault) == name
    ]
    assert ours
    with Stage(name, forks=True) as stage:
        verdicts = {str(case): stage.disturb(case, seed).verdict for seed, case in ours}
    assert verdicts == dict.fromkeys(verdicts, "exact")
