"""A census, held against a plain one and against published counts."""

import json
import zipfile
from collections import Counter
from random import Random

import pytest

import plywave
from plywave.common.wish import BoardSize, Wish
from plywave.puzzles.families import census_for
from plywave.puzzles.families.blocks.census import workspace
from plywave.scheduler.plan import census as plan

from support.harness import InlineEngine, database, execute, fake_redis, finish_job, requeue
from support.reference_census import assert_boards_match, census_of, position_of
from support.servers import TOKEN
from support.web_server import refused, run_queued, serving

# From benchmarks/peers/census_one_offs.cpp. fogleman/rush and dnomd343/klotski agree with it.
PUBLISHED = {
    "rush:5x5": (75_030, 6_795_364, 130_299, 62_106, 20),
    "blocks:4x5": (203, 29_334_498, 25_422, 1981, 179),
}
WISHES = [{}, {"min_cost": 2, "max_cost": 4}, {"unique": True}, {"minimal": True}]


def rows_of(job):
    return execute(f"SELECT cost, number, board FROM plywave_boards WHERE job_id = {job.id}")


@pytest.fixture
def many_tasks(monkeypatch):
    monkeypatch.setattr(plan, "_POSITIONS_A_TASK", 1000)


@pytest.mark.parametrize(
    ("name", "metric", "walls"),
    [
        ("rush:4x4", "slide", 0),
        ("rush:5x3", "step", 0),
        ("rush:3x5", "slide", 0),
        ("rush:4x3", "slide", 2),
        ("blocks:4x3", "step", 0),
        ("blocks:3x4", "slide", 0),
        ("blocks:4x3", "move", 0),
    ],
)
def test_the_counts_and_the_boards_are_those_of_a_plain_census(monkeypatch, name, metric, walls):
    monkeypatch.setattr(workspace, "_FIRST_ROOM", 256)
    expected = census_of(name, metric, walls)
    for wish in WISHES:
        job = plywave.census(name, metric=metric, walls=walls, **wish)
        assert_boards_match(job, expected, **wish)
    assert census_for(job.record.spec.wish).positions == expected.counts["positions"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_counts_are_the_published_ones(name):
    job = plywave.census(name, min_cost=PUBLISHED[name][-1])
    *counts, _ = job.census.to_json().values()
    assert (*counts, job.farthest) == PUBLISHED[name]
    assert plywave.solve(next(job.hardest()).to_puzzle()).cost == job.farthest


def test_walls_are_those_of_fogleman_rush():
    census = plywave.census("rush:4x4", walls=3, min_cost=7).census
    assert (census.components, census.solvable) == (63_028, 38_615)


def test_the_total_is_known_beforehand():
    """The yardstick's count for rush:6x5."""
    assert census_for(Wish(BoardSize("rush", 6, 5, "slide"))).positions == 293_793_134


def test_lost_doubled_and_late_tasks_and_a_stop_change_no_row(either_database, many_tasks):
    plain, told = plywave.census("rush:4x4", workers=1), []
    queued = plywave.submit("rush:4x4", census=True, fresh=True, max_states=4000)
    job = finish_job(queued.id, InlineEngine(fake_redis(), Random(1)), on_progress=told.append)
    assert (job.status, job.farthest, 4000 < job.states < 9304) == ("stopped", None, True)
    assert (told[-1].total, told[-1].states, told[-1].boards) == (9304, job.states, job.boards)
    with pytest.raises(plywave.InputError, match="is stopped, not done"):
        job.hardest()
    requeue(job.id, max_states=9304)
    engine = InlineEngine(fake_redis(), Random(2))  # so it has lost every blob
    job = finish_job(job.id, engine)
    assert min(task.first for task in engine.history) == told[-1].chunks_done > 0
    assert_boards_match(job, census_of("rush:4x4", "slide", 0))
    assert sorted(rows_of(job)) == sorted(rows_of(plain))


def test_a_census_that_loses_its_checkpoint_keeps_no_old_board(many_tasks):
    job = plywave.census("rush:4x4", max_states=8000)
    before = len(rows_of(job))
    execute("DELETE FROM checkpoints")
    assert plywave.resume(job.id, max_states=1).boards == len(rows_of(job)) < before
    assert_boards_match(plywave.resume(job.id, max_states=10**6), census_of("rush:4x4", "slide", 0))


def test_the_commands_read_it(cli):
    expected = census_of("rush:4x4", "slide", 0)
    status, out, _ = cli("census", "rush:4x4", "--min-cost", 3, "--json")
    assert (status, json.loads(out)["census"]) == (0, expected.counts)
    hardest = expected.counts["hardest"]
    assert cli("positions", 1, "--count").out == f"{sum(hardest[3:])}\n"
    assert cli("positions", 1, "--distance", 5, "--count").out == f"{hardest[5]}\n"
    assert [one.job.cost for one in plywave.solve_many(cli("hardest", 1).out)] == [7] * hardest[7]
    assert cli("stats", 1, "--csv").out.split()[3:5] == ["2,50,0", "3,45,45"]
    assert "the hardest in 7 moves" in cli("stats", 1, "--plot", "a.svg").out
    assert "The hardest stored board: 7 moves" in plywave.get_job(1).to_html()

    job = plywave.get_job(1)
    stored = [position_of(board.rows) for board in job.positions()]
    drawn = [position_of(board.rows) for board in job.positions(seed=1)]
    assert (Counter(drawn), drawn != stored) == (Counter(stored), True)
    assert [position_of(one.rows) for one in job.positions(seed=1, limit=3)] == drawn[:3]
    with_one_way = [one for one in stored if one in expected.wanted(unique=True)]
    assert [position_of(board.rows) for board in job.positions(unique=True)] == with_one_way != []


def test_the_views_the_cache_and_an_export_have_it_all(either_database, tmp_path):
    first, expected = plywave.census("rush:4x3", walls=2), census_of("rush:4x3", "slide", 2)
    assert plywave.census("rush:4x3").answered_from is None
    again = plywave.census("rush:4x3", walls=2)
    assert again.answered_from == first.id
    plywave.delete(first.id)
    again.export(file := tmp_path / "a.plywave")
    counts = [*expected.counts.values()]
    for job in (plywave.get_job(again.id), plywave.import_job(file)):
        assert_boards_match(job, expected)
        of_it = f"WHERE job_id = {job.id}"
        whole = (job.id, *counts[:4], len(counts[4]) - 1)
        assert execute(f"SELECT * FROM plywave_censuses {of_it}") == [whole]
        by_cost = execute(f"SELECT cost, components FROM plywave_board_counts {of_it}")
        assert dict(by_cost) == {cost: count for cost, count in enumerate(counts[4]) if count}
        assert sorted(rows_of(job)) == sorted(rows_of(again))


@pytest.mark.parametrize(
    ("member", "old", "new"),
    [
        ("boards", b"[3,", b"[4,"),
        ("boards", b"AA", b"A."),
        ("job.json", b'"width":4', b'"width":99'),
    ],
)
def test_a_damaged_export_is_refused(cli, member, old, new):
    plywave.census("rush:4x4", min_cost=3).export("good.plywave")
    with zipfile.ZipFile("good.plywave") as good, zipfile.ZipFile("bad.plywave", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(old, new if name == member else old))
    status, _, err = cli("import", "bad.plywave")
    assert (status, "not a whole export" in err, len(plywave.list_jobs())) == (2, True, 1)


def test_a_full_disk_can_delete_one_in_steps():
    job = plywave.census("rush:4x4")
    assert len(rows_of(job)) == 493
    database().delete_in_steps(job.id)
    assert rows_of(job) == []


def test_a_server_takes_and_serves_censuses_and_packs(monkeypatch):
    with serving(max_states="10000") as web:
        asked = {"puzzle": "rush:5x5", "census": True}
        refused(web.post("/api/jobs", json=asked), 413, "more positions than this server's limit")
        refused(web.post("/api/jobs", json={"puzzle": "jam", "walls": 1}), 422, "is only for")
        with monkeypatch.context() as remote:
            remote.setenv("PLYWAVE_URL", str(web.base_url))
            remote.setenv("PLYWAVE_TOKEN", TOKEN)
            wish = {"count": 3, "min_cost": 2, "seed": 5, "metric": "step", "max_states": 30}
            census = plywave.submit("rush:4x4", census=True, minimal=True)
            pack = plywave.submit("rush:4x4", generate=True, **wish)
            with monkeypatch.context() as here:
                here.delenv("PLYWAVE_URL")
                assert {run_queued(job.id).status for job in (census, pack)} == {"done"}
                expected = [
                    board.rows for board in plywave.generate("rush:4x4", fresh=True, **wish)
                ]
            census, pack = plywave.watch(census.id, pack.id)
            assert [board.rows for board in pack.positions()] == expected
            assert census.boards == len(
                set(census_of("rush:4x4", "slide", 0).wanted(minimal=True).values())
            )
            assert next(census.hardest()).distance == 7
            census.export("a.plywave")
    assert_boards_match(
        plywave.import_job("a.plywave"), census_of("rush:4x4", "slide", 0), minimal=True
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("census rush:8x8", "rush:8x8 is too large for a census: it has about 3.1e19 positions"),
        ("census rush:8x5", "too large for a census"),
        ("census blocks:5x6", "too large for a census"),
        ("census rush:6x6 --walls 4", "with up to 4 walls is too large"),
        ("census rush:9x3", "3 to 8 wide and high"),
        ("census klotski", "cannot take the census of 'klotski'"),
        ("census blocks:4x4 --walls 1", "--walls is only for Rush Hour"),
        ("census rush:4x4 --walls -1", "must be at least 0"),
        ("census rush:4x4 --metric move", "unknown metric 'move'"),
        ("solve rush:5x5", "is a whole family of boards"),
        ("submit --census rush:4x4 --symmetry", "--symmetry is for the search of one puzzle"),
        ("census rush:4x4 --min-cost 3 --max-cost 2", "max-cost must be at least 3"),
        ("submit --census rush:4x4 --seed 1", "--seed is not for a census"),
        ("submit --census --explore rush:4x4", "--explore and --census cannot be used together"),
        ("submit --census rush:4x4 rush:5x5", "give one kind and size"),
        ("submit jam --minimal", "--minimal is only for --census or --generate"),
        ("submit --generate rush:4x4 --walls 1", "--walls is only for a census"),
        ("submit", "Missing argument"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, arguments, complaint):
    status, _, err = cli(*arguments.split())
    assert (status, complaint in err, plywave.list_jobs()) == (2, True, []), err


@pytest.mark.parametrize("question", ["solutions 1", "show 1", "must-pass 1", "hint 1 AA.."])
def test_a_question_about_solutions_is_pointed_to_the_boards(cli, question):
    plywave.census("rush:3x3")
    status, _, err = cli(*question.split())
    assert (status, "'plywave hardest 1'" in err) == (2, True)
