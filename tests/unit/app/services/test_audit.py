"""Audits, held against plain models that are solved again without each piece."""

import csv
import json
from functools import partial
from pathlib import Path
from random import Random

import pytest

import plywave
from plywave.scheduler.run import inline

from support import mud_game, random_families, reference
from support.reference import Blocks
from support.reference_designs import least_cost, reachable, ways_to_the_goal
from support.reference_families import Gnome, Rush, Sokoban

pytestmark = pytest.mark.quick

MUD = ["#######", "#.k.#~#", "#@~.DE#", "#.o..##", "#######"]


def without(rows, squares, floor):
    return [
        "".join(floor if (r, c) in squares else mark for c, mark in enumerate(row))
        for r, row in enumerate(rows)
    ]


def plain_audit(model_of, rows, singles, blocks="", floor=".", border=1):
    """`singles` has the marks of one square each, and `blocks` those of any number."""
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
    inner = range(border, len(rows) - border), range(border, len(rows[0]) - border)
    pieces = [[(r, c)] for r in inner[0] for c in inner[1] if marks[r, c] in singles]
    pieces += filter(None, ([at for at in marks if marks[at] == block] for block in blocks))
    model = model_of(rows)
    [(cost, count)] = reference.search(model, "solve").counts.items()
    positions = reachable(model)
    dead_ends = pytest.approx(1 - len(ways_to_the_goal(model, positions)) / len(positions))
    unused = [
        {"mark": marks[r, c], "row": r + 1, "column": c + 1}
        for (r, c), *rest in sorted(pieces)
        if least_cost(model_of(without(rows, [(r, c), *rest], floor))) == cost
    ]
    return cost, count, dead_ends, unused


def figures(found):
    assert (found.error, found.unknown) == (None, [])
    return found.cost, found.solution_count, found.dead_ends, found.unused


def mud_model(rows):
    return mud_game.Game("\n".join(rows))


def test_rush_hour_has_cars_and_walls():
    models = [random_families.rush(Random(seed)) for seed in range(12)]
    models = [Rush(["oooBx", "AAoBo", "CCooo", "xooDD"]), *filter(least_cost, models)][:5]
    for model, found in zip(models, plywave.audit([one.toml() for one in models]), strict=True):
        cars = model.start.keys() - {"A"}
        model_of = partial(Rush, metric=model.metric)
        assert figures(found) == plain_audit(model_of, model.rows, "x", cars, "o", border=0)


def test_a_car_with_a_red_name_never_takes_the_red_cars_place():
    [found] = plywave.audit(
        {"kind": "rush", "red": "A", "board": ["XXo", "AAo", "ooo"]}, pieces="AX"
    )
    assert found.unused == [{"mark": "X", "row": 1, "column": 1}]


def test_blocks_have_their_blocks_and_on_request_their_walls():
    rows, goal = ["AB..C", ".B#.C", "DD..."], [".....", "..#..", "A...."]

    def model_of(board):
        return Blocks(board, goal, "move")

    [own], [walls] = (plywave.audit(model_of(rows).toml(), pieces=marks) for marks in (None, "#"))
    assert figures(own) == plain_audit(model_of, rows, "", "BCD")
    assert figures(walls) == plain_audit(model_of, rows, "#", border=0)

    rows = ["######", "#*a b#", "# a  #", "##-###", "  .   "]
    [found] = plywave.audit(Gnome(rows).toml())
    assert figures(found) == plain_audit(Gnome, rows, "", "ab", " ")


@pytest.mark.parametrize("small", [200_000, 5])
def test_sokoban_has_inner_walls_and_boxes_at_home_and_only_its_own_job_stays(monkeypatch, small):
    monkeypatch.setattr(inline, "_MOST_STATES", small)
    rows = ["########", "#*     #", "#  $ . #", "#@ $#. #", "#      #", "##     #", "########"]
    [found] = plywave.audit(Sokoban(rows).toml())
    assert figures(found) == plain_audit(Sokoban, rows, "#*", floor=" ")
    assert (found.dead_ends > 0, len(found.unused) > 1) == (True, True)
    assert [job.id for job in plywave.list_jobs()] == [found.job.id]


def test_own_rules_name_their_pieces_and_may_reject_a_removal():
    text = "\n".join(["", *MUD])
    [found] = plywave.audit(text, rules=mud_game.__file__)
    assert figures(found) == plain_audit(mud_model, MUD, "~okD")
    assert found.dead_ends > 0
    [found] = plywave.audit(text, rules=mud_game.__file__, pieces="#", floor="~")
    assert figures(found) == plain_audit(mud_model, MUD, "#", floor="~")
    [found] = plywave.audit(text, rules=mud_game.__file__, floor="_")
    assert "reject '_' in place of any piece; give the floor's mark with --floor" in found.error


def test_the_command_sorts_marks_and_goes_on_past_a_bad_level(cli):
    Path("hard.txt").write_text("AAoB\noooB\n".join(["oooo\n", "CCoo\n"]))
    Path("=easy.txt").write_text("oooo\nAAoo\noooo\noooo\n")
    status, out, err = cli("audit", "hard.txt", "absent.txt", "=easy.txt", "--easiest-first")
    assert (status, err) == (2, "plywave: absent.txt: no such file\n")
    assert out.index("=easy.txt") < out.index("hard.txt")
    assert " A  A  .  B\n .  .  .  B\n[C][C] .  .\n" in out

    [one] = json.loads(cli("audit", "hard.txt", "--json").out)
    assert (one["cost"], one["solution_count"], one["dead_ends"]) == (2, "1", 0)
    assert one["unused"] == [{"mark": "C", "row": 4, "column": 1}]
    rows = list(csv.DictReader(cli("audit", "=easy.txt", "hard.txt", "--csv").out.splitlines()))
    assert (rows[0]["source"][:2], rows[1]["unused"]) == ("'=", "C at row 4, column 1")


def test_what_a_limit_leaves_open_is_said_and_never_guessed(cli):
    Path("wide.sok").write_text(
        "########\n#      #\n#@$.   #\n#      #\n#      #\n#      #\n########\n"
    )
    status, out, err = cli("audit", "wide.sok", "--max-states", 6, "--json")
    [found] = json.loads(out)
    assert (status, found["cost"], found["dead_ends"]) == (3, 1, None)
    assert "cannot tell its dead ends" in err
    [stuck] = plywave.audit("AABBoooooooooooo")
    assert (stuck.cost, stuck.dead_ends, stuck.unused) == (None, 1, [])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["jam", "--floor", ".."], "floor must be one mark"),
        (["jam", "--floor", ".", "--pieces", "B."], "cannot be among the pieces"),
        (["hanoi:3x2", "--pieces", "1"], "a hanoi puzzle has no pieces to take away"),
    ],
)
def test_bad_marks_are_refused(cli, arguments, complaint):
    status, _, err = cli("audit", *arguments)
    assert (status, complaint in err) == (2, True)
