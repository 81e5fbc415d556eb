"""The leading scheduler's lease, which runs by the database's clock."""

from typing import Any

from sqlalchemy import ColumnElement, Double, func, literal_column

from plywave.db.models import ServiceRow

LEASE_SECONDS = 6
_NOW = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400)",
    "postgresql": "extract(epoch FROM clock_timestamp())",
}


def now(dialect: str) -> ColumnElement[Any]:
    return literal_column(_NOW[dialect], Double)


def is_held(dialect: str) -> ColumnElement[bool]:
    # A clock that is set back also ends the lease, or it could last for hours.
    age = func.abs(now(dialect) - ServiceRow.renewed_at)
    return ServiceRow.leader.is_not(None) & (age < LEASE_SECONDS)
