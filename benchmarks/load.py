"""The server under load: a crowd that watches a large job, and one that asks slow questions."""

import asyncio
import socket
import sys
import time
from contextlib import ExitStack
from statistics import median, quantiles

import httpx
import psutil

import plywave

from bench import FAR_GOALS, Bench, check_levels
from scale import cpu_seconds, running_service
from support.servers import TOKEN, bearer

WATCHERS = 200
SLOW_REQUESTS = 45
_STATUS_SECONDS = 0.1


def _request(path: str, connection: str) -> bytes:
    headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nConnection: {connection}"
    return f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode()


async def _watch(port: int, job_id: int) -> bytes:
    """On bare sockets, since the crowd shares the job's two cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(_request(f"/api/jobs/{job_id}/events", "close"))
    heard = await reader.read()
    writer.close()
    return heard


async def _crowd(port: int, job_id: int) -> tuple[list[bytes], list[float]]:
    watchers, waits = asyncio.gather(*(_watch(port, job_id) for _ in range(WATCHERS))), []
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while not watchers.done():
        began = time.perf_counter()
        writer.write(_request(f"/api/jobs/{job_id}", "keep-alive"))
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            sys.exit(f"WRONG status: {head!r}")
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(_STATUS_SECONDS)
    writer.close()
    return await watchers, waits


def load(bench: Bench) -> None:
    seconds: dict[bool, list[float]] = {False: [], True: []}
    waits, shares = [], []
    with running_service(is_sorted=True) as service:  # so that the job lasts a while
        port = int(service.start_web().rpartition(":")[2])
        plywave.solve(FAR_GOALS["tiles:4x3"], strategy="bfs", max_states=10**7)  # to warm up
        for is_watched in [False, True] * bench.rounds:
            job = plywave.submit(FAR_GOALS["tiles:4x3"], strategy="bfs", fresh=True)
            before = cpu_seconds([service.webs[0].pid])
            heard, its_waits = asyncio.run(_crowd(port, job.id)) if is_watched else ([], [])
            while not (job := plywave.get_job(job.id)).finished_at:
                time.sleep(1)
            check_levels("tiles:4x3", [level.states for level in job.levels], whole=False)
            if any(one.count(b"event: level") != len(job.levels) for one in heard):
                sys.exit("WRONG: a watcher missed a level, or heard one twice")
            seconds[is_watched].append((job.finished_at - job.created_at).total_seconds())
            waits += its_waits
            cores = seconds[is_watched][-1] * (psutil.cpu_count() or 1)
            shares += [(cpu_seconds([service.webs[0].pid]) - before) / cores] * is_watched
    alone, watched = (median(times) for times in seconds.values())
    slow = 1000 * quantiles(waits, n=20)[-1]
    bench.at_most(f"{WATCHERS} watchers: status, at the 95th percentile", 100, slow, " ms")
    what = f"{WATCHERS} watchers: the slowing of a job of {alone:.0f} s"
    bench.at_most(what, 10, 100 * (watched / alone - 1), "%")
    bench.at_most(f"{WATCHERS} watchers: the server's share of the CPU", 10, 100 * max(shares), "%")


def slow_requests(bench: Bench) -> None:
    """hanoi:3x14 has a solution of 16,383 moves."""
    with (
        running_service() as service,
        httpx.Client(base_url=service.start_web(), headers=bearer(), trust_env=False) as web,
    ):

        def seconds_for(path: str) -> float:
            return web.get(path, timeout=60).raise_for_status().elapsed.total_seconds()

        long, short = (plywave.solve(name, engine="local") for name in ("hanoi:3x14", "zurg"))
        with ExitStack() as crowd:
            for path in [f"/api/jobs/{long.id}", f"/api/jobs/{long.id}/solutions"] * SLOW_REQUESTS:
                client = socket.create_connection((web.base_url.host, web.base_url.port))
                crowd.enter_context(client).sendall(_request(path, "close"))
            health = max(seconds_for("/healthz") for _ in range(20))
            other = seconds_for(f"/api/jobs/{short.id}")
        time.sleep(0.5)
        before = cpu_seconds([service.webs[0].pid])
        time.sleep(2)
        idle = (cpu_seconds([service.webs[0].pid]) - before) / 2
        statuses = [seconds_for(f"/api/jobs/{long.id}") for _ in range(4)]
        walk = seconds_for(f"/api/jobs/{long.id}/solutions")
    bench.at_most("Behind slow requests: the slowest /healthz", 1, health, " s")
    bench.at_most("Behind slow requests: another job's status", 1, other, " s")
    bench.at_most("Once their clients have left: the server's use of a core", 5, 100 * idle, "%")
    bench.at_least("A status's speed beside a walk's", 10, walk / median(statuses[1:]))
