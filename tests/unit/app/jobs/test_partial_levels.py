"""A level that may lack positions is marked wherever it is shown, and any other is whole."""

import csv
import json
import zipfile
from xml.etree import ElementTree

import pytest

import plywave
from plywave.scheduler.plan.context import Tuning

from support import reference
from support.harness import (
    InlineEngine,
    assert_unmarked_levels_are_whole,
    execute,
    fake_redis,
    run_job,
)
from support.reference_families import Hanoi, Pegs, Sokoban
from support.servers import TOKEN
from support.web_server import serving

HANOI = Hanoi(((4, 3, 2, 1), (), ()), ((), (), (4, 3, 2, 1)))
PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))
NEAR_GOAL = reference.Tiles(3, (1, 2, 3, 4, 0, 5), (1, 2, 3, 4, 5, 0))
SQUARE = Pegs(["o.oo", "oooo", "o.oo"])
SHORT_OF_POSITIONS = {
    "bidirectional": (HANOI, {"strategy": "bidirectional"}),
    "bounded": (PANCAKES, {"strategy": "bounded"}),
    "auto turns bidirectional": (HANOI, {}),
    "auto turns bounded": (PANCAKES, {}),
    "auto turns to symmetry": (SQUARE, {}),
    "plans end at a goal": (NEAR_GOAL, {"mode": "all", "budget": 6, "strategy": "bfs"}),
}


def marks(job):
    return [level.partial for level in job.levels]


def as_the_first_exports_were(file):
    with zipfile.ZipFile(file) as archive:
        pages, manifest = archive.read("pages"), json.loads(archive.read("job.json"))
    del manifest["partial_levels"]
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("pages", pages)
        archive.writestr("job.json", json.dumps(manifest))


@pytest.mark.parametrize("case", SHORT_OF_POSITIONS)
def test_each_way_to_miss_positions_is_marked_and_exported(case):
    model, options = SHORT_OF_POSITIONS[case]
    engine, tuning = InlineEngine(fake_redis()), Tuning(small_states=4)
    job = run_job(model.toml(), engine, tuning=tuning, **options)
    assert not dict(job.levels).items() <= reference.search(model, "explore").levels.items()
    assert_unmarked_levels_are_whole(job, model)

    job.export("job.plywave")
    assert marks(plywave.import_job("job.plywave")) == marks(job)
    as_the_first_exports_were("job.plywave")
    assert marks(plywave.import_job("job.plywave")) == marks(job)


def test_a_resumed_job_a_batch_and_a_stored_answer_keep_the_marks():
    options = {"all": True, "budget": 6}
    stopped = plywave.solve(NEAR_GOAL.toml(), max_states=5, **options)
    [batched] = plywave.solve_many([NEAR_GOAL.toml()], **options)
    answered = plywave.solve(NEAR_GOAL.toml(), **options)
    assert (stopped.status, answered.answered_from) == ("stopped", batched.job.id)
    for job in (plywave.resume(stopped.id, max_states=1000), batched.job, answered):
        assert marks(job) == [False] * 2 + [True] * 5


def test_whole_levels_have_no_mark(cli):
    for job in (plywave.solve(HANOI.toml()), plywave.explore(HANOI.toml(), symmetry=True)):
        job.plot("levels.svg")
        assert "partial" not in cli("stats", job.id).out + cli("status", job.id, "--json").out


@pytest.fixture
def met():
    """A job, and which of its levels are partial. Eight moves from each end cover Hanoi's 15."""
    job = plywave.solve(HANOI.toml(), strategy="bidirectional")
    assert_unmarked_levels_are_whole(job, HANOI)
    assert marks(job) == [False] * 9 + [True] * 7
    return job


def marks_in(levels):
    return [level.get("partial", False) for level in levels]


def test_commands_show_the_marks(met, cli):
    for command in ("status", "stats"):
        assert marks_in(json.loads(cli(command, met.id, "--json").out)["levels"]) == marks(met)
    rows = csv.DictReader(cli("stats", met.id, "--csv").out.splitlines())
    assert [row["partial"] == "True" for row in rows] == marks(met)
    bars = [line for line in cli("stats", met.id).out.splitlines() if "#" in line]
    assert ["partial" in line for line in bars] == marks(met)
    assert "partial from cost 9" in cli("status", met.id).out

    live = cli("solve", HANOI.toml(), "--strategy", "bidirectional", "--fresh", "-v").err
    for told in (live, cli("watch", met.id, "-v").err):
        lines = [line for line in told.splitlines() if line.startswith("level")]
        assert ["partial" in line for line in lines] == marks(met)


def test_charts_notebooks_and_the_view_show_the_marks(met):
    met.plot("levels.svg")
    assert "partial counts" in ElementTree.parse("levels.svg").getroot().itertext()
    assert "partial from cost 9" in met._repr_html_()
    assert repr(met.levels[-1]) == "PartialLevel(cost=15, states=1)"
    rows = execute("SELECT partial FROM plywave_levels ORDER BY cost")
    assert [bool(mark) for (mark,) in rows] == marks(met)


def test_the_server_shows_the_marks(met, monkeypatch):
    with serving() as web:
        assert marks_in(web.get(f"/api/jobs/{met.id}").json()["levels"]) == marks(met)
        events = web.get(f"/api/jobs/{met.id}/events").text.split("event: level\ndata: ")[1:]
        assert marks_in(json.loads(one.partition("\n")[0]) for one in events) == marks(met)
        monkeypatch.setenv("PLYWAVE_URL", str(web.base_url))
        monkeypatch.setenv("PLYWAVE_TOKEN", TOKEN)
        assert marks(plywave.get_job(met.id)) == marks(met)


def test_a_search_that_dropped_positions_does_not_speak_of_all(cli):
    """The only push freezes two boxes, so the bound drops it."""
    level = Sokoban(["########", "#. $  .#", "####$###", "####@###", "########"])
    ran = cli("solve", level.toml(), "--strategy", "bounded")
    assert reference.search(level, "explore").levels[1] > 0
    assert "no move is possible" not in ran.out
    assert plywave.get_job(1).stats().dead_ends is None
