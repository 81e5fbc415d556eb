"""Strategies, stored answers, tags, statistics and distances."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

JOB_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name, kind, default in (
        ("strategy_choice", sa.Text(), sa.text("'bfs'")),
        ("symmetry", sa.Boolean(), sa.false()),
        ("keep", sa.Boolean(), sa.false()),
        ("fresh", sa.Boolean(), sa.true()),
        ("tags", sa.Text(), sa.text("' '")),
        ("fingerprint", sa.Text(), None),
        ("request_key", sa.Text(), None),
        ("request_digest", sa.Text(), None),
        ("source_id", sa.BigInteger(), None),
        ("strategy", sa.Text(), sa.text("'bfs'")),
        ("symmetries", sa.BigInteger(), sa.text("1")),
        ("reason", sa.Text(), sa.text("''")),
        ("passes", sa.BigInteger(), sa.text("1")),
        ("expanded", sa.BigInteger(), sa.text("0")),
        ("moves", sa.BigInteger(), sa.text("0")),
        ("stuck", sa.BigInteger(), sa.text("0")),
        ("pages", sa.BigInteger(), sa.text("0")),
    ):
        op.add_column(
            "jobs", sa.Column(name, kind, nullable=default is None, server_default=default)
        )
    op.execute(
        "UPDATE jobs SET pages = "
        "(SELECT coalesce(max(number), 0) FROM graph_pages WHERE job_id = jobs.id)"
    )
    for column in ("fingerprint", "source_id", "request_key"):
        op.create_index(f"ix_jobs_{column}", "jobs", [column], unique=column == "request_key")
    op.create_table(
        "distance_counts",
        sa.Column("job_id", JOB_ID, nullable=False),
        sa.Column("distance", sa.BigInteger, nullable=False),
        sa.Column("states", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("job_id", "distance", name="pk_distance_counts"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_distance_counts_job_id", ondelete="CASCADE"
        ),
    )
