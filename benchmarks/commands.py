"""Whole commands, beside their peers and each other."""

import re
import subprocess
import sys
import time
from importlib.resources import files
from statistics import median

import plywave

from bench import HERE, Bench, Entry, check_levels, explore
from measure import measure
from support.executable import PLYWAVE
from support.servers import MissingError


def c(bench: Bench) -> None:
    baseline = bench.folder / "baseline"
    subprocess.run(["cc", "-O3", "-march=native", "-o", baseline, HERE / "baseline.c"], check=True)
    for puzzle in ("pancake:11", "tiles:4x3"):
        peer = Entry(puzzle, "C", [baseline, *re.split("[:x]", puzzle)])
        theirs, local, celery = bench.race(peer, explore(puzzle), explore(puzzle, "celery"))
        bench.at_least(f"{puzzle}, local: speed beside C", 4, theirs.wall / local.wall)
        bench.at_most(
            f"{puzzle}, local: memory beside C", 25, 100 * local.memory / theirs.memory, "%"
        )
        bench.at_least(f"{puzzle}, celery: speed beside C", 2, theirs.wall / celery.wall)


def cayleypy(bench: Bench) -> None:
    python = bench.paths["cayleypy"] or sys.executable
    if subprocess.run([python, "-c", "import cayleypy"], capture_output=True).returncode:
        raise MissingError("CayleyPy is not installed")
    peers = [
        Entry("pancake:11", f"CayleyPy {way}", [python, HERE / "peer_cayleypy.py", way, "11"])
        for way in ("bfs", "bfs_bitmask", "bfs_numpy")
    ]
    theirs = min(bench.race(*peers, rounds=1), key=lambda run: run.wall)
    [ours] = bench.race(explore("pancake:11"))
    bench.at_least(
        "pancake:11, local: speed beside CayleyPy's fastest", 30, theirs.wall / ours.wall
    )


def blocks(bench: Bench) -> None:
    board = str(files("plywave.puzzles.catalogue") / "big-blocks.toml")
    command = [sys.executable, str(HERE / "peer_set.py"), board, "2000000"]
    theirs, ours = bench.race(
        Entry("big-blocks", "Python set", command, False), explore("big-blocks")
    )
    ratio = (ours.states / ours.wall) / (theirs.states / theirs.wall)
    bench.at_least("big-blocks, local: states a second beside a Python set", 40, ratio)

    reports: list[plywave.Progress] = []
    job = plywave.explore("big-blocks", engine="local", fresh=True, progress=reports.append)
    check_levels("big-blocks", [level.states for level in job.levels])
    # When a level is committed, the store holds it and the one before.
    levels = [report for report in reports if report.phase == "searching" and report.cost > 20]
    size = sum(r.memory for r in levels) / sum(r.frontier + r.new_states for r in levels)
    bench.at_most("big-blocks: a stored state", 4, size, " bytes")


def start(bench: Bench) -> None:
    command = [PLYWAVE, "solve", "klotski", "--fresh"]
    cache = {
        "NUMBA_CACHE_DIR": str(bench.folder / "empty"),
        "PLYWAVE_HOME": str(bench.folder / "new"),
    }
    began = time.perf_counter()
    first = subprocess.run(
        command, env={**bench.environment, **cache}, capture_output=True, text=True
    )
    bench.at_most("`solve klotski`, the first run ever", 15, time.perf_counter() - began, " s")
    runs = [measure([*command, "--quiet"], bench.environment) for _ in range(3 * bench.rounds)]
    answers = [first.stdout, *(run.output for run in runs)]
    if "compiling" not in first.stderr or not all("274,176,000" in text for text in answers):
        sys.exit(f"WRONG output for klotski: {first.stderr}")
    bench.at_most("`solve klotski`", 1, median(run.wall_seconds for run in runs), " s")


def cores(bench: Bench) -> None:
    for engine, unit in (("local", "thread"), ("celery", "worker")):
        one, two = bench.race(*(explore("pancake:13", engine, n) for n in (1, 2)))
        bench.at_least(
            f"pancake:13: 1 {unit} to 2", 1.7 if engine == "local" else 1.6, one.wall / two.wall
        )
        bench.at_most(f"pancake:13, {engine}: memory", 8, two.memory / 2**30, " GiB")
    for puzzle, rounds in (("pancake:11", None), ("pancake:12", 1)):
        one, two = bench.race(*(bench.solve(puzzle, n) for n in (1, 2)), rounds=rounds)
        bench.at_least(f"{puzzle}, sorted: 1 thread to 2", 1.7, one.wall / two.wall)


def growth(bench: Bench) -> None:
    [idle] = bench.race(explore("pancake:8"))
    pairs = {
        "partitions": (explore("pancake:12"), explore("pancake:13")),
        "sorted": (bench.solve("pancake:11"), bench.solve("pancake:12")),
    }
    for pages, entries in pairs.items():
        # Without the start, which would flatter the larger job.
        small, large = ((run.cpu - idle.cpu) / run.states for run in bench.race(*entries, rounds=1))
        what = f"{entries[0].puzzle} to {entries[1].puzzle}, {pages}: CPU a state"
        bench.at_most(what, 1.5, large / small)
