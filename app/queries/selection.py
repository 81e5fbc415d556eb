"""Some of a job's solutions, as stretches of ranks: all, or those that begin with given moves."""

import random
from collections.abc import Iterable, Iterator
from typing import Any

from plywave.common.errors import InputError
from plywave.common.wording import quote
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.replay import Replay, replay
from plywave.queries.solutions import Solution, solution_of
from plywave.queries.walker import Walker

Moves = str | Iterable[str]


class Selection:
    def __init__(self, walker: Walker, prefix: Moves) -> None:
        self._walker, self._puzzle = walker, walker.stored.playable
        path = legal_replay(self._puzzle, prefix).path
        steps = [(self._puzzle.encode(move.position), move.cost) for move in path if move.cost]
        everything = [range(walker.stored.record.solution_count or 0)]
        self._spans = walker.ranks_through(steps) if steps else everything
        self.count = sum(span.stop - span.start for span in self._spans)  # too long for len()

    def solutions(self, offset: int) -> Iterator[Solution]:
        for span in self._spans:
            ranks = range(span.start + offset, span.stop)
            for rank, path in zip(ranks, self._walker.paths(ranks.start), strict=False):
                yield solution_of(self._puzzle, rank, path)
            offset = max(0, ranks.start - span.stop)

    def sample(self, limit: int, seed: int | None) -> Iterator[Solution]:
        """Different random solutions: the start of a Fisher-Yates shuffle of too many to list."""
        generator, moved = random.Random(seed), dict[int, int]()
        for place in range(min(limit, self.count)):
            pick = generator.randrange(place, self.count)
            yield next(self.solutions(moved.get(pick, pick)))
            moved[pick] = moved.pop(place, place)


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
