"""Results leave the dashboard, and its lists and jobs' pages say how things stand."""

import codecs
import csv
import io
import re

from PIL import Image
from playwright.sync_api import expect

import plywave
from plywave.formats import sources

from support import reference
from support.harness import execute
from support.reference_families import Hanoi
from support.visitor import PHONE
from support.web_server import run_queued


def rows_of(data):
    assert data.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_every_result_of_a_job_can_be_taken_away(user, cli, tmp_path):
    job = plywave.solve("klotski")
    user.open(f"/jobs/{job.id}?rank=200,000,000&step=1e1")
    user.sees("rank 200,000,000 of")
    user.sees("10 / 112")
    solution = job.solution(200_000_000)
    assert user.copy("Copy moves").split() == solution.moves
    assert plywave.verify("klotski", user.download("Download moves").decode()).cost == 112
    assert user.download("Download animation (SVG)").decode() == solution.to_svg()
    levels = user.download("Download levels (CSV)")
    assert levels.decode() == "\ufeff" + cli("stats", job.id, "--csv").out
    assert sum(int(row["states_from_start"]) for row in rows_of(levels)) == 23_839
    file = user.download("Download puzzle file").decode()
    assert sources.load(file).definition() == sources.load("klotski").definition()
    (export := tmp_path / "saved.plywave").write_bytes(user.download("Download export"))
    assert plywave.import_job(export).solution(200_000_000) == solution

    user.enter("Rank", "first")
    user.sees("“Rank” must be a whole number", "#toast")
    user.enter("Rank", "5k")
    user.sees("rank 5,000 of")
    user.press("One move on")
    expect(user.page).to_have_url(re.compile("rank=5000&step=1$"))
    user.open(f"/jobs/{plywave.solve('zurg', all=True, budget=70).id}")
    assert Image.open(io.BytesIO(user.download("Download animation (GIF)"))).n_frames > 5
    assert "budget = 70" in user.copy("Copy puzzle")


def test_a_long_solution_is_there_to_its_last_move(user):
    user.open(f"/jobs/{plywave.solve('hanoi:3x13').id}")
    user.sees("too long to save as an animation")
    listed, start = user.page.locator(".moves span"), user.places()
    tower = tuple(range(13, 0, -1))
    moves = listed.evaluate_all("all => all.map(one => one.textContent)")
    assert reference.replay(Hanoi((tower, (), ()), ((), (), tower)), moves)[0] == 2**13 - 1
    listed.last.click()
    user.sees("8,191 / 8,191", ".transport")
    expect(user.page.locator(".stage")).to_have_attribute("aria-busy", "false")
    assert all(x > start[disc][0] and y == start[disc][1] for disc, (x, y) in user.places().items())

    still_longer = """async () => {
        const { MoveList } = await import("./static/js/job/move-list.js");
        const list = new MoveList((at) => list.mark(at));
        list.show(Array.from({ length: 10_002 }, (_, at) => `m${at + 1}`));
        list.mark(0);
        list.later.click();
        return [list.list.textContent, list.range.textContent];
    }"""
    assert user.page.evaluate(still_longer) == ["m10001m10002", "Moves 10,001 to 10,002 of 10,002"]


def test_a_batch_has_a_page_with_each_entry(user):
    levels = [("Near", "#@$.#"), ("Broken", "#@$ #"), ("Stuck", "#@.$#")]
    text = "".join(f"; {title}\n#####\n{row}\n#####\n\n" for title, row in levels)
    user.open("/new")
    user.press("Text or file")
    user.upload("pack.sok", text.encode())
    user.page.get_by_text("More options").click()
    user.field("Name").fill("=Week 3")
    user.press("Submit 2 jobs")
    user.sees("1 of 3 puzzles finished")
    for job in plywave.list_jobs():
        run_queued(job.id)
    user.sees("3 of 3 puzzles finished")
    user.page.reload()
    expect(user.page.locator("tbody tr")).to_contain_text(
        [
            re.compile("=Week 3: Near.*pack.sok, line 2.*done1"),
            re.compile("pack.sok, line 7.*bad input.*equally many"),
            re.compile("=Week 3: Stuck.*pack.sok, line 12.*no solution"),
        ]
    )
    table = rows_of(user.download("Download CSV"))
    assert [(row["result"], row["cost"], row["name"]) for row in table] == [
        ("solved", "1", "'=Week 3: Near"),
        ("bad input", "", ""),
        ("no solution", "", "'=Week 3: Stuck"),
    ]
    user.field("Result").select_option("solved")
    expect(user.page.locator("tbody tr")).to_have_count(1)
    user.follow("=Week 3: Near")
    user.sees("pack.sok, line 2", ".facts")
    user.page.locator(".facts a").click()
    user.sees("of 3 puzzles")
    user.press("Delete")
    user.sees("No jobs yet")


