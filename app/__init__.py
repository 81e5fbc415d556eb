"""An exact, exhaustive puzzle solver.

>>> import plywave
>>> job = plywave.solve("klotski")
>>> job.cost, job.solution_count
(112, 274176000)

The names in `__all__` are the public API. Every module of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from plywave.common.version import VERSION

if TYPE_CHECKING:
    from plywave.api import (
        cancel,
        census,
        delete,
        explore,
        get_job,
        list_jobs,
        list_workers,
        pause,
        resume,
        solve,
        submit,
        watch,
    )
    from plywave.common.errors import InputError, JobError, PlywaveError
    from plywave.common.progress import Progress
    from plywave.jobs.job import Job
    from plywave.puzzles.python.functions import Puzzle
    from plywave.queries.boards import Census
    from plywave.queries.hints import Hint
    from plywave.queries.solutions import Board, Solution
    from plywave.queries.stats import Level, Stats
    from plywave.queries.waypoints import Waypoint
    from plywave.services.audit import Audit, audit
    from plywave.services.batch import Result, solve_many
    from plywave.services.estimation import Estimate, estimate
    from plywave.services.expectations import Difference, expect
    from plywave.services.generation import generate
    from plywave.services.maintenance import Freed, gc, import_job
    from plywave.services.sheets import sheet
    from plywave.services.verification import Verdict, verify
    from plywave.worker.protocol.status import Worker

__version__ = VERSION
__all__ = [
    "Audit",
    "Board",
    "Census",
    "Difference",
    "Estimate",
    "Freed",
    "Hint",
    "InputError",
    "Job",
    "JobError",
    "Level",
    "PlywaveError",
    "Progress",
    "Puzzle",
    "Result",
    "Solution",
    "Stats",
    "Verdict",
    "Waypoint",
    "Worker",
    "audit",
    "cancel",
    "census",
    "delete",
    "estimate",
    "expect",
    "explore",
    "gc",
    "generate",
    "get_job",
    "import_job",
    "list_jobs",
    "list_workers",
    "pause",
    "resume",
    "sheet",
    "solve",
    "solve_many",
    "submit",
    "verify",
    "watch",
]

# The lightest come first, so that workers and `plywave --help` import only what they need.
_MODULES = (
    *("common.errors", "common.progress", "puzzles.python.functions", "worker.protocol.status"),
    *("jobs.job", "api", "services.batch", "services.maintenance", "services.verification"),
    *(
        "services.expectations",
        "services.estimation",
        "services.audit",
        "services.generation",
        "services.sheets",
    ),
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'plywave' has no attribute {name!r}")
        modules = (import_module(f"plywave.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
