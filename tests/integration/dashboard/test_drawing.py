"""Draw sends the board that it shows, whatever was done to the form before."""

import pytest
from playwright.sync_api import expect

from support.web_server import run_queued

TEXT = "The puzzle's text"


@pytest.fixture
def user(visit):
    user = visit()
    user.open("/new")
    return user


def test_a_drawing_drops_the_format_of_the_text_before_it(user):
    user.page.get_by_text("More options").click()
    user.field("Format").select_option("grid")
    user.press("Draw")
    user.draw((1, 1))
    user.sees("A drawing needs no “Format”", "#toast")
    expect(user.field("Format")).to_have_count(0)
    user.press("Goal")
    user.draw((1, 1), (1, 3))
    user.press("Submit")
    assert run_queued(user.job_id()).cost == 2


def test_a_board_with_no_goal_can_be_drawn_on_after_its_text_is_touched(user):
    user.press("Draw")
    user.draw((1, 1), (1, 2))
    user.press("Text or file")
    user.field(TEXT).press("Control+End")
    user.field(TEXT).press("x")
    user.press("Draw")
    user.sees("Its text cannot be read")
    user.press("Text or file")
    user.field(TEXT).press("Control+End")
    user.field(TEXT).press("Backspace")
    user.press("Draw", "Goal")
    assert user.drawn() == "AA" + "." * 18
    user.draw((1, 1), (4, 1))
    user.press("Submit")
    assert run_queued(user.job_id()).cost == 3


def test_the_first_stroke_after_a_resize_counts(user):
    user.press("Draw")
    user.field("Height").fill("2")
    user.draw((1, 1), (1, 2))
    assert user.drawn() == "AA......"


def test_each_goal_has_the_letter_and_the_colour_of_its_block(user):
    user.press("Draw")
    user.draw((1, 1))
    user.draw((1, 2))
    user.press("Goal")
    user.draw((1, 1), (3, 1))
    user.draw((1, 2), (3, 2))
    colours = {
        label: user.button(f"Row 1, column {column}: block {label}").evaluate(
            "block => getComputedStyle(block).backgroundColor"
        )
        for column, label in enumerate("AB", 1)
    }
    marks = user.page.locator(".board-editor .goal").evaluate_all(
        """goals => goals.map(goal => getComputedStyle(goal, "::after"))
            .map(mark => [JSON.parse(mark.content), mark.backgroundColor])"""
    )
    assert dict(marks) == colours
    assert colours["A"] != colours["B"]
