"""How soon a service goes on when its connections go silent, or its Redis fails over."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import plywave

from bench import Bench, check_levels
from relay import Relay, through
from rig import Rig
from servers import PostgreSQL, Redis, free_port, short_folder, wait_for


@contextmanager
def relayed_service(
    folder: Path, postgresql: PostgreSQL, workers: int
) -> Iterator[tuple[Rig, str, dict[str, Callable[[], None]]]]:
    """A service with a standby, behind relays; its URL; and the faults that can befall it."""
    with ExitStack() as stack:
        ports = [str(free_port()), str(free_port())]
        listening = [["--bind", "127.0.0.1", "--port", port] for port in ports]
        pair = [stack.enter_context(Redis(options=options)) for options in listening]
        to_redis = stack.enter_context(Relay(pair[0].socket))
        to_sql, database = (
            stack.enter_context(Relay.to_postgresql(postgresql)),
            postgresql.new_database(),
        )
        urls = {
            "PLYWAVE_REDIS_URL": f"redis://127.0.0.1:{to_redis.port}",
            "PLYWAVE_DATABASE_URL": through(to_sql.port, database),
        }
        rig = stack.enter_context(Rig(folder, pair[0], workers=workers, settings=urls))
        rig.start_scheduler()
        url = rig.start_web()
        os.environ["PLYWAVE_DATABASE_URL"] = database  # only the service is to meet the faults

        def silence_both() -> None:
            to_sql.silence()
            to_redis.silence()

        def fail_over() -> None:
            pair[1].client.replicaof("NO", "ONE")
            pair[0].client.replicaof("127.0.0.1", ports[1])
            to_redis.target = pair[1].socket
            pair.reverse()
            ports.reverse()

        yield (
            rig,
            url,
            {
                "PostgreSQL goes silent": to_sql.silence,
                "Redis goes silent": to_redis.silence,
                "both go silent": silence_both,
                "Redis fails over": fail_over,
            },
        )


def outages(bench: Bench) -> None:
    folder = short_folder()
    with PostgreSQL() as server, relayed_service(folder, server, workers=2) as (rig, _, faults):
        for name, fault in faults.items():
            stall = max(_longest_stall(rig, fault) for _ in range(bench.rounds))
            bench.at_most(f"{name}: the longest wait for a commit", 20, stall, " s")
    shutil.rmtree(folder)


def _longest_stall(rig: Rig, fault: Callable[[], None]) -> float:
    job = plywave.submit("pancake:11", explore=True, fresh=True)
    wait_for(lambda: rig.events(job=job.id, event="committed", cost=6))
    struck_at = time.time()
    fault()
    check_levels("pancake:11", [level.states for level in plywave.watch(job.id).levels])
    commits = (event["time"] for event in rig.events(job=job.id, event="committed"))
    times = (datetime.fromisoformat(text).timestamp() for text in commits)
    return max(b - a for a, b in pairwise([struck_at, *(t for t in times if t > struck_at)]))
