"""Which levels may lack some of the positions at their cost, and an index of answers."""

import sqlalchemy as sa
from alembic import op

from plywave.db.partial_levels import last_whole_cost

revision = "0007"
down_revision = "0006"

JOBS = sa.text(
    "SELECT id, mode, solved, cost, strategy, symmetry, symmetries, expanded FROM jobs "
    "WHERE source_id IS NULL AND (mode = 'all' OR strategy != 'bfs' OR symmetries > 1)"
).columns(solved=sa.Boolean)
SIZES = sa.text("SELECT cost, states FROM levels WHERE job_id = :job")
MARK = sa.text("UPDATE levels SET partial = true WHERE job_id = :job AND cost > :whole")


def upgrade() -> None:
    op.create_index("ix_jobs_answers", "jobs", ["cache_key", "status", "source_id"])
    op.add_column(
        "levels", sa.Column("partial", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    connection = op.get_bind()
    for job in connection.execute(JOBS).all():
        sizes = {row.cost: row.states for row in connection.execute(SIZES, {"job": job.id})}
        connection.execute(MARK, {"job": job.id, "whole": last_whole_cost(job, sizes)})
    if connection.dialect.name == "sqlite":  # it cannot replace a view; `views` makes the new one
        op.execute("DROP VIEW IF EXISTS plywave_levels")
