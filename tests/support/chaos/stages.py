"""The set-ups in which jobs are disturbed, and the faults that each of them can have."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from itertools import count
from random import Random
from typing import Any, NamedTuple, Self
from unittest.mock import patch

import plywave

from support.chaos import faults
from support.chaos.trials import WORK, EmbeddedTrial, MissedError, Outcome, ServiceTrial, answer_of
from support.servers import PostgreSQL, Redis, short_folder, small_disk
from support.service import Service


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
    faults.spoil_the_cache,
    faults.kill_the_scheduler_and_all_workers,
    faults.kill_the_scheduler_and_damage_a_key,
    faults.kill_the_scheduler_and_restore_a_snapshot,
    faults.freeze_the_scheduler_and_a_worker,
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

    def __init__(self, name: str, with_small_disk: bool = True, forks: bool = False) -> None:
        self._name, self._with_small_disk, self._forks = name, with_small_disk, forks
        self._service: Service | None = None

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
                service = Service(folder, redis, server, settings=more, forks=self._forks)
                self._service = stack.enter_context(service)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def disturb(self, case: Case, seed: int) -> Outcome:
        """A run that the fault misses does not count, and is drawn again."""
        for draw in count():
            random = Random(f"{seed}/{draw}")
            name = list(WORK)[(seed + seed // len(CASES) + draw // 3) % len(WORK)]
            arguments = random, name, _undisturbed(name)
            try:
                if self._service:
                    return ServiceTrial(*arguments).run(case.fault, self._service)
                return EmbeddedTrial(*arguments).run(case.fault, case.stage)
            except MissedError:
                if draw > 50:
                    raise
        raise AssertionError


@cache
def _undisturbed(name: str) -> dict[str, object]:
    """The right answer to a job of WORK, which is the same on every stage."""
    puzzle, options = WORK[name]
    search: Any = plywave.explore if options.get("explore") else plywave.solve
    plain = {key: options[key] for key in options.keys() - {"explore", "seen", "memory"}}
    return answer_of(search(puzzle, engine="local", fresh=True, **plain))
