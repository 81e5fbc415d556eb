"""How a run of the benchmarks writes its pages. Nothing here is timed."""

from pathlib import Path

import pytest

import pages
import results
from harness import Bench, Section, WrongAnswerError
from results import Figures, Results, Speed
from run import publish
from sections import SECTIONS

pytestmark = pytest.mark.quick

ROOT = Path(__file__).parents[3]
MARK = "<!-- benchmarks/run.py writes this table. -->"


@pytest.fixture(autouse=True)
def empty_pages(tmp_path):
    for folder in ("docs", "benchmarks"):
        (tmp_path / folder).mkdir()
    Results().save(tmp_path / "benchmarks" / "results.json")
    (tmp_path / "README.md").write_text(f"Before\n\n{MARK}\n\n| old |\n\nAfter\n")


def run(machine="a fast machine", only=("one", "two"), **outcomes):
    """Run two sections, each of which gives its outcome or raises it. Returns the scores."""

    def section(name):
        def measure(bench):
            if isinstance(outcome := outcomes[name], BaseException):
                raise outcome
            return outcome if isinstance(outcome, Figures) else Figures({"time": outcome})

        return Section(name, name.title(), 1, f"Section {name} takes $time.", measure)

    bench = Bench(Path.cwd(), 1, {})
    publish(Path.cwd(), [section("one"), section("two")], only, bench, machine)
    return bench.scores


def page():
    return Path("docs/benchmarks.md").read_text()


def test_rerunning_a_section_changes_nothing_else():
    run(one="1 s", two="2 s")
    before = page()
    assert "from a fast machine" in before
    assert "Section two takes 2 s." in before
    run(only=["two"], two="3 s")
    assert page() == before.replace("takes 2 s", "takes 3 s")


def test_a_figure_from_another_machine_says_so():
    run(one="1 s", two="2 s")
    run("a slow machine", only=["two"], two=Figures({"time": "4 s"}, {"korf100": Speed(53.2)}))
    assert "Unless its section names another, every figure is from a fast machine" in page()
    assert "`two`, with `--rounds 1`, on a slow machine" in page()
    assert "(on another machine) | Solve |  | 53 s" in Path("README.md").read_text()
    run("a slow machine", one="3 s", two="4 s")
    assert "from a slow machine" in page()
    assert "a fast machine" not in page()


@pytest.mark.parametrize("only", [["one"], ["one", "two"]])
def test_a_section_that_fails_loses_its_figures_and_no_others(only):
    run(one="1 s", two="2 s")
    [score] = run(only=only, one=WrongAnswerError("the levels"), two="2 s")
    assert (score.what, score.verdict) == ("one", "FAILED")
    assert "`one` is not measured" in page()
    assert "Section two takes 2 s." in page()


def test_a_stopped_run_keeps_what_it_measured_and_no_older_figures():
    run(one="1 s", two="2 s")
    with pytest.raises(KeyboardInterrupt):
        run(one="3 s", two=KeyboardInterrupt())
    assert "Section one takes 3 s." in page()
    assert "`two` is not measured" in page()


def test_the_readme_says_which_rows_count_and_which_solve():
    speeds = {"pancake:11": Speed(1.04, 39_916_800, 17.08), "korf100": Speed(53.2)}
    run(one=Figures({"time": "1 s"}, speeds), two="2 s")
    readme = Path("README.md").read_text()
    assert "| 11 pancakes | Count positions | 39,916,800 | 1.0 s | 17.1 s |\n" in readme
    assert "every shortest solution | Solve |  | 53 s |  |\n" in readme
    assert readme.endswith("|\n\nAfter\n")
    assert "| Sokoban | Count positions |  | not measured |" in readme
    assert readme.startswith(f"Before\n\n{MARK}\n\n| On two cores")
    assert "pancake:11" in Path("docs/benchmarks.svg").read_text()


def test_the_published_pages_are_those_of_the_stored_figures():
    """After an edit of their sentences, `benchmarks/run.py --only` writes them again."""
    stored = results.load(ROOT / "benchmarks" / "results.json")
    written = pages.page(SECTIONS, stored)
    assert "$" not in written
    assert (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8") == written
    assert pages.headlines(stored) in (ROOT / "README.md").read_text(encoding="utf-8")
