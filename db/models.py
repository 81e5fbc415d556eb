"""The tables. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from plywave.common.units import from_digits, to_digits

HEAD_PART = -1
VERSION_TABLE = "plywave_version"


class Count(TypeDecorator[int]):
    """An unbounded integer, stored as decimal text."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: int | None, dialect: Dialect) -> str | None:
        return None if value is None else to_digits(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> int | None:
        return None if value is None else from_digits(value)


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# SQLite autoincrements only a primary key that is declared INTEGER.
JobId = BigInteger().with_variant(Integer, "sqlite")


class Base(DeclarativeBase):
    # SQLite migrations can alter only constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        int: BigInteger,
        float: Double,
        str: Text,
        datetime: UtcTime,
    }


class OfJob:
    job_id: Mapped[int] = mapped_column(
        JobId, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )


class LevelRow(OfJob, Base):
    __tablename__ = "levels"

    cost: Mapped[int] = mapped_column(primary_key=True)
    states: Mapped[int]
    partial: Mapped[bool] = mapped_column(default=False)  # may lack positions of that cost


class SolutionCountRow(OfJob, Base):
    """How many solutions cost exactly `cost`."""

    __tablename__ = "solution_counts"

    cost: Mapped[int] = mapped_column(primary_key=True)
    solutions: Mapped[int] = mapped_column(Count)


class DistanceCountRow(OfJob, Base):
    """How many states are exactly `distance` from the goal."""

    __tablename__ = "distance_counts"

    distance: Mapped[int] = mapped_column(primary_key=True)
    states: Mapped[int]


class GraphPageRow(OfJob, Base):
    """A page of the solution graph: states with `remaining` cost to go, and their ways on.

    A job with `--keep` also has pages here for its table of distances and its farthest states.
    """

    __tablename__ = "graph_pages"

    number: Mapped[int] = mapped_column(primary_key=True)  # in order of remaining, then of key
    remaining: Mapped[int]
    first_key: Mapped[bytes]
    data: Mapped[bytes]


class BoardCountRow(OfJob, Base):
    """How many boards of a census or a pack have one cost."""

    __tablename__ = "board_counts"

    cost: Mapped[int] = mapped_column(primary_key=True)
    components: Mapped[int | None]  # of a census, whether or not a board of each is stored
    boards: Mapped[int]


class BoardRow(OfJob, Base):
    """A board of a census or a pack. Those of one cost are numbered from 0, with no gap."""

    __tablename__ = "boards"
    __table_args__: Any = ({"sqlite_with_rowid": False},)  # so the key needs no index of its own

    cost: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    place: Mapped[int | None]  # in its pack, from 0
    board: Mapped[str]
    states: Mapped[int | None]  # that it leads to, if a census has counted them


class FirstSolutionRow(OfJob, Base):
    """A copy of a job's solution of rank 0, made if that is slow to find: every status shows it."""

    __tablename__ = "first_solutions"

    data: Mapped[bytes]  # JSON, compressed by zlib


class CheckpointRow(OfJob, Base):
    """A part of an unfinished job's checkpoint: its head, or the index of a level that it needs."""

    __tablename__ = "checkpoints"

    part: Mapped[int] = mapped_column(primary_key=True)  # HEAD_PART, or the level's cost
    data: Mapped[bytes]


class ServiceRow(Base):
    """The one row of this table says which scheduler leads."""

    __tablename__ = "service"

    identity: Mapped[str] = mapped_column(primary_key=True)  # begins this database's tokens
    leader: Mapped[str | None]
    renewed_at: Mapped[float | None]  # seconds since 1970, by the database's clock


