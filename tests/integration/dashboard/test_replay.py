"""A replay shows what is so, in the dashboard and on a job's shared page."""

import subprocess
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import plywave

from support.firefox import firefox
from support.harness import execute
from support.servers import find

BEND = "#######\n#@#   #\n# # #$#\n#   #.#\n#######"
WALK = [[1, 1], [1, 2], [1, 3], [2, 3], [3, 3], [3, 2], [3, 1], [4, 1], [5, 1], [5, 2]]  # x and y

# Press a button, and give where the box and the player are at ten even times of their move.
PLACES_AFTER = """(button) => {
    button.click();
    const stage = document.querySelector(".stage");
    const animations = stage.getAnimations({ subtree: true });
    return Array.from({ length: 10 }, (_, leg) => {
        for (const one of animations)
            one.currentTime = Math.min(leg / 9, 0.9999) * one.effect.getTiming().duration;
        return [...stage.querySelectorAll(".piece")].map((piece) => {
            const { e, f } = new DOMMatrix(getComputedStyle(piece).transform);
            return [e, f].map((length) => Math.round(10 * length) / 10);
        });
    });
}"""


def test_the_player_walks_round_walls_both_ways_and_the_box_waits(user):
    user.open(f"/jobs/{plywave.solve(BEND).id}")
    user.sees("0 / 1", ".transport")
    places = [[[5.1, 2.1], at] for at in WALK[:-1]] + [[[5.1, 3.1], WALK[-1]]]
    assert user.button("One move on").evaluate(PLACES_AFTER) == places
    assert user.button("One move back").evaluate(PLACES_AFTER) == places[::-1]


def test_a_jump_is_no_move_and_no_board_stays_under_another_number(user):
    user.open(f"/jobs/{plywave.solve('hanoi:3x10').id}")
    user.sees("0 / 1,023", ".transport")
    stage, moves, held = user.page.locator(".stage"), user.page.locator(".moves span"), []
    gliding = """(move) => {
        move.click();
        return document.querySelector(".stage").getAnimations({ subtree: true }).length;
    }"""
    assert moves.nth(500).evaluate(gliding) == 0

    user.page.route("**/replay?*", lambda route: held.append(route))
    moves.last.click()
    user.sees("1,023 / 1,023", ".transport")
    expect(stage).to_be_hidden()
    expect(user.page.get_by_text("Loading this part")).to_be_visible()
    moves.nth(1).click()
    expect(stage).to_be_visible()
    user.page.unroute("**/replay?*")
    user.field("Move").first.fill("1020")
    expect(stage).to_be_visible()
    user.press("Play")
    user.sees("1,023 / 1,023", ".transport")
    assert {x > 5.8 for x, _ in user.places().values()} == {True}  # on the third peg


def test_long_counts_are_rounded(user):
    user.open("/")
    script = (
        """async (counts) => counts.map((await import("./static/js/shared/format.js")).short)"""
    )
    counts = ["40861647040079968", "999499999999", "999500000000", "1" + "0" * 400]
    wanted = ["4.09 × 10¹⁶", "9.99 × 10¹¹", "1.00 × 10¹²", "1.00 × 10⁴⁰⁰"]  # noqa: RUF001
    assert user.page.evaluate(script, counts) == wanted


