"""Every move between the positions of a job that keeps its distances."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from plywave.common.costs import Cost
from plywave.queries.solutions import Board
from plywave.queries.stored import StoredJob
from plywave.store.errors import LostDataError
from plywave.store.index import DISTANCE_TABLE

_AT_ONCE = 256  # positions


def edges(stored: StoredJob) -> Iterator[tuple[Board, str, Board, Cost]]:
    """Each move by the plain rules, as (position, move, next position, cost).

    A position is drawn the same whether it is a move's source or its target.
    """
    puzzle, pages = stored.playable, stored.pages
    rows = (pages.states(page).tolist() for page in pages.stream(DISTANCE_TABLE))
    states, count = (tuple(state) for page in rows for state in page), 0
    while sources := [Board.of_state(puzzle, state) for state in islice(states, _AT_ONCE)]:
        moves = [(board, move) for board in sources for move in puzzle.moves(board.position)]
        reached = np.array([puzzle.encode(move.position) for _, move in moves], np.uint64)
        targets: Any = map(tuple, pages.states(pages.keys(reached)).tolist() if moves else ())
        for (source, move), target in zip(moves, targets, strict=True):
            yield source, move.name, Board.of_state(puzzle, target), stored.in_units(move.cost)
        count += len(sources)
    if count != stored.record.states:
        raise LostDataError("the stored distances are damaged: some positions are missing")
