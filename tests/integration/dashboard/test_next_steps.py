"""However a job ends, its page offers only steps that work; and a list keeps its place."""

import json
import re

import pytest
from playwright.sync_api import expect

import plywave
from plywave.common.progress import Progress
from plywave.scheduler.plan import distances
from plywave.web import caps

from support import known
from support.harness import execute
from support.web_server import run_queued

SWAPPED = "2 1\n3 0"  # two tiles cannot change places
WALLED_IN = 'kind = "blocks"\nboard = ["AB."]\ngoal = ["..A"]\n'


def test_a_lowered_limit_is_named_in_the_form_and_on_resuming(user, monkeypatch):
    monkeypatch.setattr(caps.Caps, "_room", 2**20)  # as if Redis had that much for a job
    lowered = "“Memory limit” is lowered to 1 MiB, the most that this server allows; PLYWAVE_MAX_M"
    user.open("/new")
    user.press("zurg")
    user.page.get_by_text("More options").click()
    user.field("Memory limit").fill("64G")
    user.sees(lowered, ".caveats")
    user.field("Memory limit").fill("")
    user.misses("is lowered")
    user.enter("Most positions", "3")
    job = run_queued(user.job_id())
    user.sees("“Memory limit” 1.0 MiB (PLYWAVE_MAX_MEMORY)")
    user.field("Most positions").fill("1k")
    user.enter("Memory limit", "64G")
    user.sees(lowered, "#toast")
    assert run_queued(job.id).memory_limit == 2**20


def test_a_job_that_stopped_at_the_cap_names_its_setting(user, monkeypatch):
    monkeypatch.setattr(caps.Caps, "_room", 100)
    user.open(f"/jobs/{run_queued(plywave.submit('klotski', memory=100).id).id}")
    user.sees("Once whoever runs it has raised PLYWAVE_MAX_MEMORY")
    user.enter("Memory limit", "64G")
    user.sees("“Memory limit” cannot be over 100 bytes, the most that this server", "form")
    user.misses("give a higher")
    monkeypatch.setattr(caps.Caps, "_room", 2**30)
    user.enter("Memory limit", "64G")
    user.sees("queued")


def test_a_deep_search_shows_its_pass_and_then_the_least_cost(user):
    board = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"
    job = plywave.submit(board, goal="hole-first", strategy="deep", tables="1K", max_states=20_000)
    now = Progress("diving", chunks_done=3, chunks=8, seconds_left=90, stage="deep, within 49")
    running = f"status = 'running', service = false, progress = '{json.dumps(now.to_json())}'"
    execute(f"UPDATE jobs SET {running} WHERE id = {job.id}")
    user.open(f"/jobs/{job.id}")
    user.sees("37.5% of this pass")
    execute(f"UPDATE jobs SET status = 'queued', service = true WHERE id = {job.id}")
    least = run_queued(job.id).message.rpartition(" ")[2]
    user.sees(f"No solution costs less than {least} moves.")
    assert 41 <= int(least) <= 57  # its Manhattan distance, and its cost by Korf (1985)


def test_a_stop_that_no_limit_would_lift_asks_for_none(user, monkeypatch):
    monkeypatch.setattr(distances, "MAX_TABLED_MOVES", 10)
    user.open(f"/jobs/{run_queued(plywave.submit('jugs', keep=True).id).id}")
    user.sees("keeping distances takes at most 10")
    user.misses("--")
    user.misses("higher limit")


def test_explore_to_play_ends_in_play_at_the_own_start(user):
    solved = plywave.solve("1 2 3\n4 0 5").id
    user.open(f"/jobs/{solved}")
    user.press("Explore to play")
    user.sees("opens in Play as soon as it is explored")
    assert run_queued(solved + 1).hint(next(plywave.get_job(solved + 1).hardest(1))).distance > 1
    user.sees("Distance left1 ")
    expect(user.page).to_have_url(re.compile(f"#/jobs/{solved + 1}/play$"))
    user.page.go_back()
    expect(user.page).to_have_url(re.compile(f"#/jobs/{solved}\\b"))


@pytest.mark.parametrize(
    ("puzzle", "keep"), [(SWAPPED, False), (SWAPPED, True), (WALLED_IN, True)], ids=range(3)
)
def test_an_exploration_with_no_solution_offers_no_play(user, puzzle, keep):
    user.open(f"/jobs/{plywave.explore(puzzle, keep=keep).id}?then=play")
    user.sees("Proved to have no solution")
    expect(user.page.locator("main .badge")).to_have_class("badge warn")
    expect(user.button("Edit and run again")).to_have_class("primary")
    user.misses("Play it yourself")
    user.misses("Play the hardest start")
    user.misses("Explore to play")


def test_the_list_marks_each_exploration_with_no_solution(user):
    for puzzle, keep in ((SWAPPED, False), (WALLED_IN, True), ("jugs", True), ("zurg", False)):
        plywave.explore(puzzle, keep=keep)
    user.open("/")
    badges = user.page.locator(".jobs .badge")
    expect(badges).to_have_class(["badge done"] * 2 + ["badge warn"] * 2)
    expect(user.page.locator(".jobs").get_by_text("no solution")).to_have_count(2)


def test_an_exploration_says_what_a_budget_leaves_out(user):
    user.open(f"/jobs/{plywave.explore('jugs', budget=2).id}")
    user.sees("Findsevery position within the budget", ".facts")
    too_little = f"budget = 59\n{known.ZURG.toml()}"
    user.open(f"/jobs/{plywave.explore(too_little, keep=True).id}")
    user.sees("no solution within the budget of 59 minutes")
    user.misses("Play it yourself")


def test_the_list_keeps_its_scroll_and_its_page(user):
    page, titles = user.page, user.page.locator(".jobs .title")
    first = plywave.solve("zurg").id
    plywave.solve_many(["jugs"] * 50, name=f"not #{first}")
    user.open("/")
    for way_back in (page.go_back, lambda: user.follow("Jobs")):
        titles.nth(20).scroll_into_view_if_needed()
        top = page.evaluate("scrollY")
        assert top > 0
        titles.nth(20).click()
        expect(titles).to_have_count(0)  # the list has the word "Solution" too
        user.sees("Solution")
        assert page.evaluate("scrollY") == 0
        way_back()
        page.wait_for_function("top => scrollY === top", arg=top)
    user.press("Older")
    user.sees("Page 2")
    expect(titles.first).to_be_in_viewport()

    user.field("Name, tag").fill(f"#{first}")
    user.sees("Page 1")
    expect(titles.first).to_have_text("Escape from Zurg")
    expect(titles).to_have_count(25)
    user.open("/?page=999")
    user.sees("Page 3")
    user.follow("Escape from Zurg")
    user.press("Delete")
    user.sees("Page 2")
