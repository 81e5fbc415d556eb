"""Plain models for designers' questions. They too share nothing with plywave."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, permutations

from support import reference
from support.reference import Blocks, squares_by_label
from support.reference_families import Gnome, Pegs, Sokoban, as_json


def moved(squares, down, right):
    return frozenset((row + down, column + right) for row, column in squares)


@dataclass
class Outlined(Blocks):
    """Its `goal` is a list of grids."""

    match: str = "letter"
    anywhere: bool = False

    def __post_init__(self):
        grids, self.goal = self.goal, []
        super().__post_init__()
        self.goal, self.goals = grids, list(map(squares_by_label, grids))
        self.wanted = set().union(*self.goals) if self.match == "letter" else set()

    def toml(self):
        keys = {"metric": self.metric, "rails": self.rails, "match": self.match}
        goals = {"goals": self.goal} if self.goal[1:] else {"goal": self.goal[0]}
        return as_json(kind="blocks", board=self.board, anywhere=self.anywhere, **keys, **goals)

    def is_goal(self, position):
        reach = max(len(self.board), len(self.board[0])) if self.anywhere else 0
        shifts = range(-reach, reach + 1)

        def stands(label, squares):
            return (
                squares in position.values()
                if self.match == "shape"
                else position[label] == squares
            )

        return any(
            all(stands(label, moved(squares, down, right)) for label, squares in goal.items())
            for goal in self.goals
            for down in shifts
            for right in shifts
        )


def arrangements(model):
    """Every position of the model's pieces, whether its start leads there or not."""
    if isinstance(model, Blocks):
        return _arrangements_of_blocks(model)
    if isinstance(model, Pegs):
        sizes = range(1, len(model.holes) + 1)
        return [frozenset(pegs) for size in sizes for pegs in combinations(model.holes, size)]
    if isinstance(model, Sokoban):
        boxes = map(frozenset, combinations(sorted(model.floor), len(model.goals)))
        return [(player, some) for some in boxes for player in model.floor - some]
    return set(permutations(model.start))


def _arrangements_of_blocks(model):
    found, span = (
        [{}],
        range(-len(model.board[0]) - len(model.board), len(model.board[0]) + len(model.board)),
    )
    for label, home in model.start.items():
        ways = model.ways(home)
        floor = model.floor - (model.gates if isinstance(model, Gnome) and label != "*" else set())
        places = [
            squares
            for down in (span if "d" in ways else [0])
            for right in (span if "r" in ways else [0])
            if (squares := moved(home, down, right)) <= floor
        ]
        grown = (
            position | {label: squares}
            for position in found
            for squares in places
            if all(map(squares.isdisjoint, position.values()))
        )
        found = list({model.key(position): position for position in grown}.values())
    return found


def ways_to_the_goal(model, positions):
    """For each of them that has a solution: its least cost, and the number of such solutions."""
    positions = {model.key(position): position for position in positions}
    sources = defaultdict(set)
    for key, position in positions.items():
        for _, price, after in model.moves(position):
            sources[model.key(after)].add((price, key))
    waiting, found = defaultdict(Counter), {}
    waiting[0].update(key for key, position in positions.items() if model.is_goal(position))
    while waiting:
        cost = min(waiting)
        for key, count in waiting.pop(cost).items():
            if key not in found:
                found[key] = cost, count
                for price, source in sources[key]:
                    waiting[cost + price][source] += count
    return found


def reachable(model):
    positions = {model.key(model.start): model.start}
    for position in (queue := [model.start]):
        for _, _, after in model.moves(position):
            if positions.setdefault(model.key(after), after) is after:
                queue.append(after)
    return queue


def least_cost(model):
    return min(reference.search(model, "solve").counts, default=None)
