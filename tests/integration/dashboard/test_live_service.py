"""The dashboard in Chromium, against real workers and PostgreSQL."""

import re
import signal

import pytest
from playwright.sync_api import expect

import plywave

from support import known, reference
from support.harness import execute
from support.servers import Redis
from support.service import Service
from support.visitor import PHONE, middle

TOKENS = {"PLYWAVE_TOKEN": "may-change", "PLYWAVE_READ_TOKEN": "may-look"}
MARKUP = "<img src=x onerror=alert(1)><script>"


@pytest.fixture(scope="module")
def service(tmp_path_factory, postgresql):
    folder = tmp_path_factory.mktemp("live")
    with Redis() as redis, Service(folder, redis, postgresql, forks=True) as started:
        yield started


@pytest.fixture(scope="module")
def server(service):
    return service.start_web(TOKENS), service.settings


@pytest.fixture
def token():
    return ""


def signed_in(user, token="may-change"):
    user.open("/")
    user.sign_in(token)
    user.sees("Workers")
    return user


def test_submit_replay_share_and_play(user, visit):
    sign_in(user)
    replay_klotski(user, signed_in(visit(color_scheme="dark", **PHONE), "may-look"))
    draw_a_board_and_play_it(user)
    paste_and_upload(user)


def sign_in(user):
    user.open("/")
    for token, answer in (
        ("wrong", "not this server's"),
        ("schlüssel", "not this"),
        ("may-change", "No jobs yet"),
    ):
        user.sign_in(token)
        user.sees(answer)
    user.sees("Healthy", "header")


def replay_klotski(user, reader):
    page = user.page
    user.open("/new")
    user.press("klotski", "Submit")
    job = user.job_id()
    user.sees("274,176,000", ".figures")
    expect(page.locator(".chart .bar")).to_have_count(113)
    user.sees("0 / 112")
    assert user.places()["B"] == (1, 0)
    user.press("Play")
    expect(page.locator(".transport output")).not_to_have_text(re.compile("^[01] /"))
    page.get_by_label("Move", exact=True).fill("112")
    assert user.places()["B"] == (1, 3)
    page.get_by_label("Rank").fill("274,176,000")
    user.press("Go to rank")
    user.sees("too high", "#toast")
    user.press("Random")
    expect(page.get_by_label("Rank")).to_have_value(re.compile(r"^\d{2,}$"))
    rank = int(page.get_by_label("Rank").input_value())
    assert (
        page.locator(".moves span").all_inner_texts() == plywave.get_job(job).solution(rank).moves
    )
    user.press("One move on")
    page.keyboard.press("ArrowRight")
    user.press("Share")

    reader.page.goto(page.url)
    reader.sees("2 / 112")
    assert reader.places() == user.places()
    expect(reader.button("Delete")).to_have_count(0)
    reader.sees("this token may not start")
    for route, text in (("/", "Read only"), ("/new", "may only look"), (f"/jobs/{job}", "Random")):
        reader.open(route)
        reader.sees(text)
        assert reader.page.evaluate("document.documentElement.scrollWidth") == 375
    colour = "getComputedStyle(document.body).backgroundColor"
    dark = reader.page.evaluate(colour)
    reader.press("Switch between light and dark")
    assert reader.page.evaluate(colour) == page.evaluate(colour) != dark


def draw_a_board_and_play_it(user):
    page, board = user.page, ["AA..", "AA..", "B...", "....", "...."]
    model = reference.Blocks(board, ["...."] * 3 + ["..AA"] * 2, "step")
    user.open("/new")
    user.press("Draw")
    user.draw((1, 1), (2, 2))
    user.button("Row 2, column 2: block A").focus()
    for key in ("ArrowDown", "ArrowLeft", "Enter", "Enter"):
        page.keyboard.press(key)
    user.press("Goal")
    user.draw((1, 1), (4, 3))
    user.sees("My board", "form")
    page.get_by_label("What to do").select_option("keep")
    user.press("Submit")
    page.get_by_role("link", name="Play it yourself").click()
    [best] = reference.search(model, "solve").counts
    user.sees(f"Distance left{best} steps")

    x, y = middle(user.button("Piece A"))
    user.drag((x, y), (x + 90, y))
    user.sees(f"Distance left{best - 1} steps")
    user.button("Piece A").press("ArrowLeft")
    user.sees("2 steps more than the best")
    user.press("Undo")
    for left in range(best - 1, 0, -1):
        user.sees(f"Distance left{left} step")
        user.press("Hint")
        page.locator(".choices .best").first.click()
    user.sees("nobody can do it better")


