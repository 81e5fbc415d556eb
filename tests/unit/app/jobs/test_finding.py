"""Finding jobs, answering from stored ones, and moving them between databases."""

import csv
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

import plywave
from plywave.common.version import solver_checksum
from plywave.db.leadership import Leadership

from support import known, reference
from support.harness import database, execute

pytestmark = pytest.mark.usefixtures("either_database")

RELETTERED = ["pZZq", "pZZq", ".ww.", "r12s", "r34s"]


def test_jobs_are_filtered_and_sorted(cli):
    plywave.solve("zurg", tags=["Class-1", "old"], name="Ärger 100%")
    plywave.solve("jugs", tags="class-1")
    plywave.solve(reference.Bridge({"a": 0.5, "b": 7.25}).toml())
    plywave.submit("klotski", tags="class-10")

    def ids(*flags):
        return [job["id"] for job in json.loads(cli("jobs", "--json", *flags).out)]

    today = date.today()
    for flags, expected in {
        ("--family", "bridge"): [3, 1],
        ("--family", "jugs,blocks", "--status", "DONE"): [2],
        ("--tag", "class-1"): [2, 1],
        ("--tag", "class-1", "--tag", "old"): [1],
        ("--name", "äRG"): [1],
        ("--name", "%"): [1],
        ("--name", "' OR 1=1 --"): [],
        ("--cost", "7.25"): [3],
        ("--min-cost", 7, "--max-cost", 60): [3, 1],
        ("--sort", "cost"): [2, 3, 1, 4],
        ("--sort", "-cost", "--offset", 1, "--limit", 2): [3, 2],
        ("--sort", "-solutions", "--limit", 1): [1],
        ("--since", today - timedelta(1), "--until", today): [4, 3, 2, 1],
        ("--since", "1h", "--limit", 1): [4],
        ("--until", today - timedelta(2)): [],
    }.items():
        assert ids(*flags) == expected, flags
    for flags in (["--status", "gone"], ["--since", "May"], ["--sort", "x"], ["--tag", "a b"]):
        assert cli("jobs", *flags).status == 2
    assert cli("jobs", "--name", "none").out == "No job matches.\n"


def test_a_stored_answer_comes_in_the_askers_letters_and_outlives_its_source(cli):
    first = plywave.solve("klotski")
    model = reference.Blocks(RELETTERED, [*["...."] * 3, ".ZZ.", ".ZZ."])
    heard = []
    second, third = (plywave.solve(model.toml(), progress=heard.append) for _ in range(2))
    assert (second.answered_from, third.answered_from, heard) == (1, 1, [])
    assert execute("SELECT count(*) FROM graph_pages") == [(113,)]
    fresh = plywave.solve(model.toml(), fresh=True)
    assert (fresh.answered_from, fresh.solution(10**8)) == (None, second.solution(10**8))
    levels = first.levels
    for job_id in (1, 2):
        plywave.delete(job_id)
        kept = plywave.get_job(3)
        assert (kept.levels, reference.replay(model, kept.solution(7).moves)[0]) == (levels, 112)
    assert third.solution(5) == fresh.solution(5)  # a snapshot from before
    assert plywave.submit("klotski").status == "done"
    assert [r.job.answered_from for r in plywave.solve_many(["klotski", "jugs"])] == [4, None]


def test_another_question_is_searched():
    plywave.solve("eight", strategy="bounded")
    plywave.solve("zurg")
    for puzzle, options in [
        ("eight", {}),
        ("eight", {"symmetry": True}),
        ("eight", {"goal": "hole-first"}),
        ("eight", {"max_states": 100}),
        ("zurg", {"all": True}),
        ("zurg", {"budget": 59}),
        (reference.Bridge({"a": 0.5, "b": 1, "c": 2, "d": 2.5}, [2], [1]).toml(), {"budget": 6}),
    ]:
        assert plywave.solve(puzzle, **options).answered_from is None, options
    assert plywave.solve("eight", strategy="bfs").answered_from == 3
    assert [plywave.explore("jugs", keep=keep).answered_from for keep in (0, 1)] == [None, None]


def test_commands_at_once_search_once():
    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: plywave.solve("eight"), range(4)))
    assert [job.solution_count for job in jobs] == [40] * 4
    assert sorted(job.answered_from or 0 for job in jobs) == [0, 1, 1, 1]


def test_the_service_holds_a_twin_back_until_the_first_has_ended():
    for fresh in (False, False, False, True):
        plywave.submit("zurg", fresh=fresh)
    lead = Leadership(database(), "me")
    assert lead.take()
    assert [ownership.id for ownership in lead.acquire(lead.first_in_line(9))] == [1, 4]
    assert list(lead.first_in_line(9)) == [1, 4]
    plywave.cancel(1)
    plywave.cancel(4)
    [ownership] = lead.acquire([2, 3])
    ownership.finish(0, {}, solver=solver_checksum())
    assert lead.acquire([3]) == []
    assert (plywave.get_job(3).status, plywave.get_job(3).answered_from) == ("done", 2)


