"""The task that seeks one new board. It varies a puzzle, and keeps what makes it no easier."""

from random import Random
from typing import Any, NamedTuple

import numpy as np

from plywave.puzzles.families import designer
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel
from plywave.puzzles.model.unique import OneSolution
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import NewBoard, Report
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import Design
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import levels_from

# Work is counted and not timed, so that a seed gives the same boards on any machine.
_LEVEL_WORK = 500  # a level takes about as long as this many states
_LEAST_WORK, _MOST_WORK = 1_500_000, 15_000_000  # of a task, unless it finds what it aims at
_MOST_CHECKED = 4  # of a puzzle's hardest positions, for being minimal


class _Study(NamedTuple):
    """What is known of all the positions that a puzzle's start leads to."""

    puzzle: Puzzle[Any]
    cost: int  # of the hardest
    hardest: Rows  # with `unique`, those of them that have one shortest solution
    goals: Rows

    def position(self, states: Rows, number: int) -> Any:
        return self.puzzle.decode(tuple(states[number].tolist()))


def design(task: Design, context: Context, blob: BlobWriter) -> Report:
    climb = _Climb(task)
    climb.run()
    return Report(new_board=climb.found, highest_cost=climb.highest, work=climb.work)


class _Climb:
    def __init__(self, task: Design) -> None:
        self._wish = wish = task.wish
        self._designer = designer(wish.kind)(wish.width, wish.height, wish.metric)
        self._random = Random(f"{wish.seed} {task.number}")
        self.found: NewBoard | None = None
        self.work = self.highest = 0

    def run(self) -> None:
        wish, random, base, smaller = self._wish, self._random, None, None
        # Each task aims at a cost of its own, so that a pack spreads over the range.
        aim = None if wish.max_cost is None else random.randint(wish.min_cost, wish.max_cost)
        while self.work < (_LEAST_WORK if self.found else _MOST_WORK):
            study, smaller = self._study(smaller or self._next_try(base)), None
            if not study or (wish.max_cost is not None and study.cost > wish.max_cost):
                continue
            if base and study.cost < base.cost - (random.random() < 0.3):  # out of a rut
                continue
            base, self.highest = study, max(self.highest, study.cost)
            if study.cost >= (self.found.cost + 1 if self.found else wish.min_cost):
                smaller = self._take(study)
            if self.found and aim is not None and self.found.cost >= aim:
                return

    def _next_try(self, base: _Study | None) -> Puzzle[Any]:
        if not base:
            return self._designer.first(self._random)
        # A goal that is varied stays solvable, and a hardest position more often stays hard.
        states = self._random.choice([base.goals, base.hardest])
        position = base.position(states, self._random.randrange(len(states)))
        return self._designer.varied(base.puzzle, position, self._random)

    def _study(self, puzzle: Puzzle[Any]) -> _Study | None:
        """Explore a puzzle. None if it is too large, or has no goal or no hardest as wished."""
        kernel, most = puzzle.kernel(), self._wish.max_states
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
                puzzle = self._designer.starting_at(study.puzzle, position)
                likeness = self._designer.likeness(puzzle)
                self.found = NewBoard(puzzle.definition(), study.cost, likeness)
                break
        return smaller

    def _costs_less(self, puzzle: Puzzle[Any], cost: int) -> bool:
        """Whether the puzzle is solved for less. False if it has too many positions to tell."""
        kernel, until = puzzle.kernel(), Until(True, levels=cost - 1, states=self._wish.max_states)
        levels = self._search(puzzle, kernel, _start(puzzle), until)
        return any(kernel.is_goal(level).any() for level in (levels[0], levels[-1]))

    def _search(self, puzzle: Puzzle[Any], kernel: Kernel, first: Rows, until: Until) -> list[Rows]:
        levels = [states for _, states in levels_from(puzzle, kernel, first, until)]
        self.work += sum(map(len, levels)) + _LEVEL_WORK * (len(levels) + 4)
        return levels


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
