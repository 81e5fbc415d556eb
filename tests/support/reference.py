"""A plain dictionary search and plain puzzles. They share nothing with plywave.

A model's `moves` yields (name, cost, position). `key` makes interchangeable blocks alike.
"""

import heapq
import itertools
import json
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}


def squares_by_label(rows):
    found = defaultdict(set)
    for r, row in enumerate(rows):
        for c, mark in enumerate(row):
            if mark not in ".#":
                found[mark].add((r, c))
    return {label: frozenset(squares) for label, squares in found.items()}


@lru_cache(maxsize=2**16)
def shifted(squares, way):
    return frozenset((r + WAYS[way][0], c + WAYS[way][1]) for r, c in squares)


class Model:
    def key(self, position):
        return position

    def distinct_moves(self, position):
        """Pairs of (key, cost) and a position. Moves that agree in both make one solution."""
        return {(self.key(after), cost): after for _, cost, after in self.moves(position)}.items()

    def play(self, position, name):
        [(cost, after)] = [(c, p) for move, c, p in self.moves(position) if move == name]
        return cost, after


@dataclass
class Blocks(Model):
    board: list
    goal: list
    metric: str = "step"
    rails: bool = False

    def __post_init__(self):
        self.start = squares_by_label(self.board)
        self.wanted = squares_by_label(self.goal)
        self.floor = {
            (r, c) for r, row in enumerate(self.board) for c, mark in enumerate(row) if mark != "#"
        }

    def toml(self):
        board, goal = "\n".join(self.board), "\n".join(self.goal)
        return (
            f'kind = "blocks"\nmetric = "{self.metric}"\nrails = {json.dumps(self.rails)}\n'
            f'board = """\n{board}\n"""\ngoal = """\n{goal}\n"""\n'
        )

    def key(self, position):
        wanted = self.wanted
        return frozenset([(label if label in wanted else "", at) for label, at in position.items()])

    def is_goal(self, position):
        return all(position[label] == at for label, at in self.wanted.items())

    def ways(self, squares):
        if self.rails:
            height, width = len({r for r, _ in squares}), len({c for _, c in squares})
            if height != width:
                return "ud" if height > width else "lr"
        return "udlr"

    def may_follow(self, path, way):
        return not path or self.metric == "move" or (self.metric == "slide" and way == path[0])

    def moves(self, position):
        holes = self.floor.difference(*position.values())
        for label, home in position.items():
            free, paths, todo = holes | home, {home: ""}, [home]
            for at in todo:
                for way in self.ways(home):
                    to = shifted(at, way)
                    if to <= free and to not in paths and self.may_follow(paths[at], way):
                        paths[to] = paths[at] + way
                        todo.append(to)
                        yield label + paths[to], 1, {**position, label: to}

    def play(self, position, name):
        """Any legal path is accepted, not only the one that `moves` would name."""
        label, path = name[0], name[1:]
        at = position[label]
        free = self.floor.difference(*position.values()) | at
        for index, way in enumerate(path):
            assert way in self.ways(at)
            assert self.may_follow(path[:index], way)
            at = shifted(at, way)
            assert at <= free
        assert at != position[label]
        return 1, {**position, label: at}


@dataclass
class Bridge(Model):
    times: dict
    forward: list = field(default_factory=lambda: [1, 2])
    back: list = field(default_factory=lambda: [1, 2])

    def __post_init__(self):
        self.start = (frozenset(self.times), "near")

    def toml(self):
        times = "".join(f"{toy} = {time}\n" for toy, time in self.times.items())
        return f'kind = "bridge"\nforward = {self.forward}\nback = {self.back}\n[times]\n{times}'

    def is_goal(self, position):
        return not position[0]

    def moves(self, position):
        waiting, torch = position
        near = torch == "near"
        able = [toy for toy in self.times if (toy in waiting) == near]
        for size in (self.forward if near else self.back) if waiting else []:
            for group in itertools.combinations(able, size):
                name = "+".join(group) + ">" if near else "<" + "+".join(group)
                after = (waiting - set(group), "far") if near else (waiting | set(group), "near")
                yield name, max(self.times[toy] for toy in group), after


