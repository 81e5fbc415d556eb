"""Explore 11 pancakes with plywave and with baseline.c, side by side.

Needs a C compiler and redis-server. Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import Measurement, measure

PANCAKES = 11
MOST_TIME_RATIO = 2.0
MOST_REDIS_MB = 300

BASELINE, CELERY, LOCAL = "C baseline", "celery, 2 workers", "local, 2 threads"


def explore(pancakes: int, engine: str) -> list[str]:
    options = ["--engine", engine, "--workers", "2", "--fresh", "--quiet", "--json"]
    return [sys.executable, "-m", "plywave", "explore", f"pancake:{pancakes}", *options]


def run_rounds(rounds: int, folder: Path) -> dict[str, list[Measurement]]:
    baseline = folder / "baseline"
    source = Path(__file__).with_name("baseline.c")
    subprocess.run(["cc", "-O3", "-march=native", "-o", baseline, source], check=True)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PLYWAVE_")}
    environment["PLYWAVE_HOME"] = str(folder / "home")
    measure(explore(4, "local"), environment)  # fills the compile cache

    commands = {
        BASELINE: [str(baseline), "pancake", str(PANCAKES)],
        CELERY: explore(PANCAKES, "celery"),
        LOCAL: explore(PANCAKES, "local"),
    }
    results: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(rounds):  # in turns, so that a busy spell slows all alike
        for name, command in commands.items():
            results[name].append(measure(command, environment))
    return results


def report(results: dict[str, list[Measurement]]) -> bool:
    walls = {name: median(run.wall_seconds for run in runs) for name, runs in results.items()}
    redis_mb = {
        name: max(run.peak_bytes["redis-server"] for run in runs) / 1e6
        for name, runs in results.items()
    }
    print(f"| pancake:{PANCAKES} | Wall | Against C | CPU | Memory | Of that, Redis |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, runs in results.items():
        cells = [
            name,
            f"{walls[name]:.1f} s",
            f"{walls[name] / walls[BASELINE]:.2f}",
            f"{median(run.cpu_seconds for run in runs):.1f} s",
            f"{max(run.peak_bytes.total() for run in runs) / 1e6:.0f} MB",
            f"{redis_mb[name]:.0f} MB" if redis_mb[name] else "",
        ]
        print(f"| {' | '.join(cells)} |")

    levels = json.loads(results[BASELINE][0].output)
    jobs = [json.loads(run.output) for run in results[CELERY] + results[LOCAL]]
    checks = {
        "every level size equals the baseline's": all(
            [level["states"] for level in job["levels"]] == levels for job in jobs
        ),
        f"celery within {MOST_TIME_RATIO:g} times the baseline's wall time": (
            walls[CELERY] <= MOST_TIME_RATIO * walls[BASELINE]
        ),
        f"Redis under {MOST_REDIS_MB} MB": 0 < redis_mb[CELERY] < MOST_REDIS_MB,
    }
    print()
    for target, met in checks.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return all(checks.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 21), metavar="N")
    with tempfile.TemporaryDirectory() as folder:
        results = run_rounds(parser.parse_args().rounds, Path(folder))
    sys.exit(0 if report(results) else 1)


if __name__ == "__main__":
    main()
