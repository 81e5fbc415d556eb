"""Play makes the move that was asked for, or none, and keeps the game."""

import re

import pytest
from playwright.sync_api import expect

import plywave
from plywave.puzzles.syntax.toml_writer import to_toml

from support import reference
from support.reference_designs import Outlined, arrangements, ways_to_the_goal
from support.visitor import PHONE, middle
from support.web_server import run_queued


@pytest.fixture
def play(user):
    def open_game(puzzle, player=user, **options):
        player.open(f"/jobs/{plywave.explore(puzzle, keep=True, **options).id}/play")
        player.sees("Your move")
        player.sees("Down", "header")  # on a phone, that moves the page down
        return player

    return open_game


def has_made(user, moves):
    expect(user.page.locator(".made")).to_have_text(moves)
    # A piece is where it seems to be only once it has stopped gliding.
    user.page.wait_for_function("() => !document.getAnimations().length")


def is_declined(user, moves, reason):
    user.sees(reason, ".advice.refused")
    has_made(user, moves)


def drag(user, start, end):
    """From one point of the board to another, in squares."""
    user.drag(user.point(*start), user.point(*end))


def keys(user, *ways):
    for way in ways:
        user.page.keyboard.press(f"Arrow{way}")


def piece(user, name):
    return middle(user.page.get_by_role("button", name=re.compile(f"^Piece {name}")))


def test_a_jug_pours_into_the_jug_that_it_is_dropped_on(play):
    user = play("decant")
    a, b, c = (1, 3), (3.3, 3), (5.6, 3.5)
    drag(user, a, b)
    has_made(user, "A-B")
    drag(user, a, b)
    is_declined(user, "A-B", "Jug B is full.")
    drag(user, (1, 0.5), c)  # by the empty top of its glass
    has_made(user, "A-B A-C")
    for jug in (c, a):
        user.page.mouse.click(*user.point(*jug))
    has_made(user, "A-B A-C C-A")
    drag(user, (1.9, 3), (4.7, 3))  # the water's middle is then over B, and the pointer over C
    has_made(user, "A-B A-C C-A A-C")

    play("jugs")
    drag(user, (3.3, 3), (3.3, 1))
    has_made(user, "fill-B")
    keys(user, "Left", "Down")
    has_made(user, "fill-B B-A empty-B")
    user.page.mouse.click(*user.point(3.3, 3))
    user.page.locator(".ghost").click()
    has_made(user, "fill-B B-A empty-B fill-B")


def test_arrows_walk_in_sokoban_and_push_only_what_is_ahead(play):
    user = play("warehouse")
    keys(user, "Up", "Up", "Right")
    is_declined(user, "uu", "A wall is in the way.")
    user.sees("So far0 pushes")
    keys(user, "Down", "Left")
    has_made(user, "uudL")
    drag(user, (3.5, 2.5), (3.5, 3.5))  # the player walks round to push it
    has_made(user, "uudLruulllD")
    user.sees("So far2 pushes")
    user.press("Start again")
    keys(user, "Up", "Up", "Left")
    is_declined(user, "uu", "A box cannot be pushed into")
    keys(user, "Down", "Left", "Up")
    user.sees("Lost: the goal cannot be reached")


def test_a_disc_lands_on_the_peg_that_it_is_dropped_on_or_goes_back(play):
    user = play("hanoi:3x3")
    a, b, c = (middle(user.page.locator(".playing text", has_text=peg)) for peg in "ABC")
    user.drag(piece(user, 1), (b[0], b[1] - 150))
    has_made(user, "A-B")
    before = user.places()
    user.drag(piece(user, 2), b)
    is_declined(user, "A-B", "Disc 2 may not lie on the smaller disc 1.")
    keys(user, "Right")
    user.drag(piece(user, 2), (a[0] + 20, a[1]))
    is_declined(user, "A-B", "A disc must go onto another peg.")
    assert user.places() == before
    user.drag(piece(user, 2), c)
    has_made(user, "A-B A-C")


def test_blocks_go_only_where_they_are_put(play):
    user = play("klotski")
    drag(user, (2, 2.5), (2.25, 3.5))
    is_declined(user, "", "is in the way.")
    drag(user, (2, 2.5), (3.1, 2.8))
    has_made(user, "Dr")
    drag(user, (3, 2.5), (1, 2.5))
    has_made(user, "Dr Dl Dl")
    user.press("Undo")
    has_made(user, "Dr")