@dataclass
class Tiles(Model):
    width: int
    start: tuple
    goal: tuple

    def toml(self):
        def grid(tiles):
            return [list(tiles[i : i + self.width]) for i in range(0, len(tiles), self.width)]

        return f'kind = "tiles"\nboard = {grid(self.start)}\ngoal = {grid(self.goal)}\n'

    def is_goal(self, position):
        return position == self.goal

    def moves(self, position):
        hole = position.index(0)
        for way in "drlu":
            row, column = hole // self.width - WAYS[way][0], hole % self.width - WAYS[way][1]
            if 0 <= row < len(position) // self.width and 0 <= column < self.width:
                cell, after = row * self.width + column, list(position)
                after[hole], after[cell] = position[cell], 0
                yield f"{position[cell]}{way}", 1, tuple(after)


@dataclass
class Pancakes(Model):
    start: tuple

    def toml(self):
        return f'kind = "pancake"\nstack = {list(self.start)}\n'

    def is_goal(self, position):
        return list(position) == sorted(position)

    def moves(self, position):
        for count in range(2, len(position) + 1):
            yield f"f{count}", 1, (*reversed(position[:count]), *position[count:])


@dataclass
class Answer:
    levels: dict  # states by cost
    counts: dict  # solutions by cost
    goal_positions: int


def search(model, mode, budget=None, stop_after=math.inf):
    """Dijkstra's algorithm, counting the cheapest paths to each position. No move is free."""
    limit = math.inf if budget is None else budget  # in "solve", it falls to a goal's cost
    start = model.key(model.start)
    best, paths, levels, goals = {start: 0}, Counter({start: 1}), Counter(), []
    order = itertools.count()
    heap = [(0, next(order), start, model.start)]
    while heap and levels.total() <= stop_after:
        cost, _, key, position = heapq.heappop(heap)
        if cost > best[key]:
            continue
        if mode == "solve" and goals and cost > best[goals[0]]:
            break
        levels[cost] += 1
        if mode != "explore" and model.is_goal(position):
            goals.append(key)
            continue
        if cost >= limit:
            continue
        for (to, price), after in model.distinct_moves(position):
            if (total := cost + price) > limit:
                continue
            if to not in best or total < best[to]:
                best[to], paths[to] = total, 0
                heapq.heappush(heap, (total, next(order), to, after))
                if mode == "solve" and model.is_goal(after):
                    limit = total
            if total == best[to]:
                paths[to] += paths[key]
    if mode == "all":
        counts = count_plans(model, budget)
    else:
        counts = {best[goals[0]]: sum(paths[goal] for goal in goals)} if goals else {}
    return Answer(dict(levels), counts, len(goals))


def count_plans(model, budget):
    """Walks that end at their first goal, by cost, counted forwards."""
    positions = {model.key(model.start): model.start}
    walks = defaultdict(Counter, {0: Counter(list(positions))})
    counts = Counter()
    while walks:
        cost = min(walks)
        for key, number in walks.pop(cost).items():
            if model.is_goal(positions[key]):
                counts[cost] += number
                continue
            for (to, price), after in model.distinct_moves(positions[key]) if cost < budget else ():
                if cost + price <= budget:
                    positions.setdefault(to, after)
                    walks[cost + price][to] += number
    return dict(counts)


def distances(model):
    """For each reachable position: the cost to the nearest goal, or None."""
    positions, sources = {model.key(model.start): model.start}, defaultdict(list)
    for position in (queue := [model.start]):
        source = model.key(position)
        for _, price, after in model.moves(position):
            sources[key := model.key(after)].append((price, source))
            if key not in positions:
                positions[key] = after
                queue.append(after)
    found, order = dict.fromkeys(positions), itertools.count()
    heap = [(0, next(order), key) for key, at in positions.items() if model.is_goal(at)]
    while heap:
        cost, _, key = heapq.heappop(heap)
        if found[key] is None:
            found[key] = cost
            for price, source in sources[key]:
                heapq.heappush(heap, (cost + price, next(order), source))
    return found


def replay(model, moves):
    """The cost and the positions of a solution. Fails unless it is one."""
    position, total, visited = model.start, 0, []
    for name in moves:
        assert not model.is_goal(position)
        cost, position = model.play(position, name)
        total += cost
        visited.append(model.key(position))
    assert model.is_goal(position)
    return total, tuple(visited)
