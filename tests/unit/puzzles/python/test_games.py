"""The games that come as rules agree with plain solvers, and refuse bad levels."""

from random import Random

import pytest

import plywave
from plywave.puzzles import games

from support import reference_games


def shuffled(random, marks, width):
    marks = random.sample(marks, len(marks))
    return "".join("".join(marks[at : at + width]) + "\n" for at in range(0, len(marks), width))


def lit_by_presses(random):
    presses = random.sample([(y, x) for y in range(2) for x in range(5)], 5)

    def mark(y, x):
        return ".*"[sum(abs(y - r) + abs(x - c) <= 1 for r, c in presses) % 2]

    return "".join("".join(mark(y, x) for x in range(5)) + "\n" for y in range(2))


RANDOM_LEVELS = {
    "lunar-lockout": lambda random: shuffled(random, "XABCDE" + "." * 9, 5),
    "lights-out": lit_by_presses,
    "water-sort": lambda random: shuffled(random, "aaaabb", 3).replace("\n", ".\n"),
    "ricochet": lambda random: shuffled(random, "RG##" + random.choice("g*") + "." * 15, 5),
    "atomix": lambda random: shuffled(random, "HHO#" + "." * 8, 4) + "\nH.\nOH\n",
}


def expected(name, text):
    return getattr(reference_games, name.replace("-", "_"))(text)


def answer(job):
    return job.cost, job.solution_count


@pytest.mark.parametrize("name", games.names())
def test_random_levels_match_a_plain_solver(name):
    texts = [RANDOM_LEVELS[name](Random(seed)) for seed in range(6)]
    answers = [expected(name, text) for text in texts]
    assert any(cost and cost > 1 for cost, _ in answers)
    assert [answer(plywave.solve(text, rules=name, workers=1)) for text in texts] == answers


@pytest.mark.parametrize("name", ["lunar-lockout", "ricochet", "atomix"])
def test_a_game_s_name_stands_for_its_own_level(cli, name):
    assert answer(plywave.solve(name, workers=1)) == expected(name, cli("puzzles", name).out)


@pytest.mark.parametrize("name", ["lights-out", "water-sort"])
def test_the_levels_too_large_for_a_plain_solver_have_a_solution(name):
    assert plywave.solve(name, workers=1).cost > 5


def test_lights_that_cannot_be_put_out():
    text = "*....\n.....\n"
    assert answer(plywave.solve(text, rules="lights-out")) == expected("lights-out", text)
    assert expected("lights-out", text) == (None, 0)


@pytest.mark.parametrize("name", ["ricochet", "atomix"])
def test_a_copy_of_the_rules_gives_the_same_once_compiled(cli, tmp_path, name):
    rules, text = tmp_path / "mine.py", cli("puzzles", name).out
    rules.write_text(cli("puzzles", f"{name}.py").out + "WORTH_COMPILING = 0\n")
    job, plain = (plywave.solve(text, rules=one, workers=1) for one in (str(rules), name))
    assert job.stored.puzzle.code.is_compiled
    assert (answer(job), job.solution().moves) == (answer(plain), plain.solution().moves)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("lunar-lockout", "A..\n...\n..B\n", "no robot X"),
        ("lunar-lockout", "X.A\n...\n..A\n", "row 3, column 3: 'A' comes twice"),
        ("lunar-lockout", "X.\n.A\n", "no middle square"),
        ("lights-out", "*.\n.o\n", "row 2 has 'o'"),
        ("lights-out", "*.\n.\n", "row 2 has 1 lamps, but row 1 has 2"),
        ("water-sort", "aa\n.b\n", "tube 1 has air below water"),
        ("water-sort", "aa.\nab.\n", "3 of the colour 'a' do not fill tubes of 2"),
        ("ricochet", "R.r\n..g\n", "2 targets"),
        ("ricochet", "R.g\n...\n", "no robot for the target g"),
        ("ricochet", "R.r\n..R\n", "two robots R"),
        ("ricochet", "+-+-+\n|Rr.|\n+-+-+\n", "row 2, column 3: 'r' cannot stand here"),
        ("atomix", "H.O\n...\n", "a blank line and a molecule"),
        ("atomix", "H.O\n\nHOH\n", "atoms 'HO', and the molecule 'HHO'"),
        ("atomix", "H.O\n\nH\nO\n", "fits nowhere"),
        ("atomix", "H O\n\nHO\n", "a space within its walls"),
    ],
)
def test_a_bad_level_is_refused(name, text, problem):
    with pytest.raises(plywave.InputError, match=problem):
        plywave.solve(text, rules=name)
