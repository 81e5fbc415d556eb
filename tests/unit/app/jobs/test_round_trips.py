"""Whatever is stored can be exported, imported and solved again."""

import sys
import unicodedata
from itertools import combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.puzzles.families import KINDS

from support import random_puzzles, reference
from support.harness import assert_solutions_match, execute
from support.reference_families import Jugs, Permutation, River
from support.servers import TOKEN
from support.web_server import serving

# A joiner, a soft hyphen, marks of direction and of no width, a private letter, and an emoji that
# no Python knows yet; then what means something in TOML.
ODD = ["👩\u200d🔬", "\xad", "\u200f", "\u200b", "\ufeff", "\ue000", "\U0001faff", *"\"'\\#=[ "]
LETTERS = st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from(ODD)
NAMES = st.lists(LETTERS, max_size=60).map(lambda letters: "".join(["N", *letters]))


def imported(job):
    job.export("job.plywave")
    return plywave.import_job("job.plywave")


def assert_solved_again(job, model, budget, **options):
    """`options` were the job's. The copy, and a job made from the copy's text, match the model."""
    copy = imported(job)
    again = plywave.solve(copy.start.to_puzzle(), fresh=True, budget=budget, **options)
    for one in (copy, again):
        assert one.name == job.name
        assert_solutions_match(one, model, reference.search(model, "solve", budget))


@settings(max_examples=30)
@given(st.sampled_from(sorted(KINDS)).flatmap(random_puzzles.models), NAMES)
def test_any_puzzle_with_any_name(model, name):
    budget = random_puzzles.affordable(model, 8)
    job = plywave.solve(model.toml(), name=name, budget=budget, strategy="bfs")
    assert job.name == " ".join(name.split())
    assert_solved_again(job, model, budget, strategy="bfs")


def test_every_sort_of_letter_that_a_name_may_have():
    first = {unicodedata.category(chr(n)): chr(n) for n in range(sys.maxunicode, 0xA0, -1)}
    del first["Cs"]
    job = plywave.solve("zurg", name="".join([*first.values(), *ODD]))
    assert plywave.solve(imported(job).start.to_puzzle()).name == job.name


def test_a_name_that_plywave_makes_is_within_its_own_limit():
    model = Jugs((1, *[10**6] * 22), (0,) * 23, 1)
    assert_solved_again(plywave.solve(model.toml(), budget=1), model, 1)


def test_a_job_that_was_stored_with_too_long_a_name_opens():
    plywave.solve("jugs")
    execute(f"UPDATE jobs SET puzzle = json_set(puzzle, '$.name', '{'Jugs of ' * 30}')")
    job = plywave.get_job(1)
    assert plywave.solve(imported(job).start.to_puzzle()).cost == len(job.solution().moves)


def twisted(random):
    """One generator's line is too long, unless it is broken."""
    sources = [at ^ 1 for at in range(256)]
    twists = [twist for _ in range(128) for twist in random.choice([(1, 15), (15, 1), (6, 10)])]
    goal = tuple((colour, 0) for colour in range(256))
    return Permutation({"P": (sources, twists)}, goal, goal, 16)


def test_the_hardest_position_of_a_large_permutation_is_solved(cli, tmp_path):
    imported(plywave.explore(twisted(Random(1)).toml(), keep=True))
    (tmp_path / "hardest.toml").write_text(cli("hardest", 2).out)
    assert plywave.solve("hardest.toml").cost == 1


def test_many_short_generators_stay_short(monkeypatch):
    """Listed in full they would take 600 KiB."""
    swaps = {f"s{a}_{b}": f"({a},{b})" for a, b in combinations(range(225, 257), 2)}
    generators = swaps | {"turn": "(1,2,3)(4,5)", "stay": "()"}
    job = plywave.solve({"kind": "permutation", "generators": generators, "scramble": "turn'"})
    text = imported(job).start.to_puzzle()
    assert [one.moves for one in plywave.solve(text, fresh=True).solutions()] == [["turn"]]
    with serving() as web:
        monkeypatch.setenv("PLYWAVE_URL", str(web.base_url))
        monkeypatch.setenv("PLYWAVE_TOKEN", TOKEN)
        assert plywave.submit(text).cost == 1


def test_long_lists_within_lists_are_broken():
    people = [f"{letter}{'x' * 150}" for letter in "abcdefghijklmnop"]
    rules = [{"who": people[:15], "without": people[15:]}]
    keys = {"kind": "river", "people": people, "boat": 1, "not_alone": rules}
    model = River(people, 1, people, rules, [])
    assert_solved_again(plywave.solve(keys, budget=2), model, 2)


def test_several_goals_on_a_tall_board():
    def column(at):
        return "\n".join("A" if row == at else "." for row in range(500))

    job = plywave.solve({"kind": "blocks", "board": column(3), "goals": [column(0), column(5)]})
    assert plywave.solve(imported(job).start.to_puzzle(), fresh=True).cost == 2


@pytest.mark.parametrize("unseen", ["\u200b", "\ufeff"])
def test_pieces_that_differ_by_a_mark_of_no_width_stay_different(unseen):
    pieces = ["a", f"a{unseen}"]
    keys = {"kind": "permutation", "generators": {"s": [1, 0]}, "goal": pieces}
    job = plywave.solve(keys | {"start": pieces[::-1]})
    assert plywave.solve(imported(job).start.to_puzzle(), fresh=True).cost == 1
