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
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from bench import print_table
from rig import PLYWAVE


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
        options=("--goal", "hole-first", "--max-states", "100000"),
    ),
}


def _verdict(job: dict[str, Any], expected: object) -> str:
    if job["status"] == "stopped":
        return "too large"
    if job["status"] == "done" and expected is None and job["solved"]:
        return "solved, none published"
    return "match" if job["status"] == "done" and job["cost"] == expected else "WRONG"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time-limit", default="60s", help="for each puzzle")
    options = parser.parse_args()
    verdicts = ["match", "solved, none published", "too large", "WRONG"]
    table: list[list[object]] = [["Collection", *verdicts, "Time"]]
    with tempfile.TemporaryDirectory() as home:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PLYWAVE_")}

        def run(verb: str, text: str, *more: str) -> Any:
            command = [PLYWAVE, verb, "-", "--json", "--time-limit", options.time_limit, *more]
            settings = environment | {"PLYWAVE_HOME": home}
            ran = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, env=settings)
            return json.loads(ran.stdout)

        for name, (written, answer, more) in COLLECTIONS.items():
            puzzles = json.loads((options.folder / f"{name}.json").read_bytes())["puzzles"]
            began, text = time.perf_counter(), "".join(map(written, puzzles))
            jobs = run("solve", text, *more)
            found = [_verdict(job, p[answer]) for job, p in zip(jobs, puzzles, strict=True)]
            if name == "rush_hour":
                for at, job in enumerate(run("explore", text)):
                    found[at] = found[at] if job["states"] == puzzles[at]["reachable"] else "WRONG"
            for job, verdict in zip(jobs, found, strict=True):
                if verdict != "match" and name != "korf100":
                    print(name, job.get("name"), verdict, job.get("cost"), file=sys.stderr)
            tally = Counter(found)
            table.append(
                [name, *map(tally.__getitem__, verdicts), f"{time.perf_counter() - began:.0f} s"]
            )
    print_table(*table)
    return any(row[-2] for row in table[1:])


if __name__ == "__main__":
    sys.exit(main())
