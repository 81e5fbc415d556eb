"""Work and memory grow no faster than the job needs. They are counted here, never timed."""

import csv
import json
from collections import Counter

import pytest
from sqlalchemy import Engine, event

import plywave
from plywave.client import base
from plywave.client.local import LocalClient
from plywave.puzzles.model.unique import OneSolution
from plywave.worker.protocol.messages import ListGoals
from plywave.worker.tasks import sorted_runs

from support.harness import InlineEngine, fake_redis, run_job
from support.reference import Blocks
from support.reference_designs import arrangements, ways_to_the_goal
from support.servers import TOKEN
from support.web_server import serving


def sql_steps(work):
    """In hundreds of SQLite's own instructions."""
    steps = []

    def count_on(connection):
        connection.connection.set_progress_handler(lambda: steps.append(1), 100)

    event.listen(Engine, "engine_connect", count_on)
    try:
        work()
    finally:
        event.remove(Engine, "engine_connect", count_on)
    return len(steps)


@pytest.mark.parametrize("wait", [True, False], ids=["answered", "queued"])
def test_a_repeated_puzzle_costs_no_more_for_those_before_it(wait):
    def add(count):
        return sql_steps(lambda: plywave.solve_many(["pancake:3"] * count, wait=wait))

    add(1)
    first = add(20)
    add(200)
    assert 0 < add(20) < 1.5 * first


def test_counting_unique_positions_expands_each_once(monkeypatch):
    """In Hanoi with three pegs, one shortest way leads from each position to a full peg."""
    expanded, step = [], OneSolution._step

    def counted_step(self, states, distances):
        expanded.append(len(states))
        return step(self, states, distances)

    monkeypatch.setattr(OneSolution, "_step", counted_step)
    job = plywave.explore("hanoi:3x9", keep=True)
    assert job.count_positions(unique=True) == 3**9
    assert sum(expanded) == 3**9 - 1


def test_goals_without_end_meet_the_memory_limit():
    rows = ["AABBCCDD", "AAEFGHIJ", "KLMN....", "KLMN....", *["........"] * 4]
    model = Blocks(rows, [*["........"] * 6, *["......AA"] * 2])
    job = plywave.explore(model.toml(), all_starts=True, memory="300K", workers=1)
    assert (job.status, job.message) == ("stopped", "passed the memory limit of 300 KiB")


def test_a_long_search_for_few_goals_is_cut_into_brief_tasks(monkeypatch):
    """Most ways to lay these dominoes leave no room for the last. No task can be interrupted."""
    model = Blocks(["AABB", "CDEE", "CDZ."], ["Z...", "....", "...."])
    monkeypatch.setattr(sorted_runs, "_MOST_GOAL_PORTIONS", 3)
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "explore", all_starts=True)
    expected = ways_to_the_goal(model, arrangements(model))
    assert dict(job.levels) == Counter(far for far, _ in expected.values())
    assert sum(isinstance(task, ListGoals) for task in engine.history) > 1


@pytest.fixture
def pages_read(monkeypatch):
    """Seven jobs, in pages of three. Job 4 is deleted once a list has begun."""
    plywave.solve_many([f"pancake:{size}" for size in (4, 2, 5, 3, 6, 3, 2)], explore=True)
    pages, records = [], LocalClient.records

    def noted(self, ids):
        pages.append(list(ids))
        self.jobs.delete(4)
        return records(self, ids)

    monkeypatch.setattr(base, "JOBS_A_PAGE", 3)
    monkeypatch.setattr(LocalClient, "records", noted)
    return pages


@pytest.mark.parametrize("way", ["--csv", "--json", "route", "remote"])
def test_jobs_are_listed_a_page_at_a_time(cli, pages_read, monkeypatch, way):
    if way.startswith("--"):
        text = cli("jobs", way, "--sort", "-states").out
    else:
        with serving() as web:
            monkeypatch.setenv("PLYWAVE_URL", str(web.base_url))
            monkeypatch.setenv("PLYWAVE_TOKEN", TOKEN)
            if way == "route":
                text = web.get("/api/jobs.csv?sort=-states").text
            else:
                text = cli("jobs", "--csv", "--sort", "-states").out
    listed = json.loads(text) if way == "--json" else csv.DictReader(text.splitlines())
    found = [(int(job["id"]), int(job["states"])) for job in listed]
    assert found == [(5, 720), (3, 120), (1, 24), (6, 6), (7, 2), (2, 2)]
    assert {*map(tuple, pages_read)} == {(5, 3, 1), (6, 4, 7), (2,)}
