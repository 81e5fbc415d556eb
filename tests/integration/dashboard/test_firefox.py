"""Visits in Firefox, through all that browsers do differently."""

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions import interaction
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import plywave

from support import reference
from support.firefox import firefox
from support.servers import TOKEN, wait_for
from support.web_server import run_queued

BOARD, GOAL = ["A...", "AA..", *["...."] * 3], [*["...."] * 3, "..A.", "..AA"]


class FirefoxVisitor:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException]).until

    def find(self, name):
        """The button, link or piece with this text, or with a label that begins so."""
        path = f"//*[starts-with(@aria-label, '{name}')] | //button[.='{name}'] | //a[.='{name}']"
        return self.until(lambda driver: driver.find_element(By.XPATH, path))

    def press(self, *names):
        for name in names:
            self.until(lambda _, name=name: self.find(name).click() or True)

    def sees(self, text):
        self.until(lambda driver: text in driver.execute_script("return document.body.textContent"))

    def draw(self, first, *others):
        def square(row, column):
            return self.find(f"Row {row}, column {column}:")

        stroke = ActionChains(self.driver, duration=0).click_and_hold(square(*first))
        for other in others:
            stroke.move_to_element(square(*other))
        stroke.release().perform()

    def touch(self, name, *shifts):
        """Tap what has this name, or drag it with a finger by each shift in turn, in pixels."""
        element = self.find(name)
        self.until(lambda driver: driver.execute_script("return !document.getAnimations().length"))
        finger = PointerInput(interaction.POINTER_TOUCH, "finger")
        actions = ActionBuilder(self.driver, mouse=finger, duration=0)
        actions.pointer_action.move_to(element).pointer_down()
        for shift in shifts:
            actions.pointer_action.move_by(*shift)
        actions.pointer_action.pointer_up()
        actions.perform()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def driver(downloads):
    with firefox(downloads) as started:
        yield started


@pytest.fixture
def user(driver):
    driver.set_window_size(1280, 1000)
    yield FirefoxVisitor(driver)
    driver.execute_script("localStorage.clear(); sessionStorage.clear()")
    driver.get("about:blank")


def test_draw_submit_watch_save_and_play(user, url, downloads, tmp_path):
    driver, model = user.driver, reference.Blocks(BOARD, GOAL, "step")
    [best] = reference.search(model, "solve").counts
    driver.get(f"{url}/#token={TOKEN}")
    user.sees("No jobs yet")
    assert driver.current_url == f"{url}/#/"
    user.press("New job", "Draw")
    user.draw((1, 1), (2, 1), (2, 2))
    user.press("Goal")
    user.draw((1, 1), (4, 3))
    driver.refresh()
    user.sees("My board")
    user.press("Submit")
    user.sees("queued")
    solved = run_queued(plywave.list_jobs()[0].id)
    user.sees(f"Best{best} steps")
    user.press("Download moves")
    saved = downloads / f"job-{solved.id}-rank-0.txt"
    moves = wait_for(lambda: saved.exists() and saved.read_text()).split()
    assert reference.replay(model, moves)[0] == best

    user.press("Explore to play")
    user.sees("queued")
    run_queued(solved.id + 1)
    piece = user.find("Piece A")
    square = piece.rect["width"] // 2
    drag = ActionChains(driver, duration=0).move_to_element_with_offset(piece, -square // 2, 0)
    drag.click_and_hold().move_by_offset(2 * square, 0).release().perform()
    ActionChains(driver).send_keys(Keys.DOWN * 3).perform()
    user.sees("nobody can do it better")
    driver.refresh()
    user.sees(f"So far{best} steps")

    (file := tmp_path / "two.txt").write_text("1 2 3 4 5 6 7 0 8\r\n" * 2, "utf-16")
    user.press("New job", "Text or file")
    driver.find_element(By.CSS_SELECTOR, "input[type=file]").send_keys(str(file))
    user.press("Submit 2 jobs")
    user.sees("two.txt, line 2")


def test_play_by_touch(user, url):
    driver = user.driver
    driver.set_window_size(500, 760)  # Firefox has no narrower window
    driver.get(f"{url}/#token={TOKEN}")
    user.sees("No jobs yet")

    def play(puzzle):
        driver.get(f"{url}/#/jobs/{plywave.explore(puzzle, keep=True).id}/play")
        user.sees("Your move")
        user.sees("Down")  # in the header, which may move the page down

    play(reference.Blocks(["A.", "B.", ".."], ["..", "..", ".A"], "step").toml())
    square = round(user.find("Piece A").rect["width"] / 0.9)
    user.touch("Piece A", (0, square // 2), (0, square // 2))
    user.sees("B is in the way.")
    user.touch("Piece A", (square, 0), (0, square), (0, square))
    user.sees("nobody can do it better")
    user.touch("Undo")
    user.sees("So far0 steps")
    assert driver.execute_script("return scrollY") == 0

    play("wolf-goat-cabbage")
    user.touch("Piece goat")
    user.sees("a piece that goes along")
    user.touch("Piece farmer", *[(round(user.find("Piece farmer").rect["width"]), 0)] * 2)
    user.sees("So far1 crossing")
    assert driver.find_element(By.CSS_SELECTOR, ".made").text == "farmer+goat>"
