"""The five games, solved on the text of a level. Each gives its least cost and how many ways."""

from collections import Counter
from itertools import combinations

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def shortest(start, successors, is_goal):
    level, seen, cost = Counter([start]), {start}, 0
    while level:
        if ways := sum(count for state, count in level.items() if is_goal(state)):
            return cost, ways
        onward = Counter()
        for state, count in level.items():
            for after in set(successors(state)) - seen:
                onward[after] += count
        level, cost = onward, cost + 1
        seen |= onward.keys()
    return None, 0


def marks_of(text):
    return {(y, x): mark for y, row in enumerate(text.splitlines()) for x, mark in enumerate(row)}


def sliding(marks, is_piece, stop_of, is_goal):
    """A position is a set of squares with their marks. `stop_of` gives the end of a slide."""

    def successors(pieces):
        taken = {square for square, _ in pieces}
        for square, mark in pieces:
            for step in STEPS:
                yield pieces - {(square, mark)} | {(stop_of(square, step, taken), mark)}

    start = frozenset(item for item in marks.items() if is_piece(item[1]))
    return shortest(start, successors, is_goal)


def lunar_lockout(text):
    marks = marks_of(text)
    port = next((at for at in marks if marks[at] == "*"), tuple(n // 2 for n in max(marks)))

    def stop_of(square, step, taken):
        line = [(square[0] + n * step[0], square[1] + n * step[1]) for n in range(len(marks))]
        return next((line[n - 1] for n in range(1, len(line)) if line[n] in taken), square)

    return sliding(marks, str.isalpha, stop_of, lambda pieces: (port, "X") in pieces)


def among_walls(marks, stride):
    def stop_of(square, step, taken):
        way = [(square[0] + n * step[0], square[1] + n * step[1]) for n in range(1, stride + 1)]
        is_blocked = any(at in taken or marks.get(at, "#") in "#|-" for at in way)
        return square if is_blocked else stop_of(way[-1], step, taken)

    return stop_of


def ricochet(text):
    marks = marks_of(text)
    [(target, wanted)] = [(at, mark) for at, mark in marks.items() if mark.islower() or mark == "*"]

    def is_goal(pieces):
        return any(at == target and wanted in ("*", mark.lower()) for at, mark in pieces)

    return sliding(marks, str.isupper, among_walls(marks, 1 + text.startswith("+")), is_goal)


def atomix(text):
    board, molecule = map(marks_of, text.split("\n\n"))

    def shape(atoms):
        top, left = min(atoms)[0]
        return {(y - top, x - left, mark) for (y, x), mark in atoms}

    wanted = shape([item for item in molecule.items() if item[1].isalnum()])
    return sliding(board, str.isalnum, among_walls(board, 1), lambda atoms: shape(atoms) == wanted)


def lights_out(text):
    """Try every set of presses, the smallest first."""
    marks = marks_of(text)
    near = [{(r, c) for r, c in marks if abs(r - y) + abs(c - x) <= 1} for y, x in marks]
    for size in range(len(marks) + 1):
        ways = 0
        for presses in combinations(near, size):
            lit = {square for square, mark in marks.items() if mark == "*"}
            for switched in presses:
                lit ^= switched
            ways += not lit
        if ways:
            return size, ways
    return None, 0


def water_sort(text):
    rows = text.replace("|", "").split()

    def successors(tubes):
        for source, to in ((a, b) for a in range(len(tubes)) for b in range(len(tubes)) if a != b):
            after = list(tubes)  # each from the top down
            while after[source] and len(after[to]) < len(rows):
                if after[to] and after[to][0] != after[source][0]:
                    break
                after[to], after[source] = after[source][0] + after[to], after[source][1:]
            yield tuple(after)

    def is_goal(tubes):
        return all(len(tube) == len(rows) and len(set(tube)) == 1 for tube in tubes if tube)

    start = tuple("".join(column).lstrip(".") for column in zip(*rows, strict=True))
    return shortest(start, successors, is_goal)
