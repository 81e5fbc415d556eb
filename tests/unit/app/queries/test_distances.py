"""Hints, the hardest positions and statistics, held against a plain table of distances."""

import json
from collections import Counter
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.puzzles import catalogue
from plywave.puzzles.families import KINDS
from plywave.scheduler.plan import distances
from plywave.scheduler.plan.context import Tuning

from support import known, random_puzzles, reference
from support.harness import InlineEngine, execute, fake_redis, run_job

TUNINGS = [Tuning(), Tuning(task_words=600, page_size=4, narrow=6, levels_ahead=2)]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=9)
@given(data=st.data(), tuning=st.sampled_from(TUNINGS), random=st.randoms(use_true_random=True))
def test_random_puzzles_match_a_plain_table(kind, data, tuning, random):
    model = data.draw(random_puzzles.models(kind))
    assume(random_puzzles.affordable(model, None) is None)
    expected = reference.distances(model)
    engine = InlineEngine(fake_redis(), data.draw(st.sampled_from([None, random])))
    job = run_job(model.toml(), engine, "explore", tuning=tuning, keep=True)
    stats, counts = job.stats(), Counter(expected.values())
    assert dict(job.levels) == reference.search(model, "explore").levels
    assert (stats.dead_ends, dict(stats.distances)) == (counts.pop(None, 0), counts)
    assert stats.expanded == len(expected)

    puzzle = sources.load(model.toml())
    ours, theirs = puzzle.start, model.start
    for _ in range(6):
        moves = list(puzzle.moves(ours))
        after = {move.name: model.play(theirs, move.name) for move in moves}
        far = expected[model.key(theirs)]
        ways = {name: (cost, expected[model.key(to)]) for name, (cost, to) in after.items()}
        best = [
            name for name, (cost, left) in ways.items() if left is not None and cost + left == far
        ]
        board = plywave.Board(puzzle, ours)
        for written in (board.to_puzzle(), f"{board}\n", f"\ufeff\r\n{board}\r\n"):
            hint = job.hint(written)
            assert (hint.distance, sorted(hint.moves)) == (far, sorted(best))
            assert hint.status == ("lost" if far is None else "solvable")
        if moves:
            move = random.choice(moves)
            ours, theirs = move.position, after[move.name][1]

    hardest = [board.to_puzzle() for board in job.hardest()]
    assert len(set(hardest)) == counts[max(counts, default=0)]
    for result in plywave.solve_many(hardest[:2]):
        assert result.job.cost == max(counts)


@cache
def classic():
    board = ["pZZq", "pZZq", "rwws", "r12s", "3..4"]
    model = reference.Blocks(board, [*["...."] * 3, ".ZZ.", ".ZZ."])
    return model, reference.distances(model)


def test_klotski_in_other_letters(cli, either_database, tmp_path):
    cli("explore", "klotski", "--keep")
    (tmp_path / "classic").write_text("My board\n\npZZq\npZZq\nrwws\nr12s\n3..4\n")
    hint = json.loads(cli("hint", 1, "classic", "--json").out)
    assert hint["distance"] == 116
    model, table = classic()
    best = {name for name, _, after in model.moves(model.start) if table[model.key(after)] == 115}
    assert set(hint["moves"]) == best
    assert "111 steps from the goal" in cli("hint", 1, "--after", "Dl").out

    (tmp_path / "apart").write_text("ABCD\nABCD\nEXXF\nGXXH\nII..\n")
    is_reached = (
        model.key(reference.squares_by_label(["ABCD", "ABCD", "EZZF", "GZZH", "II.."])) in table
    )
    assert ("unreachable" in cli("hint", 1, "apart").out) is not is_reached
    (tmp_path / "other").write_text("ABBC\nABBC\n....\nEFGH\nEIJH\n")
    assert "blocks of the job's shapes" in cli("hint", 1, "other").err
    assert "no such file" in cli("hint", 1, "missing.txt").err

    (tmp_path / "hard.toml").write_text(cli("hardest", 1).out)
    farthest = max(table.values())
    solved = json.loads(cli("solve", "hard.toml", "--json").out)
    assert [job["cost"] for job in solved] == [farthest] * list(table.values()).count(farthest)
    assert cli("hardest", 1, "--limit", 1, "--out", "hard").out == "hard/hardest-1.toml\n"
    assert plywave.solve("hard/hardest-1.toml").cost == farthest
    assert "keeps no distances" in cli("hint", 2).err
    assert plywave.verify("klotski", []).best_cost == 112


