"""The page of a census: live while it runs, and then with its boards, each one press from Play."""

from playwright.sync_api import expect

import plywave
from plywave.scheduler.plan import census

from support.harness import requeue
from support.web_server import run_queued


def test_a_census_shows_its_histogram_and_its_hardest_boards_can_be_played(user, monkeypatch):
    monkeypatch.setattr(census, "_POSITIONS_A_TASK", 1000)
    job = plywave.submit("rush:4x4", census=True, min_cost=2, max_states=3000)
    user.open(f"/jobs/{job.id}")
    user.sees("known once the census is done")
    user.sees(f"Solvable so far{run_queued(job.id).census.solvable}")
    requeue(job.id, max_states=10**6)
    run_queued(job.id)
    for figure in ("Hardest7 moves", "Boards141", "Components880", "Solvable493", "Positions9,304"):
        user.sees(figure)
    expect(user.page.locator(".chart .bar")).to_have_count(8)
    user.sees("12 of 141 boards")
    user.press("More boards")
    user.sees("24 of 141 boards")
    user.field("Cost").select_option("6")
    user.sees("8 of 8 boards")
    user.field("Cost").select_option("")
    user.press("Play board 3, of 7 moves")
    user.sees("opens in Play as soon as it is explored")
    run_queued(job.id + 1)
    user.sees("Distance left7 moves")


def test_a_pack_shows_its_boards_and_why_there_are_no_more(user):
    wish = {"count": 99, "min_cost": 7}
    job = run_queued(plywave.submit("rush:4x4", generate=True, **wish).id)
    user.open(f"/jobs/{job.id}")
    user.sees("proves that no other such board is the hardest")
    expect(user.page.locator(".boards button")).to_have_count(job.boards)
