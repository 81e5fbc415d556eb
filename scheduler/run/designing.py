"""Have an engine's workers seek new boards, with no job in SQL."""

import sys
import time
from collections.abc import Iterator
from itertools import count

from plywave.common.job_spec import JobSpec
from plywave.scheduler.engines.base import Engine
from plywave.scheduler.plan.instructions import Dispatch
from plywave.scheduler.run.ledger import Ledger
from plywave.worker.protocol.events import Done, Report
from plywave.worker.protocol.messages import Description, Design, Wish
from plywave.worker.protocol.sealing import seal

_TOKEN = "designs"
_POLL_SECONDS = 0.1


def reports(spec: JobSpec, wish: Wish, engine: Engine) -> Iterator[Report | None]:
    """Those of an endless row of tasks, in their order whichever ends first; None while waiting."""
    store = engine.store(_TOKEN)
    store.open(seal(Description(spec, chunk_size=1, page_size=1)))
    tasks = (Design(_TOKEN, _name(number), wish, number) for number in count())
    ledger, ended = Ledger(engine.lease_seconds), dict[str, Report]()
    ledger.begin(Dispatch("expanding", sys.maxsize, tasks))
    for name in map(_name, count()):
        while name not in ended:
            yield None
            workers, listened_at = engine.capacity().workers, time.monotonic()
            while ledger.in_flight < workers:
                engine.send(ledger.take(listened_at), 0)
            for event in engine.receive(_POLL_SECONDS):
                if ledger.note(event, time.monotonic()) and isinstance(event, Done):
                    ended[event.task] = event.report
            ledger.expire(listened_at)
        store.delete([name])
        yield ended.pop(name)


def _name(number: int) -> str:
    return f"design-{number}"
