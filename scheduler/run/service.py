"""The scheduler of a service: stand by, take the lead, and run the queue."""

import logging
import time
from contextlib import closing, suppress
from typing import NoReturn

from plywave.common.version import worker_version
from plywave.db.database import Database
from plywave.db.errors import DatabaseError, DatabaseUnavailableError, SupersededError
from plywave.db.leadership import Leadership, check_rights, new_owner
from plywave.scheduler.engines.celery_engine import CeleryEngine
from plywave.scheduler.run.driver import RETRY_SECONDS, Driver
from plywave.scheduler.run.garbage import GarbageCollector
from plywave.scheduler.run.sql_recorder import SqlRecorder, progress_of
from plywave.store.errors import StoreError
from plywave.worker.cluster.servers import Servers

log = logging.getLogger(__name__)

MAX_RUNNING = 64
_QUEUE_SECONDS = 0.5
_LONG_QUEUE_SECONDS = 0.1
_RENEW_SECONDS = 1.0
_STANDBY_SECONDS = 0.5
_CHECK_SECONDS = 10.0
_SPILL_BYTES = 2**22  # enough for workers to be heard again; they spill the rest


def serve(database: Database, servers: Servers) -> NoReturn:
    """Be a scheduler until Ctrl-C or a permanent fault, and then give up the lead at once."""
    with (
        closing(Database(database.url, waits_briefly=True)) as own,
        closing(CeleryEngine(servers)) as engine,
    ):
        Service(own, engine).run()


class Service:
    def __init__(self, database: Database, engine: CeleryEngine) -> None:
        self._database, self._engine, self._name = database, engine, new_owner()
        self._leadership = Leadership(database, self._name)
        self._garbage = GarbageCollector(engine.stores, database)
        self._driver = Driver(engine)
        self._leads: bool | None = None
        self._checked_at = self._renewed_at = self._queue_due_at = -float("inf")

    def run(self) -> NoReturn:
        log.info("scheduler started", extra={"scheduler": self._name, "version": worker_version()})
        complaint = None
        try:
            while True:
                try:
                    self._turn()
                    complaint = None
                except SupersededError:
                    log.warning("another scheduler has taken over")
                    self._driver.keep_only(())
                    self._leads = None
                except DatabaseUnavailableError as error:
                    if str(error) != complaint:
                        log.error("jobs must wait", extra={"cause": (complaint := str(error))})
                    time.sleep(RETRY_SECONDS)
        finally:
            with suppress(DatabaseError, SupersededError):
                self._leadership.give_up()

    def _turn(self) -> None:
        if time.monotonic() > self._checked_at + _CHECK_SECONDS:
            check_rights(self._database)  # so that we end, and health checks show it
            self._checked_at = time.monotonic()
        if not self._leads:
            self._stand_by()
            return
        # First of all, so that a scheduler that wakes from a freeze learns that it is deposed.
        if time.monotonic() > self._renewed_at + _RENEW_SECONDS:
            self._leadership.renew(progress_of(self._driver.recorders))
            self._renewed_at = time.monotonic()
            self._keep_house()
        if self._engine.nudged or time.monotonic() > self._queue_due_at:
            self._engine.nudged = False
            self._follow_the_queue()
        self._driver.turn()

    def _stand_by(self) -> None:
        leads = self._leadership.take()
        if leads != self._leads:
            log.info("leading" if leads else "standing by", extra={"scheduler": self._name})
        self._leads = leads
        if leads:
            self._engine.reconnect()  # its connections have lain idle, and may be dead
        else:
            time.sleep(_STANDBY_SECONDS)

    def _follow_the_queue(self) -> None:
        line = self._leadership.first_in_line(MAX_RUNNING)
        self._driver.keep_only({job for job, owner in line.items() if owner == self._name})
        running = self._driver.job_ids
        if waiting := [job for job in line if job not in running]:
            for ownership in self._leadership.acquire(waiting):
                self._driver.start(SqlRecorder(ownership, self._engine))
        pause = _LONG_QUEUE_SECONDS if len(line) == MAX_RUNNING else _QUEUE_SECONDS
        self._queue_due_at = time.monotonic() + pause

    def _keep_house(self) -> None:
        if self._driver.in_trouble and not self._driver.is_full:
            return  # Redis may not answer, and each try would cost its timeout
        with suppress(StoreError):
            self._garbage.step(self._driver.tokens)
            if self._driver.is_full and self._driver.job_ids:
                self._make_room()

    def _make_room(self) -> None:
        if self._engine.stores.archive:  # it can take all but the seen sets
            for token in self._driver.tokens:
                self._engine.stores.of(token).spill(_SPILL_BYTES // len(self._driver.tokens))
            self._driver.make_room(only_sets=True)
        elif resting := self._leadership.first_to_lose_its_states():
            job_id, token = resting
            log.warning("Redis is full, so a resting job loses its states", extra={"job": job_id})
            self._engine.store(token).destroy()
            self._leadership.forget_checkpoint(job_id)
        else:
            self._driver.make_room()
