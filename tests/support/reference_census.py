"""A plain census, on sets of squares. It shares nothing with plywave."""

from collections import Counter
from functools import cache

WAYS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def rectangle(top, left, height, width):
    return frozenset((top + r, left + c) for r in range(height) for c in range(width))


class Family:
    """A position is the piece with the goal, and a set of the others. A wall is one square."""

    def __init__(self, name, metric=None, walls=0):
        self.kind, size = name.split(":")
        self.width, self.height = map(int, size.split("x"))
        self.is_rush, self.walls = self.kind == "rush", walls
        self.metric = metric or ("slide" if self.is_rush else "step")
        self.floor = rectangle(0, 0, self.height, self.width)
        self.goal = rectangle(self.height - 2, (self.width - 2) // 2, 2, 2)
        if self.is_rush:
            self.goal = rectangle((self.height - 1) // 2, self.width - 2, 1, 2)
        self.moves = cache(self._moves)

    def positions(self):
        top = min(self.goal)[0]
        for row, column in sorted(self.floor):
            first = rectangle(row, column, 1 if self.is_rush else 2, 2)
            if first <= self.floor and (row == top or not self.is_rush):
                fillings = self._fillings(self.floor - first, self.walls)
                yield from filter(self._counts, ((first, rest) for rest in fillings))

    def _fillings(self, free, walls):
        if not free:
            yield frozenset()
            return
        yield from self._fillings(free - {min(free)}, walls)
        sizes = [(1, 2), (2, 1)] + [(1, 3), (3, 1)] * self.is_rush
        for size in sizes + [(1, 1)] * bool(walls or not self.is_rush):
            if (piece := rectangle(*min(free), *size)) <= free:
                left = walls - (self.is_rush and size == (1, 1))
                yield from (rest | {piece} for rest in self._fillings(free - piece, left))

    def _counts(self, position):
        first, rest = position
        if not self.is_rush:
            return len(self.floor) - 4 - sum(map(len, rest)) >= 2
        rows, columns, (lane, red) = Counter(), Counter(), min(first)
        for piece in rest:
            row, column = min(piece)
            if row != max(piece)[0]:
                columns[column] += len(piece)
            elif row == lane and (len(piece) > 1 or column > red):
                return False
            else:
                rows[row] += len(piece)
        rows[lane] += 2
        return self.width not in rows.values() and self.height not in columns.values()

    def _moves(self, position):
        first, rest = position
        holes, found = self.floor.difference(first, *rest), []
        for piece in (first, *rest):
            for place in self._places(piece, holes | piece) - {piece}:
                found.append((place, rest) if piece == first else (first, rest - {piece} | {place}))
        return found

    def _places(self, piece, free):
        ways, (top, left) = WAYS, min(piece)
        if self.is_rush:
            ways = [(r, c) for r, c in WAYS if (top + abs(r), left + abs(c)) in piece]
        found = {piece}
        for own in [ways] if self.metric == "move" else [[way] for way in ways]:
            for place in (queue := [piece]):
                for down, right in own if place == piece or self.metric != "step" else ():
                    moved = frozenset((r + down, c + right) for r, c in place)
                    if moved <= free and moved not in found:
                        found.add(moved)
                        queue.append(moved)
        return found

    def component(self, start):
        seen = {start}
        for position in (queue := [start]):
            new = set(self.moves(position)) - seen
            seen |= new
            queue += new
        return seen

    def ways(self, component):
        """Each position's distance to a goal, and its number of shortest solutions."""
        level, found, cost = Counter(one for one in component if one[0] == self.goal), {}, 0
        while level:
            found |= {position: (cost, count) for position, count in level.items()}
            before, level, cost = level, Counter(), cost + 1
            for position, count in before.items():
                level.update({one: count for one in self.moves(position) if one not in found})
        return found

    def is_minimal(self, position, cost):
        def is_solved_sooner(start):
            seen = {start}
            for _ in range(cost - 1):
                seen |= {after for one in seen for after in self.moves(one)}
            return cost > 0 and any(first == self.goal for first, _ in seen)

        return all(is_solved_sooner((position[0], position[1] - {one})) for one in position[1])

    def piece_set(self, position):
        if not self.is_rush:
            return frozenset(Counter(_size(piece) for piece in position[1]).items())
        lines = {}
        for piece in sorted(position[1], key=min):
            line = min(piece) if len(piece) == 1 else min(piece)[_size(piece)[0] > 1]
            lines.setdefault((line, _size(piece)[0] > 1), []).append(len(piece))
        return frozenset((line, tuple(cars)) for line, cars in lines.items())

    def mirrored(self, position):
        def image(piece):
            if self.is_rush:
                return frozenset((self.height - 1 - r, c) for r, c in piece)
            return frozenset((r, self.width - 1 - c) for r, c in piece)

        if image(self.goal) != self.goal:
            return position
        return image(position[0]), frozenset(map(image, position[1]))


def _size(piece):
    return tuple(len(set(axis)) for axis in zip(*piece, strict=True))


def position_of(rows):
    pieces = {}
    for row, line in enumerate(rows):
        for column, mark in enumerate(line):
            if mark != ".":
                pieces.setdefault((row, column) if mark == "x" else mark, set()).add((row, column))
    return frozenset(pieces.pop("A")), frozenset(map(frozenset, pieces.values()))


class Census:
    def __init__(self, name, metric=None, walls=0):
        self.family = family = Family(name, metric, walls)
        left = set(family.positions())
        self.counts = {"piece_sets": len(set(map(family.piece_set, left))), "positions": len(left)}
        self.solvable, components = [], 0  # each one's cost, size, and farthest with their ways
        while left:
            component = family.component(next(iter(left)))
            assert component <= left
            left -= component
            components += 1
            if ways := family.ways(component):
                cost = max(ways.values())[0]
                farthest = {one: count for one, (far, count) in ways.items() if far == cost}
                self.solvable.append((cost, len(component), farthest))
        costs = Counter(cost for cost, _, _ in self.solvable)
        self.counts |= {"components": components, "solvable": len(self.solvable)}
        self.counts["hardest"] = [costs[cost] for cost in range(max(costs) + 1)]

    def wanted(self, min_cost=0, max_cost=999, unique=False, minimal=False):
        """Each farthest position that is as wished, with its component's number, cost and size."""
        return {
            position: (number, cost, size)
            for number, (cost, size, farthest) in enumerate(self.solvable)
            for position, count in farthest.items()
            if min_cost <= cost <= max_cost and (count == 1 or not unique)
            if not minimal or self.family.is_minimal(position, cost)
        }


census_of = cache(Census)


def assert_boards_match(job, expected, **wish):
    """The job has one wanted position of each component that has any, and nothing else."""
    assert job.census.to_json() == expected.counts
    wanted, boards = expected.wanted(**wish), list(job.positions())
    found = [wanted[position_of(board.rows)] for board in boards]
    assert sorted(found) == sorted(set(wanted.values()))
    assert [cost for _, cost, _ in found] == [board.distance for board in boards]
    rows = (job.stored.results.boards(job.id, c, range(10**6)) for c in range(job.farthest, -1, -1))
    assert [size for _, _, size in found] == [row.states for some in rows for row in some]
