"""Test a puzzle's definition on a sample of its positions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.sampling import sample


class CheckResult(NamedTuple):
    states: int  # how many were looked at
    problem: str | None
    notes: Sequence[str] = ()  # what else held, and what its author should know


class Checks:
    """What must hold for any puzzle. Each check raises PuzzleError."""

    kernel_hint = ""  # ends a message that the kernel and the plain rules differ

    def __init__(self, puzzle: Puzzle[Any]) -> None:
        self.puzzle = puzzle

    def check_position(self, position: Any) -> None:
        self.check_deterministic(position)
        self.check_encoding(position)
        self.puzzle.draw(position)
        if self.puzzle.reversible:
            self.check_ways_back(position)

    def check_deterministic(self, position: Any) -> None:
        puzzle = self.puzzle

        def look() -> tuple[object, ...]:
            moves = [(m.name, m.cost, puzzle.encode(m.position)) for m in puzzle.moves(position)]
            return moves, puzzle.is_goal(position), puzzle.encode(position)

        state = puzzle.encode(position)
        if look() != look() or puzzle.encode(position) != state:
            raise self.fault("it is not deterministic: asked twice, it differs", position)

    def check_encoding(self, position: Any) -> None:
        """For rules whose states must decode to the very position. Most reorder alike pieces."""

    def check_ways_back(self, position: Any) -> None:
        puzzle, state = self.puzzle, self.puzzle.encode(position)
        for move in puzzle.moves(position):
            if all(puzzle.encode(back.position) != state for back in puzzle.moves(move.position)):
                raise self.fault(f"it is not reversible: no move undoes {move.name!r}", position)

    def check_kernel(self, positions: list[Any]) -> None:
        puzzle, kernel, why = self.puzzle, self.puzzle.kernel(), self.kernel_hint
        states = np.array(list(map(puzzle.encode, positions)), np.uint64)
        found, ends, costs = kernel.expand(states)
        prices = [1] * len(found) if costs is None else costs.tolist()
        pairs = list(zip(map(tuple, found.tolist()), prices, strict=True))
        spans = zip([0, *ends.tolist()], ends.tolist(), strict=False)
        goals = kernel.is_goal(states)
        for position, (start, end), is_goal in zip(positions, spans, goals, strict=True):
            plain = {(puzzle.encode(m.position), m.cost): m.name for m in puzzle.moves(position)}
            batch = set(pairs[start:end])
            if missing := [name for pair, name in plain.items() if pair not in batch]:
                raise self.fault(f"the kernel lacks the move {missing[0]!r}{why}", position)
            if extra := batch - plain.keys():
                code = ", ".join(map(str, min(extra)[0]))
                raise self.fault(f"the kernel has an extra move, to the code {code}{why}", position)
            if is_goal != puzzle.is_goal(position):
                raise self.fault(f"the kernel and is_goal disagree{why}", position)

    def check_claims(self, positions: list[Any], with_symmetry: bool) -> list[str]:
        """For rules whose bound, goals or symmetry are unproved. Returns notes on what held."""
        return []

    def fault(self, problem: str, position: Any) -> PuzzleError:
        rows = (" ".join(cell.text for cell in row) for row in self.puzzle.draw(position))
        return PuzzleError(f"{problem}, for the position {' / '.join(rows)}")


@runtime_checkable
class HasChecks(Protocol):
    def checks(self) -> Checks:
        """Optional: more checks than the usual ones."""


def check(
    puzzle: Puzzle[Any],
    from_definition: Callable[[Mapping[str, Any]], Puzzle[Any]],
    count: int,
    with_symmetry: bool = True,
    with_kernel: bool = True,
) -> CheckResult:
    def neighbours(position: Any) -> list[Any]:
        return [move.position for move in puzzle.moves(position)]

    positions: list[Any] = []
    try:
        if from_definition(puzzle.definition()).definition() != puzzle.definition():
            return CheckResult(0, "it changes when it is stored and read again")
        checks = puzzle.checks() if isinstance(puzzle, HasChecks) else Checks(puzzle)
        for position in sample(puzzle.start, neighbours, puzzle.encode, count):
            positions.append(position)
            checks.check_position(position)
        if with_kernel:
            checks.check_kernel(positions)
        return CheckResult(len(positions), None, checks.check_claims(positions, with_symmetry))
    except PuzzleError as error:
        return CheckResult(len(positions), str(error))
