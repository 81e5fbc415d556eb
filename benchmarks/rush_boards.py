"""A batch of random Rush Hour boards, with their costs from a plain search."""

from functools import cache
from pathlib import Path
from random import Random


def _rush_hour_board(random: Random) -> str:
    """As full as real ones, with the red car's row free of other lying cars."""
    cells = ["o"] * 36
    cells[12:14] = "AA"
    for label in "BCDEFGHIJKLM":
        for _ in range(20):
            first, step, length = (
                random.randrange(36),
                random.choice([1, 6]),
                random.choice([2, 2, 2, 3]),
            )
            squares = range(first, first + step * length, step)
            fits = squares[-1] < 36 if step == 6 else first % 6 + length <= 6 and first // 6 != 2
            if fits and all(cells[at] == "o" for at in squares):
                cells[first : squares[-1] + 1 : step] = label * length
                break
    return "".join(cells)


def _fewest_slides(board: str) -> int | None:
    """A plain search, on strings."""
    seen, frontier, cost = {board}, [board], 0
    while frontier and not any(state[17] == "A" for state in frontier):
        level = []
        for state in frontier:
            for car in set(state) - {"o"}:
                first, last = state.index(car), state.rindex(car)
                step = 1 if last - first < 6 else 6
                for by in (-step, step):
                    cells, head, tail = list(state), *((first, last) if by < 0 else (last, first))
                    while 0 <= head + by < 36 and (step == 6 or (head + by) // 6 == head // 6):
                        if cells[head + by] != "o":
                            break
                        cells[head + by], cells[tail], head, tail = car, "o", head + by, tail + by
                        if (after := "".join(cells)) not in seen:
                            seen.add(after)
                            level.append(after)
        frontier, cost = level, cost + 1
    return cost if frontier else None


@cache
def solvable_boards(folder: Path) -> tuple[Path, list[int]]:
    """A file of 1,000 boards, and their costs."""
    random, costs = Random(1), dict[str, int]()
    while len(costs) < 1000:
        if cost := _fewest_slides(board := _rush_hour_board(random)):
            costs[board] = cost
    (file := folder / "boards.txt").write_text("\n".join(costs))
    return file, list(costs.values())
