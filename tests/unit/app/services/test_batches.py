"""Many puzzles at once."""

import csv
import json
from random import Random

import pytest

import plywave
from plywave.scheduler.run import inline

from support import known, random_families
from support.harness import assert_matches_reference

pytestmark = pytest.mark.quick

SOLVABLE, BLOCKED = "AABoooBooooooooo", "AABBoooooooooooo"


@pytest.fixture
def boards(tmp_path):
    (tmp_path / "boards.txt").write_text(
        f"{SOLVABLE}\n{BLOCKED}\nAABoooBoooooooo\n=HYPERLINK {SOLVABLE}\n"
    )
    return "boards.txt"


@pytest.mark.parametrize("small", [200_000, 30])
def test_a_batch_stores_what_single_jobs_would(either_database, monkeypatch, small):
    monkeypatch.setattr(inline, "_MOST_STATES", small)
    models = [known.ZURG, *(random_families.rush(Random(seed)) for seed in range(12))]
    results = plywave.solve_many([model.toml() for model in models])
    assert [result.job.id for result in results] == list(range(1, 14))
    assert {result.job.solved for result in results} == {True, False}
    for result, model in zip(results, models, strict=True):
        assert_matches_reference(plywave.get_job(result.job.id), model)
        assert plywave.get_job(result.job.id).to_json() == result.job.to_json()


def test_a_bad_entry_is_reported_by_its_line_and_spoils_no_other(cli, boards):
    status, out, err = cli("solve", boards, "absent.txt", "zurg")
    assert status == 2
    assert [line.split(": ")[1].split(" (")[0] for line in err.splitlines()] == [
        "boards.txt, line 3",
        "absent.txt",
    ]
    assert out.splitlines()[-1] == "6 puzzles: 3 solved, 2 bad input, 1 no solution."
    assert [job.cost for job in plywave.list_jobs()] == [60, 2, None, 2]


def test_the_summary_as_json_and_as_csv_in_which_names_stay_text(cli, boards):
    listed = json.loads(cli("solve", boards, "--json").out)
    assert [(one["status"], one.get("cost")) for one in listed] == [
        *(("done", 2), ("done", None), ("invalid", None), ("done", 2))
    ]
    assert listed[0]["solution"]["moves"] == ["B+1", "A+2"]
    rows = list(csv.DictReader(cli("explore", boards, "--csv").out.splitlines()))
    assert [row["states"] for row in rows] == ["7", "1", "", "7"]
    assert (rows[3]["name"], rows[3]["source"]) == ("'=HYPERLINK", "boards.txt, line 4")


def test_the_status_is_the_worst_of_all(cli):
    assert cli("solve", SOLVABLE, "zurg").status == 0
    assert cli("solve", SOLVABLE, BLOCKED).status == 1
    assert cli("solve", BLOCKED, "klotski", "--max-states", 100).status == 3
    status, out, err = cli("solve", SOLVABLE, BLOCKED, "--engine", "steam")
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_one_entry_can_be_chosen_and_all_can_be_queued(cli, boards):
    assert json.loads(cli("solve", boards, "--entry", 2, "--json").out)["solved"] is False
    assert "from 1 to 4" in cli("solve", boards, "--entry", 5).err
    with pytest.raises(plywave.InputError, match="a second of 4 puzzles"):
        plywave.solve(boards)
    assert "3 queued" in cli("submit", boards, "--fresh").out
    assert [(job.status, job.service) for job in plywave.list_jobs(limit=3)] == [
        ("queued", True)
    ] * 3
