"""Real boards, each written in its community's own format, beside the published answers."""

import csv
import json
import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

from harness import ON_TWO_CORES, Bench, Section, check
from results import Figures, Speed
from support.executable import PLYWAVE
from tables import facts, milliseconds, seconds, table

_TEXT = """
These are other people's boards with known costs, which are not in this repository: from Michael
Fogleman's Rush Hour database, the jeantimex/klotski layouts, GNOME Klotski, David W. Skinner's
Microban, and Korf's 100 15-puzzles. The folder has a JSON file for each row. Each collection is
written out in its community's format and solved once, as a batch, with a time limit of $limit s for
each puzzle.

$collections

$exceptions

No counts of solutions are published for Korf's instances. A plain depth-first search in C confirms
ours for the $confirmed that it can finish within 10^8 nodes. The batch's time leaves out the
building of the pattern databases, which a machine does once.

$more
"""
_LIMIT_SECONDS, _MOST_NODES, _SMALL_LEVELS = 60, 10**8, 89
_MATCH, _UNPUBLISHED, _STOPPED = "Match", "Solved, with no published cost", "Stopped at a limit"


class Collection(NamedTuple):
    written: Callable[[dict[str, Any]], str]
    answer: str = "cost"
    options: tuple[str, ...] = ()


def _rows(puzzle: dict[str, Any]) -> str:
    return "".join(f"{row}\n" for row in puzzle["rows"])


def _huarong(puzzle: dict[str, Any]) -> str:
    rows, blocks = puzzle["rows"], []
    for label in sorted(set("".join(rows)) - {"."}):
        at = [(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == label]
        blocks.append(
            {"shape": [len(set(axis)) for axis in zip(*at, strict=True)], "position": at[0]}
        )
    return json.dumps({"name": puzzle["name"], "blocks": blocks}) + "\n"


_COLLECTIONS = {
    "rush_hour": Collection(lambda p: f"{p['cost']} {p['board']} {p['reachable']}\n"),
    "huarong_dao": Collection(_huarong),
    "gnome_klotski": Collection(lambda p: f"{p['name']}\n{_rows(p)}\n"),
    "microban": Collection(lambda p: f"; {p['n']}\n\n{_rows(p)}\n", "pushes"),
    "korf100": Collection(
        lambda p: " ".join(map(str, [p["n"], *p["tiles"]])) + "\n",
        options=("--goal", "hole-first"),
    ),
}


def _verdict(job: dict[str, Any], expected: object) -> str:
    if job["status"] == "stopped":
        return _STOPPED
    is_right = job["solved"] if expected is None else job["cost"] == expected
    check(job["status"] == "done" and is_right, f"{job['name']} costs {job['cost']}")
    return _UNPUBLISHED if expected is None else _MATCH


def _file_of(bench: Bench, name: str, puzzles: list[Any]) -> Path:
    file = bench.folder / f"{name}-{len(puzzles)}.txt"
    file.write_text("".join(map(_COLLECTIONS[name].written, puzzles)), encoding="utf-8")
    return file


def _run(bench: Bench, verb: str, name: str, puzzles: list[Any]) -> tuple[Any, float]:
    """A batch's jobs and its time. Its exit status is not 0 if a puzzle meets the time limit."""
    file, options = _file_of(bench, name, puzzles), [*_COLLECTIONS[name].options, *ON_TWO_CORES]
    began = perf_counter()
    ran = subprocess.run(
        [PLYWAVE, verb, file, f"--time-limit={_LIMIT_SECONDS}s", *options], stdout=subprocess.PIPE
    )
    return json.loads(ran.stdout), perf_counter() - began


def _confirmed_counts(bench: Bench, puzzles: list[Any], jobs: list[Any]) -> int:
    counter = bench.compiled("count_fifteen.c")

    def is_confirmed(puzzle: Any, job: Any) -> bool:
        line = map(str, [counter, puzzle["cost"], _MOST_NODES, *puzzle["tiles"]])
        count = int(subprocess.check_output([*line]))
        check(count < 0 or str(count) == job["solution_count"], f"the count for {job['name']}")
        return count >= 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(is_confirmed, puzzles, jobs))


def _small_levels(bench: Bench, levels: list[Any]) -> dict[str, str]:
    """The start of the command is no level's cost, so that of a batch of two is taken off."""
    figures, costs = {}, [level["pushes"] for level in levels[:_SMALL_LEVELS]]
    files = [_file_of(bench, "microban", levels[:count]) for count in (2, _SMALL_LEVELS)]
    for option, form, read in (
        ("--csv", "a table", lambda output: csv.DictReader(output.splitlines())),
        ("--json", "JSON", json.loads),
    ):
        options = ["--workers", "2", "--fresh", "--quiet", option]
        few, many = bench.in_turns(*([PLYWAVE, "solve", str(file), *options] for file in files))
        for output in many.outputs:
            check([int(job["cost"]) for job in read(output)] == costs, "Microban's small levels")
        what = f"Microban 1 to {_SMALL_LEVELS}, as {form}: CPU a level, without the start"
        figures[what] = milliseconds((many.cpu - few.cpu) / (_SMALL_LEVELS - 2))
    return figures


def _measure(bench: Bench) -> Figures:
    files = {name: bench.given("collections") / f"{name}.json" for name in _COLLECTIONS}
    puzzles = {name: json.loads(file.read_bytes())["puzzles"] for name, file in files.items()}
    with patch.dict(os.environ, XDG_CACHE_HOME=str(bench.folder / "no-pattern-databases")):
        _, first = _run(bench, "solve", "korf100", puzzles["korf100"][11:12])
        solved = {name: _run(bench, "solve", name, puzzles[name]) for name in _COLLECTIONS}
    rows, exceptions = [], []
    for name, (jobs, taken) in solved.items():
        expected = (puzzle[_COLLECTIONS[name].answer] for puzzle in puzzles[name])
        verdicts = [_verdict(*pair) for pair in zip(jobs, expected, strict=True)]
        rows.append([name, *map(verdicts.count, (_MATCH, _UNPUBLISHED, _STOPPED)), seconds(taken)])
        for number, (job, verdict) in enumerate(zip(jobs, verdicts, strict=True), 1):
            if verdict != _MATCH:
                fate = "is not solved" if verdict == _STOPPED else f"costs {job['cost']}"
                exceptions.append(f"Number {number} of {name} {fate}.")
    explored, _ = _run(bench, "explore", "rush_hour", puzzles["rush_hour"])
    reachable = [puzzle["reachable"] for puzzle in puzzles["rush_hour"]]
    check([job["states"] for job in explored] == reachable, "the positions of rush_hour")
    korf, taken = solved["korf100"]
    check(all(job["solved"] for job in korf), "one of Korf's instances was not solved")
    bench.at_most("Korf's 100 15-puzzles as one batch", 180, taken, " s")
    more = {"An easy 15-puzzle, with the building of the pattern databases": seconds(first)}
    blanks = {
        "limit": str(_LIMIT_SECONDS),
        "collections": table(["Collection", _MATCH, _UNPUBLISHED, _STOPPED, "Time"], rows),
        "exceptions": " ".join(exceptions) or "Every cost matches.",
        "confirmed": str(_confirmed_counts(bench, puzzles["korf100"], korf)),
        "more": facts(more | _small_levels(bench, puzzles["microban"])),
    }
    return Figures(blanks, {"korf100": Speed(taken)})


SECTION = Section("published_puzzles", "Published puzzles", 300, _TEXT, _measure)
