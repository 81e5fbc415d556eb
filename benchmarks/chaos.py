"""Disturb many jobs, and hold each one's answer against an undisturbed run's.

A run's seed fixes its fault, its puzzle and the point in the job at which the fault strikes.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor

from support.chaos.stages import CASES, Stage
from support.chaos.trials import Outcome

MOST_STALL_SECONDS = 15


def _play(stage_name: str, seeds: list[int]) -> list[tuple[int, Outcome]]:
    played = []
    with Stage(stage_name) as stage:
        for seed in seeds:
            outcome = stage.disturb(case := CASES[seed % len(CASES)], seed)
            print(f"seed {seed}, {case}: {outcome}", file=sys.stderr, flush=True)
            played.append((seed, outcome))
    return played


def _table(played: Iterable[tuple[int, Outcome]]) -> Iterator[str]:
    by_fault = defaultdict(list)
    for seed, outcome in sorted(played, key=lambda pair: pair[0]):
        by_fault[CASES[seed % len(CASES)].fault.__name__.replace("_", " ")].append(outcome)
    by_fault["all"] = [outcome for outcomes in by_fault.values() for outcome in outcomes]
    yield "| Fault | Runs | Exact | Struck in the backward pass | Longest stall |"
    yield "|---|--:|--:|--:|--:|"
    for fault, outcomes in by_fault.items():
        exact = sum(outcome.verdict == "exact" for outcome in outcomes)
        backward = sum(outcome.in_backward_pass for outcome in outcomes)
        stall = max(outcome.longest_stall for outcome in outcomes)
        stalled = f"{stall:.1f} s" if stall else ""
        yield f"| {fault} | {len(outcomes)} | {exact} | {backward} | {stalled} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="that of the first run")
    parser.add_argument("--at-once", type=int, default=2, help="services side by side")
    options = parser.parse_args()
    by_stage = defaultdict(list)
    for seed in range(options.seed, options.seed + options.runs):
        by_stage[CASES[seed % len(CASES)].stage].append(seed)
    with ProcessPoolExecutor(options.at_once) as pool:
        played = [one for many in pool.map(_play, by_stage, by_stage.values()) for one in many]
    print(*_table(played), sep="\n")
    works = Counter(outcome.work for _, outcome in played)
    print("\nRuns by job:", "; ".join(f"{name} {runs}" for name, runs in works.items()))
    return any(o.verdict != "exact" or o.longest_stall > MOST_STALL_SECONDS for _, o in played)


if __name__ == "__main__":
    sys.exit(main())
