"""Disturb many jobs, and hold each one's answer against an undisturbed run's.

A run's seed fixes its fault, its puzzle and the point in the job at which the fault strikes.
"""

import argparse
import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import count
from random import Random
from typing import Any, NamedTuple, Self
from unittest.mock import patch

import plywave

import faults
from rig import Rig
from servers import PostgreSQL, Redis, short_folder, small_disk
from trials import WORK, EmbeddedTrial, MissedError, Outcome, ServiceTrial, answer_of

MOST_STALL_SECONDS = 15


class Case(NamedTuple):
    fault: Callable[[Any], Any]
    stage: str  # a service's database, or "archive" for one with that and a shard; or an engine

    def __str__(self) -> str:
        return f"{self.fault.__name__.replace('_', ' ')} ({self.stage})"


_ON_ANY_SERVICE = [
    faults.kill_a_worker,
    faults.kill_all_workers,
    faults.kill_the_scheduler,
    faults.freeze_a_worker,
    faults.freeze_the_scheduler,
    faults.restart_redis_empty,
    faults.flush_redis,
    faults.restore_an_older_snapshot,
    faults.evict_a_key,
    faults.damage_a_key,
    faults.fill_redis,
]
_ON_EMBEDDED = [faults.ctrl_c_and_resume, faults.kill_and_resume, faults.fill_its_disk]
CASES = [
    *(Case(f, "sqlite") for f in [*_ON_ANY_SERVICE, faults.lock_sqlite, faults.fill_the_disk]),
    *(Case(f, "postgresql") for f in [*_ON_ANY_SERVICE, faults.restart_postgresql]),
    *(Case(f, "archive") for f in _ON_ANY_SERVICE),
    *(Case(f, engine) for engine in ("local", "celery") for f in _ON_EMBEDDED),
]


class Stage:
    """Where trials run, one after another. A service is kept from each to the next."""

    def __init__(self, name: str, with_small_disk: bool = True) -> None:
        self._name, self._with_small_disk = name, with_small_disk
        self._rig: Rig | None = None
        self._undisturbed = cache(self._run_undisturbed)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = short_folder()
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            (home := folder / "home").mkdir()
            if self._with_small_disk:
                stack.enter_context(small_disk(home, 400))
            if self._name in ("local", "celery"):
                alone = dict.fromkeys(("PLYWAVE_DATABASE_URL", "PLYWAVE_REDIS_URL"), "")
                stack.enter_context(patch.dict(os.environ, alone | {"PLYWAVE_HOME": str(home)}))
            else:
                server = stack.enter_context(PostgreSQL()) if self._name == "postgresql" else None
                more = {}
                if self._name == "archive":
                    more["PLYWAVE_ARCHIVE_URL"] = str(folder / "archive")
                    more["PLYWAVE_REDIS_SHARDS"] = stack.enter_context(Redis()).url
                redis = stack.enter_context(Redis())
                self._rig = stack.enter_context(Rig(folder, redis, server, settings=more))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def disturb(self, case: Case, seed: int) -> Outcome:
        """A run that the fault misses does not count, and is drawn again."""
        for draw in count():
            random = Random(f"{seed}/{draw}")
            name = list(WORK)[(seed + seed // len(CASES) + draw // 3) % len(WORK)]
            arguments = random, name, self._undisturbed(name)
            try:
                if self._rig:
                    return ServiceTrial(*arguments).run(case.fault, self._rig)
                return EmbeddedTrial(*arguments).run(case.fault, case.stage)
            except MissedError:
                if draw > 50:
                    raise
        raise AssertionError

    def _run_undisturbed(self, name: str) -> dict[str, object]:
        puzzle, options = WORK[name]
        search: Any = plywave.explore if options.get("explore") else plywave.solve
        plain = {key: options[key] for key in options.keys() - {"explore", "seen", "memory"}}
        return answer_of(search(puzzle, engine="local", fresh=True, **plain))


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
