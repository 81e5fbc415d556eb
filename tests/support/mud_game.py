"""A rules file for tests: walk from @ to E. Mud (~) costs 3, a pit (o) holds, and D needs k."""

import plywave

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
pieces = "~okD@"


class Game:
    """The rules, also as a model for the plain search in `reference`."""

    def __init__(self, text):
        rows = text.split()
        self.marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
        if not set(self.marks.values()) <= set("#.@E~okD"):
            raise ValueError("a mark is unknown")
        [hero] = [at for at, mark in self.marks.items() if mark == "@"]
        if self.marks[hero[0] - 1, hero[1]] == "o":
            raise ValueError("the hero may not start below a pit")
        self.start = hero, False

    def moves(self, position):
        (r, c), has_key = position
        for way, (down, right) in WAYS.items() if self.marks[r, c] != "o" else ():
            mark = self.marks[to := (r + down, c + right)]
            if mark != "#" and (has_key or mark != "D"):
                yield way, 3 if mark == "~" else 1, (to, has_key or mark == "k")

    def is_goal(self, position):
        return self.marks[position[0]] == "E"

    def key(self, position):
        return position

    def distinct_moves(self, position):
        return [((after, cost), after) for _, cost, after in self.moves(position)]


def level(text):
    game = Game(text)
    return plywave.Puzzle(
        start=game.start,
        moves=lambda at: [(way, after, cost) for way, cost, after in game.moves(at)],
        is_goal=game.is_goal,
        weighted=True,
    )
