"""The task that seeks one new board. It varies a puzzle, and keeps what makes it no easier."""

import math
from random import Random
from typing import Any, NamedTuple

import numpy as np

from plywave.common.wish import Wish
from plywave.puzzles.errors import PuzzleError, TooManyError
from plywave.puzzles.families import designer_for
from plywave.puzzles.model.designs import Designer
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel
from plywave.puzzles.model.unique import OneSolution, has_one_way_to
from plywave.puzzles.model.variations import LikeDesigner
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.boards import encode_boards
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import BoardPage, Findings, Report
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Design
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import levels_from

# Work is counted and not timed, so that a seed gives the same boards on any machine.
_LEVEL_WORK = 500  # a level takes about as long as this many states
_READING_WORK = 10_000  # and reading a level's text, as this many
_PYTHON_EFFORT = 64  # and a state of rules in plain Python, as this many
_LEAST_WORK, _MOST_WORK = 1_500_000, 15_000_000  # of a task, unless it finds what it aims at
_USUAL_STATES = 200_000  # a board that leads to more is skipped, unless the wish says otherwise
_MOST_CHECKED = 4  # of a puzzle's hardest positions, for being minimal


class _Study(NamedTuple):
    """What is known of all the positions that a puzzle's start leads to."""

    puzzle: Puzzle[Any]
    cost: int  # of the hardest
    hardest: Rows  # with `unique`, those of them that have one shortest solution
    goals: Rows

    def position(self, states: Rows, number: int) -> Any:
        return self.puzzle.decode(tuple(states[number].tolist()))


class _Found(NamedTuple):
    puzzle: Puzzle[Any]
    cost: int


def design(task: Design, context: Context, blob: BlobWriter) -> Report:
    wish = context.description.spec.wish
    assert wish
    designer = designer_for(wish, context.puzzle)
    climb = (_Climb if wish.size else _FixedStartClimb)(wish, task.number, designer)
    climb.run()
    findings = Findings(climb.states, highest_cost=climb.highest, work=climb.work)
    if found := climb.found:
        page = blob.add_page(encode_boards([designer.text_of(found.puzzle)], [None]))
        findings.pages = [BoardPage(found.cost, 1, page)]
        findings.likeness = designer.likeness(found.puzzle)
    return Report(findings=findings)


class _Climb:
    """Judges a puzzle by the hardest position that its moves lead to, and starts it there."""

    def __init__(self, wish: Wish, number: int, designer: Designer) -> None:
        self._wish, self._designer = wish, designer
        self._random = Random(f"{wish.seed} {number}")
        self._most_states = wish.max_states or _USUAL_STATES
        self.found: _Found | None = None
        self.states = self.work = self.highest = 0

    def run(self) -> None:
        wish, random, base, smaller = self._wish, self._random, None, None
        # Each task aims at a cost of its own, so that a pack spreads over the range.
        aim = None if wish.max_cost is None else random.randint(wish.min_cost, wish.max_cost)
        while self.work < (_LEAST_WORK if self.found else _MOST_WORK):
            study, smaller = self._try(base, smaller), None
            if not study or (wish.max_cost is not None and study.cost > wish.max_cost):
                continue
            if base and study.cost < base.cost - (random.random() < 0.3):  # out of a rut
                continue
            base, self.highest = study, max(self.highest, study.cost)
            if study.cost >= (self.found.cost + 1 if self.found else wish.min_cost):
                smaller = self._take(study)
            if self.found and aim is not None and self.found.cost >= aim:
                return

    def _try(self, base: _Study | None, smaller: Puzzle[Any] | None) -> _Study | None:
        return self._study(smaller or self._next_try(base))

    def _next_try(self, base: _Study | None) -> Puzzle[Any]:
        if not base:
            return self._designer.first(self._random)
        # A goal that is varied stays solvable, and a hardest position more often stays hard.
        states = self._random.choice([base.goals, base.hardest])
        position = base.position(states, self._random.randrange(len(states)))
        return self._designer.varied(base.puzzle, position, self._random)

    def _study(self, puzzle: Puzzle[Any]) -> _Study | None:
        """Explore a puzzle. None if it is too large, or has no goal or no hardest as wished."""
        kernel, most = puzzle.kernel(), self._most_states
        reached = np.concatenate(self._search(puzzle, kernel, _start(puzzle), Until(states=most)))
        if len(reached) > most or not len(goals := reached[kernel.is_goal(reached)]):
            return None
        levels = self._search(puzzle, kernel, sets.sort_unique(goals), Until())
        hardest = _with_one_solution(kernel, levels) if self._wish.unique else levels[-1]
        return _Study(puzzle, len(levels) - 1, hardest, levels[0]) if len(hardest) else None

    def _take(self, study: _Study) -> Puzzle[Any] | None:
        """Keep a hardest position; or if none is minimal, return one without a needless piece."""
        smaller = None
        for number in range(min(len(study.hardest), _MOST_CHECKED)):
            position = study.position(study.hardest, number)
            fewer = self._designer.smaller(study.puzzle, position) if self._wish.minimal else ()
            smaller = next((one for one in fewer if not self._costs_less(one, study.cost)), None)
            if not smaller:
                self.found = _Found(self._designer.starting_at(study.puzzle, position), study.cost)
                break
        return smaller

    def _costs_less(self, puzzle: Puzzle[Any], cost: int) -> bool:
        """Whether the puzzle is solved for less. False if it has too many positions to tell."""
        kernel, until = puzzle.kernel(), Until(True, levels=cost - 1, states=self._most_states)
        levels = self._search(puzzle, kernel, _start(puzzle), until)
        return any(kernel.is_goal(level).any() for level in (levels[0], levels[-1]))

    def _search(self, puzzle: Puzzle[Any], kernel: Kernel, first: Rows, until: Until) -> list[Rows]:
        return [states for _, states in self._levels(puzzle, kernel, first, until)]

    def _levels(
        self, puzzle: Puzzle[Any], kernel: Kernel, first: Rows, until: Until
    ) -> list[tuple[int, Rows]]:
        levels = list(levels_from(puzzle, kernel, first, until))
        states = sum(len(level) for _, level in levels)
        self.states += states
        self.work += puzzle.effort * states + _LEVEL_WORK * (len(levels) + 4)
        return levels


