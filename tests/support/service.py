"""A service made of separate processes, each of which can be killed, frozen or replaced."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import plywave

from support.executable import PLYWAVE, with_ctrl_c
from support.forked import ForkedCommand
from support.servers import TOKEN, PostgreSQL, Redis, answers_http, free_port, wait_for

Process = subprocess.Popen[bytes] | ForkedCommand


class Service:
    """While it is entered, this process's own plywave uses the service too."""

    def __init__(
        self,
        folder: Path,
        redis: Redis,
        postgresql: PostgreSQL | None = None,
        workers: int = 2,
        settings: Mapping[str, str] = {},
        command: Sequence[str] = (PLYWAVE,),
        forks: bool = False,
    ) -> None:
        """With `forks`, its processes start sooner than by `command`; see forked.py."""
        self.folder, self.redis, self.postgresql = folder, redis, postgresql
        self.home, self.log_file = folder / "home", folder / "log"
        self.settings = {
            "PLYWAVE_HOME": str(self.home),
            "PLYWAVE_REDIS_URL": redis.url,
            "PLYWAVE_DATABASE_URL": postgresql.new_database() if postgresql else "",
            "PLYWAVE_WORKER_CACHE": str(folder / "cache"),
            **settings,
        }
        self.size, self._command, self._forks = workers, command, forks
        self._started: dict[Process, str] = {}
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._stack.enter_context(patch.dict(os.environ, self.settings))
        self._stack.callback(lambda: self.kill(*self._started))
        try:
            self.make_whole()
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def workers(self) -> list[Process]:
        return self._living("worker")

    @property
    def schedulers(self) -> list[Process]:
        """The oldest first."""
        return self._living("scheduler")

    @property
    def webs(self) -> list[Process]:
        return self._living("serve")

    def start(
        self, *arguments: str, settings: Mapping[str, str] = {}, cwd: Path | None = None
    ) -> Process:
        process: Process
        environment = os.environ | dict(settings)
        with self.log_file.open("ab") as log:
            if self._forks:
                process = ForkedCommand(arguments, environment, cwd or Path.cwd(), self.log_file)
            else:
                process = subprocess.Popen(
                    [*self._command, *arguments],
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=environment,
                    cwd=cwd,
                    preexec_fn=with_ctrl_c,
                )
        self._started[process] = arguments[0]
        return process

    def start_worker(self) -> Process:
        # A worker has neither the database nor the home.
        nowhere = {"PLYWAVE_DATABASE_URL": "nowhere", "PLYWAVE_HOME": os.devnull}
        return self.start("worker", "--concurrency", "1", settings=nowhere)

    def start_scheduler(self) -> Process:
        """Returns once it leads or stands by."""
        process = self.start("scheduler")
        wait_for(lambda: self.events(pid=process.pid)[1:])
        return process

    def start_web(self, settings: Mapping[str, str] = {}) -> str:
        """Returns its URL, once it answers."""
        port = free_port()
        self.start("serve", "--port", str(port), settings={"PLYWAVE_TOKEN": TOKEN, **settings})
        wait_for(lambda: answers_http(port, "/"))
        return f"http://127.0.0.1:{port}"

    def make_whole(self) -> None:
        """One scheduler and all the workers."""
        for spare in self.schedulers[1:]:
            spare.terminate()
            spare.wait()
        for _ in range(self.size - len(self.workers)):
            self.start_worker()
        if not self.schedulers:
            self.start_scheduler()
        wait_for(lambda: self._signed_in() >= {worker.pid for worker in self.workers})

    def kill(self, *processes: Process) -> None:
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()

    def events(self, **facts: object) -> list[dict[str, Any]]:
        """The log lines that have these facts."""
        needles = [json.dumps({name: value})[1:-1] for name, value in facts.items()]
        lines = self.log_file.read_text().split("\n")[:-1]
        found = (json.loads(line) for line in lines if all(needle in line for needle in needles))
        return [event for event in found if facts.items() <= event.items()]

    def job_keys(self) -> list[bytes]:
        return list(self.redis.client.scan_iter("*job:*", count=10_000))

    def _living(self, command: str) -> list[Process]:
        return [p for p, name in self._started.items() if name == command and p.poll() is None]

    def _signed_in(self) -> set[int]:
        return {int(worker.name.rpartition(":")[2]) for worker in plywave.list_workers()}
