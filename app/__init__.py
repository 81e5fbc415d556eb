"""An exact, exhaustive puzzle solver.

>>> import plywave
>>> job = plywave.solve("klotski")
>>> job.cost, job.solution_count
(112, 274176000)

The names in `__all__` are the public API. Every module of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plywave.api import explore, get_job, list_jobs, solve, submit
    from plywave.common.errors import InputError, JobError, PlywaveError
    from plywave.common.progress import Progress
    from plywave.control import cancel, delete, list_workers, pause, resume, watch
    from plywave.job import Job
    from plywave.queries.hints import Hint
    from plywave.queries.solutions import Board, Solution
    from plywave.queries.stats import Level, Stats
    from plywave.queries.waypoints import Waypoint
    from plywave.services.batch import Result, solve_many
    from plywave.services.maintenance import Freed, gc, import_job
    from plywave.services.verification import Verdict, verify
    from plywave.worker.protocol.status import Worker

__version__ = "0.1.0"
__all__ = [
    "Board",
    "Freed",
    "Hint",
    "InputError",
    "Job",
    "JobError",
    "Level",
    "PlywaveError",
    "Progress",
    "Result",
    "Solution",
    "Stats",
    "Verdict",
    "Waypoint",
    "Worker",
    "cancel",
    "delete",
    "explore",
    "gc",
    "get_job",
    "import_job",
    "list_jobs",
    "list_workers",
    "pause",
    "resume",
    "solve",
    "solve_many",
    "submit",
    "verify",
    "watch",
]

if not TYPE_CHECKING:
    # Loaded on first use, so that workers and `plywave --help` import only what they need.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'plywave' has no attribute {name!r}")
        light = (
            "common.errors",
            "common.progress",
            "worker.protocol.status",
            "queries.solutions",
            "job",
        )
        for module in (
            *light,
            "api",
            "control",
            "services.batch",
            "services.maintenance",
            "services.verification",
            "queries.waypoints",
        ):
            if found := getattr(import_module(f"plywave.{module}"), name, None):
                break
        return found

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