@pytest.mark.parametrize(("metric", "made"), [("slide", "Add Ar"), ("move", "Addr")])
def test_no_key_is_dropped_and_presses_that_make_one_move_count_as_one(play, metric, made):
    model = reference.Blocks(["A.", "..", ".."], ["..", "..", ".A"], metric)
    user, held = play(model.toml()), []
    user.page.route("**/play", lambda route: held.append(route), times=1)
    user.button("Piece A").focus()
    keys(user, "Down", "Down", "Left", "Right")
    while not held:
        user.page.evaluate("0")
    held[0].continue_()
    has_made(user, made)
    user.sees("nobody can do it better")


def test_a_game_that_cannot_keep_to_the_budget_is_lost(play):
    user = play("zurg")
    user.press("buzz+hamm>")
    user.sees("Lost: the best way on ends at 65 minutes, and the budget is 60.")
    user.press("<buzz", "buzz+rex>", "<buzz", "buzz+woody>")
    user.sees("Lost: this took 65 minutes")
    user.press("Start again")
    user.sees("So far0 minutes")
    user.page.reload()
    user.press("Undo")
    user.sees("So far65 minutes")
    user.page.keyboard.press("Control+z")
    user.sees("So far55 minutes")
    user.page.keyboard.press("Backspace")
    user.sees("So far50 minutes")
    user.press("Start again")
    user.sees("So far0 minutes")
    user.press("Hint")
    expect(user.page.locator(".choices button", has_text="buzz+hamm")).to_contain_text("lost")


def test_nobody_crosses_who_was_not_picked(play):
    user = play("wolf-goat-cabbage")
    user.button("Piece farmer").press("ArrowRight")
    user.sees("wolf and goat would be without farmer. Pick a piece that goes along.")
    has_made(user, "")
    user.press("Piece goat")
    user.sees("Pick")
    has_made(user, "")
    keys(user, "Right")
    has_made(user, "farmer+goat>")
    x, y = piece(user, "farmer")
    user.drag((x, y), (user.point(1, 0)[0], y))
    has_made(user, "farmer+goat> <farmer")


def test_taps_only_choose_who_crosses_and_nobody_chosen_is_left_behind(play):
    user = play("zurg")
    user.press("Piece buzz 5", "Piece woody 10")
    expect(user.page.locator(".chosen")).to_have_count(2)
    x, y = piece(user, "rex")
    user.drag((x, y), (middle(user.page.locator(".ghost"))[0], y))
    is_declined(user, "", "They cross 2 at a time, not 3.")
    user.press("Piece buzz 5", "Piece woody 10")
    expect(user.page.locator(".chosen")).to_have_count(2)
    user.page.locator(".ghost").click()
    has_made(user, "buzz+woody>")


def test_a_passenger_who_cannot_go_is_told_why(play):
    user = play("wolf-goat-cabbage")
    user.sees("Only farmer can row. Never leave wolf and goat together without farmer.", ".rules")
    user.press("Piece farmer")
    user.page.mouse.click(*middle(user.page.locator(".piece", has_text="wolf")))
    is_declined(user, "", "On the left bank, goat and cabbage would be without farmer.")
    keys(user, "Right")
    expect(user.page.locator(".chosen")).to_have_count(0)
    is_declined(user, "", "goat and cabbage would be without farmer.")


@pytest.mark.parametrize("puzzle", ["missionaries", "zurg"])
def test_all_whom_a_hint_outlines_cross_together(play, puzzle):
    user = play(puzzle)
    for left, by_key in enumerate([False, True, False]):
        user.press("Hint")
        user.sees("Best:", ".advice")
        best = user.page.locator(".choices .best").first.evaluate("one => one.firstChild.data")
        before = user.page.locator(".made").text_content()
        if by_key:
            keys(user, "Left")
        else:
            x, y = middle(user.page.locator(".chosen").first)
            user.drag((x, y), (middle(user.page.locator(".ghost").first)[0], y))
        has_made(user, f"{before} {best}" if left else best)


def test_a_hint_outlines_only_the_jug_to_pour_from(play):
    user = play("decant")
    user.press("Hint")
    expect(user.page.locator(".chosen")).to_have_accessible_name("Piece A")
    user.page.locator(".ghost").click()
    has_made(user, "A-B")


