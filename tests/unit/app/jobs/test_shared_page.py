"""`show --html` and `Job.share`. How the page behaves is tested in a browser."""

import re
from pathlib import Path

import pytest

import plywave


def figures(page):
    return dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page))


def test_the_command_and_python_write_the_page_but_never_over_other_work(cli):
    job = plywave.solve("zurg")
    assert cli("show", job.id, "--html", "zurg.html", "--rank", 1) == (0, "", "")
    page = Path("zurg.html").read_text("utf-8")
    assert figures(page).items() >= {"Best": "60 minutes", "Solutions": "2"}.items()
    assert "rank 1: 60 minutes" in page
    job.share("zurg.html")
    assert "rank 0: 60 minutes" in Path("zurg.html").read_text("utf-8")

    Path("mine.html").write_text("mine")
    status, _, error = cli("show", job.id, "--html", "mine.html")
    assert (status, "is not a page that plywave wrote" in error) == (2, True)
    assert Path("mine.html").read_text() == "mine"
    assert "ranks 0 to 1" in cli("show", job.id, "--html", "other.html", "--rank", 2).err


def test_every_finished_job_has_a_page(cli):
    explored = plywave.explore("pancake:5")
    assert cli("show", explored.id, "--html", "all.html").status == 0
    assert figures(Path("all.html").read_text("utf-8")) == {
        "Positions": "120",
        "Farthest": "5 flips",
    }
    unsolved = figures(plywave.solve("zurg", budget=59).to_html())
    assert unsolved.items() >= {"Result": "No solution", "Budget": "59 minutes"}.items()
    assert figures(plywave.solve("1 2\n3 0").to_html())["Best"].startswith("0 ")
    assert "No solution" in plywave.solve("2 1\n3 0").to_html()
    with pytest.raises(plywave.InputError, match="queued"):
        plywave.submit("jugs").to_html()


def test_the_page_of_an_exploration_says_if_there_is_no_solution():
    def explored(puzzle, keep=True):
        return figures(plywave.explore(puzzle, keep=keep).to_html())

    jugs = {"kind": "jugs", "capacities": [3, 5], "goal": 4}  # it takes six moves
    assert "Result" not in explored(jugs | {"budget": 6})
    too_little = explored(jugs | {"budget": 5})
    assert (too_little["Result"], too_little["Budget"]) == ("No solution", "5 moves")
    assert explored(jugs | {"capacities": [3, 6]})["Result"] == "No solution"
    assert explored("2 1\n3 0", keep=False)["Result"] == "No solution"


def test_the_page_has_the_rules_and_any_goal_that_the_board_does_not_show():
    river, hanoi = (plywave.solve(name).to_html() for name in ("wolf-goat-cabbage", "hanoi:3x2"))
    assert "Never leave wolf and goat together without farmer." in river
    assert (river.count('alt="The goal"'), hanoi.count('alt="The goal"')) == (0, 1)


def test_a_solution_that_is_too_long_to_replay_is_listed_and_the_page_says_so():
    job = plywave.solve("hanoi:3x13")
    page = job.to_html()
    assert "A replay may have at most 5,000 positions" in page
    assert " ".join(job.solution().moves) in page