def test_a_spreadsheet_reads_a_downloads_names_and_long_numbers(user, tmp_path):
    calc, names = find("soffice"), ["Crème brûlée", "Ханой", "=1+1"]
    jobs = [plywave.solve("jugs", name=name) for name in names]
    execute("UPDATE jobs SET states = 40861647040079968")
    user.open("/")
    (tmp_path / "jobs.csv").write_bytes(user.download("Download CSV"))
    # Commas (44), quotes (34) and UTF-8 (76): with no window, Calc takes no encoding from the mark.
    command = [calc, f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:44,34,76", "--convert-to", "fods", "jobs.csv"]
    subprocess.run(command, check=True, timeout=120, capture_output=True)
    cells = {cell.text for cell in ElementTree.parse("jobs.fods").iterfind(".//{*}table-cell/{*}p")}
    assert cells >= {"id", "Crème brûlée", "Ханой", "'=1+1", "'40861647040079968"}

    user.open(f"/jobs/{jobs[0].id}")
    assert user.download("Download levels (CSV)").startswith("\ufeffcost,".encode())


@pytest.fixture
def opened(browser, tmp_path):
    """Open a page from a file, with no network. It may ask for nothing else, and log no fault."""
    page, file, events = browser.new_page(offline=True), tmp_path / "shared.html", []
    page.on("request", lambda one: one.url == file.as_uri() or events.append(one.url))
    for kind in ("pageerror", "console", "dialog"):
        page.on(kind, lambda event: events.append(event))

    def opened(html):
        file.write_bytes(html)
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert events == []


def test_a_shared_page_is_stepped_through_and_its_text_stays_text(user, opened):
    name, toy = '</title><script>alert("Ж")</script>', "/&lt"
    job = plywave.solve({"kind": "bridge", "times": {toy: 5, "b": 10, "c": 20, "d": 25}}, name=name)
    user.open(f"/jobs/{job.id}?rank=1")
    user.sees("rank 1 of")
    page, solution = opened(user.download("Download page (HTML)")), job.solution(1)
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("dl")).to_contain_text("Best60")
    expect(page.locator("#moves button")).to_have_text(solution.moves)
    assert page.title() == name
    assert page.get_by_alt_text("chart").evaluate("chart => chart.naturalWidth") > 0

    def sees_across(step, names):
        expect(page.locator("output")).to_have_text(f"{step} / 5")
        are_across = """(wanted) => [...document.querySelectorAll("svg > g[opacity]")]
            .filter((piece) => piece.transform.animVal[0].matrix.e > 5)
            .map((piece) => piece.textContent[0]).sort().join("") === wanted"""
        page.wait_for_function(are_across, arg=names)

    sees_across(0, "")
    page.get_by_label("One move on").click()
    sees_across(1, "/b")
    page.locator("#moves button").last.click()
    sees_across(5, "/bcd")
    page.keyboard.press("ArrowLeft")
    sees_across(4, "cd")
    page.get_by_role("button", name="Play").click()
    sees_across(5, "/bcd")
    expect(page.locator("#play")).to_have_text("Play")


def test_pegs_leave_a_shared_page_in_firefox(tmp_path):
    plywave.solve("peg:triangle").share(file := tmp_path / "pegs.html")
    pegs = """return [...document.querySelectorAll("svg > g[opacity]")]
        .reduce((sum, peg) => sum + Number(getComputedStyle(peg).opacity), 0)"""
    with firefox(tmp_path) as driver:
        driver.get(file.as_uri())
        assert driver.execute_script(pegs) == 14
        driver.find_elements("css selector", "#moves button")[-1].click()
        assert driver.execute_script(pegs) == 1


def test_a_game_s_own_board_takes_its_keys_drags_and_taps(user):
    def moves(at):
        yield from ((name, to) for name, to in (("l", at - 1), ("r", at + 1)) if 0 <= to < 4)
        yield "home", 0

    def draw(at):
        return f"######\n#{'.' * at}@{'.' * (3 - at)}#"

    rules = {"moves": moves, "is_goal": lambda at: at == 3, "draw": draw, "keys": {"home": "h"}}
    user.open(f"/jobs/{plywave.explore(plywave.Puzzle(start=0, **rules), keep=True).id}/play")
    user.sees("H for home")
    user.page.keyboard.press("ArrowLeft")
    user.sees("That move is not possible here.", ".advice.refused")
    for key in ("ArrowRight", "ArrowRight", "h"):
        user.page.keyboard.press(key)
    user.sees("r r home", ".made")
    user.page.wait_for_function("() => !document.getAnimations().length")
    user.drag(user.point(1.5, 1.5), user.point(2.5, 1.5))
    user.sees("r r home r", ".made")

    user.open(f"/jobs/{plywave.explore('lights-out', keep=True).id}/play")
    user.sees("So far0 presses")
    user.page.mouse.click(*user.point(1.5, 0.5))
    user.sees("r1c2", ".made")