@pytest.mark.parametrize(
    ("puzzle", "start", "end", "made"),
    [
        ({"kind": "rush", "board": "...\nAA.\n..."}, (0.5, 1.5), (3.4, 1.5), "A+1"),
        ({"kind": "rush", "board": "...\n.AA\n...", "exit": "left"}, (2.5, 1.5), (0, 1.5), "A-1"),
        ({"kind": "blocks", "board": "A.\n..", "goal": "..\nA."}, (0.5, 0.5), (0.5, 2.6), "Ad"),
    ],
)
def test_the_goal_piece_can_be_driven_out(play, puzzle, start, end, made):
    user = play(to_toml(puzzle))
    drag(user, start, end)
    has_made(user, made)
    user.sees("Solved")


@pytest.mark.parametrize(
    ("puzzle", "name", "way", "made"),
    [
        ({"kind": "rush", "board": "....\nAA..\n...."}, "A", "Right", ["A+1", "A+2"]),
        ({"kind": "hanoi", "discs": 1}, "1", "Right", ["A-B", "A-C"]),
    ],
)
def test_a_best_move_made_by_keys_is_not_lost_halfway(play, puzzle, name, way, made):
    user = play(to_toml(puzzle | {"budget": 1}))
    user.button(f"Piece {name}").focus()
    keys(user, way)
    has_made(user, made[0])
    user.sees("On a shortest way")
    user.press("Hint")
    expect(user.page.locator(".choices .best")).to_have_count(1)
    user.button(f"Piece {name}").focus()
    keys(user, way)
    has_made(user, made[1])
    user.sees("nobody can do it better")
    user.press("Undo")
    has_made(user, made[0])
    user.button(f"Piece {name}").press("ArrowLeft")  # back at the start, with the budget spent
    user.sees("Lost")


def test_every_family_shows_its_goal_and_fits_a_small_phone(visit, play):
    user = visit(**PHONE | {"viewport": {"width": 360, "height": 640}})
    goals = {  # what the goal's picture shows, or else what the rules say of the goal
        "rings": "RRRGGBBB",
        "tiles:2x2": "123",
        "hanoi:3x2": "ABC21",
        "pancake:3": "123",
        "wolf-goat-cabbage": "Bring everyone across, in a boat for 2.",
        "zurg": "They cross 2 at a time",
        "decant": "4 in A, 4 in B and 0 in C",
        "peg:triangle": "until one peg is left",
        "jam": "until A reaches the exit at the right",
        "warehouse": "Push each box onto a marked square",
    }
    for puzzle, goal in goals.items():
        user.open(f"/jobs/{plywave.explore(puzzle, keep=True).id}/play")
        user.sees(goal, ".rules")
        user.sees("Down", "header")
        user.page.locator(".choices button").last.dispatch_event("click")
        expect(user.button("Undo")).to_be_enabled()
        for part in (".playing", ".rules", ".figures", ".controls"):
            expect(user.page.locator(part)).to_be_in_viewport(ratio=1)
        assert user.page.locator(".playing").bounding_box()["height"] > 240, puzzle
        assert user.page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]


def test_a_small_phone_shows_that_long_rules_go_on(visit, play):
    couples = [(wife, husband) for wife in "ABC" for husband in "abc" if wife != husband.upper()]
    rules = [{"who": [f"Mrs {w}", f"Mr {h}"], "without": f"Mr {w.lower()}"} for w, h in couples]
    people = sorted({name for rule in rules for name in rule["who"]})
    user = visit(**PHONE | {"viewport": {"width": 360, "height": 640}})
    play(to_toml({"kind": "river", "people": people, "not_alone": rules}), user)
    shown, needed = user.page.locator(".rules p").evaluate("""(text) =>
        [text.clientHeight, text.scrollHeight].map(
            (height) => height / parseFloat(getComputedStyle(text).lineHeight))""")
    assert shown < needed
    assert 0.3 < shown % 1 < 0.7
    expect(user.page.locator(".controls")).to_be_in_viewport(ratio=1)
    assert user.page.locator(".playing").bounding_box()["height"] > 240


def test_a_phone_shows_the_moves_when_a_hint_has_no_place_to_mark(visit, play):
    user = play("rings", visit(**PHONE))
    user.button("Hint").tap()
    for part in (".choices .best", ".playing", ".controls"):
        expect(user.page.locator(part).first).to_be_in_viewport(ratio=0.99)


