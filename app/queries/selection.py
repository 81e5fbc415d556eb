"""Some of a job's solutions: all, or those that begin with given moves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from plywave.common.errors import InputError
from plywave.common.shuffling import shuffled
from plywave.common.wording import quote
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.replay import Replay, replay
from plywave.queries.solutions import Solution, solution_of
from plywave.queries.walker import Walker

Moves = str | Iterable[str]


class Selection(ABC):
    count: int

    @abstractmethod
    def solutions(self, offset: int) -> Iterator[Solution]:
        """Those from the `offset`-th on, each with its rank among all of the job's."""

    def sample(self, limit: int, seed: int | None) -> Iterator[Solution]:
        """Different random solutions."""
        for _, offset in zip(range(limit), shuffled(self.count, seed), strict=False):
            yield next(self.solutions(offset))


class ByPrefix(Selection):
    """The solutions that begin with given moves, as stretches of ranks."""

    def __init__(self, walker: Walker, prefix: Moves) -> None:
        self._walker, self._puzzle = walker, walker.stored.playable
        steps = steps_of(self._puzzle, prefix)
        everything = [range(walker.stored.record.solution_count or 0)]
        self._spans = walker.ranks_through(steps) if steps else everything
        self.count = sum(span.stop - span.start for span in self._spans)  # too long for len()

    def solutions(self, offset: int) -> Iterator[Solution]:
        for span in self._spans:
            ranks = range(span.start + offset, span.stop)
            for rank, path in zip(ranks, self._walker.paths(ranks.start), strict=False):
                yield solution_of(self._puzzle, rank, path)
            offset = max(0, ranks.start - span.stop)


def steps_of(puzzle: Puzzle[Any], prefix: Moves) -> list[tuple[State, int]]:
    """The state after each move of a prefix, and the move's cost."""
    path = legal_replay(puzzle, prefix).path
    return [(puzzle.encode(move.position), move.cost) for move in path if move.cost]


def written_moves(moves: Moves) -> list[str]:
    texts = [moves] if isinstance(moves, str) or not isinstance(moves, Iterable) else list(moves)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"moves are text, not {quote(text)}")
    return texts


def legal_replay(puzzle: Puzzle[Any], moves: Moves) -> Replay:
    played = replay(puzzle, written_moves(moves))
    if played.problem:
        raise InputError(played.problem)
    return played
