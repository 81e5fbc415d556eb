"""A real worker process, with fakeredis as its broker and store. It needs no redis-server."""

import os
import subprocess
import threading
from contextlib import closing

import pytest
from fakeredis import TcpFakeServer

from plywave.scheduler.engines.celery_engine import CeleryEngine
from plywave.store.backends.redis_address import RedisAddress
from plywave.worker.cluster.servers import Servers

from support import known
from support.executable import PLYWAVE
from support.harness import assert_matches_reference, run_job


@pytest.fixture(scope="module")
def engine():
    with TcpFakeServer(("127.0.0.1", 0)) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"redis://127.0.0.1:{server.server_address[1]}"
        command = [PLYWAVE, "worker", "--concurrency", "1"]
        with subprocess.Popen(command, env=os.environ | {"PLYWAVE_REDIS_URL": url}) as worker:

            def check():
                assert worker.poll() is None

            try:
                with closing(CeleryEngine(Servers(RedisAddress(url)), check)) as engine:
                    yield engine
            finally:
                worker.kill()
                server.shutdown()


@pytest.mark.parametrize("seen", ["set", "packed"])
def test_both_defining_puzzles(engine, seen):
    job = run_job("klotski", engine, seen=seen)
    assert (job.engine, job.seen) == ("celery", seen)
    figures = (job.cost, job.goal_positions, job.solution_count, job.states)
    assert figures == known.KLOTSKI_ANSWERS["klotski", "step"]
    assert_matches_reference(run_job("zurg", engine, "all", 65, seen), known.ZURG)
