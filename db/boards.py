"""Write the boards of a census or a pack. A census may have tens of millions."""

from collections.abc import Iterable, Sequence
from itertools import count, repeat
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, text

from plywave.db.models import BoardCountRow, BoardRow

_INSERT = "INSERT INTO boards (job_id, cost, number, place, board, states) "
_DROP_FROM = text("DELETE FROM boards WHERE job_id = :job AND cost = :cost AND number >= :number")
_UNNEST = text(
    _INSERT + "SELECT :job, :cost, :number + n - 1, CAST(:place AS bigint) + n - 1, board, states "
    "FROM unnest(CAST(:texts AS text[]), CAST(:sizes AS bigint[])) "
    "WITH ORDINALITY AS t (board, states, n)"
)


class BoardCount(NamedTuple):
    cost: int
    components: int | None  # whose farthest positions have this cost; a pack does not count them
    boards: int  # that are stored


class BoardGroup(NamedTuple):
    """Boards of one cost, with numbers and places that follow each other."""

    cost: int
    number: int
    place: int | None
    texts: Sequence[str]
    sizes: Sequence[int | None]


class NewBoards(NamedTuple):
    counts: Sequence[BoardCount]  # all that the job now has
    groups: Iterable[BoardGroup]


def store(connection: Connection, job_id: int, new: NewBoards) -> None:
    """This may be repeated. With no counts, it deletes the boards of an earlier attempt."""
    connection.execute(delete(BoardCountRow).filter_by(job_id=job_id))
    if new.counts:
        rows = [{"job_id": job_id, **one._asdict()} for one in new.counts]
        connection.execute(insert(BoardCountRow), rows)
    else:
        connection.execute(delete(BoardRow).filter_by(job_id=job_id))
    for group in new.groups:
        named = {"job": job_id, **group._asdict()}
        connection.execute(_DROP_FROM, named)
        # SQLAlchemy's own way would take several times as long as the search for them.
        if connection.dialect.name == "postgresql":
            connection.execute(_UNNEST, named)
        else:
            places = repeat(None) if group.place is None else count(group.place)
            keys = repeat(job_id), repeat(group.cost), count(group.number), places
            values = list(zip(*keys, group.texts, group.sizes, strict=False))
            connection.exec_driver_sql(_INSERT + "VALUES (?, ?, ?, ?, ?, ?)", values)
