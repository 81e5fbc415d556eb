"""Jobs, their levels and their solution graphs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

JOB_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", JOB_ID, nullable=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("metric", sa.Text),
        sa.Column("puzzle", sa.JSON, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("budget", sa.BigInteger),
        sa.Column("max_states", sa.BigInteger),
        sa.Column("engine", sa.Text, nullable=False),
        sa.Column("seen", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("message", sa.Text),
        sa.Column("solved", sa.Boolean),
        sa.Column("cost", sa.BigInteger),
        sa.Column("goal_positions", sa.BigInteger),
        sa.Column("solution_count", sa.Text),
        sa.Column("states", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("token", name="uq_jobs_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_status", "jobs", ["status"])
    _create_table_of_job("levels", "cost", sa.Column("states", sa.BigInteger, nullable=False))
    _create_table_of_job("solution_counts", "cost", sa.Column("solutions", sa.Text, nullable=False))
    _create_table_of_job(
        "graph_pages",
        "number",
        sa.Column("remaining", sa.BigInteger, nullable=False),
        sa.Column("first_key", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )


def _create_table_of_job(table: str, key: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("job_id", JOB_ID, nullable=False),
        sa.Column(key, sa.BigInteger, nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("job_id", key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name=f"fk_{table}_job_id", ondelete="CASCADE"
        ),
    )
