"""Convert between a job's row and its `JobRecord`."""

from contextlib import suppress
from dataclasses import fields
from decimal import Decimal
from typing import Any

import msgspec

from plywave.common.costs import in_units
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import JobSpec, PuzzleSpec
from plywave.common.options import check_options
from plywave.common.progress import Progress
from plywave.common.wish import Wish
from plywave.db.models import JobRow

# The options that are stored as they are, each in its own column. A new option needs none: it goes
# into the JSON column `options`.
_SAME_NAME = ("max_states", "time_limit", "keep", "engine", "priority", "symmetry", "fresh", "name")
_OPTION_COLUMNS = {name: name for name in _SAME_NAME}
_OPTION_COLUMNS |= {"memory": "memory_limit", "seen": "seen_choice", "strategy": "strategy_choice"}
_CONVERTED = ("id", "spec", "unknown_options", "progress")
_COPIED = [field.name for field in fields(JobRecord) if field.name not in _CONVERTED]


def row_of(job: JobRecord) -> JobRow:
    puzzle = job.spec.puzzle
    return JobRow(
        **{name: getattr(job, name) for name in _COPIED},
        **option_columns(job),
        id=job.id or None,
        progress=job.progress and job.progress.to_json(),
        mode=job.spec.mode,
        puzzle=puzzle.definition,
        kind=job.kind,
        fingerprint=puzzle.fingerprint,
        metric=puzzle.metric,
        decimals=puzzle.decimals,
    )


def option_columns(job: JobRecord) -> dict[str, Any]:
    spec, stored_apart = job.spec, {*_OPTION_COLUMNS, "budget", "tags"}
    others = {k: v for k, v in spec.changed_options().items() if k not in stored_apart}
    others |= {"wish": spec.wish} if spec.wish else {}
    return {
        **{column: getattr(spec, name) for name, column in _OPTION_COLUMNS.items()},
        "options": {**job.unknown_options, **msgspec.to_builtins(others)} or None,
        "budget": spec.max_cost,
        "tags": " ".join(["", *spec.tags, ""]),
        "cache_key": spec.cache_key() if spec.puzzle.fingerprint else None,
    }


def record_of(row: JobRow) -> JobRecord:
    others: dict[str, Any] = row.options or {}
    usable: dict[str, Any] = {}
    for name, value in others.items():
        with suppress(InputError, msgspec.ValidationError):
            if name == "wish":
                usable[name] = msgspec.convert(value, Wish)
            usable |= check_options(JobSpec, {name: value})
    mode: Any = row.mode
    spec = JobSpec(
        mode,
        PuzzleSpec(row.puzzle, row.fingerprint, row.metric, row.decimals),
        budget=None if row.budget is None else Decimal(in_units(row.budget, row.decimals)),
        tags=tuple(row.tags.split()),
        **{name: getattr(row, column) for name, column in _OPTION_COLUMNS.items()},
        **usable,
    )
    return JobRecord(
        **{name: getattr(row, name) for name in _COPIED},
        id=row.id or 0,
        spec=spec,
        unknown_options={name: value for name, value in others.items() if name not in usable},
        progress=Progress.from_json(row.progress) if row.progress else None,
    )
