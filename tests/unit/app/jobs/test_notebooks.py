"""Puzzles with no file: functions, and dicts of a family's keys."""

import os
import sys
from dataclasses import dataclass
from enum import Enum
from types import ModuleType

import numpy as np
import pytest

import plywave
from plywave.puzzles.python import functions, loading

from support import reference
from support.harness import assert_matches_reference


def ring(size, **more):
    moves = lambda n: [("up", (n + 1) % size), ("down", (n - 1) % size)]  # noqa: E731
    return plywave.Puzzle(start=0, moves=moves, is_goal=lambda n: n == size // 2, **more)


@pytest.mark.parametrize("workers", [1, 2])
def test_functions_with_classes_of_their_own_match_a_plain_search(workers):
    model, Phase = reference.Pancakes((3, 7, 1, 5, 2, 6, 4)), Enum("Phase", "first later")

    @dataclass(frozen=True)
    class Pile:
        stack: tuple
        phase: object = None

    def moves(pile):
        for name, _, after in model.moves(pile.stack):
            yield name, Pile(after, Phase.later if after != model.start else None)

    puzzle = plywave.Puzzle(
        start=Pile(model.start), moves=moves, is_goal=lambda p: model.is_goal(p.stack)
    )
    job = plywave.solve(puzzle, workers=workers, strategy="bfs")
    assert_matches_reference(job, model)
    assert "<svg" in job._repr_html_()
    assert job.start.state == Pile(model.start)


def test_wide_levels_are_shared_among_other_processes(tmp_path):
    here = os.getpid()

    def moves(lit):
        if lit.bit_count() == 7 and not lit % 11 and os.getpid() != here:
            (tmp_path / f"{os.getpid()}.pid").touch()
        return [(str(lamp), lit ^ 1 << lamp) for lamp in range(15)]

    job = plywave.explore(plywave.Puzzle(start=0, moves=moves, is_goal=bool), workers=2)
    assert (job.states, len(list(tmp_path.glob("*.pid")))) == (2**15, 2)


def test_a_process_that_dies_fails_the_job_and_not_the_caller():
    puzzle = plywave.Puzzle(
        start=0, moves=lambda n: [("on", n + 1 if n < 3000 else os._exit(0))], is_goal=bool
    )
    with pytest.raises(plywave.JobError, match="its process ended by itself"):
        plywave.explore(puzzle, workers=2)


def test_a_job_keeps_the_values_that_its_functions_had():
    jobs = []
    for far in (2, 3):
        puzzle = ring(10)
        puzzle.is_goal = lambda n: n == far  # noqa: B023 - as a notebook would
        jobs.append(plywave.solve(puzzle))
    assert [job.solution().moves for job in jobs] == [["up"] * 2, ["up"] * 3]


def test_a_job_without_its_functions_has_its_counts_until_they_are_made_again(cli, monkeypatch):
    plywave.explore(ring(10), max_states=3)
    plywave.solve(ring(10))
    monkeypatch.setattr(loading, "_snapshots", {})
    monkeypatch.setattr(functions, "living", functions.WeakSet())
    other = ring(12)
    job = plywave.get_job(2)
    assert (job.solution_count, job.to_json()["solution"]) == (2, None)
    assert "make the same plywave.Puzzle again" in job.note
    assert "plywave.Puzzle" in job._repr_html_()
    assert (cli("show", 2).status, cli("resume", 1).status) == (2, 2)
    same = ring(10)
    assert plywave.get_job(2).solution().moves == ["down"] * 5
    assert plywave.resume(1, max_states=100).states == 10
    del other, same


def test_functions_go_to_no_service():
    for send in (plywave.submit, lambda puzzle: plywave.solve(puzzle, engine="celery")):
        with pytest.raises(plywave.InputError, match=r"save them in a \.py file"):
            send(ring(4))
    assert plywave.list_jobs() == []


def test_mistakes_name_the_argument_or_the_line():
    with pytest.raises(TypeError, match="did you mean 'reversible'"):
        ring(4, reversable=True)
    with pytest.raises(
        plywave.InputError, match=r"line \d+: ZeroDivisionError.*at `moves = lambda"
    ):
        plywave.solve(ring(0))


def test_a_notebook_shows_progress_unless_told_not_to(capsys, monkeypatch):
    plywave.explore(ring(10))
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    plywave.explore(ring(10), progress=False)
    assert capsys.readouterr().err == ""
    plywave.explore(ring(10))
    assert "\r10 positions found" in capsys.readouterr().err


def test_a_dict_is_a_built_in_puzzle_wherever_one_goes():
    model = reference.Pancakes((3, 1, 4, 2))
    keys = {"kind": "pancake", "stack": np.array(model.start)}
    assert_matches_reference(job := plywave.solve(keys), model)
    assert plywave.verify(keys | {"stack": model.start}, job.solution().moves).excess == 0
    assert plywave.submit(keys).kind == "pancake"
    [result] = plywave.solve_many({"kind": "pancake", "stack": range(4, 0, -1)})
    assert result.job.cost == 1
    with pytest.raises(plywave.InputError, match="unknown kind"):
        plywave.solve({"kind": "python", "plugin": "mine"})


def test_a_hint_takes_a_state_itself_or_as_python_prints_it():
    Side = Enum("Side", "left right")
    puzzle = plywave.Puzzle(
        start=(Side.left, "<Side.left: 1>"),
        moves=lambda state: [("cross", (Side.right, state[1]))],
        is_goal=lambda state: state[0] is Side.right,
    )
    job = plywave.explore(puzzle, keep=True)
    assert [job.hint(given).distance for given in (puzzle.start, str(job.start))] == [1, 1]
