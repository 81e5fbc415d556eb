"""New boards, held against plain models, and handouts."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

import plywave
from plywave.jobs import wishes
from plywave.puzzles import catalogue
from plywave.puzzles.model import census
from plywave.scheduler.plan import designing
from plywave.worker.tasks import designs

from support import reference
from support.harness import execute, requeue
from support.reference import Blocks, squares_by_label
from support.reference_census import census_of, position_of
from support.reference_designs import least_cost
from support.reference_families import Rush
from support.web_server import run_queued, serving


def model_of(kind, rows, metric):
    if kind.startswith("rush"):
        return Rush(rows, metric)
    width, left = len(rows[0]), (len(rows[0]) - 2) // 2
    goal = ("." * left + "AA").ljust(width, ".")
    return Blocks(rows, [*["." * width] * (len(rows) - 2), goal, goal], metric)


@pytest.mark.parametrize(
    ("kind", "metric", "wish"),
    [
        ("rush:5x5", "slide", {"min_cost": 6, "max_cost": 8}),
        ("rush:5x4", "step", {"min_cost": 5, "max_cost": 7, "unique": True}),
        ("rush:5x5", "slide", {"min_cost": 5, "max_cost": 6, "minimal": True}),
        ("blocks:4x3", "move", {"min_cost": 4, "max_cost": 7, "minimal": True}),
    ],
)
@pytest.mark.parametrize("quick_positions", [0, 10**7], ids=["varied", "drawn"])
def test_each_board_is_as_wished_and_the_hardest_of_its_positions(
    monkeypatch, kind, metric, wish, quick_positions
):
    monkeypatch.setattr(census, "QUICK_POSITIONS", quick_positions)
    boards = list(plywave.generate(kind, 3, metric=metric, seed=1, workers=1, **wish))
    layouts = {frozenset(squares_by_label(board.rows).values()) for board in boards}
    assert len(layouts) == 3
    for board in boards:
        model = model_of(kind, board.rows, metric)
        [(cost, count)] = reference.search(model, "solve").counts.items()
        assert wish["min_cost"] <= cost == board.distance <= wish["max_cost"]
        assert cost == max(reference.distances(model).values())
        assert count == 1 or not wish.get("unique")
        for label in model.start.keys() - {"A"} if wish.get("minimal") else ():
            rows = [row.replace(label, ".") for row in board.rows]
            assert least_cost(model_of(kind, rows, metric)) < cost


@pytest.mark.parametrize("quick_positions", [0, 10**7], ids=["varied", "drawn"])
def test_a_seed_gives_the_same_collection_with_any_workers(cli, monkeypatch, quick_positions):
    monkeypatch.setattr(census, "QUICK_POSITIONS", quick_positions)
    monkeypatch.setattr(wishes.secrets, "randbelow", lambda _: 7)
    wish = ["generate", "rush:5x5", "--count", 4, "--min-cost", 5, "--max-cost", 7]
    status, out, err = cli(*wish, "--workers", 1)
    seed = re.match(r"--seed (\d+) makes these boards again", err)[1]
    assert (status, "4 of 4 boards" in err) == (0, True)
    assert (
        cli(*wish, "--seed", seed, "--workers", 3, "--fresh").out
        == out
        != cli(*wish, "--seed", -1).out
    )
    assert {result.job.cost for result in plywave.solve_many(out)} <= {5, 6, 7}


def test_a_wish_that_cannot_be_met_ends_with_what_there_is(cli, monkeypatch):
    monkeypatch.setattr(census, "QUICK_POSITIONS", 0)
    monkeypatch.setattr(designing, "FRUITLESS_WORK", 100_000)
    wish = ["generate", "rush:3x3", "--seed", 1, "--workers", 1, "--json"]
    status, out, err = cli(*wish, "--max-cost", 1, "--count", 1000)
    boards = [json.loads(line)["board"] for line in out.splitlines()]
    assert (status, f"found {len(boards)} of 1,000 boards" in err) == (3, True)
    images = [[frozenset(squares_by_label(r).values()) for r in (b, b[::-1])] for b in boards]
    assert len(set(map(frozenset, images))) == len(boards) > 0

    with pytest.warns(UserWarning, match="found 0 of 1 board within the time limit"):
        assert not list(plywave.generate("rush:6x6", 1, min_cost=60, time_limit=0.001, workers=1))


@pytest.mark.parametrize(
    ("kind", "metric", "wish"),
    [
        ("rush:5x3", "step", {"min_cost": 3}),
        ("rush:4x4", "slide", {"min_cost": 3, "unique": True}),
        ("blocks:4x3", "step", {"min_cost": 4, "minimal": True}),
    ],
)
def test_a_census_proves_how_many_boards_there_are(kind, metric, wish):
    expected = census_of(kind, metric, 0)
    wanted = expected.wanted(**wish)

    def pairs(positions):
        return {frozenset([one, expected.family.mirrored(one)]) for one in positions}

    with pytest.warns(UserWarning, match=f"found {len(pairs(wanted))} of 9,999 boards: a census"):
        boards = list(plywave.generate(kind, 9999, metric=metric, **wish))
    assert pairs(position_of(board.rows) for board in boards) == pairs(wanted)
    assert len(list(plywave.generate(kind, len(boards), metric=metric, **wish))) == len(boards)
    few = [position_of(board.rows) for board in plywave.generate(kind, 3, metric=metric, **wish)]
    assert len({wanted[position] for position in few}) == 3  # each of a component of its own


def test_a_wish_past_the_hardest_board_is_told_so(cli):
    status, out, err = cli("generate", "rush:4x4", "--min-cost", 8)
    assert (status, out) == (3, "")
    assert "is the hardest of all that it leads to; its hardest takes 7 moves" in err
    assert cli("watch", 1).status == 3


def test_a_proof_names_the_limit_that_left_boards_out(cli):
    err = cli("generate", "rush:4x4", "--min-cost", 7, "--max-states", 3).err
    assert "among those that lead to at most 3 positions" in err


def test_the_files_of_a_pack_are_finished_by_positions(cli):
    cli("generate", "rush:4x4", "--count", 4, "--out", "pack")
    whole = {path: path.read_text() for path in Path("pack").iterdir()}
    for path in sorted(whole)[1:]:
        path.unlink()
    cli("positions", 1, "--out", "pack")
    assert {path: path.read_text() for path in Path("pack").iterdir()} == whole


def test_a_pack_is_a_job_that_goes_on_where_it_stopped(cli, tmp_path):
    wish = {"count": 3, "min_cost": 4, "max_cost": 6, "seed": 1}
    whole = [board.rows for board in plywave.generate("rush:6x6", workers=1, **wish)]
    queued = plywave.submit("rush:6x6", generate=True, fresh=True, **wish)
    execute(f"UPDATE jobs SET max_states = 1 WHERE id = {queued.id}")
    stopped = run_queued(queued.id)
    assert (stopped.status, [board.rows for board in stopped.positions()]) == ("stopped", whole[:1])
    requeue(queued.id, max_states=10**9)
    run_queued(queued.id).export(file := tmp_path / "pack.plywave")
    for job in (plywave.get_job(queued.id), plywave.import_job(file)):
        assert [board.rows for board in job.positions()] == whole


def test_a_server_s_own_time_limit_does_not_keep_a_pack_from_giving_up(monkeypatch):
    monkeypatch.setattr(designing, "FRUITLESS_WORK", 0)
    monkeypatch.setattr(designs, "_MOST_WORK", 10_000)
    with serving() as web:
        asked = {"puzzle": "rush:6x6", "generate": True, "min_cost": 99}
        job = run_queued(web.post("/api/jobs", json=asked).json()["id"])
    assert (job.time_limit, job.status, "gave up" in job.message) == (86_400, "stopped", True)


def test_a_pack_that_is_dropped_is_paused():
    boards = plywave.generate("rush:6x6", 1000, min_cost=2, max_cost=3, workers=1)
    first = next(boards)
    boards.close()
    [job] = plywave.list_jobs()
    assert (job.status, next(job.positions())) == ("paused", first)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["sokoban:5x5"], "rush:6x6 or blocks:4x5"),
        (["rush:99x6"], "3 to 8 wide and high"),
        (["rush:6x6", "--min-cost", 9, "--max-cost", 8], "max-cost must be at least 9"),
        (["rush:6x6", "--count", 0], "count must be at least 1"),
        (["rush:6x6", "--metric", "move"], "unknown metric 'move'"),
    ],
)
def test_a_bad_wish_is_refused(cli, arguments, complaint):
    status, _, err = cli("generate", *arguments)
    assert (status, complaint in err) == (2, True)


def test_a_sheet_has_every_family_in_greys_and_then_the_answers(cli, tmp_path):
    names = [name for name in catalogue.names() if name != "big-blocks"] + [
        "peg:triangle",
        "hanoi:3x3",
    ]
    assert cli("sheet", *names, "--out", "all.html").status == 0
    page = (tmp_path / "all.html").read_text(encoding="utf-8")
    boards, answers = page.split('<section class="answers">')
    assert boards.count("<article>") == len(names) <= boards.count("<svg")
    assert not re.search(r"<script|<link|<img|url\(|href=|src=", page)
    fills = set(re.findall(r'<rect [^>]*fill="#(..)(..)(..)"', page))
    assert [colour for colour in fills if len(set(colour)) > 1] == []
    assert ("Best: 112 steps" in boards, 'class="moves"' in boards) == (True, False)
    for name, moves in zip(names, re.findall(r'class="moves">(.*?)</p>', answers), strict=True):
        assert plywave.verify(name, unescape(moves)).solved


def test_a_sheet_keeps_text_as_text_and_says_what_has_no_solution(cli, tmp_path):
    stuck = {"kind": "blocks", "name": "<b>&", "board": ["AB."], "goal": ["BA."]}
    board = next(plywave.explore("tiles:3x2", keep=True).hardest())
    jobs = plywave.sheet([stuck, board], "a.html", title="</title><script>")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert [job.cost for job in jobs] == [None, 21]
    assert ("1. &lt;b&gt;&amp;" in page, "<script" in page, "No solution" in page) == (
        True,
        False,
        True,
    )

    in_order = plywave.sheet([stuck, "klotski", board], "b.html", easiest_first=True)
    assert [job.cost for job in in_order] == [21, 112, None]

    (mine := tmp_path / "mine.toml").write_text(board.to_puzzle())
    assert (cli("sheet", mine, "--out", mine).status, mine.read_text()) == (2, board.to_puzzle())
    assert cli("sheet", mine, "--out", "a.pdf").status == 2
    before = len(plywave.list_jobs())
    assert cli("sheet", "zurg", "nonesuch", "--out", "a.html").status == 2
    assert cli("sheet", "zurg", "--out", "no/such/folder.html").status == 2
    assert ((tmp_path / "a.html").read_text(encoding="utf-8"), len(plywave.list_jobs())) == (
        page,
        before,
    )
