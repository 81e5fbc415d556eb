"""Disturb many jobs, and hold each one's answer against an undisturbed run's.

A run's seed fixes its fault, its puzzle and the point in the job at which the fault strikes.
The section `faults` publishes the first seeds. By itself, this tries others or repeats one.
"""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from support.chaos.stages import CASES, Case, Stage
from support.chaos.trials import Outcome

MOST_STALL_SECONDS = 15


def case_of(seed: int) -> Case:
    return CASES[seed % len(CASES)]


def _play_stage(name: str, seeds: list[int]) -> dict[int, Outcome]:
    outcomes = {}
    with Stage(name) as stage:
        for seed in seeds:
            outcomes[seed] = stage.disturb(case_of(seed), seed)
            print(f"seed {seed}, {case_of(seed)}: {outcomes[seed]}", file=sys.stderr, flush=True)
    return outcomes


def play(seeds: range, at_once: int) -> dict[int, Outcome]:
    """The outcome of each seed, in their order."""
    by_stage, outcomes = defaultdict(list), {}
    for seed in seeds:
        by_stage[case_of(seed).stage].append(seed)
    # A fork would share the caller's connections to the database.
    with ProcessPoolExecutor(at_once, get_context("spawn")) as pool:
        for some in pool.map(_play_stage, by_stage, by_stage.values()):
            outcomes.update(some)
    return dict(sorted(outcomes.items()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="that of the first run")
    parser.add_argument("--at-once", type=int, default=2, help="services side by side")
    options = parser.parse_args()
    outcomes = play(range(options.seed, options.seed + options.runs), options.at_once)
    failed = [
        seed
        for seed, outcome in outcomes.items()
        if outcome.verdict != "exact" or outcome.longest_stall > MOST_STALL_SECONDS
    ]
    print(f"These seeds were inexact or stalled: {failed}" if failed else "Every run was exact.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