class _FixedStartClimb(_Climb):
    """Judges a level by its own start, since no text can be written for another position.

    So its moves may differ in cost, and need no way back.
    """

    def __init__(self, wish: Wish, number: int, designer: Designer) -> None:
        super().__init__(wish, number, designer)
        assert isinstance(designer, LikeDesigner)
        self._example = designer.example.text

    def _try(self, base: _Study | None, smaller: Puzzle[Any] | None) -> _Study | None:
        self.work += _READING_WORK
        try:
            if not base:
                return self._study(self._designer.first(self._random))
            return self._study(self._designer.varied(base.puzzle, None, self._random))
        except (PuzzleError, TooManyError):  # the rules reject it or fail on it, or it is large
            return None

    def _study(self, puzzle: Puzzle[Any]) -> _Study | None:
        """Solve a puzzle. None if it has no solution as wished."""
        kernel, levels, goals = self._solve(puzzle, self._wish.max_cost)
        if not len(goals) or (self._wish.unique and not has_one_way_to(kernel, levels, goals)):
            return None
        return _Study(puzzle, levels[-1][0], levels[0][1], goals)

    def _take(self, study: _Study) -> None:
        """Keep the level, unless it has a spare piece. To drop that would change its marks."""
        puzzle = study.puzzle
        fewer = self._designer.smaller(puzzle, None) if self._wish.minimal else ()
        likeness = self._designer.likeness(puzzle)
        if likeness != self._example and all(self._differs(one, study.cost) for one in fewer):
            self.found = _Found(puzzle, study.cost)

    def _differs(self, puzzle: Puzzle[Any], cost: int) -> bool:
        """Whether the puzzle's cost is not this one. False if it has too many positions to tell."""
        self.work += _READING_WORK
        try:
            _, levels, goals = self._solve(puzzle, cost)
        except TooManyError:
            return False
        except PuzzleError:
            return True
        return not len(goals) or levels[-1][0] != cost

    def _solve(
        self, puzzle: Puzzle[Any], most: int | None
    ) -> tuple[Kernel, list[tuple[int, Rows]], Rows]:
        """A kernel, its levels up to the first with goals, and those goals.

        It may give up past the cost `most`, and raises TooManyError past the wish's states.
        """
        budget, states = puzzle.budget, self._most_states
        if is_a_level(puzzle):  # which spares packing its states, and compiling its rules
            puzzle = puzzle.stand_in(states, math.inf)
            puzzle.effort = _PYTHON_EFFORT
        kernel, start = puzzle.kernel(), _start(puzzle)
        if kernel.is_goal(start)[0]:
            return kernel, [(0, start)], start
        try:
            until = Until(True, UNLIMITED if most is None else most, states)
            levels = self._levels(puzzle, kernel, start, until)
        except TooManyError:
            self.work += puzzle.effort * states
            raise
        cost, last = levels[-1]
        goals = last[kernel.is_goal(last)]
        if not len(goals) and sum(len(level) for _, level in levels) > states:
            raise TooManyError
        return kernel, levels, goals if budget is None or cost <= budget else goals[:0]


def has_one_solution(puzzle: Puzzle[Any]) -> bool:
    """Whether a small, solvable puzzle has just one cheapest solution."""
    kernel, start = puzzle.kernel(), _start(puzzle)
    if kernel.is_goal(start)[0]:
        return True
    levels = list(levels_from(puzzle, kernel, start, Until(True)))
    return has_one_way_to(kernel, levels, levels[-1][1][kernel.is_goal(levels[-1][1])])


def _start(puzzle: Puzzle[Any]) -> Rows:
    return np.array([puzzle.encode(puzzle.start)], np.uint64)


def _with_one_solution(kernel: Kernel, levels: list[Rows]) -> Rows:
    """The states of the last level that have one way down."""
    table = sets.union(levels)
    distances = np.empty(len(table), np.int64)
    for distance, level in enumerate(levels):
        distances[sets.find(table, level, is_sorted=True)] = distance

    def locate(states: Rows) -> tuple[Numbers, Numbers]:
        places = sets.find(table, states)
        return distances[places], places

    return levels[-1][OneSolution(kernel, locate, len(table)).holds_for(levels[-1])]
