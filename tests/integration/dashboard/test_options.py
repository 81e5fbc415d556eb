"""The form's options are those that JobSpec and Reading declare, and belong to their puzzle."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

import plywave

from support.harness import execute
from support.visitor import Visitor
from support.web_server import run_queued

TEXT = "The puzzle's text"
# Three steps to the box, and then two pushes.
CORRIDOR = "#########\n#@   $ .#\n#########\n"

# A server whose JobSpec and Reading have more fields, and that differs in nothing else.
EXTENDED_SERVER = """
from dataclasses import dataclass

from plywave.common import job_spec
from plywave.common.options import limit, limits_of, one_of, option, switch, whole

@dataclass(frozen=True)
class JobSpec(job_spec.JobSpec):
    max_turns: int | None = limit("Stop after N turns.", whole("max-turns", 1, 9000), str)
    flavour: str = option("How it tastes.", one_of("flavour", "plain", "salty"), default="plain")

@dataclass(frozen=True)
class Reading(job_spec.Reading):
    backwards: bool = switch("Read from the end.")

job_spec.JobSpec, job_spec.Reading, job_spec.LIMITS = JobSpec, Reading, limits_of(JobSpec)

from plywave.cli.main import main
main()
"""


@pytest.fixture
def user(visit):
    user = visit()
    user.open("/new")
    return user


def set_budget(user, budget):
    more = user.page.get_by_text("More options")
    more.click()
    user.field("Budget").fill(budget)
    more.click()


def test_a_new_option_is_in_both_forms_and_among_the_facts(browser):
    command = [sys.executable, "-c", EXTENDED_SERVER, "serve", "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with server, browser.new_context() as context:
        try:
            address = server.stdout.readline().split()[-1]
            user = Visitor(context, address.partition("/#")[0], complaints := [])
            user.page.goto(address)
            use_the_new_options(user)
            assert complaints == []
        finally:
            server.kill()


def use_the_new_options(user):
    user.follow("New job")
    user.press("zurg")
    user.page.get_by_text("More options").click()
    user.field("Backwards").check()
    user.field("Flavour").select_option("salty")
    user.field("Max turns").fill("10k")
    user.sees("“Max turns” must be at most 9,000", ".errors")
    expect(user.field("Max turns")).to_have_attribute("aria-invalid", "true")
    user.field("Max turns").fill("2k")
    user.sees("BackwardsyesMax turns2,000Flavoursalty", ".in-force")
    user.press("Submit")
    user.sees("Max turns2,000Flavoursalty", ".facts:not(.in-force)")

    execute("UPDATE jobs SET status = 'stopped', message = 'passed a limit'")
    user.enter("Max turns", "3,000")
    user.sees("queued")
    user.sees("Max turns3,000", ".facts")


def test_a_budget_does_not_carry_over_to_another_puzzle(user):
    user.press("zurg")
    set_budget(user, "60")
    user.sees("Budget60 (in place of", ".in-force")
    user.press("klotski")
    user.sees("options went with the last puzzle", "#toast")
    expect(user.page.locator(".in-force")).to_be_hidden()
    user.press("Undo")
    user.sees("Budget60 (in place of", ".in-force")
    user.press("Redo", "Submit")
    assert run_queued(user.job_id()).cost == 112


def test_the_preview_shows_a_budget_that_is_in_the_text(user):
    user.open(f"/jobs/{plywave.solve('zurg', budget=50).id}")
    user.press("Edit and run again")
    user.sees("Budget50 (the puzzle's own)", ".in-force")


def paste_over(user):
    user.field(TEXT).fill(CORRIDOR)


def delete_and_paste(user):
    user.field(TEXT).clear()
    user.page.keyboard.insert_text(CORRIDOR)


def open_a_file(user):
    user.upload("corridor.sok", CORRIDOR.encode())
    user.sees("corridor.sok")


@pytest.mark.parametrize("replace", [paste_over, delete_and_paste, open_a_file])
def test_the_choice_of_a_move_does_not_carry_over_to_another_text(user, replace):
    user.press("klotski")
    user.field("One move is").select_option("move")  # Sokoban has a metric of that name too
    user.sees("One move is", ".in-force")
    user.press("Text or file")
    replace(user)
    user.press("Submit")
    job = run_queued(user.job_id())
    assert (job.metric, job.cost) == ("push", 2)


def test_options_that_are_set_before_any_puzzle_wait_for_it(user):
    set_budget(user, "59")
    user.press("zurg")
    user.sees("Budget59", ".in-force")
    user.press("Submit")
    assert plywave.get_job(user.job_id()).budget == 59


def test_the_preview_says_what_an_option_overrides_in_the_text(user):
    user.press("Text or file")
    user.field(TEXT).fill('kind = "blocks"\nboard = ["A.."]\ngoal = ["..A"]\n')
    user.field("One move is").select_option("slide")
    set_budget(user, "5")
    user.field(TEXT).press("Control+End")
    user.page.keyboard.insert_text('metric = "move"\nbudget = 7\n')
    metrics = plywave.solve("klotski").stored.puzzle.metrics
    user.sees(f"{metrics['slide']} (in place of the puzzle's own: {metrics['move']})", ".in-force")
    user.sees("Budget5 (in place of the puzzle's own: 7)", ".in-force")


def test_a_jobs_page_names_options_as_the_form_does(user):
    for job, words in (
        (plywave.solve("cube2"), "give a start or “Scramble”, or explore it"),
        (plywave.solve("2 1 3\n4 5 6\n7 8 0"), "the goal of “Goal: spiral” can be reached"),
        (plywave.solve("zurg", max_states=3, fresh=True), "passed its “Most positions”, 3."),
    ):
        user.open(f"/jobs/{job.id}")
        user.sees(words)
        user.misses("--")


def test_a_users_own_words_are_not_taken_for_options(user):
    user.press("Text or file")
    user.field(TEXT).fill('kind = "pancake"\nstack = [2, 1]\nnote = "try --keep or max_states"\n')
    user.sees("Try --keep or max_states.", "form")
