"""What jobs have found: their levels, counts and pages."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, Protocol

from sqlalchemy import bindparam, func, select

from plywave.common.errors import NoSuchJobError
from plywave.db.boards import BoardCount
from plywave.db.database import Database
from plywave.db.errors import DatabaseError
from plywave.db.models import (
    BoardCountRow,
    BoardRow,
    DistanceCountRow,
    FirstSolutionRow,
    GraphPageRow,
    JobRow,
    LevelRow,
    SolutionCountRow,
)

# Reading a result runs these statements many times, and building them takes longer than running
# them.
_STORING = func.coalesce(JobRow.source_id, JobRow.id)
_HOLDER = select(_STORING).where(JobRow.id == bindparam("job")).scalar_subquery()
_EXISTS = select(JobRow.id).where(JobRow.id == bindparam("job"))
_FIRST_SOLUTION = select(FirstSolutionRow.data).where(FirstSolutionRow.job_id == bindparam("job"))
_PAGE = GraphPageRow
_NUMBERED = _PAGE.number.in_(bindparam("numbers", expanding=True))
_PAGE_DATA = select(_PAGE.number, _PAGE.data).where(_PAGE.job_id == _HOLDER, _NUMBERED)
_INDEX = select(_PAGE.number, _PAGE.remaining, _PAGE.first_key, func.length(_PAGE.data))
_INDEX = _INDEX.where(_PAGE.job_id == _HOLDER).order_by(_PAGE.number)
_INDEX_OF_SOME = _INDEX.where(_NUMBERED)
_INDEX_BETWEEN = _INDEX.where(_PAGE.number >= bindparam("low"), _PAGE.number < bindparam("high"))
_LEVELS = select(LevelRow.cost, LevelRow.states, LevelRow.partial).order_by(LevelRow.cost)
_LEVELS = _LEVELS.where(LevelRow.job_id == _HOLDER, LevelRow.cost >= bindparam("least"))
_BOARD_COUNTS = select(BoardCountRow.cost, BoardCountRow.components, BoardCountRow.boards)
_BOARD_COUNTS = _BOARD_COUNTS.where(BoardCountRow.job_id == _HOLDER).order_by(BoardCountRow.cost)
_BOARDS = select(BoardRow.cost, BoardRow.number, BoardRow.board, BoardRow.states)
_BOARDS = _BOARDS.where(BoardRow.job_id == _HOLDER)
_BOARDS_OF_A_COST = _BOARDS.where(
    BoardRow.cost == bindparam("cost"),
    BoardRow.number >= bindparam("low"),
    BoardRow.number < bindparam("high"),
).order_by(BoardRow.number)
_BOARDS_OF_A_PACK = _BOARDS.where(
    BoardRow.place >= bindparam("low"), BoardRow.place < bindparam("high")
).order_by(BoardRow.place)


@cache
def _pairs_query(key: Any, value: Any) -> Any:
    return select(key, value).where(key.class_.job_id == _HOLDER).order_by(key)


class LevelCount(NamedTuple):
    cost: int
    states: int
    partial: bool  # it may lack some of the positions at its cost


class GraphPage(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    data: bytes


class PageEntry(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    length: int


class StoredBoard(NamedTuple):
    cost: int
    number: int
    text: str
    states: int | None


class ResultReader(Protocol):
    """Reads jobs' results from a database or from a server.

    Each read returns all that was asked for, or raises NoSuchJobError if the job was deleted.
    """

    def levels(self, job_id: int, from_cost: int = 0) -> list[LevelCount]:
        """The number of states at each cost, cheapest first."""

    def solution_counts(self, job_id: int) -> dict[int, int]:
        """The number of solutions at each cost, cheapest first."""

    def distance_counts(self, job_id: int) -> dict[int, int]:
        """The number of states at each distance from the goal, nearest first."""

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        """The JSON of the solution of rank 0, if a copy of it is stored."""

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        """Store a copy of the solution of rank 0, unless the database is locked or read-only."""

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]: ...

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]: ...

    def board_counts(self, job_id: int) -> list[BoardCount]:
        """Those of a census or a pack, cheapest first."""

    def boards(self, job_id: int, cost: int | None, numbers: range) -> list[StoredBoard]:
        """The boards of one cost by their numbers; or with no cost, a pack's by their places."""


class Results:
    """The ResultReader of a database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def levels(self, job_id: int, from_cost: int = 0) -> list[LevelCount]:
        return list(map(LevelCount._make, self._stored(job_id, _LEVELS, least=from_cost)))

    def solution_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, SolutionCountRow.cost, SolutionCountRow.solutions)

    def distance_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, DistanceCountRow.distance, DistanceCountRow.states)

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        for (data,) in self._database.read(_FIRST_SOLUTION, job=job_id):
            with suppress(zlib.error):  # a damaged copy is made again
                return dict(json.loads(zlib.decompress(data)))
        return None

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        copy = FirstSolutionRow(job_id=job_id, data=zlib.compress(json.dumps(solution).encode()))
        impatient = Database(self._database.url, waits_briefly=True)
        with suppress(DatabaseError), impatient.session(writes=True) as session:
            session.merge(copy)

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]:
        if numbers.step == 1:
            rows = self._stored(job_id, _INDEX_BETWEEN, low=numbers.start, high=numbers.stop)
        else:
            rows = self._stored(job_id, _INDEX_OF_SOME, numbers=[*numbers])
        return list(map(PageEntry._make, rows))

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]:
        return dict(self._stored(job_id, _PAGE_DATA, numbers=[*numbers]))

    def board_counts(self, job_id: int) -> list[BoardCount]:
        return list(map(BoardCount._make, self._stored(job_id, _BOARD_COUNTS)))

    def boards(self, job_id: int, cost: int | None, numbers: range) -> list[StoredBoard]:
        query = _BOARDS_OF_A_PACK if cost is None else _BOARDS_OF_A_COST
        rows = self._stored(job_id, query, cost=cost, low=numbers.start, high=numbers.stop)
        return list(map(StoredBoard._make, rows))

    def _pairs(self, job_id: int, key: Any, value: Any) -> dict[int, int]:
        return dict(self._stored(job_id, _pairs_query(key, value)))

    def _stored(self, job_id: int, query: Any, **parameters: object) -> Sequence[Any]:
        """The rows of a query about a job's results, or NoSuchJobError if the job was deleted.

        A job is deleted in one transaction, so one statement finds all of its rows or none.
        """
        rows = self._database.read(query, job=job_id, **parameters)
        if not rows and not self._database.read(_EXISTS, job=job_id):
            raise NoSuchJobError(f"job {job_id} was deleted")
        return rows
