"""Other questions beside counting positions, on the same puzzle."""

from collections.abc import Iterator

from harness import ON_TWO_CORES, PUZZLES, Bench, Section, Timing, check, explore
from results import Figures
from support.executable import PLYWAVE
from support.published import REVERSALS
from tables import seconds, table, times

_TEXT = """
Each row is a whole command, beside a plain `explore` of the same puzzle. The two are compared for
each position that they store, which matters only for the search from both ends.

$questions

The cube's twists, flips and middle slice have $states positions. Counting them takes $factors.
"""
_OPTIONS = [  # a puzzle, its options, and the most that they may multiply the time by
    ("wide-blocks.toml", "--keep", 3),
    ("tall-blocks.toml", "--keep", 3),
    ("hanoi:4x13", "--keep", 3),
    ("tiles:4x3", "--keep", 3),
    ("corners.toml", "--keep", 3),
    ("wide-blocks.toml", "--all-starts", 2),
    ("wide-blocks.toml", "--symmetry", 1.1),
    ("two-faces.toml", "--symmetry", 1.1),
    ("hanoi:4x13", "--symmetry", 1),
    ("wide-blocks.toml", "--metric slide", 2),
    ("wide-blocks.toml", "--metric move", 3),
]
Row = tuple[str, str, float, Timing, Timing]  # with its target, the plain timing, and its own


def _with_options(bench: Bench) -> Iterator[Row]:
    for puzzle in dict.fromkeys(puzzle for puzzle, _, _ in _OPTIONS):
        own = [(options, most) for name, options, most in _OPTIONS if name == puzzle]
        plain = explore(puzzle).command
        counted, *timings = bench.in_turns(plain, *([*plain, *one.split()] for one, _ in own))
        for (options, most), timing in zip(own, timings, strict=True):
            ours, theirs = timing.answers[0], counted.answers[0]
            if options == "--keep" or (options == "--symmetry" and ours["symmetries"] == 1):
                check(ours["levels"] == theirs["levels"], f"the levels of {puzzle} {options}")
            if "--metric" in options:
                check(ours["states"] == theirs["states"], f"the positions of {puzzle} {options}")
            found = f", which finds {ours['symmetries']}" if ours["symmetries"] > 1 else ""
            yield puzzle, f"`{options}`{found}", most, counted, timing


def _from_both_ends(bench: Bench) -> Row:
    source = f"{PUZZLES / 'reversal.py'}:12"
    counted, solved = bench.in_turns(
        *([PLYWAVE, verb, source, *ON_TWO_CORES] for verb in ("explore", "solve"))
    )
    check(int(solved.answers[0]["solution_count"]) == REVERSALS[12], "the reversals of 12")
    return "reversal.py:12", "`solve`, from both ends", 4, counted, solved


def _measure(bench: Bench) -> Figures:
    rows = []
    for puzzle, question, most, counted, timing in (*_with_options(bench), _from_both_ends(bench)):
        ratio = timing.wall / counted.wall
        if timing.answers[0]["symmetries"] == 1:  # else it is asked for the same positions
            ratio *= counted.answers[0]["states"] / timing.answers[0]["states"]
        bench.at_most(f"{puzzle}, {question}: time beside counting", most, ratio)
        rows.append([puzzle, question, seconds(counted.wall), timing, times(ratio)])
    [factors] = bench.race(explore("twists-and-slice.toml"))
    titles = ["Puzzle", "Question", "Counting", "With the question", "Time beside counting"]
    blanks = {
        "questions": table(titles, rows),
        "states": f"{factors.states:,}",
        "factors": seconds(factors.wall),
    }
    return Figures(blanks)


SECTION = Section("questions", "Other questions beside counting", 150, _TEXT, _measure)