def test_unreachable_lost_and_symmetric(cli):
    for symmetry in (False, True):
        job = plywave.explore("eight", keep=True, symmetry=symmetry)
        assert (job.hint().distance, job.hint("1 2 3 4 5 6 7 0 8").moves) == (31, ["8l"])
        assert job.hint("2 1 3 4 5 6 7 8 0").status == "unreachable"
    assert cli("hint", 1, "2 1 3 4 5 6 7 8 0").status == 1
    [(size,)] = execute("SELECT sum(length(data)) FROM graph_pages WHERE job_id = 1")
    assert size < 2 * 181440
    level = plywave.explore("######\n#  $.#\n#@   #\n######\n", keep=True)
    assert level.hint("######\n#$  .#\n#@   #\n######\n").status == "lost"


def test_stats_count_moves_and_dead_ends(cli):
    cli("explore", "peg:triangle", "--keep")
    stats = json.loads(cli("stats", 1, "--json").out)
    table = reference.distances(known.TRIANGLE)
    moves = [len(list(known.TRIANGLE.moves(position))) for position in table]
    assert (stats["states"], stats["dead_ends"]) == (len(table), [*table.values()].count(None))
    assert (stats["stuck"], stats["branching"]) == (moves.count(0), sum(moves) / len(moves))
    assert f"reached: {stats['dead_ends']:,} " in cli("stats", 1).out
    assert cli("stats", 1, "--csv").out.splitlines()[1] == "0,1,4,False"
    assert plywave.explore("pancake:10").stats().branching == 9  # as partitions
    assert plywave.get_job(2).stats().dead_ends is None


def test_a_plugins_positions_are_python_that_is_never_run(cli, tmp_path):
    (tmp_path / "down.py").write_text(
        "from typing import NamedTuple\nclass At(NamedTuple):\n    n: int\n    s: frozenset\n"
        "start = At(9, frozenset('a'))\ndef is_goal(at): return at.n == 1\n"
        "def moves(at):\n"
        "    return [(f'take {k}', at._replace(n=at.n - k)) for k in (2, 3) if k <= at.n]\n"
    )
    job = plywave.explore("down.py", keep=True)
    assert job.hint("At(4, frozenset({'a'}))").moves == ["take 3"]
    assert job.hint("At(n=2, s=frozenset('a'))").status == "lost"
    assert job.hint("At(8, frozenset('a'))").status == "unreachable"
    assert job.hint(after="take 2").distance == 2
    assert cli("hint", 1, "open('ran', 'w')").status == 2
    assert not (tmp_path / "ran").exists()
    (tmp_path / "hard.py").write_text(cli("hardest", 1).out)
    assert plywave.solve("hard.py").cost == 3


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM graph_pages WHERE number = 2",
        "DELETE FROM graph_pages WHERE number > 3",
        "UPDATE graph_pages SET data = substr(data, 1, 99) WHERE remaining = -1",
        "UPDATE graph_pages SET data = (SELECT data FROM graph_pages WHERE number = 2)",
    ],
)
def test_damage_is_never_read_as_unreachable(cli, damage):
    plywave.explore("klotski", keep=True)
    execute(damage)
    status, out, err = cli("hint", 1)
    assert (status, out, "damaged" in err) == (3, "", True)


def test_limits_are_stated(cli, monkeypatch):
    assert "cannot have a --budget" in cli("explore", "jugs", "--keep", "--budget", 3).err
    monkeypatch.setattr(distances, "MAX_TABLED_MOVES", 10)
    job = plywave.explore("jugs", keep=True)
    assert (job.status, "at most 10" in job.message) == ("stopped", True)
    assert "is stopped, not done" in cli("hint", 1).err


@pytest.mark.parametrize(
    ("name", "old", "new", "key"),
    [
        ("zurg", "= 25", "= 90", "times"),
        ("zurg", "forward = 2", "forward = 3", "forward"),
        ("eight", "kind", 'goal = "hole-first"\nkind', "goal"),
        ("jugs", "5]", "7]", "capacities"),
        ("klotski", ".BB.\n.BB.", "BB..\nBB..", "goal"),
    ],
)
def test_a_position_of_another_puzzle_is_refused(name, old, new, key):
    job, text = plywave.explore(name, keep=True), catalogue.text(name)
    assert job.hint(text) == job.hint()
    with pytest.raises(plywave.InputError, match=f"its '{key}' differs"):
        job.hint(text.replace(old, new))


def test_a_bridge_in_other_names_and_order():
    job = plywave.explore("zurg", keep=True)
    renamed = reference.Bridge({"d": 25, "woody": 5, "c": 20, "b": 10})
    text = (
        renamed.toml()
        .replace("forward = [1, 2]", "forward = 2")
        .replace("back = [1, 2]", "back = 1")
    )
    assert (job.hint(text).distance, job.hint(text).moves) == (60, ["woody+b>"])
