"""Some positions of a puzzle: those near the start, and those along random walks."""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextvars import ContextVar
from random import Random

from plywave.puzzles.model.rules import Position

_WALK = 100

# The time limit of `sample`, set by a caller that must answer soon however slow the rules are.
most_seconds = ContextVar("most_seconds", default=math.inf)


def sample(
    start: Position,
    neighbours: Callable[[Position], Sequence[Position]],
    key: Callable[[Position], Hashable],
    count: int,
) -> Iterator[Position]:
    """Up to `count` different positions, each yielded before its neighbours are asked for."""
    queue, seen, deadline = [start], {key(start)}, time.monotonic() + most_seconds.get()
    for position in queue:
        if time.monotonic() > deadline:
            return
        yield position
        for after in neighbours(position):
            if len(queue) < count // 2 and key(after) not in seen:
                seen.add(key(after))
                queue.append(after)
    if len(queue) < count // 2:
        return  # the puzzle has no more positions
    random, position = Random(0), start
    for step in range(count - len(queue)):
        if time.monotonic() > deadline:
            return
        onward = neighbours(position) if step % _WALK else ()
        position = random.choice(onward or queue)
        if key(position) not in seen:
            seen.add(key(position))
            yield position