class JobRow(Base):
    __tablename__ = "jobs"
    __table_args__: Any = (
        # This index finds a stored answer without reading the jobs that wait for it or have taken
        # it.
        Index("ix_jobs_answers", "cache_key", "status", "source_id"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(JobId, primary_key=True)
    token: Mapped[str] = mapped_column(unique=True)  # names its states in any store
    name: Mapped[str]
    kind: Mapped[str]
    metric: Mapped[str | None]
    puzzle: Mapped[dict[str, Any]] = mapped_column(JSON)
    mode: Mapped[str]
    budget: Mapped[int | None]
    max_states: Mapped[int | None]
    engine: Mapped[str]
    seen: Mapped[str]
    status: Mapped[str] = mapped_column(index=True)
    message: Mapped[str | None]
    solved: Mapped[bool | None]
    cost: Mapped[int | None]
    goal_positions: Mapped[int | None]
    solution_count: Mapped[int | None] = mapped_column(Count)
    states: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=lambda: datetime.now(UTC))
    finished_at: Mapped[datetime | None]

    service: Mapped[bool] = mapped_column(default=False)  # False if a command runs it itself
    priority: Mapped[int] = mapped_column(default=0)
    # The encoding of the seen set that was asked for; `seen` is the one in use.
    seen_choice: Mapped[str] = mapped_column(default="auto")
    memory_limit: Mapped[int | None]
    time_limit: Mapped[float | None]
    seconds: Mapped[float] = mapped_column(default=0.0)  # of running, without waits and pauses
    progress: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    owner: Mapped[str | None]  # the scheduler that may write; any change of status clears it
    commits: Mapped[int] = mapped_column(default=0)
    # Costs are stored multiplied by 10 ** decimals.
    decimals: Mapped[int] = mapped_column(default=0)

    strategy_choice: Mapped[str] = mapped_column(default="auto")  # `strategy` is the one in use
    symmetry: Mapped[bool] = mapped_column(default=False)
    keep: Mapped[bool] = mapped_column(default=False)
    fresh: Mapped[bool] = mapped_column(default=False)
    tags: Mapped[str] = mapped_column(default=" ")  # each between spaces
    fingerprint: Mapped[str | None] = mapped_column(index=True)  # of its puzzle, without labels
    request_key: Mapped[str | None] = mapped_column(index=True, unique=True)  # for idempotency
    request_digest: Mapped[str | None]
    source_id: Mapped[int | None] = mapped_column(index=True)  # the job that stores its answer
    strategy: Mapped[str] = mapped_column(default="bfs")
    # If over 1, a stored state stands for its images too.
    symmetries: Mapped[int] = mapped_column(default=1)
    reason: Mapped[str] = mapped_column(default="")
    passes: Mapped[int] = mapped_column(default=1)  # `levels` has only the last pass's levels
    # The states over which `moves` and `stuck` are counted.
    expanded: Mapped[int] = mapped_column(default=0)
    moves: Mapped[int] = mapped_column(default=0)
    stuck: Mapped[int] = mapped_column(default=0)
    # How many graph pages a done job has, so that a lost one is noticed.
    pages: Mapped[int] = mapped_column(default=0)

    # A checksum of the code that found the answer. None if the job was imported, or if two
    # versions took turns at it.
    solver: Mapped[str | None]
    # The options that have no column of their own, and differ from their defaults.
    options: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    cache_key: Mapped[str | None]  # equal for two jobs that ask the same
    stopped_by: Mapped[str | None]  # the measure of a limit, or "capacity"
    piece_sets: Mapped[int | None]  # only a census counts these two
    components: Mapped[int | None]


class BatchEntryRow(Base):
    """One puzzle of a batch. It is deleted with its job, or if it made none, with its batch."""

    __tablename__ = "batch_entries"

    batch_id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    # As JSON, these texts fit a database of any encoding.
    source: Mapped[str] = mapped_column(JSON)
    # The parts of a Phrase, or the plain text that an earlier release stored.
    error: Mapped[list[Any] | str | None] = mapped_column(JSON(none_as_null=True))
    job_id: Mapped[int | None] = mapped_column(
        JobId, ForeignKey("jobs.id", ondelete="CASCADE"), index=True
    )


RESULT_TABLES: tuple[Any, ...] = (
    *(LevelRow, SolutionCountRow, DistanceCountRow, GraphPageRow),
    *(BoardCountRow, BoardRow),
)
