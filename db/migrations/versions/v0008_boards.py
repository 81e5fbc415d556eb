"""The boards of censuses and packs, and their counts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("piece_sets", sa.BigInteger))
    op.add_column("jobs", sa.Column("components", sa.BigInteger))
    _create(
        "board_counts",
        ["cost"],
        sa.Column("components", sa.BigInteger),
        sa.Column("boards", sa.BigInteger, nullable=False),
    )
    _create(
        "boards",
        ["cost", "number"],
        sa.Column("place", sa.BigInteger),
        sa.Column("board", sa.Text, nullable=False),
        sa.Column("states", sa.BigInteger),
        sqlite_with_rowid=False,
    )


def _create(table: str, keys: list[str], *columns: Any, **options: Any) -> None:
    op.create_table(
        table,
        sa.Column("job_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        *(sa.Column(key, sa.BigInteger, nullable=False) for key in keys),
        *columns,
        sa.PrimaryKeyConstraint("job_id", *keys, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name=f"fk_{table}_job_id", ondelete="CASCADE"
        ),
        **options,
    )