def paste_and_upload(user):
    page = user.page
    user.open("/new")
    user.press("Text or file")
    page.get_by_label("The puzzle's text").fill("ABBC\nABBC\n.DD\nEFGH\nEIJH")
    user.sees("Line 3: ragged grid", ".errors")
    expect(page.locator(".lines .bad")).to_have_text("3")
    expect(user.button("Submit")).to_be_disabled()
    boards = "1 2 3 4 5 6 7 0 8\r\n1 1 3 4 5 6 7 0 8\r\n2 1 3 4 5 6 7 8 0\r\n"
    user.upload("boards.txt", boards.encode("utf-16"))
    user.sees("Line 2", ".errors")
    user.press("Submit 2 jobs")
    user.sees("3 of 3 puzzles finished")
    expect(page.locator(".jobs tbody tr")).to_contain_text(["done", "bad input", "no solution"])
    assert b"bad input" in user.download("Download CSV")


def test_watch_and_steer_jobs_and_see_every_family(user):
    page = signed_in(user).page
    huge = plywave.submit("pancake:13", explore=True, name=MARKUP).id
    user.open(f"/jobs/{huge}")
    expect(page.locator("h1")).to_have_text(MARKUP)
    user.sees("Chunks in flight")
    expect(page.locator(".chart .bar").nth(7)).to_be_attached()
    user.open("/")
    user.sees(MARKUP, ".jobs")
    for action, status in (("Pause", "paused"), ("Resume", "running"), ("Cancel", "cancelled")):
        user.press(f"{action} job {huge}")
        expect(page.locator(".jobs .badge")).to_have_text(status)
    page.get_by_label("Status").select_option("done")
    user.sees("No job matches")

    stopped = plywave.submit(known.ZURG.toml(), max_states=3).id
    user.open(f"/jobs/{stopped}")
    user.sees("It stopped")
    page.get_by_label("Most positions").fill("1,000")
    user.press(f"Resume job {stopped}")
    user.sees("Best60 minutes")
    user.press("Explore to play")
    user.press("Piece buzz 5")
    user.sees("Several moves do that")
    user.button("Piece woody 10").press("Enter")
    page.keyboard.press("ArrowRight")
    user.sees("Distance left50 minutes")
    execute(f"UPDATE jobs SET status = 'failed', message = '<b>why' WHERE id = {huge}")
    user.open(f"/jobs/{huge}")
    user.sees("It failed: <b>why")

    names = "jam gatehouse warehouse eight breakfast jugs missionaries rings hanoi:3x3 peg:triangle"
    for result in plywave.solve_many(names.split()):
        user.open(f"/jobs/{result.job.id}")
        moves = len(result.job.solution().moves)
        user.sees(result.job.name, "h1")
        user.sees(f"0 / {moves}")
        before = page.locator(".stage").inner_html()
        user.press("One move on")
        assert page.locator(".stage").inner_html() != before
    user.press("Delete")
    user.sees("Workers")
    user.open(f"/jobs/{result.job.id}")
    user.sees("Not found")


def test_signing_out_holds_for_every_tab(user):
    other = signed_in(user).other_tab()
    other.open("/new")
    other.press("zurg")
    user.press("Sign out")
    other.sees("This server needs a token")
    with other.page.expect_request("**/api/jobs") as sent:
        other.page.evaluate(
            "import('./static/js/shared/api.js').then(api => api.get('jobs').catch(Error))"
        )
    assert "authorization" not in sent.value.headers
    user.sign_in("may-change")
    other.sees("Escape from Zurg", "form")


def test_no_speed_is_shown_while_the_service_is_down(user, service):
    huge = plywave.submit("pancake:13", explore=True).id
    listing = signed_in(user).other_tab()
    listing.open("/")
    user.open(f"/jobs/{huge}")
    user.sees("states/s")
    listing.sees("states/s")
    [web] = service.webs
    service.kill(web)
    user.sees("last figures that it gave")
    for tab in (user, listing):
        tab.misses("states/s")
    service.start("serve", "--port", user.url.rpartition(":")[2], settings=TOKENS)
    user.sees("states/s")

    for worker in service.workers:
        worker.send_signal(signal.SIGTERM)
    user.sees("a part of the service is down: workers")
    user.misses("states/s")
    user.press(f"Cancel job {huge}")
    user.sees("cancelled before it finished")
    service.kill(*service.workers)
