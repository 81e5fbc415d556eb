"""More plain puzzles for the reference search. They too share nothing with plywave."""

import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, permutations

from support.reference import WAYS, Blocks, Model, shifted


def as_json(**keys):
    return json.dumps(keys) + "\n"


def marked(rows, marks):
    cells = ((r, c, mark) for r, row in enumerate(rows) for c, mark in enumerate(row))
    return frozenset((r, c) for r, c, mark in cells if mark in marks)


class Rush(Blocks):
    def __init__(self, board, metric="slide"):
        self.rows = board
        grid = [row.replace("o", ".").replace("x", "#") for row in board]
        goal = [("A" * row.count("A")).rjust(len(row), ".") for row in grid]
        super().__init__(grid, goal, metric, rails=True)

    def toml(self):
        return as_json(kind="rush", metric=self.metric, board=self.rows)

    def play(self, position, name):
        label, by = name[0], int(name[1:])
        return super().play(position, label + self.ways(position[label])[by > 0] * abs(by))


class Gnome(Blocks):
    def __init__(self, board):
        self.rows, self.gates = board, marked(board, "-")
        grid = [row.translate(str.maketrans(" -", "..")) for row in board]
        super().__init__(grid, [], "move")
        self.wanted = {"*": marked(board, ".")}

    def toml(self):
        return as_json(kind="gnome", board=self.rows)

    def moves(self, position):
        for label in position:
            others = {**position, label: frozenset()}
            closed = set().union(*others.values(), () if label == "*" else self.gates)
            paths = {position[label]: ""}
            for at in (todo := list(paths)):
                for way in WAYS:
                    to = shifted(at, way)
                    if to <= self.floor and not to & closed and to not in paths:
                        paths[to] = paths[at] + way
                        todo.append(to)
                        yield label + paths[to], 1, {**position, label: to}


@dataclass
class Hanoi(Model):
    start: tuple
    goal: tuple

    def toml(self):
        return as_json(kind="hanoi", start=self.start, goal=self.goal)

    def is_goal(self, position):
        return position == self.goal

    def moves(self, position):
        for a, b in permutations(range(len(position)), 2):
            if position[a] and (not position[b] or position[b][-1] > position[a][-1]):
                after = list(position)
                after[a], after[b] = position[a][:-1], position[b] + position[a][-1:]
                yield f"{chr(65 + a)}-{chr(65 + b)}", 1, tuple(after)


@dataclass
class Jugs(Model):
    sizes: tuple
    start: tuple
    goal: object
    tap: bool = True

    def toml(self):
        keys = {"start": self.start, "goal": self.goal, "tap": self.tap}
        return as_json(kind="jugs", capacities=self.sizes, **keys)

    def is_goal(self, position):
        if isinstance(self.goal, int):
            return self.goal in position
        return all(want in ("any", has) for want, has in zip(self.goal, position, strict=True))

    def moves(self, position):
        for a, letter in enumerate("ABCDE"[: len(position)]):
            for verb, amount in [("fill", self.sizes[a]), ("empty", 0)] * self.tap:
                if amount != position[a]:
                    yield f"{verb}-{letter}", 1, (*position[:a], amount, *position[a + 1 :])
            for b, other in enumerate("ABCDE"[: len(position)]):
                if a != b and (poured := min(position[a], self.sizes[b] - position[b])):
                    after = list(position)
                    after[a], after[b] = after[a] - poured, after[b] + poured
                    yield f"{letter}-{other}", 1, tuple(after)


@dataclass
class River(Model):
    people: list
    boat: int
    rowers: list
    not_alone: list = field(default_factory=list)
    never_outnumbered: list = field(default_factory=list)

    def __post_init__(self):
        self.start = (tuple(self.people), "near")

    def toml(self):
        return as_json(kind="river", **{k: v for k, v in vars(self).items() if k != "start"})

    def is_goal(self, position):
        return not position[0]

    def is_safe(self, group):
        for rule in self.not_alone:
            if set(rule["who"]) <= set(group) and not set(rule["without"]) & set(group):
                return False
        counts = ((group.count(r["who"]), group.count(r["by"])) for r in self.never_outnumbered)
        return not any(0 < ours < theirs for ours, theirs in counts)

    def without(self, group, some):
        return sorted((Counter(group) - Counter(some)).elements(), key=self.people.index)

    def moves(self, position):
        near, side = position
        here = near if side == "near" else self.without(self.people, near)
        for load in {load for n in range(self.boat) for load in combinations(here, n + 1)}:
            stay = self.without(here, load)
            there = self.without(self.people, stay)
            if set(load) & set(self.rowers) and all(map(self.is_safe, (load, stay, there))):
                if side == "near":
                    yield "+".join(load) + ">", 1, (tuple(stay), "far")
                else:
                    yield "<" + "+".join(load), 1, (tuple(there), "near")


