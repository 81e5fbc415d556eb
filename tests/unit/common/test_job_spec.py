"""An option is declared once. Everything else follows from that, for a new option too."""

import json
from dataclasses import dataclass, replace
from decimal import Decimal

import pytest

import plywave
from plywave.cli.group import cli as group
from plywave.common import job_spec
from plywave.common.job_spec import JobSpec, Reading
from plywave.common.options import options_of, switch
from plywave.web.schemas import requests

from support.harness import execute

# A value other than the default for each option, and whether the stored answer may still be used.
OTHERS = {
    "max_states": (10**6, True),
    "memory": (2**30, True),
    "time_limit": (600.0, True),
    "keep": (True, False),
    "budget": (Decimal(70), False),
    "engine": ("local", True),
    "workers": (1, True),
    "seen": ("packed", True),
    "priority": (3, True),
    "strategy": ("bfs", True),
    "symmetry": (True, False),
    "fresh": (True, False),
    "name": ("mine", True),
    "tags": (("a", "b"), True),
}


@pytest.mark.parametrize("name", OTHERS)
def test_an_option_is_stored_and_decides_whether_an_answer_is_reused(name):
    value, is_reused = OTHERS[name]
    first, second = plywave.explore("zurg"), plywave.explore("zurg", **{name: value})
    assert second.answered_from == (first.id if is_reused else None)
    assert plywave.get_job(second.id).options[name] == value
    as_json = list(value) if name == "tags" else value
    assert json.loads(json.dumps(second.to_json()))["options"][name] == as_json


def test_the_command_and_the_http_api_take_every_option():
    declared = {*options_of(Reading), *options_of(JobSpec)}
    assert declared >= {*OTHERS, "metric"}
    assert declared <= {parameter.name for parameter in group.commands["submit"].params}
    assert declared <= set(requests.Submission.model_fields)


def test_a_new_option_is_in_the_cache_key_unless_it_says_otherwise(monkeypatch):
    @dataclass(frozen=True)
    class Extended(JobSpec):
        careless: bool = switch("Its author forgot the cache.")
        harmless: bool = switch("It is only a remark.", changes_answer=False)

    monkeypatch.setattr(job_spec, "JobSpec", Extended)
    plain = Extended("solve")
    assert replace(plain, careless=True).cache_key() != plain.cache_key()
    assert replace(plain, harmless=True).cache_key() == plain.cache_key()


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ("""options = '{"later": 1}'""", "lacks its option 'later'"),
        ("""options = '{"workers": 1000}'""", "lacks its option 'workers'"),
        ("strategy_choice = 'base'", "unknown strategy 'base'"),
    ],
)
def test_a_job_with_an_option_of_a_newer_version_fails_instead_of_ignoring_it(change, phrase):
    job = plywave.solve("klotski", max_states=100)
    execute(f"UPDATE jobs SET {change}")
    execute("DELETE FROM checkpoints")
    with pytest.raises(plywave.JobError, match=phrase):
        plywave.resume(job.id, max_states=10**6)
