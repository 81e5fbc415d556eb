"""One visit in Firefox, through all that browsers do differently."""

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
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


@pytest.fixture
def user(tmp_path):
    with firefox(downloads=tmp_path) as driver:
        driver.set_window_size(1280, 1000)
        yield FirefoxVisitor(driver)


def test_draw_submit_watch_save_and_play(user, url, tmp_path):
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
    saved = tmp_path / f"job-{solved.id}-rank-0.txt"
    moves = wait_for(lambda: saved.exists() and saved.read_text()).split()
    assert reference.replay(model, moves)[0] == best

    user.press("Explore to play")
    user.sees("queued")
    run_queued(solved.id + 1)
    user.press("Play it yourself")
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
