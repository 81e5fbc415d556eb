"""How soon a service goes on when its connections go silent, or its Redis fails over."""

import shutil
import time
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise

import plywave

from harness import Bench, Section, check_levels
from results import Figures
from support.outages import relayed_service
from support.servers import PostgreSQL, short_folder, wait_for
from support.service import Service
from tables import seconds, table

_TEXT = """
A service with a standby and two workers reaches Redis and PostgreSQL through relays, and explores
pancake:11. A connection *goes silent* when it stays open and passes nothing on. Redis *fails over*
when it is demoted, and its name leads to another primary. Each figure is the longest wait for a
commit after the fault, in any round.

$stalls
"""


def _longest_stall(service: Service, fault: Callable[[], None]) -> float:
    job = plywave.submit("pancake:11", explore=True, fresh=True)
    wait_for(lambda: service.events(job=job.id, event="committed", cost=6))
    struck_at = time.time()
    fault()
    check_levels("pancake:11", [level.states for level in plywave.watch(job.id).levels])
    commits = (event["time"] for event in service.events(job=job.id, event="committed"))
    times = (datetime.fromisoformat(text).timestamp() for text in commits)
    return max(b - a for a, b in pairwise([struck_at, *(t for t in times if t > struck_at)]))


def _measure(bench: Bench) -> Figures:
    folder, rows = short_folder(), []
    with PostgreSQL() as server, relayed_service(folder, server, workers=2) as (service, _, faults):
        for name, fault in faults.items():
            stall = max(_longest_stall(service, fault) for _ in range(bench.rounds))
            bench.at_most(f"{name}: the longest wait for a commit", 20, stall, " s")
            rows.append([name[0].upper() + name[1:], seconds(stall)])
    shutil.rmtree(folder)
    return Figures({"stalls": table(["Fault", "Longest wait"], rows)})


SECTION = Section("outages", "Outages", 50, _TEXT, _measure)
