"""The arrays that a census kernel works in, and the loop that calls it."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.census import BoardFilter, Findings, FoundBoards

MAX_COST = 4095  # over twenty times the cost of the hardest Klotski
# The places of `Work.counts`. The histogram of the hardest follows.
PIECE_SETS, POSITIONS, COMPONENTS, BOARDS, HARDEST = range(5)
# The places of `Work.wish`.
MIN_COST, TOP_COST, UNIQUE, MINIMAL, MAX_STATES, IMAGES, SINGLES_ARE_WALLS, LEFT = range(8)
AS_FOUND, BOTH_IMAGES, LEAST_IMAGE = range(3)  # what IMAGES may be
ONE_EACH = -1  # in place of LEFT, the boards that are still wanted if a component may give many
# The columns of `Work.labels`.
SIZE, DEPTH, SLOT = range(3)
MOST_MOVES = 256  # from one position
BATCH = 32  # positions whose moves are made together, so that their lookups overlap
_FIRST_ROOM, _MOST_ROOM = 2**16, 2**30
_NO_LIMIT = 2**62


class Work(NamedTuple):
    """A position's *rank* is its number within its set of pieces. Goals have the highest."""

    states: Any  # the queue of a search: every position, in the order in which it was reached
    ranks: Any  # and their ranks
    marks: Any  # by rank: 0 until it is reached, and then a label
    distances: Any  # by rank
    parents: Any  # by label: another label of the same component, or itself
    labels: Any
    levels: Any  # where each distance begins in the queue
    next_states: Any  # what a batch of moves leads to
    next_ranks: Any  # each with its source's label in the upper half
    pieces: Any  # two lists of pieces, as masks of their squares
    queue: Any  # of a search with a piece less
    seen: Any  # and its hash set
    squares: Any  # the square that each bit of a piece stands for; then that in the mirror image
    drafts: Any  # two boards
    boards: Any
    facts: Any  # each board's cost, and the size of its component
    wish: Any
    counts: Any


WORK = (
    "i8[:], u4[:], u4[:], u2[:], u4[:], u4[:, :], i8[:], i8[:], i8[:], i8[:, :], i8[:], i8[:], "
    "u1[:, :], u1[:, :], u1[:, :], u4[:, :], i8[:], i8[:]"
)


class Workspace:
    """Gathers what a kernel finds, and gives it more room when it needs that."""

    def __init__(self, wanted: BoardFilter, squares: Any, singles_are_walls: bool) -> None:
        top = MAX_COST if wanted.max_cost is None else wanted.max_cost
        wish = wanted.min_cost, top, wanted.unique, wanted.minimal, wanted.max_states or _NO_LIMIT
        left = wanted.most_of_all or ONE_EACH
        self._wish = np.array([*wish, AS_FOUND, singles_are_walls, left], np.int64)
        self._squares, self._area = squares, int(squares.max()) + 1
        self._joins_mirrors = wanted.joins_mirrors
        self._counts = np.zeros(HARDEST + MAX_COST + 1, np.int64)
        self._boards, self._facts = list[Any](), list[Any]()
        self._work = self._with_room(_FIRST_ROOM)

    def run(self, kernel: Callable[..., int], *tables: Any, has_twin: bool = False) -> None:
        """Call a kernel until it returns 1. If it has added no set, it lacked room.

        With `has_twin`, each set stands for its mirror image too.
        """
        images = BOTH_IMAGES if has_twin else AS_FOUND
        self._wish[IMAGES] = LEAST_IMAGE if self._joins_mirrors else images
        is_done = False
        while not is_done:
            work = self._work
            work.counts[:] = 0
            is_done = bool(kernel(*tables, *work))
            self._counts += work.counts * (1 + has_twin)
            if found := work.counts[BOARDS]:
                self._boards.append(work.boards[:found].copy())
                self._facts.append(work.facts[:found].copy())
                self._wish[LEFT] -= found if self._wish[LEFT] != ONE_EACH else 0
            if not (is_done or work.counts[PIECE_SETS]):
                self._work = self._with_room(4 * len(work.states))

    def findings(self) -> Findings:
        hardest, found = self._counts[HARDEST:], {}
        if self._boards:
            boards, facts = np.concatenate(self._boards), np.concatenate(self._facts)
            for cost in Counter(facts[:, 0].tolist()):
                own, area = facts[:, 0] == cost, self._area
                text = boards[own].tobytes().decode()
                texts = [text[at : at + area] for at in range(0, len(text), area)]
                found[cost] = FoundBoards(texts, facts[own, 1].tolist())
        piece_sets, positions, components = self._counts[:BOARDS].tolist()
        by_cost = {int(cost): int(hardest[cost]) for cost in np.flatnonzero(hardest)}
        return Findings(piece_sets, positions, components, by_cost, found)

    def _with_room(self, room: int) -> Work:
        """Most of it is never touched, and so takes no memory."""
        if room > _MOST_ROOM:
            raise PuzzleError("a set of pieces has more positions or moves than a census can hold")
        return Work(
            states=np.empty(room, np.int64),
            ranks=np.empty(room, np.uint32),
            marks=np.empty(room, np.uint32),
            distances=np.empty(room, np.uint16),
            parents=np.empty(room, np.uint32),
            labels=np.empty((room // 8, 3), np.uint32),
            levels=np.empty(MAX_COST + 3, np.int64),
            next_states=np.empty(BATCH * MOST_MOVES, np.int64),
            next_ranks=np.empty(BATCH * MOST_MOVES, np.int64),
            pieces=np.empty((2, 64), np.int64),
            queue=np.empty(room // 2, np.int64),
            seen=np.empty(room, np.int64),
            squares=self._squares,
            drafts=np.empty((2, self._area), np.uint8),
            boards=np.empty((room // 16, self._area), np.uint8),
            facts=np.empty((room // 16, 2), np.uint32),
            wish=self._wish,
            counts=np.empty_like(self._counts),
        )


def squares_of(width: int, height: int, stride: int, mirror: tuple[bool, bool]) -> Any:
    """`Work.squares`, if each row takes `stride` bits. `mirror` is for rows, and for columns."""
    plain = np.arange(width * height).reshape(height, width)
    squares = np.zeros((2, height, stride), np.uint8)
    squares[:, :, :width] = plain, plain[:: -1 if mirror[0] else 1, :: -1 if mirror[1] else 1]
    return squares.reshape(2, -1)
