"""The dashboard in Chromium, against real workers."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import plywave

from support import known, reference
from support.browser import chromium
from support.harness import execute
from support.servers import Redis
from support.service import Service

TOKENS = {"PLYWAVE_TOKEN": "may-change", "PLYWAVE_READ_TOKEN": "may-look"}
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)><script>"

expect.set_options(timeout=60_000)


class Visitor:
    def __init__(self, browser, url, complaints, token, **options):
        self.url, self.page = url, browser.new_page(**options)
        page = self.page
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
        page.on("request", lambda one: one.url.startswith(url) or complaints.append(one.url))
        page.on(
            "dialog", lambda one: complaints.append(one) if one.type == "alert" else one.accept()
        )
        if token:
            page.add_init_script(f"localStorage.token = '{token}'")

    def open(self, route):
        self.page.goto(f"{self.url}/#{route}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def sees(self, text, within="main"):
        expect(self.page.locator(within).first).to_contain_text(text)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def places(self):
        """Where each labelled piece of the board stands."""
        pieces = self.page.locator(".stage .piece:not(.gone)")
        found = pieces.evaluate_all("all => all.map(one => [one.textContent, one.style.transform])")
        return {text: tuple(map(float, re.findall(r"[-\d.]+", at))) for text, at in found}


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def visit(tmp_path):
    complaints = []
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        service = stack.enter_context(Service(tmp_path, stack.enter_context(Redis())))
        url = service.start_web(TOKENS)
        yield lambda token="may-change", **more: Visitor(browser, url, complaints, token, **more)
    assert complaints == []


def test_submit_replay_share_and_play(visit, tmp_path):
    user = visit(token=None)
    sign_in(user)
    replay_klotski(user, visit("may-look", color_scheme="dark", **PHONE))
    draw_a_board_and_play_it(user)
    paste_and_upload(user, tmp_path)


def sign_in(user):
    user.open("/")
    for token, answer in (("wrong", "not this server's"), ("may-change", "No jobs yet")):
        user.page.get_by_label("Token").fill(token)
        user.page.keyboard.press("Enter")
        user.sees(answer)
    user.sees("Healthy", "header")


def replay_klotski(user, reader):
    page = user.page
    user.open("/new")
    user.press("klotski", "Submit")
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
    assert page.locator(".moves span").all_inner_texts() == plywave.get_job(1).solution(rank).moves
    user.press("One move on")
    page.keyboard.press("ArrowRight")
    user.press("Share")

    reader.page.goto(page.url)
    reader.sees("2 / 112")
    assert reader.places() == user.places()
    expect(reader.button("Delete")).to_have_count(0)
    for route, text in (("/", "Read only"), ("/new", "may only look"), ("/jobs/1", "Random")):
        reader.open(route)
        reader.sees(text)
        assert reader.page.evaluate("document.documentElement.scrollWidth") == 375
    colour = "getComputedStyle(document.body).backgroundColor"
    dark = reader.page.evaluate(colour)
    reader.press("Switch between light and dark")
    assert reader.page.evaluate(colour) == page.evaluate(colour) != dark


def draw_a_board_and_play_it(user):
    def square(row, column):
        return page.get_by_role("button", name=f"Row {row}, column {column}:")

    page, board = user.page, ["AA..", "AA..", "B...", "....", "...."]
    model = reference.Blocks(board, ["...."] * 3 + ["..AA"] * 2, "step")
    user.open("/new")
    user.press("Draw")
    user.drag(middle(square(1, 1)), middle(square(2, 2)))
    square(2, 2).focus()
    for key in ("ArrowDown", "ArrowLeft", "Enter", "Enter"):
        page.keyboard.press(key)
    user.press("Goal")
    user.drag(middle(square(1, 1)), middle(square(4, 3)))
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


def paste_and_upload(user, folder):
    page = user.page
    user.open("/new")
    user.press("Text or file")
    page.get_by_label("The puzzle's text").fill("ABBC\nABBC\n.DD\nEFGH\nEIJH")
    user.sees("Line 3: ragged grid", ".errors")
    expect(page.locator(".lines .bad")).to_have_text("3")
    expect(user.button("Submit")).to_be_disabled()
    file = folder / "boards.txt"
    file.write_text("1 2 3 4 5 6 7 0 8\r\n1 1 3 4 5 6 7 0 8\r\n2 1 3 4 5 6 7 8 0\r\n", "utf-16")
    page.locator("input[type=file]").set_input_files(file)
    user.sees("Line 2", ".errors")
    user.press("Submit 2 jobs")
    expect(page.locator(".jobs tbody tr")).to_have_count(2)
    user.sees("no solution", ".jobs")


def test_watch_and_steer_jobs_and_see_every_family(visit):
    user = visit()
    page = user.page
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
    page.get_by_label("New limit of positions").fill("1,000")
    user.press(f"Resume job {stopped}")
    user.sees("Best60 minutes")
    user.press("Explore to play")
    page.get_by_role("link", name="Play it yourself").click()
    user.press("Piece buzz 5")
    user.sees("Several moves do that")
    user.button("Piece woody 10").press("Enter")
    user.sees("Distance left50 minutes")
    execute("UPDATE jobs SET status = 'failed', message = '<b>why' WHERE id = 1")
    user.open("/jobs/1")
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
