"""New levels like a given one, held against plain models."""

from pathlib import Path

import pytest

import plywave
from plywave.worker.tasks import designs

from support import mud_game, reference
from support.reference_designs import least_cost
from support.reference_families import Sokoban

LIKE = "#######\n#.k.#~#\n#@~.DE#\n#.o..##\n#######\n"
RULES = mud_game.__file__


def assert_is_a_variation(rows, like):
    rows_before = like.splitlines()
    assert rows != rows_before
    assert sorted("".join(rows)) == sorted("".join(rows_before))
    assert {*rows[0], *rows[-1], *(row[0] + row[-1] for row in rows)} == {"#", "##"}


@pytest.mark.parametrize("wish", [{}, {"unique": True}, {"minimal": True, "pieces": "~k"}])
def test_each_level_has_the_same_marks_and_is_as_wished(monkeypatch, wish):
    monkeypatch.setattr(designs, "_LEAST_WORK", 100_000)
    options = {"min_cost": 7, "max_cost": 10, "seed": 1, "workers": 1}
    boards = list(plywave.generate(like=LIKE, rules=RULES, count=3, **options, **wish))
    assert len({board.to_puzzle() for board in boards}) == 3
    for board in boards:
        assert_is_a_variation(board.rows, LIKE)
        text = board.to_puzzle()
        [(cost, count)] = reference.search(mud_game.Game(text), "solve").counts.items()
        assert 7 <= cost == board.distance <= 10
        assert count == 1 or not wish.get("unique")
        for at in (at for at, mark in enumerate(text) if mark in wish.get("pieces", "")):
            assert least_cost(mud_game.Game(f"{text[:at]}.{text[at + 1 :]}")) != cost


def test_a_seed_gives_the_same_level_files_with_any_workers(cli):
    Path("first.lvl").write_text(LIKE)
    wish = ["generate", "--rules", RULES, "--like", "first.lvl", "--seed", 2, "--count", 2]
    wish += ["--min-cost", 6, "--max-cost", 6]
    assert cli(*wish, "--workers", 2, "--out", "pack")[:2] == (
        0,
        "pack/board-001.lvl\npack/board-002.lvl\n",
    )
    files = [path.read_text() for path in sorted(Path("pack").iterdir())]
    assert cli(*wish, "--workers", 1).out == "\n".join([*files, ""])
    assert cli("positions", 1, "--out", "again").out == "again/board-001.lvl\nagain/board-002.lvl\n"
    assert [path.read_text() for path in sorted(Path("again").iterdir())] == files
    assert [result.job.cost for result in plywave.solve_many("pack", rules=RULES)] == [6, 6]


def test_sokoban_needs_no_rules():
    like = "######\n#    #\n#@$ .#\n# #  #\n#    #\n######\n"
    [board] = plywave.generate(like=like, count=1, min_cost=3, max_cost=3, seed=1, workers=1)
    assert least_cost(Sokoban(board.rows)) == 3
    assert_is_a_variation(board.rows, like)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "give either a kind"),
        (["rush:6x6", "--like", "jam"], "give either a kind"),
        (["rush:6x6", "--rules", RULES], "--rules is only for --like"),
        (["--like", "jam"], "cannot generate boards like a rush puzzle"),
        (["--like", "###\n#@#\n###\n", "--rules", RULES], "no two different marks"),
        (["--like", "###\n#?#\n###\n", "--rules", RULES], "a mark is unknown"),
    ],
)
def test_what_cannot_be_varied_is_refused(cli, arguments, complaint):
    status, _, err = cli("generate", *arguments)
    assert (status, complaint in err) == (2, True)