def test_export_and_import_move_a_job_whole(cli, monkeypatch, tmp_path):
    jobs = [plywave.solve("zurg", all=True, budget=90, tags="a"), plywave.explore("jam", keep=True)]
    jobs += [plywave.solve("klotski", symmetry=True) for _ in range(2)][1:]
    before = [(job.to_json(), job.stats(), list(job.solutions(50, 5))) for job in jobs]
    hint = jobs[1].hint()
    assert [cli("export", job.id).status for job in jobs] == [0] * 3
    (tmp_path / "notes").write_text("mine")
    assert (cli("export", 1, "notes").status, (tmp_path / "notes").read_text()) == (2, "mine")
    assert "is queued" in cli("export", plywave.submit("jugs").id).err

    monkeypatch.setenv("PLYWAVE_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    for job, (shown, stats, solutions) in zip(jobs, before, strict=True):
        again = plywave.import_job(f"job-{job.id}.plywave")
        assert again.to_json() == shown | {"id": again.id, "answered_from": None}
        assert (again.stats(), list(again.solutions(50, 5))) == (stats, solutions)
    assert plywave.get_job(2).hint() == hint
    assert plywave.verify("zurg", "buzz+woody>").best_cost is None
    assert plywave.solve("klotski", symmetry=True).answered_from is None


def test_another_solvers_answer_is_kept_but_not_passed_on():
    plywave.solve("zurg")
    execute("UPDATE jobs SET solver = 'older', cost = 59")
    assert plywave.verify("zurg", "buzz+woody>").best_cost is None
    assert [plywave.solve("zurg").answered_from for _ in range(2)] == [None, 2]
    plywave.delete(2)
    assert (plywave.solve("zurg").answered_from, plywave.get_job(1).cost) == (3, 59)


def test_nor_is_one_that_another_solver_began(monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("plywave.scheduler.plan.job_plan.solver_checksum", lambda: "older")
        stopped = plywave.solve("klotski", max_states=100)
    assert plywave.resume(stopped.id, max_states=10**6).cost == 112
    assert plywave.solve("klotski").answered_from is None


def test_a_spoilt_export_is_refused_and_adds_nothing(cli, tmp_path):
    plywave.solve("zurg").export("good")
    with zipfile.ZipFile("good") as good:
        manifest, pages = json.loads(good.read("job.json")), good.read("pages")

    def refusal(pages=pages, job=(), **changes):
        with zipfile.ZipFile("bad", "w") as bad:
            bad.writestr("pages", pages)
            bad.writestr(
                "job.json", json.dumps(manifest | {"job": manifest["job"] | dict(job)} | changes)
            )
        status, _, err = cli("import", "bad")
        assert (status, len(plywave.list_jobs())) == (2, 1)
        return err

    assert "damaged" in refusal(pages[:-1] + b"!")
    assert "newer plywave" in refusal(format=3)
    assert "add up" in refusal(solution_counts={})
    for job in ({"name": "\x1b[2J"}, {"states": "many"}, {"puzzle": {"kind": "x"}}, {"mode": ""}):
        assert "not a whole export" in refusal(job=job)
    (tmp_path / "cut").write_bytes((tmp_path / "good").read_bytes()[:-30])
    assert [cli("import", name).status for name in ("cut", "missing", ".")] == [2, 2, 2]


def test_the_views_show_costs_in_units_and_answers_that_are_shared():
    for _ in range(2):
        plywave.solve("zurg", all=True, budget=1000, tags="a,b")
    plywave.solve(reference.Bridge({"a": 0.5, "b": 7.25}).toml())
    plywave.explore("hanoi:3x1", keep=True)
    counts = execute("SELECT cost, solutions FROM plywave_solution_counts WHERE job_id = 2")
    assert {cost: int(count) for cost, count in counts} == known.ZURG_PLANS_BY_TIME
    jobs = execute("SELECT cost, tags, answered_from FROM plywave_jobs WHERE solved ORDER BY id")
    assert jobs == [(60, "a b", None), (60, "a b", 1), (7.25, "", None)]
    assert execute("SELECT max(cost) FROM plywave_levels WHERE job_id = 3") == [(7.25,)]
    assert sorted(execute("SELECT distance, states FROM plywave_distances")) == [(0, 1), (1, 2)]


def test_gc_frees_what_deleted_jobs_held_and_nothing_else(cli):
    plywave.solve("zurg")
    stopped = plywave.solve("klotski", max_states=100)
    plywave.delete(plywave.explore("pancake:10", keep=True).id)
    freed = json.loads(cli("gc", "--json").out)
    assert freed["freed"] >= freed["database"] > 200_000
    assert cli("gc").out.startswith("Freed 0 bytes")
    assert plywave.get_job(1).solution(1).cost == 60
    assert plywave.resume(stopped.id, max_states=10**6).cost == 112


def test_a_page_that_is_filed_wrongly_names_its_job_and_is_not_exported(cli, tmp_path):
    plywave.solve("klotski")
    execute("UPDATE graph_pages SET remaining = remaining + 1 WHERE number = 50")
    for arguments in (["jobs", "--json"], ["export", 1, "one.plywave"]):
        status, _, error = cli(*arguments)
        assert (status, "job 1: " in error, "--fresh" in error) == (3, True, True)
    assert not (tmp_path / "one.plywave").exists()


def test_names_that_a_spreadsheet_would_convert_stay_text(cli):
    converted = ["007", "1-2", "2030-01-02", "1e5", "MARCH1", "3 May", "true", "=1+1"]
    for name in [*converted, "15 puzzle", "Mayhem"]:
        plywave.submit("zurg", name=name)
    names = [
        row["name"] for row in csv.DictReader(cli("jobs", "--csv", "--sort", "id").out.splitlines())
    ]
    assert names == [*(f"'{name}" for name in converted), "15 puzzle", "Mayhem"]
