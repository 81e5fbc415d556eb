"""Every name that a Python puzzle may define is honoured, and so is the entry-point group."""

import json
from pathlib import Path

import pytest

import plywave

# Count from 0 to 3 in steps of one.
COUNTER = """
start = 0
def moves(n): return [("up", n + 1)] * (n < 3)
def is_goal(n): return n == 3
"""
BOTH_WAYS = """
reversible = True
def moves(n): return [("up", n + 1)] * (n < 3) + [("down", n - 1)] * (n > 0)
"""
CODES = """
import numpy as np
def encode(n): return n + 10
def decode(code): return code - 10
"""
KERNEL = """
def expand(codes):
    [parents] = np.nonzero(codes < 13)
    return codes[parents] + 1, parents
def are_goals(codes): return codes == 13
"""


def puzzle(*additions):
    Path("counter.py").write_text("\n".join([COUNTER, *additions]))
    return "counter.py"


def test_start_moves_and_is_goal():
    assert plywave.solve(puzzle()).solution().moves == ["up"] * 3


def test_a_move_may_have_a_cost():
    assert plywave.solve(puzzle("def moves(n): return [('up', n + 1, 5)] * (n < 3)")).cost == 15


def test_name_unit_and_budget(cli):
    ran = cli("solve", puzzle("name, unit, budget = 'Stairs', 'hop', 7"))
    assert "hop" in ran.out
    job = plywave.get_job(1)
    assert (job.name, job.budget) == ("Stairs", 7)


def test_draw():
    job = plywave.solve(puzzle("def draw(n): return f'at\\n{n}'"))
    assert job.solution().boards[-1].rows == ["at", "3"]


def test_a_batch_kernel():
    assert plywave.solve(puzzle(CODES, KERNEL)).cost == 3


def test_lower_bound():
    bound = "def lower_bound(n): return 3 - n"
    job = plywave.solve(puzzle(bound), strategy="bounded")
    assert (job.strategy, job.cost) == ("bounded", 3)


def test_goal_states_and_reversible():
    goals = "def goal_states(): return [3]"
    job = plywave.solve(puzzle(BOTH_WAYS, goals), strategy="bidirectional")
    assert (job.strategy, job.cost) == ("bidirectional", 3)


@pytest.mark.parametrize(
    ("sound", "slip"),
    [
        pytest.param(CODES, "def encode(n): return n + 20", id="encode"),
        pytest.param(CODES, "def decode(code): return 0", id="decode"),
        pytest.param(
            CODES + KERNEL, "def expand(codes): return codes, np.arange(len(codes))", id="expand"
        ),
        pytest.param(CODES + KERNEL, "def are_goals(codes): return codes == 12", id="are_goals"),
        pytest.param("", "def lower_bound(n): return 9", id="lower_bound"),
        pytest.param(BOTH_WAYS, "def goal_states(): return [2]", id="goal_states"),
        pytest.param("", "reversible = True", id="reversible"),
    ],
)
def test_a_wrong_definition_is_noticed(cli, sound, slip):
    """Were the name ignored, the puzzle would pass with the slip too."""
    assert json.loads(cli("check", puzzle(sound), "--json").out)["ok"]
    assert cli("check", puzzle(sound, slip)).status in (1, 2)


def test_weighted():
    """Its only dear move is too far from the start for a sample to meet."""
    far = "def moves(n): return [('up', n + 1, 5) if n == 2499 else ('up', n + 1)]"
    goal = "def is_goal(n): return n == 2500"
    assert plywave.solve(puzzle(far, goal, "weighted = True")).cost == 2504


def test_state_bytes():
    far = "def moves(n): return [] if is_goal(n) else [('up', n + 1 if n < 2499 else 'x' * 100)]"
    goal = "def is_goal(n): return n == 'x' * 100"
    assert plywave.solve(puzzle(far, goal, "state_bytes = 200")).cost == 2500


def test_an_entry_point_names_a_puzzle(tmp_path, monkeypatch):
    about = tmp_path / "site" / "stairs-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: stairs\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[plywave.puzzles]\nstairs = installed_stairs\n")
    (about.parent / "installed_stairs.py").write_text(COUNTER)
    monkeypatch.syspath_prepend(about.parent)
    assert plywave.solve("stairs").cost == 3
