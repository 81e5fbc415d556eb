"""Small jobs, and those that were fast already, beside release 06579b3."""

import csv
import json
import sys
from functools import partial
from pathlib import Path
from statistics import median

from bench import HERE, Bench, Command, Result
from published_puzzles import COLLECTIONS
from rush_boards import solvable_boards
from support.servers import PostgreSQL

_NOISE = 1.1  # "no slower", on a machine whose times vary
_SMALL_LEVELS = 89


def _both(bench: Bench, *arguments: str | Path) -> list[Command]:
    """Python with these arguments: the release's in a home of its own, and then ours."""
    return [
        ["env", f"PLYWAVE_HOME={bench.folder / 'release'}", bench.given("release"), *arguments],
        [sys.executable, *arguments],
    ]


def _compare(
    bench: Bench, *arguments: str | Path, rounds: int, output: str = "--json"
) -> list[Result]:
    """Runs a command of each, once unmeasured for what they compile and build."""
    commands = _both(bench, "-m", "plywave", *arguments, "--fresh", "--quiet", output)
    bench.in_turns(*commands, rounds=1)
    theirs, ours = bench.in_turns(*commands, rounds=rounds)
    if len({_answers(text) for text in theirs.outputs + ours.outputs}) != 1:
        sys.exit(f"WRONG: the release has other answers for {arguments}")
    return [theirs, ours]


def _answers(output: str) -> tuple[object, ...]:
    if not output.startswith(("[", "{")):
        return tuple((row["cost"], row["solutions"]) for row in csv.DictReader(output.splitlines()))
    jobs = json.loads(output)
    if isinstance(jobs, dict):
        return jobs["cost"], jobs["solution_count"], jobs["states"]
    return tuple((job["cost"], job["solution_count"]) for job in jobs)


def _collection(bench: Bench, name: str, count: int | None = None) -> Path:
    puzzles = json.loads((bench.given("collections") / f"{name}.json").read_bytes())["puzzles"]
    file = bench.folder / f"{name}.txt"
    file.write_text("".join(map(COLLECTIONS[name].written, puzzles[:count])))
    return file


def _kth_solution(bench: Bench) -> None:
    with PostgreSQL() as server:
        commands: list[Command] = [
            ["env", f"PLYWAVE_DATABASE_URL={server.new_database()}", *command]
            for command in _both(bench, HERE / "kth_solution.py")
        ]
        answers = [list(map(json.loads, run.outputs)) for run in bench.in_turns(*commands)]
    if len({str(one["moves"]) for some in answers for one in some}) != 1:
        sys.exit("WRONG: the release has other solutions at the same ranks")
    theirs, ours = (median(one["seconds"] for one in some) for some in answers)
    what = f"The k-th solution of peg:english on PostgreSQL, in {1000 * ours:.0f} ms"
    bench.at_most(f"{what}: time beside the release", 0.5, ours / theirs)


def release(bench: Bench) -> None:
    for verb, puzzle in (("explore", "pancake:12"), ("explore", "tiles:4x3"), ("solve", "klotski")):
        theirs, ours = _compare(bench, verb, puzzle, rounds=2 * bench.rounds + 1)
        what = f"`{verb} {puzzle}`: time beside the release"
        bench.at_most(what, _NOISE, ours.wall / theirs.wall)
    _kth_solution(bench)
    korf, options = _collection(bench, "korf100"), COLLECTIONS["korf100"].options
    theirs, ours = _compare(bench, "solve", korf, *options, rounds=1)
    what = f"Korf's 100, in {ours.wall:.0f} s: time beside the release"
    bench.at_most(what, _NOISE, ours.wall / theirs.wall)


def small_jobs(bench: Bench) -> None:
    """A table has each puzzle's cost and count. JSON also has its levels and its first solution."""
    for output, form in (("--csv", "a table"), ("--json", "JSON")):
        solve = partial(_compare, bench, "solve", rounds=2 * bench.rounds + 1, output=output)
        theirs, ours = solve(solvable_boards(bench.folder)[0])
        what = f"1,000 Rush Hour boards, as {form}: CPU beside the release"
        bench.at_most(what, 0.5, ours.cpu / theirs.cpu)

        # The start of the command is no level's cost, so that of a batch of two is taken off.
        few, many = (solve(_collection(bench, "microban", count)) for count in (2, _SMALL_LEVELS))
        before, now = (whole.cpu - start.cpu for start, whole in zip(few, many, strict=True))
        what = f"Microban 1 to {_SMALL_LEVELS}, as {form}: CPU a level beside the release"
        bench.at_most(what, 0.333, now / before)