def test_the_list_finds_jobs_and_keeps_its_place(user):
    titles = user.page.locator(".jobs .title")
    first = plywave.solve("zurg", tags="week-3").id
    plywave.solve_many(["jugs"] * 27, tags="spare")
    user.open("/")
    for words in ("eek", f"#{first}", "ZURG week"):
        user.field("Name, tag").fill("nothing")
        user.sees("No job matches")
        user.field("Name, tag").fill(words)
        expect(titles).to_have_text(["Escape from Zurg"])
    assert [row["id"] for row in rows_of(user.download("Download CSV"))] == [str(first)]

    user.field("Name, tag").fill("spar")
    user.press("Older")
    for way_back in (user.page.go_back, lambda: user.follow("Jobs"), lambda: user.press("Delete")):
        expect(titles).to_have_count(2)
        titles.first.click()
        expect(titles).to_have_count(0)  # the list has the word "Solution" too
        user.sees("Solution")
        way_back()
        expect(user.field("Name, tag")).to_have_value("spar")
        user.sees("Page 2")


def test_a_stopped_jobs_page_follows_what_is_done_elsewhere(user):
    job = run_queued(plywave.submit("klotski", max_states=50).id)
    user.open(f"/jobs/{job.id}")
    user.enter("Most positions", "10")
    user.sees("give a higher “Most positions”")
    user.page.reload()
    expect(user.field("Most positions")).to_have_value("10")
    user.enter("Most positions", "1 000")
    user.sees("queued")
    assert run_queued(job.id).max_states == 1000
    user.sees("passed its “Most positions”, 1,000")
    run_queued(plywave.resume(job.id, max_states=10**6).id)
    user.sees("274,176,000", ".figures")
    expect(user.page.locator(".chart .bar")).to_have_count(113)
    plywave.delete(job.id)
    user.sees("This job was deleted")


def test_the_chart_marks_partial_levels(user):
    job = plywave.solve("hanoi:3x4", strategy="bidirectional")
    partial = [level for level in job.levels if level.partial]
    user.open(f"/jobs/{job.id}")
    user.sees(f"Partial counts from {partial[0].cost} on", ".chart")
    expect(user.page.locator(".chart .bar")).to_have_count(16)
    expect(user.page.locator(".chart .partial .bar")).to_have_count(len(partial))


def test_a_job_with_no_result_says_so_and_can_be_edited(user):
    user.open(f"/jobs/{plywave.cancel(plywave.submit('jugs', tags='mine').id).id}")
    user.sees("cancelled before it finished, so it has no result")
    user.press("Edit and run again")
    expect(user.field("Tags")).to_have_value("mine")
    user.sees("Two jugs", "form")

    user.open(f"/jobs/{plywave.solve('zurg', budget=59).id}")
    user.sees("no solution within the budget of 59 minutes")
    user.press("Edit and run again")
    text = user.field("The puzzle's text")
    expect(text).to_have_value(re.compile("budget = 59"))
    text.fill(text.input_value().replace("59", "61"))
    user.press("Submit")
    assert run_queued(user.job_id()).cost == 60

    user.open(f"/jobs/{plywave.explore('pancake:7').id}")
    user.sees("Farthest8 flips")  # the pancake number of 7


def test_explore_to_play_makes_one_job_and_says_what_it_takes(user):
    solved = plywave.solve("zurg").id
    other = user.other_tab()
    for tab in (user, other):
        tab.open(f"/jobs/{solved}")
        expect(tab.button("Explore to play")).to_be_enabled()
    user.button("Explore to play").dblclick()
    user.sees("queued")
    other.press("Explore to play")
    other.sees("queued")
    assert [job.id for job in plywave.list_jobs()] == [solved + 1, solved]
    run_queued(solved + 1)
    user.open(f"/jobs/{solved}")
    user.follow("Play it yourself")
    user.sees("Distance left60 minutes")

    user.open(f"/jobs/{plywave.solve('1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15').id}")
    user.sees("too large to play")
    expect(user.button("Explore to play")).to_be_disabled()
    large = plywave.solve("pancake:10", strategy="bidirectional").id
    user.open(f"/jobs/{large}")
    user.press("Explore to play")
    user.sees("This puzzle has 3,628,800 positions")
    assert plywave.list_jobs()[0].id == large
    user.press("Explore anyway")
    user.sees("queued")


def test_a_long_count_stays_in_its_card_on_a_phone(visit):
    user, job = visit(**PHONE), plywave.explore("jugs")
    execute("UPDATE jobs SET states = 88888888888, seconds = 8888888888")
    user.open(f"/jobs/{job.id}")
    user.sees("88,888,888,888")
    spills = "cards => cards.filter(card => card.scrollWidth > card.clientWidth).length"
    assert user.page.locator(".figures dd").evaluate_all(spills) == 0
    assert user.page.evaluate("document.documentElement.scrollWidth") == 375
