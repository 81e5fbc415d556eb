"""`--reduced` gives the solutions that a plain test of each one's rearrangements would keep."""

import json
from functools import reduce
from itertools import groupby, pairwise
from random import Random

import pytest

import plywave

pytestmark = pytest.mark.quick


def listed(job, **options):
    return [" ".join(one.moves) for one in job.solutions(reduced=True, **options)]


def then(first, second):
    return tuple(first[at] for at in second)


def is_reduced(word, turns):
    """`word` numbers its moves among the `turns`, which are permutations."""
    nothing, orders = tuple(range(len(turns[0]))), [word]
    for one in orders:
        for at, (a, b) in enumerate(pairwise(one)):
            other = (*one[:at], b, a, *one[at + 2 :])
            if then(turns[a], turns[b]) == then(turns[b], turns[a]) and other not in orders:
                orders.append(other)

    def made(moves):
        return reduce(then, (turns[move] for move in moves), nothing)

    def has_a_better_form(run):
        back = [n for n, turn in enumerate(turns) if then(turns[run[0]], turn) == nothing]
        forms = [
            (),
            *zip(range(len(turns))),
            *((n,) * k for n in back for k in range(len(word) + 1)),
        ]
        return any(
            made(form) == made(run) and (len(form), form) < (len(run), run) for form in forms
        )

    return word == min(orders) and not any(
        any(made(pair) in (nothing, *turns) for pair in pairwise(one))
        or any(has_a_better_form(tuple(run)) for _, run in groupby(one))
        for one in orders
    )


GENERATORS = [
    {"a": "(1,2,3,4)", "b": "(5,6,7)", "c": "(4,5)"},
    {"a": "(1,2,3,4,5,6)", "b": "(1,2)", "c": "(1,6,5,4,3,2)", "d": "(4,5)"},
    {"a": "(1,2)", "b": "(2,3)", "c": "(4,5)", "d": "(1,2,3)", "e": "(3,4)"},
    {"a": "(1,2,3,4,5)", "b": "(6,7)"},
]


@pytest.mark.parametrize("has_twins", [False, True])
@pytest.mark.parametrize("metric", ["given", "quarter", "half"])
@pytest.mark.parametrize("generators", GENERATORS, ids=lambda one: "".join(one.values()))
def test_plans_match_a_plain_test_of_each(generators, metric, has_twins):
    keys = {"kind": "permutation", "generators": generators, "scramble": "b' a' a'"}
    keys["goal"] = list("ppqrsst" if has_twins else "1234567")
    job = plywave.solve(
        keys, metric=metric, all=True, budget={"half": 4, "quarter": 5}.get(metric, 7)
    )
    turns = job.stored.puzzle.turns
    names, permutations = list(turns), [turn.sources for turn in turns.values()]
    kept = [
        one
        for one in job.solutions()
        if is_reduced(tuple(map(names.index, one.moves)), permutations)
    ]
    assert kept[0] == job.solution()
    assert (list(job.solutions(reduced=True)), job.count_solutions(reduced=True)) == (
        kept,
        len(kept),
    )
    at = Random(1).randrange(len(kept))
    assert list(job.solutions(at, 3, reduced=True)) == kept[at : at + 3]
    prefix = kept[at].moves[:1]
    alike = [one for one in kept if one.moves[:1] == prefix]
    assert list(job.solutions(prefix=prefix, reduced=True)) == alike
    drawn = job.random_solutions(len(kept) + 1, 0, reduced=True)
    assert sorted(drawn, key=lambda one: one.rank) == kept


def test_optimal_solutions_of_a_cube_as_another_solver_lists_them(cli):
    """The four are those of nissy-core's tests."""
    cli("solve", "cube3", "--scramble", "R' L U2 R L' B2")
    assert set(listed(plywave.get_job(1))) == {
        *("B2 R' L U2 R L'", "R L' B2 R' L U2", "R B2 R' L U2 L'", "L' B2 R' L U2 R")
    }
    assert cli("solutions", 1, "--count").out == "12\n"
    assert cli("solutions", 1, "--count", "--reduced").out == "4\n"
    [last] = map(
        json.loads, cli("solutions", 1, "--reduced", "--offset", 3, "--json").out.splitlines()
    )
    assert plywave.get_job(1).solution(int(last["rank"])).moves == last["moves"]
    status, _, err = cli("solutions", 1, "--reduced", "--prefix", "L' R")
    assert (status, "none that are reduced and begin so" in err) == (1, True)


def test_a_face_is_not_turned_again_across_its_opposite():
    job = plywave.solve("cube3", scramble="R2 L", all=True, budget=3)
    assert "R L' R" in [" ".join(one.moves) for one in job.solutions()]
    assert listed(job) == ["R2 L'"]


def test_a_half_turn_is_written_one_way_in_the_quarter_metric():
    job = plywave.solve("cube3", scramble="R2 L", metric="quarter", all=True, budget=5)
    assert (job.solution_count > 100, listed(job)) == (True, ["R R L'"])


def test_more_than_could_ever_be_listed_are_counted():
    """Swaps that share a piece never commute or join, so a reduced plan repeats none at once."""
    swaps = {f"s{place}": f"(1,{place})" for place in (2, 3, 4)}
    keys = {"kind": "permutation", "generators": swaps, "scramble": "s2"}
    ways, total = {((2, 1, 3, 4), None): 1}, 0
    for _ in range(90):
        before, ways = ways, {}
        for (pieces, last), count in before.items():
            for at in {1, 2, 3} - {last}:
                after = tuple(pieces[{0: at, at: 0}.get(n, n)] for n in range(4))
                if after == (1, 2, 3, 4):
                    total += count
                else:
                    ways[after, at] = ways.get((after, at), 0) + count
    job = plywave.solve(keys, all=True, budget=90)
    assert job.count_solutions(reduced=True) == total > 2**64
    assert len(listed(job, offset=total - 1)[0].split()) == 89


def test_other_puzzles_are_refused(cli):
    cli("solve", "zurg")
    status, _, err = cli("solutions", 1, "--reduced")
    assert (status, "--reduced is for permutation puzzles" in err) == (2, True)
