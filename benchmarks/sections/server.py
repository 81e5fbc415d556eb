"""A running service: how soon it answers, with a crowd that watches or asks slow questions."""

import asyncio
import socket
import time
from contextlib import ExitStack
from statistics import median, quantiles

import httpx
import psutil

import plywave

from harness import FAR_GOALS, Bench, Section, check, check_levels
from results import Figures
from services import running_service
from support.servers import TOKEN, bearer, wait_for
from tables import facts, milliseconds, percent, seconds, times
from time_and_memory import cpu_seconds

_TEXT = """
A service has two workers, and its clients share the same cores.

$latency

The service solves tiles:4x3 on sorted runs, alone and watched in turns. 200 clients then stream its
events, and another asks for its status ten times a second. The difference in the job's time
includes the machine's noise; the server's share is the steadier figure.

$watched

90 clients ask at once for the status or the solutions of hanoi:3x14, whose solution has 16,383
moves, and then leave.

$slow
"""
_WATCHERS, _SLOW_PAIRS, _STATUS_SECONDS = 200, 45, 0.1


def _klotski_seconds() -> float:
    began = time.perf_counter()
    job = plywave.solve("klotski", fresh=True)
    taken = time.perf_counter() - began
    check(job.service and job.solution_count == 274176000, f"Klotski on a service: {job}")
    time.sleep(0.13)  # out of step with any polling
    return taken


def _latency(bench: Bench) -> str:
    with running_service():
        warm = median([_klotski_seconds() for _ in range(4 + 15 * bench.rounds)][4:])
        huge = plywave.submit("pancake:13", explore=True)
        wait_for(lambda: plywave.get_job(huge.id).states > 2 * 10**8)
        behind = max(_klotski_seconds() for _ in range(5))
    bench.at_most("Klotski on a service, submit to answer", 150, 1000 * warm, " ms")
    bench.at_most("The same behind pancake:13, at worst", 5, behind, " s")
    return facts(
        {
            "Klotski, from submitting to the answer": milliseconds(warm),
            "The same while pancake:13 is explored, the slowest of 5": seconds(behind),
        }
    )


def _request(path: str, connection: str) -> bytes:
    headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nConnection: {connection}"
    return f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode()


async def _watch(port: int, job_id: int) -> bytes:
    """Hear a job's events on a bare socket, since the crowd shares the job's two cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(_request(f"/api/jobs/{job_id}/events", "close"))
    heard = await reader.read()
    writer.close()
    return heard


async def _crowd(port: int, job_id: int) -> tuple[list[bytes], list[float]]:
    watchers, waits = asyncio.gather(*(_watch(port, job_id) for _ in range(_WATCHERS))), []
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while not watchers.done():
        began = time.perf_counter()
        writer.write(_request(f"/api/jobs/{job_id}", "keep-alive"))
        head = await reader.readuntil(b"\r\n\r\n")
        check(head.startswith(b"HTTP/1.1 200"), f"the status of a job: {head!r}")
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(_STATUS_SECONDS)
    writer.close()
    return await watchers, waits


def _watched(bench: Bench) -> str:
    taken: dict[bool, list[float]] = {False: [], True: []}
    waits, shares = [], []
    with running_service(is_sorted=True) as service:  # so that the job lasts a while
        port = int(service.start_web().rpartition(":")[2])
        plywave.solve(FAR_GOALS["tiles:4x3"], strategy="bfs", max_states=10**7)  # to warm up
        for is_watched in [False, True] * bench.rounds:
            job = plywave.submit(FAR_GOALS["tiles:4x3"], strategy="bfs", fresh=True)
            before = cpu_seconds(service.webs[0].pid)
            heard, its_waits = asyncio.run(_crowd(port, job.id)) if is_watched else ([], [])
            while not (job := plywave.get_job(job.id)).finished_at:
                time.sleep(1)
            check_levels("tiles:4x3", [level.states for level in job.levels], whole=False)
            counts = {one.count(b"event: level") for one in heard}
            check(counts <= {len(job.levels)}, "a watcher missed a level, or heard one twice")
            taken[is_watched].append((job.finished_at - job.created_at).total_seconds())
            waits += its_waits
            cores = taken[is_watched][-1] * (psutil.cpu_count() or 1)
            shares += [(cpu_seconds(service.webs[0].pid) - before) / cores] * is_watched
    alone, watched = map(median, taken.values())
    slow = quantiles(waits, n=20)[-1]
    bench.at_most("Watched: status, at the 95th percentile", 100, 1000 * slow, " ms")
    bench.at_most("Watched: the job's slowing", 10, 100 * (watched / alone - 1), "%")
    bench.at_most("Watched: the server's share of the CPU", 10, 100 * max(shares), "%")
    return facts(
        {
            "The job alone": seconds(alone),
            "The job watched": seconds(watched),
            "Status, at the 95th percentile": milliseconds(slow),
            "The server's share of all cores": percent(max(shares)),
        }
    )


def _slow_requests(bench: Bench) -> str:
    with (
        running_service() as service,
        httpx.Client(base_url=service.start_web(), headers=bearer(), trust_env=False) as web,
    ):

        def seconds_for(path: str) -> float:
            return web.get(path, timeout=60).raise_for_status().elapsed.total_seconds()

        long, short = (plywave.solve(name, engine="local") for name in ("hanoi:3x14", "zurg"))
        with ExitStack() as crowd:
            for path in [f"/api/jobs/{long.id}", f"/api/jobs/{long.id}/solutions"] * _SLOW_PAIRS:
                client = socket.create_connection((web.base_url.host, web.base_url.port))
                crowd.enter_context(client).sendall(_request(path, "close"))
            health = max(seconds_for("/healthz") for _ in range(20))
            other = seconds_for(f"/api/jobs/{short.id}")
        time.sleep(0.5)
        before = cpu_seconds(service.webs[0].pid)
        time.sleep(2)
        idle = (cpu_seconds(service.webs[0].pid) - before) / 2
        statuses = [seconds_for(f"/api/jobs/{long.id}") for _ in range(4)]
        lead = seconds_for(f"/api/jobs/{long.id}/solutions") / median(statuses[1:])
    bench.at_most("Behind slow requests: the slowest /healthz", 1, health, " s")
    bench.at_most("Behind slow requests: another job's status", 1, other, " s")
    bench.at_most("Once their clients have left: the server's use of a core", 5, 100 * idle, "%")
    bench.at_least("A status's speed beside a walk's", 10, lead)
    return facts(
        {
            "The slowest of 20 `/healthz`": seconds(health),
            "Another job's status": seconds(other),
            "The server's use of a core, once they have left": percent(idle),
            "The speed of that job's status, beside a walk of its solution": times(lead),
        }
    )


def _measure(bench: Bench) -> Figures:
    return Figures(
        {"latency": _latency(bench), "watched": _watched(bench), "slow": _slow_requests(bench)}
    )


SECTION = Section("server", "A service under load", 80, _TEXT, _measure)
