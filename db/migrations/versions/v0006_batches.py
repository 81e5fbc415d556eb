"""Where each job of a batch came from, and the entries that made no job."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "batch_entries",
        sa.Column("batch_id", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("source", sa.JSON, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("job_id", sa.BigInteger().with_variant(sa.Integer, "sqlite")),
        sa.PrimaryKeyConstraint("batch_id", "number", name="pk_batch_entries"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_batch_entries_job_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_batch_entries_job_id", "batch_entries", ["job_id"])
