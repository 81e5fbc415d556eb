"""A scheduler and workers that share no folder, with only slow TCP links to the servers."""

import shutil
from contextlib import ExitStack
from functools import partial

import httpx
import pytest

import plywave

from support.harness import sizes
from support.published import LEVELS
from support.relay import Relay, through
from support.servers import bearer, wait_for
from support.service import Service

pytestmark = pytest.mark.long

DELAY = 0.002
FOLDERS = ("HOME", "TMPDIR", "PLYWAVE_HOME", "PLYWAVE_WORKER_CACHE")


class Host:
    def __init__(self, stack, service, name, *arguments, database="nowhere", bytes_a_second=None):
        (folder := service.folder / name).mkdir()
        self.folder, self._service = folder, service
        self.link = stack.enter_context(Relay(service.redis.socket, bytes_a_second, DELAY))
        settings = dict.fromkeys(FOLDERS, str(folder)) | {"PLYWAVE_DATABASE_URL": database}
        settings["PLYWAVE_REDIS_URL"] = f"redis://127.0.0.1:{self.link.port}"
        self.process = service.start(*arguments, settings=settings, cwd=folder)

    def sweeps(self):
        done = self._service.events(pid=self.process.pid, event="task done")
        return [event for event in done if event["task"].startswith("sweep")]


def test_workers_join_are_cut_off_and_come_back(tmp_path, redis, postgresql, cli):
    with ExitStack() as stack:
        service = stack.enter_context(Service(tmp_path, redis, postgresql, workers=0, forks=True))
        url = service.start_web()
        service.schedulers[0].terminate()
        to_sql = stack.enter_context(Relay.to_postgresql(postgresql, DELAY))
        database = through(to_sql.port, service.settings["PLYWAVE_DATABASE_URL"])
        Host(stack, service, "scheduler", "scheduler", database=database)
        worker = partial(Host, stack, service, bytes_a_second=8e6)
        first = worker("first", "worker", "--concurrency", "1")
        job = plywave.submit("pancake:11", explore=True, memory="128M")

        wait_for(lambda: first.sweeps()[1:])
        first.link.cut()
        second = worker("second", "worker", "--concurrency", "1")
        wait_for(lambda: second.sweeps())
        second.link.cut()
        wait_for(lambda: "for the workers; more of them" in cli("status", job.id).out)
        metrics = httpx.get(f"{url}/metrics", headers=bearer(), trust_env=False).text
        assert 'plywave_jobs_waiting_for{part="redis"}' in metrics

        for copies in first.folder.glob("blobs-*"):
            shutil.rmtree(copies)
        first.link.is_cut = False
        job = wait_for(lambda: (now := plywave.get_job(job.id)).finished_at and now, 120)
        assert (job.status, sizes(job)) == ("done", LEVELS["pancake:11"])
        assert not service.events(event="states were lost")
