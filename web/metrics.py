"""The figures that Prometheus collects."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plywave.common.progress import Bottleneck
from plywave.common.status import STATUSES
from plywave.db.errors import DatabaseError
from plywave.db.jobs import Jobs
from plywave.db.listing import JobFilter
from plywave.web.health import Health


class ServiceFigures(Collector):
    """The service's figures, for one scrape."""

    def __init__(self, health: Health, jobs: Jobs, watchers: int) -> None:
        self._health, self._jobs, self._watchers = health, jobs, watchers

    def collect(self) -> Iterator[GaugeMetricFamily]:
        parts, workers = self._health
        is_up = {part: state == "ok" for part, state in parts.items()}
        yield _by("part", "up", "1 if the part works.", is_up)
        yield _one("workers", "Living workers.", len(workers))
        yield _one("workers_busy", "Workers' worth of time in use.", sum(w.busy for w in workers))
        yield _one("states_per_second", "Written by all workers.", sum(w.rate for w in workers))
        yield _one("watchers", "Open event streams.", self._watchers)
        with suppress(DatabaseError):
            yield _by("status", "jobs", "Stored jobs.", self._jobs.count_by_status(STATUSES))
            running = self._jobs.matching(JobFilter(status=("running",)))
            reports = [job.progress for job in running if job.progress]
            memory = sum(report.memory for report in reports)
            yield _one("state_bytes", "What the states of running jobs take.", memory)
            waits = Counter(report.waiting_for for report in reports)
            by_part = {part: waits[part] for part in get_args(Bottleneck)}
            yield _by(
                "part", "jobs_waiting_for", "Running jobs that this holds back most.", by_part
            )


class Timing:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "plywave_http_request_seconds",
            "Until an answer begins.",
            ["route", "status"],
            registry=registry,
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("endpoint"), "__name__", "other")
                self._seconds.labels(route, message["status"]).observe(time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, send_timed)


def _one(name: str, about: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"plywave_{name}", about, value)


def _by(label: str, name: str, about: str, values: Mapping[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"plywave_{name}", about, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
