"""The page for a new job loses nothing, sends what it shows, and speaks of its own fields."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import plywave
from plywave.formats import sources
from plywave.web.routes.dashboard import form

from support import barrels, reference
from support.visitor import PHONE
from support.web_server import run_queued

TEXT = "The puzzle's text"
EIGHT = "1 2 3 4 5 6 7 0 8\n"


@pytest.fixture
def user(visit):
    user = visit()
    user.open("/new")
    return user


def text_of(user):
    return user.page.locator(".text-editor textarea")


def test_a_pasted_text_and_its_options_outlive_everything(user):
    user.press("Text or file")
    user.field(TEXT).fill(EIGHT)
    user.page.get_by_text("More options").click()
    user.field("Name").fill("Mine")
    user.page.reload()
    expect(user.field(TEXT)).to_have_value(EIGHT)
    expect(user.field("Name")).to_have_value("Mine")
    user.follow("Jobs")
    user.sees("No jobs yet")
    user.page.go_back()
    user.press("Catalogue", "zurg")
    user.sees("Escape from Zurg", "form")
    user.page.reload()
    user.press("Undo")
    expect(text_of(user)).to_have_value(EIGHT)
    user.page.keyboard.press("Control+Shift+z")
    expect(user.button("zurg")).to_have_attribute("aria-pressed", "true")
    user.press("Undo")

    later = user.other_tab()
    user.page.close()
    later.open("/new")
    later.press("Submit")
    assert run_queued(later.job_id()).name == "Mine"
    later.page.go_back()
    expect(text_of(later)).to_have_value(EIGHT)
    later.follow("Jobs")
    later.follow("New job")
    expect(text_of(later)).to_have_value("")
    later.press("Undo")
    expect(text_of(later)).to_have_value(EIGHT)


def test_a_drawing_follows_the_stroke_and_keeps_its_goal(user):
    user.press("Draw")
    user.draw((1, 1), (2, 1), (2, 2))
    user.draw((4, 3), (5, 4))
    drawn = "A... AA.. .... ..BB ..BB".replace(" ", "")
    assert user.drawn() == drawn
    user.sees("It needs a goal")
    user.press("Goal")
    user.draw((1, 1), (1, 3))
    user.page.reload()
    user.sees("My board", "form")
    assert user.drawn() == drawn

    user.enter("Width", "3")
    user.sees("lies outside the board")
    user.sees("The goal of A no longer fits")
    user.enter("Width", "4")
    user.misses("no longer fits")
    assert user.drawn() == drawn
    user.press("Block")
    user.draw((2, 1), (3, 1))
    expect(text_of(user)).to_have_value(re.compile(r'goal = """\n..A.\n..AA\n..A.\n'))
    user.press("Wall")
    user.draw((1, 3))
    user.sees("The goal of A no longer fits")
    user.press("Undo", "Erase")
    user.draw((1, 1))
    user.sees("The goal of A is gone", "#toast")
    user.press("Undo", "Undo", "Submit")
    board, goal = ["A...", "AA..", "....", "..BB", "..BB"], ["..A.", "..AA", *["...."] * 3]
    [best] = reference.search(reference.Blocks(board, goal, "step"), "solve").counts
    assert run_queued(user.job_id()).cost == best


def test_a_finger_draws_and_does_not_scroll(visit):
    user = visit(**PHONE)
    user.open("/new")
    user.press("Draw")
    user.sees("Down", "header")  # that moves the page down
    user.swipe(*(user.square(*square) for square in ((3, 1), (2, 1), (1, 1), (1, 2))))
    assert user.drawn().startswith("AA..A...A...")
    assert user.page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 375]


def test_an_edit_keeps_the_choice_of_a_move(user):
    user.press("klotski-classic")
    user.field("One move is").select_option("slide")
    user.press("Text or file")
    at = user.field(TEXT).input_value().index("EDDH")
    user.field(TEXT).evaluate("(area, at) => area.setSelectionRange(at, at + 1)", at)
    user.field(TEXT).press("Delete")
    user.sees("ragged grid", ".errors")
    user.field(TEXT).press("E")
    user.misses("ragged grid")
    expect(user.field("One move is")).to_have_value("slide")
    user.press("Submit")
    assert run_queued(user.job_id()).cost == 90


def test_a_level_is_solved_under_the_chosen_rules_and_then_played(visit, monkeypatch):
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", str(barrels.RULES))
    (user := visit()).open("/new")
    user.press("Text or file")
    user.page.get_by_text("More options").click()
    user.field("Rules").select_option("barrels")
    user.upload("yard.txt", barrels.YARD.encode())
    expect(user.button("Submit")).to_be_enabled()
    user.press("Submit")
    job = plywave.get_job(user.job_id())
    assert job.name == "yard"
    assert job.cost == min(reference.search(barrels.Barrels(barrels.YARD), "solve").counts)
    user.press("Explore to play")
    expect(user.page).to_have_url(re.compile(rf"/jobs/{job.id + 1}/play$"))


