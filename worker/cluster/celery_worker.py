"""A Celery worker process that takes one task at a time."""

import logging
import threading
import time
import warnings
from pathlib import Path

import msgspec
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_shutting_down

from plywave.store.backends.cached import BlobCache
from plywave.store.errors import LostDataError
from plywave.worker.cluster import broker
from plywave.worker.cluster.heartbeat import Heartbeat
from plywave.worker.cluster.servers import Servers
from plywave.worker.protocol.events import Event, Failed
from plywave.worker.protocol.messages import Envelope
from plywave.worker.protocol.sealing import unseal
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform

log = logging.getLogger(__name__)

_REPLY_SECONDS = 5
_TIDY_SECONDS = 1
_ENVELOPE = msgspec.json.Decoder(Envelope)


def serve(servers: Servers, cache_folder: Path | None) -> bool:
    """Do tasks until SIGTERM or Ctrl-C, and finish the one at hand. Returns False on a crash."""
    broker.forget_other_programs_settings()
    warnings.simplefilter("ignore", SecurityWarning)  # about root, for fear of pickle, which is off
    setup_logging.connect(lambda **_: None, weak=False)  # Celery then leaves our logs alone
    asked_to_stop: list[bool] = []
    worker_shutting_down.connect(lambda **_: asked_to_stop.append(True), weak=False)
    app, stores = broker.make_app(servers, _REPLY_SECONDS), servers.connect(_REPLY_SECONDS)
    cache = BlobCache(cache_folder, stores.of) if cache_folder else None
    contexts = Contexts(cache.store if cache else stores.of)
    heartbeat = Heartbeat(stores.clients[0], stores.keys, servers.version)

    @app.task(name=broker.TASK)
    def perform_envelope(message: str) -> None:
        try:
            envelope = unseal(message.encode(), _ENVELOPE)
        except LostDataError:
            log.warning("dropped a damaged task; the scheduler will send it again")
            return

        def tell(event: Event) -> None:
            if cache and isinstance(event, Failed) and event.fault == "damage":
                cache.forget(event.job)  # the fault may be in a copy
            heartbeat.tell(envelope, event)

        heartbeat.begin(envelope)
        perform(envelope.task, contexts, tell)

    log.info("worker started", extra={"worker": heartbeat.name, "version": servers.version})
    if cache:
        threading.Thread(target=_keep_tidy, args=[cache], daemon=True).start()
    with heartbeat:
        # While a solo worker is busy it fetches nothing, so no task waits behind it.
        worker = app.Worker(
            pool="solo",
            concurrency=1,
            quiet=True,
            redirect_stdouts=False,
            without_heartbeat=True,
            without_gossip=True,
            without_mingle=True,
        )
        worker.start()
    if cache:
        cache.close()
    log.info("worker stopped", extra={"worker": heartbeat.name})
    return bool(asked_to_stop)


def _keep_tidy(cache: BlobCache) -> None:
    while True:
        began = time.monotonic()
        cache.tidy()
        time.sleep(min(max(_TIDY_SECONDS, 100 * (time.monotonic() - began)), 60))
