"""Which solver found each answer, and copies of first solutions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

JOB_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("solver", sa.Text()))
    op.create_table(
        "first_solutions",
        sa.Column("job_id", JOB_ID, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("job_id", name="pk_first_solutions"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_first_solutions_job_id", ondelete="CASCADE"
        ),
    )