def test_a_tapped_piece_goes_round_a_wall_and_a_dragged_one_is_not_sent_again(play):
    user = play(to_toml({"kind": "blocks", "board": "A#.\n...", "goal": ".#A\n..."}))
    user.page.evaluate("""() => {
        const { animate } = Element.prototype;
        window.routes = [];
        Element.prototype.animate = function (frames, timing) {
            if (frames.transform) routes.push(frames.transform);
            return animate.call(this, frames, timing);
        };
    }""")
    user.press("Piece A")
    user.sees("Pick a dashed place")
    user.page.mouse.click(*user.point(2.5, 0.5))
    has_made(user, "Ad Ar Ar Au")
    drag(user, (2.5, 0.5), (0.5, 0.5))
    user.sees("So far8 steps")
    squares = [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)]
    assert user.page.evaluate("routes") == [[f"translate({x}px, {y}px)" for x, y in squares]]


def test_a_double_click_on_a_piece_is_one_move(play):
    user = play("jam")
    user.page.mouse.dblclick(*user.point(5.5, 1.5))
    user.press("Hint")  # inputs take turns, so both clicks are over when this shows
    user.sees("Best:", ".advice")
    has_made(user, "H+1")


def test_a_game_outlives_a_reload_a_closed_tab_and_an_outage(play):
    user = play("peg:triangle")
    user.press("Hint")
    user.page.locator(".ghost").click()
    user.sees("On a shortest way")
    first, places = user.page.locator(".made").inner_text(), user.places()
    user.page.reload()
    has_made(user, first)
    later = user.other_tab()
    later.page.goto(user.page.url)
    has_made(later, first)
    assert later.places() == places
    later.page.route("**/play", lambda route: route.abort())
    later.page.locator(".choices button").first.click()
    later.sees("The move waits")
    later.page.unroute("**/play")
    later.sees("So far2 jumps")
    assert plywave.verify("peg:triangle", later.copy("Copy moves")).legal_moves == 2


def test_a_finger_drags_and_taps_pieces(visit, play):
    user = play("jam", visit(**PHONE))
    user.swipe(*(user.point(5.5, y) for y in (0.5, 0.9, 1.2, 1.5)))
    has_made(user, "H+1")
    user.swipe(*(user.point(5.5, y) for y in (2.5, 2.1, 1.8, 1.5)))
    has_made(user, "H+1 H-1")
    play("eight", user)
    user.button("Piece 5").tap()
    has_made(user, "5d")
    assert user.page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 375]


def test_one_press_finds_the_hardest_start_of_a_drawn_board(user):
    model = Outlined(["AA.", "BC.", "..."], [["...", "...", ".AA"]], "step")
    hardest, _ = max(ways_to_the_goal(model, arrangements(model)).values())
    user.open("/new")
    user.press("Draw")
    user.enter("Width", "3")
    user.enter("Height", "3")
    for squares in ([(1, 1), (1, 2)], [(2, 1)], [(2, 2)]):
        user.draw(*squares)
    user.press("Goal")
    user.draw((1, 1), (3, 2))
    user.button("Find the hardest start").dblclick()
    user.sees("opens in Play")
    run_queued(user.job_id())
    user.sees(f"Distance left{hardest} steps")
    assert len(plywave.list_jobs()) == 1
    assert plywave.solve(user.download("Download this start").decode()).cost == hardest
    for left in range(hardest, 0, -1):
        user.sees(f"Distance left{left} step")
        user.press("Hint")
        user.page.locator(".choices .best").first.click()
    user.sees("nobody can do it better")
    user.follow("Back to the job")
    user.sees(f"Hardest{hardest} steps")


@pytest.mark.parametrize(
    ("goals", "keys", "captions"),
    [
        ([["..", "XY"]], {"match": "shape"}, ["goal"]),
        ([["..", "A."], ["..", ".B"]], {}, ["goal", "or"]),
        ([["A", "B"]], {"anywhere": True}, ["goal, anywhere"]),
    ],
)
def test_replay_and_play_draw_every_kind_of_goal(user, play, goals, keys, captions):
    def shows_the_goal():
        backdrop = user.page.locator(".stage > g:not(.piece)")
        written = [text for text in backdrop.all_text_contents() if len(text) > 1]
        return written == captions

    model = Outlined(["AB", ".."], goals, "step", **keys)
    user.open(f"/jobs/{plywave.solve(model.toml()).id}")
    user.sees("rank 0")
    assert shows_the_goal()
    user.press("Edit and run again", "Draw")
    if len(goals) > 1:
        expect(user.button("Draw a new board")).to_be_visible()
    else:
        user.field("Blocks move only").check()  # so that the drawing writes the text anew
        text = user.page.locator(".text-editor textarea").input_value()
        assert plywave.solve(text).cost == min(reference.search(model, "solve").counts)
    play(model.toml())
    assert shows_the_goal()
