import json
import re
from collections import Counter
from itertools import islice

import pytest

import plywave
from plywave.worker.protocol.messages import Expand
from plywave.worker.tasks.execution import HANDLERS

from support import known, reference

pytestmark = pytest.mark.usefixtures("either_database")


def test_solve_prints_the_figures_and_a_real_solution(cli):
    status, out, err = cli("solve", "klotski", "--verbose")
    assert status == 0
    assert "112 steps, 2 goal positions, 274,176,000 shortest solutions" in out
    assert "--metric move" in out
    moves = re.search(r"rank 0, 112 steps: (Dl Gu .*)", out)[1].split()
    assert reference.replay(known.KLOTSKI, moves)[0] == 112
    assert len(re.findall(r"^level \d+: frontier .*, new .* states/s$", err, re.MULTILINE)) == 113
    assert "level 1: frontier 1, new 6, total 7," in err
    assert "\x1b" not in out + err


def test_all_plans_show_each_crossing_with_its_time(cli):
    status, out, _ = cli("solve", "zurg", "--all")
    assert status == 0
    assert "2 plans within 60 minutes" in out
    crossings = re.findall(r"^  (\S+) +(\d+)  \(total \d+\)$", out, re.MULTILINE)
    assert len(crossings) == 10
    for plan in (crossings[:5], crossings[5:]):
        assert reference.replay(known.ZURG, [name for name, _ in plan])[0] == 60
        for name, time in plan:
            assert int(time) == max(known.ZURG.times[toy] for toy in name.strip("<>").split("+"))


@pytest.mark.parametrize("flags", [["--all"], []])
def test_no_plan_is_said_plainly_with_status_1(cli, flags):
    status, out, _ = cli("solve", "zurg", "--budget", 59, *flags)
    assert status == 1
    assert "no solution within 59 minutes" in out
    job = json.loads(cli("status", 1, "--json").out)
    assert (job["status"], job["solved"], job["solution_count"]) == ("done", False, "0")
    assert cli("solutions", 1)[:2] == cli("show", 1)[:2] == (1, "")


def test_a_board_with_no_move_says_so(cli, tmp_path):
    (tmp_path / "full.txt").write_text(".ABB\n#ABB\nCDDE\nFGGE\nFHHI\n")
    status, out, _ = cli("solve", "full.txt")
    assert status == 1
    assert "no move is possible" in out


def test_a_stopped_job_is_not_called_unsolvable(cli):
    status, out, _ = cli("solve", "klotski", "--max-states", 100, "--json")
    job = json.loads(out)
    assert (status, job["status"], job["solved"]) == (3, "stopped", None)
    assert "limit of 100 states" in cli("status", 1).out
    assert cli("solutions", 1).status == 3


def test_json_is_the_same_from_solve_status_and_jobs(cli):
    job = json.loads(cli("solve", "klotski", "--json").out)
    cli("explore", "zurg")
    assert json.loads(cli("status", 1, "--json").out) == job
    newest, oldest = json.loads(cli("jobs", "--json").out)
    assert (newest["id"], newest["solution"], oldest) == (2, None, job)
    fixed = {"id": 1, "name": "Klotski", "engine": "local", "seen": "packed", "status": "done"}
    fixed |= {"solved": True, "cost": 112, "goal_positions": 2, "solution_count": "274176000"}
    assert fixed.items() <= job.items()
    assert job["levels"][:2] == [{"cost": 0, "states": 1}, {"cost": 1, "states": 6}]
    assert job["solution"] | {"moves": None} == {"rank": "0", "cost": 112, "moves": None}
    assert re.search(r"1 +done +solve +112 +274,176,000 +23,839 .* Klotski", cli("jobs").out)


