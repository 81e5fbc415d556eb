"""Adds `--max-levels` as a developer would: a field of JobSpec, and a line in the table."""

from dataclasses import dataclass

from plywave.common import job_spec
from plywave.common.job_spec import JobSpec
from plywave.common.options import limit, limits_of, whole
from plywave.common.wording import counted
from plywave.scheduler.plan import limits


@dataclass(frozen=True)
class WithMaxLevels(JobSpec):
    max_levels: int | None = limit(
        "Stop after N levels.", whole("max-levels", 1, 999), lambda n: counted(n, "level")
    )


def add_max_levels(monkeypatch):
    monkeypatch.setattr(limits, "LIMITS", [*limits.LIMITS, limits.Limit("max_levels", "levels")])
    monkeypatch.setitem(job_spec.LIMITS, "max_levels", limits_of(WithMaxLevels)["max_levels"])
    for module in ("api", "jobs.submission", "db.job_rows", "common.job_spec"):
        monkeypatch.setattr(f"plywave.{module}.JobSpec", WithMaxLevels)