@dataclass
class Pegs(Model):
    board: list
    goal: object = "any"
    lattice: str = "square"

    def __post_init__(self):
        self.start, self.holes = marked(self.board, "o"), sorted(marked(self.board, "o."))

    def toml(self):
        return as_json(kind="peg", board=self.board, goal=self.goal, lattice=self.lattice)

    def is_goal(self, position):
        return len(position) == 1 if self.goal == "any" else position == marked(self.goal, "o")

    def moves(self, position):
        ways = list(WAYS.values())
        if self.lattice == "triangle":
            ways += [(1, 1), (-1, -1)]
        for a in position:
            for down, right in ways:
                over, b = (a[0] + down, a[1] + right), (a[0] + 2 * down, a[1] + 2 * right)
                if over in position and b in self.holes and b not in position:
                    yield f"{self.label(a)}-{self.label(b)}", 1, position - {a, over} | {b}

    def label(self, hole):
        if self.lattice == "triangle":
            return self.holes.index(hole) + 1
        return f"{chr(97 + hole[1])}{hole[0] + 1}"


@dataclass
class Sokoban(Model):
    board: list
    metric: str = "push"

    def __post_init__(self):
        self.start = (*marked(self.board, "@+"), marked(self.board, "$*"))
        self.floor, self.goals = marked(self.board, " @+$*."), marked(self.board, ".*+")
        self.live = set(self.goals)
        for _ in self.floor:
            self.live |= {
                (r, c)
                for r, c in self.floor
                for down, right in WAYS.values()
                if (r + down, c + right) in self.live and (r - down, c - right) in self.floor
            }

    def toml(self):
        return as_json(kind="sokoban", metric=self.metric, board=self.board)

    def is_goal(self, position):
        return position[1] == self.goals

    def key(self, position):
        return position if self.metric == "move" else (min(self.walks(position)), position[1])

    def steps(self, position):
        player, boxes = position
        for way, (down, right) in WAYS.items():
            ahead = player[0] + down, player[1] + right
            beyond = ahead[0] + down, ahead[1] + right
            if ahead in self.floor and ahead not in boxes:
                yield way, (ahead, boxes)
            elif ahead in boxes and beyond in self.live - boxes:
                yield way.upper(), (ahead, boxes - {ahead} | {beyond})

    def walks(self, position):
        found, free = [position[0]], set(self.floor - position[1]) - {position[0]}
        for r, c in found:
            found += (fresh := free & {(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)})
            free -= fresh
        return found

    def moves(self, position):
        for player in self.walks(position) if self.metric == "push" else position[:1]:
            for way, after in self.steps((player, position[1])):
                if way.isupper() or self.metric == "move":
                    yield way, 1, after

    def play(self, position, name):
        for way in name:
            position = dict(self.steps(position))[way]
        return sum(map(str.isupper, name)) if self.metric == "push" else len(name), position


@dataclass
class Permutation(Model):
    """A piece is (colour, twist), and a generator is (sources, twists)."""

    generators: dict
    start: tuple
    goal: tuple
    orientations: int = 1

    def toml(self):
        start, goal = ([f"{c}+{t}" for c, t in pieces] for pieces in (self.start, self.goal))
        generators = {n: {"permutation": p, "twist": t} for n, (p, t) in self.generators.items()}
        keys = {"orientations": self.orientations, "generators": generators}
        return as_json(kind="permutation", start=start, goal=goal, **keys)

    def is_goal(self, position):
        return position == self.goal

    def moves(self, position):
        for name, (sources, twists) in self.generators.items():
            moved = zip((position[at] for at in sources), twists, strict=True)
            yield name, 1, tuple((c, (t + by) % self.orientations) for (c, t), by in moved)
