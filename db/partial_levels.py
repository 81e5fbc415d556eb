"""Tell which levels are partial in a job that was stored without saying so.

Those are the jobs of database formats 1 to 6, and the exports made from them.
"""

from collections.abc import Mapping
from typing import Any

from plywave.common.job_record import JobRecord
from plywave.db.job_rows import row_of


def last_whole_cost_of(job: JobRecord, sizes: Mapping[int, int]) -> int:
    return last_whole_cost(row_of(job), sizes)


def last_whole_cost(job: Any, sizes: Mapping[int, int]) -> int:
    """The cost past which a job's levels may lack positions. `job` has its row's columns."""
    if job.strategy == "bounded" or (job.symmetries > 1 and not job.symmetry):
        return 0
    if job.mode == "all" and job.solved is not False:  # an unfinished job may have met a goal
        return job.cost or 0
    if job.strategy == "bidirectional":
        # Only the levels before the meeting were counted as expanded.
        states = 0
        for cost in sorted(sizes):
            if (states := states + sizes[cost]) > job.expanded:
                return cost
    return max(sizes, default=0)