def test_draw_shows_the_puzzle_that_would_be_sent(user):
    user.press("Draw")
    user.draw((1, 1))
    user.press("Catalogue", "klotski-classic", "Draw")
    expect(user.button("Row 5, column 4: block J")).to_be_visible()
    assert user.drawn() == "ABBCABBCEDDHEFGHI..J"
    user.draw((5, 4))
    sent = sources.load(text_of(user).input_value())
    assert (sent.metric, sent.fields()["board"].split()[-1]) == ("move", "I...")
    assert sent.fields()["goal"] == sources.load("klotski-classic").fields()["goal"]

    user.press("Catalogue", "zurg", "Draw")
    expect(user.button("Draw a new board")).to_be_visible()
    assert user.drawn() == ""
    user.press("Draw a new board")
    expect(user.button("Submit")).to_be_disabled()


def test_drawing_on_a_rush_hour_board_keeps_its_red_car_and_exit(user):
    user.press("Text or file")
    board = ["B...", "B.RR", "....", ".CC."]
    user.field(TEXT).fill(f'kind = "rush"\nexit = "left"\nred = "R"\nboard = {board}\n')
    user.press("Draw")
    user.draw((1, 3), (1, 4))
    expect(text_of(user)).to_have_value(re.compile('kind = "blocks"'))
    model = reference.Blocks(["B.AA", *board[1:]], ["....", "RR..", "....", "...."], "slide", True)
    [best] = reference.search(model, "solve").counts
    assert plywave.solve(text_of(user).input_value()).cost == best


def test_the_form_asks_what_a_second_board_is(user):
    user.press("Text or file")
    user.upload("two.txt", b"1 2 3\n0 8 4\n7 6 5\n\n1 2 3\n8 4 0\n7 6 5\n")
    user.sees(
        "say which with “Second board: The goal” or “Second board: Another puzzle”", ".errors"
    )
    expect(user.button("Submit")).to_be_disabled()
    user.field("Second board").select_option("goal")
    user.misses("say which")
    user.field("Goal").select_option("spiral")
    user.sees("in a spiral", "form")
    user.press("Submit")
    user.sees("queued")
    assert plywave.get_job(user.job_id()).stored.puzzle.goal == (1, 2, 3, 8, 0, 4, 7, 6, 5)


def test_a_file_is_read_by_the_server_with_its_faults_and_notes(user):
    user.press("Text or file")
    user.upload("empty.txt", b"")
    user.sees("empty.txt: empty", ".errors")
    expect(user.button("Submit")).to_be_disabled()
    user.upload("ragged.txt", "ABBC\r\r\nABBC\r\r\n.DD\r\r\nEFGH\r\r\nEIJH".encode("utf-32"))
    user.sees("Line 3: ragged grid", ".errors")
    expect(user.page.locator(".lines .bad")).to_have_text("3")
    user.upload("large.txt", bytes(2**20 + 1))
    user.sees("large.txt is over the limit")

    boards = "ooooooooooooAAoooooooooooooooooooooo\nooooooooooooXXooooooooooAAoooooooooo\n"
    user.upload("cars.txt", boards.encode())
    user.sees("The red car is X.", "form")
    user.upload("car.txt", boards.split()[1].encode())
    user.sees("car.txt")
    user.press("Submit")
    user.sees("queued")
    user.sees("The red car is X.")
    user.page.go_back()
    user.sees("car.txt")
    user.upload("many.txt", EIGHT.encode() * 1200)
    user.sees("a batch may have 1,000", ".errors")
    expect(user.button("Submit")).to_be_disabled()


def test_errors_name_the_fields_before_anything_is_sent(user):
    def refused(phrase):
        user.sees(phrase, ".errors")
        expect(user.button("Submit")).to_be_disabled()
        assert not re.search("--|[a-z]_|plywave", user.page.locator(".errors").inner_text())

    user.press("Text or file")
    user.field(TEXT).fill("tiles:4x4")
    refused("give “Most positions”")
    user.field(TEXT).fill("AB.\nAB.")
    refused("“Format”")
    user.field(TEXT).fill("zurg")
    user.field("What to do").select_option("keep")
    user.page.get_by_text("More options").click()
    for label, text, phrase in (
        ("Budget", "70", "cannot have a “Budget”"),
        ("Budget", "2,5", "“Budget” must be a number"),
        ("Most positions", "lots", "“Most positions” must be a whole number"),
        ("Most positions", "0", "“Most positions” must be at least 1"),
        ("Time limit", "soon", "“Time limit” must be a time"),
    ):
        user.field(label).fill(text)
        refused(phrase)
        user.field(label).fill("")
    user.enter("Most positions", "100k")
    assert plywave.get_job(user.job_id()).max_states == 100_000


