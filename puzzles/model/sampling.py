"""Some positions of a puzzle: those near the start, and those along random walks."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random

from plywave.puzzles.model.rules import Position

_WALK = 100


def sample(
    start: Position,
    neighbours: Callable[[Position], Sequence[Position]],
    key: Callable[[Position], Hashable],
    count: int,
) -> Iterator[Position]:
    """Up to `count` different positions, each yielded before its neighbours are asked for."""
    queue, seen = [start], {key(start)}
    for position in queue:
        yield position
        for after in neighbours(position):
            if len(queue) < count // 2 and key(after) not in seen:
                seen.add(key(after))
                queue.append(after)
    if len(queue) < count // 2:
        return  # that was all of them
    random, position = Random(0), start
    for step in range(count - len(queue)):
        onward = neighbours(position) if step % _WALK else ()
        position = random.choice(onward or queue)
        if key(position) not in seen:
            seen.add(key(position))
            yield position
