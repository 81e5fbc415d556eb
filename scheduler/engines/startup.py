"""Start an engine that lives only as long as one command."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plywave.scheduler.engines.base import Engine, PythonWork
from plywave.scheduler.engines.own_cluster import private_cluster


@contextmanager
def start_engine(
    name: str, folder: Path, workers: int, python_work: PythonWork | None = None
) -> Iterator[Engine]:
    # Each engine imports what the other can do without: NumPy and loky, or Celery.
    if name == "local":
        from plywave.scheduler.engines.local_engine import LocalEngine

        processes = None
        if python_work and python_work.setup and workers > 1:
            from plywave.scheduler.engines.processes import Processes

            processes = Processes(folder, workers, python_work.setup)
        with closing(LocalEngine(folder, workers, python_work, processes)) as local:
            yield local
        return

    with private_cluster(folder, workers, python_work and python_work.file) as cluster:
        # The cluster starts while we import.
        from plywave.scheduler.engines.celery_engine import CeleryEngine

        with closing(CeleryEngine.of_own(cluster)) as engine:
            while not engine.capacity().workers:
                cluster.check()
                time.sleep(0.02)
            yield engine