def test_numbers_are_read_as_people_type_them(user):
    same = ["100000", "100k", "100 K", "1e5", "1E+5", "100 000", "100\u202f000", "100,000"]
    same += ["100_000", "100'000", "1,00,000", "0.1M", "0.1 million", "10^5", " +100000.0 "]
    expected = dict.fromkeys(same, "100000") | {"200.000.000": "200000000", "-5": "-5"}
    expected |= {"9" * 30: "9" * 30, "1.5e30": "15" + "0" * 29}
    expected |= dict.fromkeys(["100.000", "1,5k", "10,00", "1.5", "10⁵", "1e", "k", "1 2", "0x10"])
    script = """async (texts) => {
        const { readWhole } = await import("./static/js/shared/numbers.js");
        return texts.map((text) => { try { return readWhole("N", text) } catch { return null } });
    }"""
    assert dict(zip(expected, user.page.evaluate(script, [*expected]), strict=True)) == expected


def test_a_puzzle_that_starts_at_its_goal_is_explored_by_default(user):
    for name, mode in (("pancake:10", "explore"), ("zurg", "solve"), ("cube2", "explore")):
        user.press(name)
        expect(user.field("What to do")).to_have_value(mode)
    user.sees("already the goal")
    user.field("Scramble").fill("R U")
    expect(user.field("What to do")).to_have_value("solve")
    user.press("pancake:10", "Submit")
    assert plywave.get_job(user.job_id()).mode == "explore"


def test_the_preview_says_how_far_it_has_checked_and_goes_on_to_the_end(user, monkeypatch):
    monkeypatch.setattr(form, "_PREVIEW_SECONDS", 0)  # so it checks one puzzle for each question
    held = []
    user.page.route("**/preview?skip=2", lambda route: held.append(route))
    user.press("Text or file")
    with user.page.expect_request("**/preview?skip=2"):
        user.field(TEXT).fill(EIGHT * 3 + "1 1 3 4 5 6 7 0 8\n")
    user.sees("Checked 2 of 4 puzzles so far", ".caveats")
    expect(user.button("Submit")).to_be_visible()
    held[0].continue_()
    user.page.unroute_all()
    user.sees("Line 4", ".errors")
    user.misses("so far")
    expect(user.button("Submit 3 jobs")).to_be_enabled()


def test_submit_shows_that_it_is_at_work(user):
    held = []
    user.page.route("**/api/jobs", lambda route: held.append(route))
    with user.page.expect_request("**/api/jobs"):
        user.press("zurg", "Submit")
    expect(user.button("Submitting…")).to_have_attribute("aria-busy", "true")
    held[0].fulfill(status=429, json={"parts": ["the queue is full"]})
    user.sees("The queue is full")
    expect(user.button("Submit")).to_have_attribute("aria-busy", "false")


@contextmanager
def losing_replies(user, path):
    def lose(route):
        route.fetch()
        route.abort()

    user.page.route(f"**/api/{path}", lose)
    yield
    user.page.unroute(f"**/api/{path}")


@pytest.mark.parametrize(("path", "count"), [("jobs", 1), ("batches", 2)])
def test_a_second_press_after_a_lost_reply_adds_no_job(user, path, count):
    label = "Submit" if count == 1 else f"Submit {count} jobs"
    user.press("Text or file")
    user.field(TEXT).fill(EIGHT * count)
    with losing_replies(user, path):
        user.press(label)
        user.sees("safe to press again")
    user.page.reload()
    user.button(label).dblclick()
    user.sees("queued")
    assert len(plywave.list_jobs()) == count


def test_the_form_and_a_page_come_back_after_an_outage(user):
    user.sees("Nothing to show yet")
    user.context.route(re.compile("/api/|/healthz"), lambda route: route.abort())
    user.press("zurg")
    user.sees("cannot be reached", ".errors")
    user.sees("Down: server", "header")
    opened_meanwhile = user.other_tab()
    opened_meanwhile.open("/")
    opened_meanwhile.sees("Waiting for the server")
    user.context.unroute_all()
    opened_meanwhile.sees("No jobs yet")
    user.sees("Escape from Zurg", "form")
    expect(user.button("Submit")).to_be_enabled()


def test_scrambles_make_a_batch_that_uses_only_some_moves(user):
    user.press("cube3")
    user.field("Only these moves").fill("U,R")
    user.field("Many scrambles").fill("1. R U\n2. U2 R' U")
    user.sees("2 puzzles")
    user.page.get_by_role("button", name=re.compile("^Submit")).click()
    user.sees("cube3: U2 R' U")
    assert [job.stored.puzzle.max_moves for job in plywave.list_jobs()] == [6, 6]
