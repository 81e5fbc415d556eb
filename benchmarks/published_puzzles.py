"""Solve real boards, each written in its community's own format, and match the published answers.

FOLDER holds rush_hour.json, huarong_dao.json, gnome_klotski.json, microban.json and korf100.json,
which are other people's data. Exits with 1 if an answer differs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from bench import HERE, print_table
from support.executable import PLYWAVE

_MOST_NODES = 10**8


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


COLLECTIONS = {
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
        return "too large"
    if job["status"] == "done" and expected is None and job["solved"]:
        return "solved, none published"
    return "match" if job["status"] == "done" and job["cost"] == expected else "WRONG"


def _run(verb: str, text: str, *options: str) -> tuple[Any, float]:
    began, command = time.perf_counter(), [PLYWAVE, verb, "-", "--json", "--fresh", *options]
    ran = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE)
    return json.loads(ran.stdout), time.perf_counter() - began


def _confirm_counts(puzzles: list[Any], jobs: list[Any], folder: Path) -> list[bool | None]:
    """No counts are published, so a plain search finds those that it can in a second or two."""
    counter = folder / "count"
    subprocess.run(["cc", "-O3", "-o", counter, HERE / "count_fifteen.c"], check=True)

    def confirm(puzzle: Any, job: Any) -> bool | None:
        line = map(str, [counter, puzzle["cost"], _MOST_NODES, *puzzle["tiles"]])
        count = int(subprocess.check_output([*line]))
        return None if count < 0 else str(count) == job["solution_count"]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(confirm, puzzles, jobs))


def _match(name: str, puzzles: list[Any], limit: str, home: Path) -> tuple[list[str], float]:
    written, answer, more = COLLECTIONS[name]
    text = "".join(map(written, puzzles))
    if name == "korf100":
        _, seconds = _run("solve", written(puzzles[11]), "--quiet", *more)  # an easy one
        print(f"The first 15-puzzle, with the building of the databases: {seconds:.0f} s")
    jobs, seconds = _run("solve", text, "--time-limit", limit, *more)
    found = [_verdict(job, p[answer]) for job, p in zip(jobs, puzzles, strict=True)]
    checks: list[bool | None] = []
    if name == "rush_hour":
        explored = zip(_run("explore", text)[0], puzzles, strict=True)
        checks = [job["states"] == puzzle["reachable"] for job, puzzle in explored]
    if name == "korf100":
        checks = _confirm_counts(puzzles, jobs, home)
        print("Their numbers of shortest solutions:", *(job["solution_count"] for job in jobs))
        print(f"A plain search confirms {checks.count(True)} of those, and gave up on the rest.\n")
    for at in (at for at, is_right in enumerate(checks) if is_right is False):
        found[at] = "WRONG"
    for job, verdict in zip(jobs, found, strict=True):
        if verdict != "match":
            print(name, job.get("name"), verdict, job.get("cost"), file=sys.stderr)
    return found, seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time-limit", default="60s", help="for each puzzle")
    parser.add_argument("--only", nargs="+", choices=COLLECTIONS, default=list(COLLECTIONS))
    options = parser.parse_args()
    verdicts = ["match", "solved, none published", "too large", "WRONG"]
    table: list[list[object]] = [["Collection", *verdicts, "Time"]]
    for name in [name for name in os.environ if name.startswith("PLYWAVE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PLYWAVE_HOME=home, NUMBA_CACHE_DIR=f"{home}/cache")
        for name in options.only:
            puzzles = json.loads((options.folder / f"{name}.json").read_bytes())["puzzles"]
            found, seconds = _match(name, puzzles, options.time_limit, Path(home))
            table.append([name, *map(found.count, verdicts), f"{seconds:.0f} s"])
    print_table(*table)
    return any(row[-2] for row in table[1:])


if __name__ == "__main__":
    sys.exit(main())
