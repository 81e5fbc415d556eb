"""A column for any later option, the result cache's key, and which limit stopped a job."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("options", sa.JSON()))
    op.add_column("jobs", sa.Column("cache_key", sa.Text()))
    op.add_column("jobs", sa.Column("stopped_by", sa.Text()))
    op.execute(
        "UPDATE jobs SET stopped_by = 'memory' "
        "WHERE status = 'stopped' AND message LIKE 'passed the memory limit%'"
    )
