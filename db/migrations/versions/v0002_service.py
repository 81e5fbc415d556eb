"""What a service needs: limits, priorities, owners, checkpoints, a leader; and decimal costs."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

JOB_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SECONDS_TAKEN = {
    "sqlite": "(julianday(finished_at) - julianday(created_at)) * 86400",
    "postgresql": "extract(epoch FROM finished_at - created_at)",
}


def upgrade() -> None:
    for name, kind, default in (
        ("service", sa.Boolean(), sa.false()),
        ("priority", sa.BigInteger(), sa.text("0")),
        ("seen_choice", sa.Text(), sa.text("'auto'")),
        ("memory_limit", sa.BigInteger(), None),
        ("time_limit", sa.Double(), None),
        ("seconds", sa.Double(), sa.text("0")),
        ("progress", sa.JSON(), None),
        ("owner", sa.Text(), None),
        ("commits", sa.BigInteger(), sa.text("0")),
        ("decimals", sa.BigInteger(), sa.text("0")),
    ):
        op.add_column(
            "jobs", sa.Column(name, kind, nullable=default is None, server_default=default)
        )
    taken = SECONDS_TAKEN[op.get_bind().dialect.name]
    op.execute(f"UPDATE jobs SET seconds = {taken} WHERE finished_at IS NOT NULL")

    op.create_table(
        "checkpoints",
        sa.Column("job_id", JOB_ID, nullable=False),
        sa.Column("part", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("job_id", "part", name="pk_checkpoints"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_checkpoints_job_id", ondelete="CASCADE"
        ),
    )
    service = op.create_table(
        "service",
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("leader", sa.Text),
        sa.Column("renewed_at", sa.Double),
        sa.PrimaryKeyConstraint("identity", name="pk_service"),
    )
    op.bulk_insert(service, [{"identity": secrets.token_hex(4)}])
