"""The 3x3x3 cube by `deep`: its tables, its searches, Celery, and a kill."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import plywave

from harness import ON_TWO_CORES, QUIETLY, Bench, Command, Section, check
from results import Figures, Speed
from services import running_service
from support.executable import PLYWAVE
from tables import facts, megabytes, seconds, table, times
from time_and_memory import measure
from twsearch import own_cube, solve_all

_TEXT = """
Every shortest solution of a [cube](cubes.md), by [`deep`](strategies.md#deep). The scrambles are
the first of each depth in nissy's benchmarks. plywave's time is the whole command's, with its table
cached. The others' is that of their search alone. The hand-written program is
`benchmarks/peers/deep_one_offs.cpp`, with one thread, and twsearch has two threads and 2 GiB.
Their costs and counts agree with plywave's. twsearch is given its own cube with the
rotations; without them it is many times slower.

$searches

$more
"""
_SCRAMBLES = 3
_SECONDS_TO_THE_KILL = 60


@contextmanager
def no_tables(bench: Bench) -> Iterator[Path]:
    """An empty cache of pattern databases."""
    with (
        TemporaryDirectory(dir=bench.folder) as folder,
        patch.dict(os.environ, XDG_CACHE_HOME=folder),
    ):
        yield Path(folder)


def _solve(scramble: str, options: list[str] = ON_TWO_CORES) -> Command:
    return [PLYWAVE, "solve", "cube3", "--scramble", scramble, *options]


def _sixteen(bench: Bench, scrambles: list[str], cache: Path) -> tuple[str, dict[str, str], Speed]:
    cold = measure(_solve(scrambles[0]))
    runs = [measure(_solve(one)) for one in scrambles]
    jobs = [json.loads(run.output) for run in runs]
    peer = solve_all(bench.given("twsearch"), own_cube(bench.given("twsearch")), scrambles)
    for job, theirs in zip(jobs, peer.solved, strict=True):
        reduced = sum(1 for _ in plywave.get_job(job["id"]).solutions(reduced=True))
        check((job["cost"], reduced) == (16, theirs.solutions), f"cube {job['id']} by twsearch")
    program = bench.compiled("deep_one_offs.cpp")
    cost, count, by_hand = json.loads(subprocess.check_output([program, "cube", scrambles[0]]))
    check((jobs[0]["cost"], jobs[0]["solution_count"]) == (cost, str(count)), "the first cube")
    first, ours = runs[0].wall_seconds, mean(run.wall_seconds for run in runs)
    by_peer, building = mean(one.seconds for one in peer.solved), cold.wall_seconds - first
    size = sum(file.stat().st_size for file in cache.rglob("*.patterns"))
    bench.at_least("A cube 16 deep: speed beside the hand-written one", 40, by_hand / first)
    bench.at_least("Cubes 16 deep: speed beside twsearch", 2, by_peer / ours)
    bench.at_least("Their tables: speed beside twsearch", 2, peer.tables_seconds / building)
    bench.at_most("Their tables", 2, size / 2**30, " GiB")
    rows = [
        ("The first, 16 moves deep", "Hand-written", by_hand, first),
        (f"The mean of {len(runs)}, 16 moves deep", "twsearch", by_peer, ours),
        ("Building the tables", "twsearch", peer.tables_seconds, building),
    ]
    titles = ["Work", "Beside", "It takes", "plywave", "Speed beside it"]
    cells = ([work, who, seconds(a), seconds(b), times(a / b)] for work, who, a, b in rows)
    more = {
        "The tables on disk, which all workers share in memory": megabytes(size),
        "The command's memory, while it builds them": megabytes(cold.peak_bytes),
    }
    return table(titles, cells, text_columns=2), more, Speed(first, None, by_hand)


def _on_celery(bench: Bench, scramble: str, cache: Path) -> dict[str, str]:
    local = measure(_solve(scramble))
    with running_service(settings={"XDG_CACHE_HOME": str(cache)}):
        served = measure(_solve(scramble, QUIETLY))
    ours, theirs = json.loads(local.output), json.loads(served.output)
    check(theirs["service"] and ours["cost"] == theirs["cost"] == 17, "the cube on a service")
    check(ours["solution_count"] == theirs["solution_count"], "its count on a service")
    speed = local.wall_seconds / served.wall_seconds
    bench.at_least("A cube 17 deep: two Celery workers beside two threads", 0.9, speed)
    return {
        "A cube 17 moves deep": seconds(local.wall_seconds),
        "The same on a service with two Celery workers: its speed beside that": times(speed),
    }


def _wait_until(is_so: Callable[[], object], process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None and not is_so():
        time.sleep(0.25)


def _through_a_kill(bench: Bench, scramble: str) -> dict[str, str]:
    def reached() -> tuple[str, int]:
        now = plywave.list_jobs(limit=1)[0].progress
        return (now.stage or "", now.chunks_done) if now and now.phase == "diving" else ("", 0)

    began = time.monotonic()
    with subprocess.Popen(_solve(scramble)) as first:
        time.sleep(_SECONDS_TO_THE_KILL)
        before, job_id = reached(), plywave.list_jobs(limit=1)[0].id
        check(before[1] and first.poll() is None, "the cube was not being searched at the kill")
        first.kill()
    killed = time.monotonic()
    with subprocess.Popen(
        [PLYWAVE, "resume", str(job_id), "-q"], stdout=subprocess.DEVNULL
    ) as rest:
        _wait_until(lambda: reached() > before, rest)
        lost = time.monotonic() - killed
    taken = time.monotonic() - began
    check(plywave.get_job(job_id).cost == 18, "the cube 18 moves deep")
    bench.at_most("A cube 18 deep, through a kill -9", 1200, taken, " s")
    bench.at_most("The time that the kill lost", 30, lost, " s")
    return {
        f"A cube 18 moves deep, with a `kill -9` after {_SECONDS_TO_THE_KILL} s": seconds(taken),
        "From the kill until `resume` is further than before": seconds(lost),
    }


def _measure(bench: Bench) -> Figures:
    listed = json.loads((bench.given("collections") / "cube3.json").read_bytes())
    by_depth = listed["by_optimal_length"]["scrambles"]
    with no_tables(bench) as cache:
        searches, more, speed = _sixteen(bench, by_depth["16"][:_SCRAMBLES], cache)
        more |= _on_celery(bench, by_depth["17"][0], cache)
        more |= _through_a_kill(bench, by_depth["18"][0])
    return Figures({"searches": searches, "more": facts(more)}, {"cube3": speed})


SECTION = Section("deep_cube", "The 3x3x3 cube", 900, _TEXT, _measure)