def test_solutions_page_and_sample(cli):
    cli("solve", "zurg", "--all", "--budget", 1000)

    def listed(*flags):
        return list(map(json.loads, cli("solutions", 1, "--json", *flags).out.splitlines()))

    everything = listed()
    assert Counter(plan["cost"] for plan in everything) == known.ZURG_PLANS_BY_TIME
    assert [plan["rank"] for plan in everything] == list(map(str, range(108)))
    assert listed("--offset", 7, "--limit", 3) == everything[7:10]
    assert listed("--offset", 10**40) == listed("--limit", 0) == []
    shuffled = listed("--random", "--seed", 1, "--limit", 500)
    assert shuffled != everything
    assert sorted(shuffled, key=lambda plan: int(plan["rank"])) == everything
    assert listed("--random", "--seed", 1) == shuffled[:1]
    for flags in (["--offset", -1], ["--limit", -1], ["--seed", 1], ["--random", "--offset", 1]):
        assert cli("solutions", 1, *flags).status == 2


def test_show_replays_board_by_board(cli):
    cli("solve", "klotski")
    out = cli("show", 1, "--rank", "274,175,999").out
    frames = [frame.splitlines() for frame in out.strip().split("\n\n")[1:]]
    assert frames[0] == ["start", *known.BOARDS["klotski"]]
    position = known.KLOTSKI.start
    for caption, *board in frames[1:]:
        _, position = known.KLOTSKI.play(position, caption.split()[1])
        assert reference.squares_by_label(board) == position
    assert len(frames) == 113
    assert known.KLOTSKI.is_goal(position)
    assert json.loads(cli("show", 1, "--json").out)["boards"][0] == known.BOARDS["klotski"]
    too_high = cli("show", 1, "--rank", 274176000)
    assert too_high.status == 2
    assert "0 to 274175999" in too_high.err


def test_a_solved_start_has_one_empty_solution(cli):
    assert "already a goal" in cli("solve", "pancake:3").out
    job = plywave.get_job(1)
    assert (job.cost, job.solution_count, job.solution().moves) == (0, 1, [])


def test_the_games_are_listed_below_the_catalogue(cli):
    assert "atomix, lights-out, lunar-lockout, ricochet, water-sort." in cli("puzzles").out


def test_every_listed_puzzle_prints_as_a_file_that_gives_the_same_levels(cli, tmp_path):
    for entry in json.loads(cli("puzzles", "--json").out):
        assert entry["name"] in cli("puzzles").out
        (tmp_path / "mine.toml").write_text(cli("puzzles", entry["name"]).out)
        mine, theirs = (plywave.explore(p, max_states=50) for p in ("mine.toml", entry["name"]))
        assert (mine.name, mine.levels) == (theirs.name, theirs.levels)


def test_the_python_api_yields_lazily():
    job = plywave.solve("klotski")
    assert (job.cost, job.solution_count) == (112, 274176000)
    first, second = islice(job.solutions(), 2)
    assert (first.rank, second.rank, first.moves[:2]) == (0, 1, ["Dl", "Gu"])
    assert plywave.get_job(job.id).solution(1) == second
    assert all(getattr(plywave, name).__name__ == name for name in plywave.__all__)


@pytest.mark.parametrize(
    "options", [{"budget": [60]}, {"workers": True}, {"engine": None}, {"puzzle": 5}]
)
def test_the_python_api_refuses_wrong_types(options):
    with pytest.raises(plywave.InputError):
        plywave.solve(**{"puzzle": "zurg"} | options)


def test_a_task_that_raises_fails_the_job_with_its_cause(cli, monkeypatch, home):
    monkeypatch.setitem(HANDLERS, Expand, lambda *_: 1 / 0)
    status, out, err = cli("solve", "zurg", "--json", "--quiet")
    assert (status, json.loads(out)["status"]) == (3, "failed")
    assert err.startswith("plywave: job 1 failed: ZeroDivisionError")
    assert list((home / "running").iterdir()) == []


def test_without_redis_server_the_celery_engine_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, err = cli("solve", "zurg", "--engine", "celery")
    assert status == 3
    assert "apt install redis-server" in err
    assert plywave.list_jobs() == []
