"""What every family must do. One that is registered without a reference model fails here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import listing, sources
from plywave.puzzles import catalogue
from plywave.puzzles.families import KINDS, from_definition
from plywave.puzzles.model.checking import check
from plywave.scheduler.plan.context import Tuning

from support import random_puzzles, reference
from support.harness import InlineEngine, assert_matches_reference, fake_redis, run_job, sizes
from support.reference_families import Jugs, River, Rush

pytestmark = pytest.mark.quick

SMALL_PAGES = Tuning(task_words=400, page_size=4, narrow=20, dense_states=0, link_states=0)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=9)
@given(data=st.data(), mode=random_puzzles.MODES, tuning=st.sampled_from([None, SMALL_PAGES]))
def test_random_puzzles_match_a_plain_search(kind, data, mode, tuning):
    model = data.draw(random_puzzles.models(kind))
    puzzle = sources.load(model.toml())
    assert (puzzle.kind, check(puzzle, from_definition, 60).problem) == (kind, None)
    budget = random_puzzles.affordable(model, 7 if mode == "all" else None)
    job = run_job(model.toml(), InlineEngine(fake_redis()), mode, budget, "packed", tuning)
    assert_matches_reference(job, model)


_LONG_RAILS = ["oooooBooooCo", "AAoooBooooCo", "oDDoooEEEoxo", "ooooooooooFF"]
_FULL_WORD = ["Booooooo", "Booooooo", "oooooooo", "AAoCoooo", "oooCoooo"] + ["o" * 8] * 2
_CROWD = [f"p{number}" for number in range(40) for _ in range(2)]
_APART = [{"who": ["p0", "p39"], "without": ["p1"]}]


@pytest.mark.parametrize(
    ("model", "budget"),
    [
        (Rush(_LONG_RAILS, "slide"), 3),
        (Rush(_LONG_RAILS, "step"), 5),
        (Rush([*_FULL_WORD, "oooooDDD"], "slide"), None),
        (River(list("abcdefg"), 4, ["a", "g"]), None),  # its loads take more than one word
        (River(_CROWD, 2, ["p0", "p39"], _APART), 2),  # its states do
        (Jugs((10**6, 999_999, 7, 10**6 - 7, 3), (0, 0, 0, 0, 0), 2), 3),
    ],
)
def test_kernels_at_the_edges_of_their_words(model, budget):
    assert_matches_reference(plywave.explore(model.toml(), budget=budget), model)


def test_every_family_is_in_the_catalogue():
    assert {entry.kind for entry in listing.entries()} == set(KINDS)


@pytest.mark.parametrize("name", [*catalogue.names(), *sources.examples()])
def test_an_entry_passes_the_check_and_reads_back_as_it_is_printed(name):
    puzzle = sources.load(name)
    assert check(puzzle, from_definition, 100).problem is None
    assert sources.load(listing.entry(name).text).definition() == puzzle.definition()


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("peg:triangle", (13, 4, 29760)),
        ("hanoi:3x8", (255, 1, 1)),
        ("hanoi:4x8", (33, 1, 11698)),
        ("missionaries", (11, 1, 4)),
        ("wolf-goat-cabbage", (7, 1, 2)),
        ("jugs", (6, 1, 1)),
        ("decant", (7, 1, 1)),
    ],
)
def test_known_answers(name, figures):
    job = plywave.solve(name)
    assert (job.cost, job.goal_positions, job.solution_count) == figures


@pytest.mark.parametrize(
    ("name", "metric", "levels"),
    [
        ("cube2", None, [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644]),
        ("cube2", "quarter", [1, 6, 27, 120, 534, 2256, 8969, 33058]),
        ("burnt:8", None, [1, 8, 56, 392, 2548, 14056, 68656]),
        ("peg:english", None, [1, 4, 12, 60, 296, 1338, 5648, 21842, 77559]),
    ],
)
def test_published_levels(name, metric, levels):
    assert sizes(plywave.explore(name, metric=metric, budget=len(levels) - 1)) == levels


@pytest.mark.parametrize("name", ["jam", "warehouse", "gatehouse", "rings", "missionaries", "jugs"])
def test_a_solution_is_shown_board_by_board(cli, name):
    assert cli("solve", name).status == 0
    job = plywave.get_job(1)
    assert job.cost > 3
    assert f"\n{job.cost}. {job.solution().moves[-1]}\n" in cli("show", 1).out


def test_a_scramble_is_undone_in_the_cubers_notation(cli):
    assert "3 moves: F2 U R'\n" in cli("solve", "cube2", "--scramble", "R U' F2").out
    assert "2 moves: " in cli("solve", "cube2", "--scramble", "F2", "--metric", "quarter").out


def test_wrong_parity_is_answered_at_once_and_the_other_goal_is_named(cli, tmp_path):
    (tmp_path / "korf").write_text("7 " + " ".join(map(str, [1, 0, *range(2, 16)])))
    status, out, _ = cli("solve", "korf")
    assert (status, plywave.get_job(1).states) == (1, 1)
    assert all(part in out for part in ("parity", "--goal hole-first", "with the hole last"))
    status, out, _ = cli("solve", "korf", "--goal", "hole-first")
    assert (status, "1 move: 1r" in out, "with the hole first" in out) == (0, True, True)


def test_decimal_times_are_exact(cli, tmp_path):
    tenths = {"a": 1, "b": 2, "c": 7, "d": 11}
    text = reference.Bridge({toy: time / 10 for toy, time in tenths.items()}).toml()
    expected = reference.search(reference.Bridge(tenths), "all", 23)
    job = plywave.solve(text, all=True, budget=2.39)
    assert {cost * 10: states for cost, states in job.levels} == expected.levels
    assert (job.cost * 10, job.solution_count) == (
        min(expected.counts),
        sum(expected.counts.values()),
    )
    assert [job.to_json()[key] for key in ("cost", "budget")] == [1.8, 2.3]
    assert job.solution().to_json()["cost"] == 1.8
    assert "(total 1.8)" in cli("solutions", 1).out
    assert "0.2 minutes (total 0.2)" in cli("show", 1).out
