"""Run one job in this process, on an engine that lives only as long as the job."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from plywave.db.database import Database
from plywave.db.models import JobRow
from plywave.puzzles.protocol import Puzzle
from plywave.scheduler.engine import Engine
from plywave.scheduler.progress import Progress
from plywave.scheduler.runner import Runner
from plywave.scheduler.scratch import scratch_folder


def run_embedded(
    job: JobRow,
    puzzle: Puzzle[Any],
    workers: int,
    database: Database,
    scratch_root: Path,
    on_progress: Callable[[Progress], None] | None,
) -> None:
    """The job is stored only once its engine has started."""
    with (
        scratch_folder(scratch_root, job.token) as folder,
        _celery(workers) if job.engine == "celery" else _local(folder, workers) as engine,
    ):
        Runner(job, puzzle, engine, database, on_progress).run()


# Each engine imports what the other can do without: Numba here, Celery below.
@contextmanager
def _local(folder: Path, workers: int) -> Iterator[Engine]:
    from plywave.scheduler.local_engine import LocalEngine

    with closing(LocalEngine(folder, workers)) as engine:
        yield engine


@contextmanager
def _celery(workers: int) -> Iterator[Engine]:
    from plywave.scheduler.private_cluster import private_cluster

    with private_cluster(workers) as cluster:
        from plywave.scheduler.celery_engine import CeleryEngine

        with closing(CeleryEngine(cluster.redis_url, workers, cluster.check)) as engine:
            yield engine
