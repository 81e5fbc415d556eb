"""Questions for a table of distances."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from plywave.common.costs import Cost, as_number
from plywave.common.errors import InputError
from plywave.common.wording import quote
from plywave.formats import positions
from plywave.puzzles.model.position_notation import HasLiterals
from plywave.puzzles.model.rules import Move
from plywave.puzzles.syntax.text import read_text
from plywave.queries.selection import legal_replay
from plywave.queries.solutions import Board
from plywave.queries.stored import StoredJob
from plywave.store.errors import LostDataError
from plywave.store.index import DEAD_END, DISTANCE_TABLE

Position = object  # a path, text or a Board; for a puzzle in Python, also a state


class Pasted(str):
    """Text from a client of the server, which is never taken for a file's name."""


@dataclass(frozen=True)
class Hint:
    status: Literal["solvable", "lost", "unreachable"]
    distance: Cost | None = None
    moves: list[str] = field(default_factory=list)  # every best one
    board: Board | None = field(default=None, repr=False, compare=False)
    onward: Sequence[tuple[Move[Any], Cost | None]] = field(default=(), repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        distance = as_number(self.distance)
        return {"distance": distance, "moves": list(self.moves), "status": self.status}


def hint(stored: StoredJob, position: Position, after: Any) -> Hint:
    require_table(stored)
    puzzle, start = stored.playable, stored.playable.start
    if isinstance(puzzle, HasLiterals) and not isinstance(
        position, str | os.PathLike | Board | None
    ):
        position = Pasted(puzzle.literal(position))
    if position is not None:
        puzzle, start = positions.read(puzzle, *_text_of(position))
    if start is None:  # its pieces are not the job's, or are in other lanes
        return Hint("unreachable")
    here = legal_replay(puzzle.starting_at(start), after).end
    board, moves = Board(puzzle, here), list(puzzle.moves(here))
    if puzzle.is_dead(here):
        return Hint("lost", board=board, onward=[(move, None) for move in moves])
    states = [stored.playable.encode(one) for one in (here, *(move.position for move in moves))]
    found = stored.pages.distances(states)
    own, *others = [
        DEAD_END if stored.record.spec.all_starts and far is None else far for far in found
    ]
    if own is None:
        return Hint("unreachable", board=board)
    ways = [(move, far) for move, far in zip(moves, others, strict=True) if far is not None]
    best = min((move.cost + far for move, far in ways if far != DEAD_END), default=DEAD_END)
    if len(ways) < len(moves) or own != (0 if puzzle.is_goal(here) else best):
        raise LostDataError("the stored distances are damaged: they disagree with the rules")
    onward = [(move, None if far == DEAD_END else stored.in_units(far)) for move, far in ways]
    if own == DEAD_END:
        return Hint("lost", board=board, onward=onward)
    names = [move.name for move, far in ways if far != DEAD_END and move.cost + far == own]
    return Hint("solvable", stored.in_units(own), names, board, onward)


def hardest(stored: StoredJob) -> Iterator[Board]:
    require_table(stored)
    counts = distance_counts(stored)
    pages = stored.pages.read(stored.pages.layer(max(counts)) if counts else [])
    states = (tuple(state) for page in pages for state in stored.pages.states(page).tolist())
    puzzle, far = stored.playable, stored.in_units(max(counts, default=0))
    return (Board(puzzle, puzzle.decode(state), far) for state in states)


def distance_counts(stored: StoredJob) -> dict[int, int]:
    job = stored.record
    counts = stored.results.distance_counts(job.id)
    last = stored.results.page_index(job.id, range(job.pages, job.pages + 1))
    if [entry.remaining for entry in last] != [max(counts, default=DISTANCE_TABLE)]:
        raise LostDataError("the stored distances are damaged: they disagree with their pages")
    return counts


def require_table(stored: StoredJob) -> None:
    stored.refuse_boards()
    if not (job := stored.record).spec.keep:
        raise InputError(
            f"job {job.id} keeps no distances; 'plywave explore PUZZLE --keep' stores them"
        )
    stored.require_done()


def _text_of(position: object) -> tuple[str, str]:
    """A position's text, and its origin for errors. A string may name a file, or be the text."""
    if isinstance(position, Board):
        return position.to_puzzle(), "the position"
    if isinstance(position, Pasted):
        return position, "the position"
    if not isinstance(position, str | os.PathLike):
        raise InputError(f"a position is a path, text or a Board, not {type(position).__name__}")
    if position == "-":
        return read_text(sys.stdin.buffer, "standard input"), "standard input"
    name = os.fspath(position)
    if isinstance(position, str) and "\n" in name:
        return name, "the position"
    origin = name if name.isprintable() and 0 < len(name) < 200 else quote(name)
    try:
        with Path(name).open("rb") as file:
            return read_text(file, origin), origin
    except (OSError, ValueError) as error:
        is_a_name = Path(name).suffix[1:].isalpha() and Path(name).suffix.islower()
        if isinstance(position, str) and not (is_a_name or os.path.lexists(name)):
            return name, f"{quote(name)}, which is no file"
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(f"{origin}: cannot be read: {reason.lower()}") from None
