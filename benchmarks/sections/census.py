"""A census, beside a hand-written one and beside fogleman/rush's enumerator."""

import json
import subprocess
import time
from contextlib import suppress
from typing import Any

import psutil

from harness import ON_TWO_CORES, QUIETLY, Bench, Command, Section, Timing, check
from results import Figures
from services import running_service
from support.executable import PLYWAVE
from tables import facts, megabytes, seconds, table, times
from time_and_memory import measure, peak_resident

_TEXT = """
The hand-written census is `benchmarks/peers/census_one_offs.cpp`, with one thread and a hash map.
It only counts, where plywave also stores a board for each solvable component. The enumerator of
fogleman/rush has two threads, and prints the minimal boards. Every count is held against theirs.

$races

$figures
"""
_WHOLE_TEXT = """
The census of rush:6x6 is killed with `kill -9` after a minute, and resumed. The queries are whole
commands.

$figures
"""
_SECONDS_TO_THE_KILL = 60
_HARDEST = {"blocks:4x5": 138, "rush:6x6": 51}  # by whole moves, as published
_QUERIES = (
    ("hardest",),
    ("stats",),
    ("positions", "--distance", "3", "--count"),
    ("positions", "--random"),
)


def _census(name: str, *options: str) -> Command:
    return [PLYWAVE, "census", name, *options, *ON_TWO_CORES]


def _slowest_query(job: dict[str, Any]) -> float:
    commands = ([PLYWAVE, name, str(job["id"]), *options] for name, *options in _QUERIES)
    return max(measure(command).wall_seconds for command in commands)


def _beside_the_one_off(bench: Bench, name: str, *others: Command) -> list[Timing]:
    kind, size = name.split(":")
    peer: Command = [bench.compiled("census_one_offs.cpp"), kind, *size.split("x")]
    theirs, *ours = bench.in_turns(peer, _census(name), *others)
    counts = [job["census"] for timing in ours for job in timing.answers]
    check(all(one == theirs.answers[0] for one in counts), f"the census of {name}")
    bench.at_least(f"{name}: speed beside the one-off", 5, theirs.wall / ours[0].wall)
    return [theirs, *ours]


def _beside_the_enumerator(bench: Bench) -> list[Timing]:
    peer: Command = ["sh", "-c", '"$0" 2>&1 >/dev/null | tail -n 1', bench.given("enumerator")]
    theirs, ours = bench.in_turns(peer, _census("rush:5x5", "--minimal"))
    census = ours.answers[0]["census"]
    counts = f" {census['components']} can {census['solvable']} slv "
    check(counts in theirs.outputs[0], "the components of rush:5x5")
    bench.at_least("rush:5x5 --minimal: speed beside fogleman/rush", 2, theirs.wall / ours.wall)
    return [theirs, ours]


def _measure(bench: Bench) -> Figures:
    *rush, celery = _beside_the_one_off(
        bench, "rush:6x5", _census("rush:6x5", "--engine", "celery")
    )
    races = {
        ("rush:6x5", "The one-off"): rush,
        ("blocks:4x5", "The one-off"): _beside_the_one_off(bench, "blocks:4x5"),
        ("rush:5x5 --minimal", "fogleman/rush"): _beside_the_enumerator(bench),
    }
    by_moves = bench.timed(_census("blocks:4x5", "--metric", "move"))
    check(by_moves.answers[0]["farthest"] == _HARDEST["blocks:4x5"], "the hardest of blocks:4x5")
    with running_service():
        served: Command = [PLYWAVE, "census", "rush:6x5", *QUIETLY]
        on_a_service, threads = bench.in_turns(served, _census("rush:6x5", "--engine", "local"))
    check(on_a_service.answers[0]["census"] == rush[0].answers[0], "the census on a service")
    on_celery = "rush:6x5: two Celery workers beside two threads"
    bench.at_least(f"{on_celery}, on a running service", 0.9, threads.wall / on_a_service.wall)
    query, slowest = "rush:6x5: the slowest of four queries", _slowest_query(rush[1].answers[0])
    bench.at_most(query, 1, slowest, " s")
    rows = (
        [*names, ours.answers[0]["states"], theirs, ours, times(theirs.wall / ours.wall)]
        for names, (theirs, ours) in races.items()
    )
    titles = ["Census", "Beside", "Positions", "It takes", "plywave", "Speed beside it"]
    figures = {
        "blocks:4x5 `--metric move`": str(by_moves),
        f"{on_celery}, on a running service": times(threads.wall / on_a_service.wall),
        f"{on_celery}, with the start of a private Redis": times(rush[1].wall / celery.wall),
        query: seconds(slowest),
    }
    return Figures({"races": table(titles, rows, text_columns=2), "figures": facts(figures)})


def _measure_the_whole(bench: Bench, name: str = "rush:6x6") -> Figures:
    began = time.monotonic()
    with subprocess.Popen(_census(name), stdout=subprocess.DEVNULL) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_THE_KILL)
        memory = peak_resident(psutil.Process(process.pid))
        process.kill()
    [killed] = json.loads(measure([PLYWAVE, "jobs", "--limit", "1", "--json"]).output)
    resumed = measure([PLYWAVE, "resume", str(killed["id"]), "--workers", "2", "-q", "--json"])
    wall, job = time.monotonic() - began, json.loads(resumed.output)
    check(job["farthest"] == _HARDEST[name], f"the hardest of {name}")
    memory, slowest = max(memory, resumed.peak_bytes), _slowest_query(job)
    bench.at_most(f"{name}, through a kill", 3600, wall, " s")
    bench.at_most(f"{name}: memory of a worker", 512, memory / 2 / 2**20, " MiB")
    bench.at_most(f"{name}: the slowest of four queries", 1, slowest, " s")
    figures = {
        "Positions": f"{job['states']:,}",
        "Stored boards": f"{job['boards']:,}",
        "Time": seconds(wall),
        "Memory, of both workers": megabytes(memory),
        "The slowest of four queries": seconds(slowest),
    }
    return Figures({"figures": facts(figures)})


SECTION = Section("census", "A census", 140, _TEXT, _measure)
WHOLE = Section("whole_census", "Every Rush Hour board", 900, _WHOLE_TEXT, _measure_the_whole)
