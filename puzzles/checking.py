"""Test a puzzle's definition on a sample of its positions."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count as counter
from typing import Any, NamedTuple

import numpy as np

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.goals import MAX_GOALS
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.sampling import sample
from plywave.puzzles.python.code import abridged
from plywave.puzzles.python.family import PythonPuzzle
from plywave.puzzles.python.forms import Values
from plywave.puzzles.python.plain_kernel import PlainKernel


class CheckResult(NamedTuple):
    states: int  # how many were looked at
    problem: str | None
    bounds: int = 0  # how many had a known way to a goal, to test lower_bound with
    notes: Sequence[str] = ()


def check(puzzle: Puzzle[Any], count: int, with_symmetry: bool = True) -> CheckResult:
    def neighbours(position: Any) -> list[Any]:
        return [move.position for move in puzzle.moves(position)]

    positions: list[Any] = []
    alike: dict[Any, Any] = {}
    try:
        if from_definition(puzzle.definition()).definition() != puzzle.definition():
            return CheckResult(0, "it changes when it is stored and read again")
        for position in sample(puzzle.start, neighbours, puzzle.encode, count):
            positions.append(position)
            _check_rules(puzzle, position)
            twin = alike.setdefault(position, position) if _uses_codec(puzzle) else position
            if twin is not position:
                raise _fault(puzzle, f"the equal state {abridged(twin)} has another type", position)
        _check_kernel(puzzle, positions)
        if isinstance(puzzle, PythonPuzzle):
            bounds = _check_against_goals(puzzle, positions)
            if puzzle.has_canonical_form and with_symmetry:
                _check_canonical(puzzle, positions)
            if puzzle.code.is_compiled:
                _check_compiled(puzzle, positions, with_symmetry)
            return CheckResult(len(positions), None, bounds, puzzle.kernel().notes)
    except PuzzleError as error:
        return CheckResult(len(positions), str(error))
    return CheckResult(len(positions), None)


def _uses_codec(puzzle: Puzzle[Any]) -> bool:
    return isinstance(puzzle, PythonPuzzle) and isinstance(puzzle.rules.form, Values)


def _check_rules(puzzle: Puzzle[Any], position: Any) -> None:
    def look() -> tuple[object, ...]:
        moves = [(m.name, m.cost, puzzle.encode(m.position)) for m in puzzle.moves(position)]
        return moves, puzzle.is_goal(position), puzzle.encode(position)

    state = puzzle.encode(position)
    if look() != look() or puzzle.encode(position) != state:
        raise _fault(puzzle, "it is not deterministic: asked twice, it differs", position)
    if isinstance(puzzle, PythonPuzzle):
        # The successors too: one whose code is another state's would never be sampled itself.
        moves = puzzle.moves(position) if puzzle.code.has("encode") else ()
        for one in (position, *(move.position for move in moves)):
            if (again := puzzle.decode(puzzle.encode(one))) != one:
                raise _fault(puzzle, f"it does not round-trip: {abridged(again)} comes back", one)
    puzzle.draw(position)
    if not puzzle.reversible:
        return
    for move in puzzle.moves(position):
        if all(puzzle.encode(back.position) != state for back in puzzle.moves(move.position)):
            raise _fault(puzzle, f"it is not reversible: no move undoes {move.name!r}", position)


def _check_kernel(puzzle: Puzzle[Any], positions: list[Any]) -> None:
    kernel = puzzle.kernel()
    why = " (unpacked, True and 1.0 are 1)" if _uses_codec(puzzle) else ""
    if isinstance(puzzle, PythonPuzzle) and puzzle.code.is_compiled:
        why = " once compiled"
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
            raise _fault(puzzle, f"the kernel lacks the move {missing[0]!r}{why}", position)
        if extra := batch - plain.keys():
            code = ", ".join(map(str, min(extra)[0]))
            raise _fault(puzzle, f"the kernel has an extra move, to the code {code}{why}", position)
        if is_goal != puzzle.is_goal(position):
            raise _fault(puzzle, f"the kernel and is_goal disagree{why}", position)


def _check_canonical(puzzle: PythonPuzzle, positions: list[Any]) -> None:
    """A state and its canonical form must have the same future, or counts would be wrong."""
    canonical = puzzle.rules.canonical

    def future(position: Any) -> Counter[tuple[State, int]]:
        onward = {(puzzle.encode(p), cost): p for _, p, cost in puzzle.rules.moves(position)}
        return Counter((puzzle.encode(canonical(p)), cost) for (_, cost), p in onward.items())

    for position in positions:
        form = canonical(position)
        gives = f"canonical gives {abridged(form)}"
        if puzzle.encode(again := canonical(form)) != puzzle.encode(form):
            raise _fault(puzzle, f"{gives}, but for that {abridged(again)}", position)
        if puzzle.is_goal(form) != puzzle.is_goal(position):
            raise _fault(puzzle, f"{gives}, but only one of the two is a goal", position)
        if future(form) != future(position):
            raise _fault(puzzle, f"{gives}, but its moves lead to other canonical forms", position)


def _check_compiled(puzzle: PythonPuzzle, positions: list[Any], with_symmetry: bool) -> None:
    """The optional functions must give the same once compiled."""
    kernel, plain = puzzle.kernel(), PlainKernel(puzzle.rules)
    states = np.array(list(map(puzzle.encode, positions)), np.uint64)
    for name, is_used, compiled, expected in (
        ("lower_bound", puzzle.bound_name, kernel.lower_bounds, plain.lower_bounds),
        (
            "canonical",
            puzzle.has_canonical_form and with_symmetry,
            kernel.canonical,
            plain.canonical,
        ),
    ):
        if is_used:
            for at, *_ in np.argwhere(compiled(states) != expected(states)):
                raise _fault(puzzle, f"{name} differs once compiled", positions[at])


def _check_against_goals(puzzle: PythonPuzzle, sampled: list[Any]) -> int:
    """Follow lower_bound towards a goal. No way that is found may cost less than it said."""
    listed = list(puzzle.goals() or ())
    known = {puzzle.encode(position): position for position in [*sampled, *listed[: len(sampled)]]}
    sources: dict[State, list[tuple[int, State]]] = defaultdict(list)
    order = counter()
    queue = [
        (puzzle.rules.lower_bound(p), next(order), s) for s, p in known.items() if puzzle.bound_name
    ]
    heapq.heapify(queue)
    for _ in range(3 * len(known)):
        if not queue:
            break
        state = heapq.heappop(queue)[2]
        for move in puzzle.moves(known[state]):
            sources[after := puzzle.encode(move.position)].append((move.cost, state))
            if after not in known:
                known[after] = move.position
                heapq.heappush(queue, (puzzle.rules.lower_bound(move.position), next(order), after))
    goals = [state for state, position in known.items() if puzzle.is_goal(position)]
    unlisted = set(goals) - set(map(puzzle.encode, listed))
    # More than MAX_GOALS are never listed whole.
    if unlisted and "goal_states" in puzzle.offers and len(listed) <= MAX_GOALS:
        raise _fault(puzzle, "goal_states lacks a goal", known[unlisted.pop()])
    costs: dict[State, int] = {}
    ways = sorted((0, state) for state in goals) if puzzle.bound_name else []
    while ways:
        cost, state = heapq.heappop(ways)
        if state in costs:
            continue
        costs[state] = cost
        if puzzle.rules.lower_bound(known[state]) > cost:
            said = abridged(puzzle.code.call("lower_bound", known[state]))
            problem = f"lower_bound says {said}, but a goal is within {cost}"
            raise _fault(puzzle, problem, known[state])
        for price, source in sources[state]:
            heapq.heappush(ways, (cost + price, source))
    return len(costs)


def _fault(puzzle: Puzzle[Any], problem: str, position: Any) -> PuzzleError:
    if isinstance(puzzle, PythonPuzzle):
        return puzzle.code.error(f"{problem}, for the state {abridged(position)}")
    rows = (" ".join(cell.text for cell in row) for row in puzzle.draw(position))
    return PuzzleError(f"{problem}, for the position {' / '.join(rows)}")
