"""A rules file: a porter, @, must reach an exit, X, and pushes barrels, o, out of the way.

# is a wall and . the floor. A step into mud, ~, costs 3.
"""

import plywave

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}


def level(text):
    marks = {(y, x): mark for y, row in enumerate(text.split()) for x, mark in enumerate(row)}
    floor = {square for square, mark in marks.items() if mark != "#"}
    [porter] = [square for square, mark in marks.items() if mark == "@"]
    has_mud = "~" in text

    def moves(state):
        (y, x), barrels = state
        for name, (down, right) in WAYS.items():
            to, after = (y + down, x + right), barrels
            if to not in floor:
                continue
            if to in barrels:
                beyond = (to[0] + down, to[1] + right)
                if beyond not in floor or beyond in barrels:
                    continue
                after = barrels - {to} | {beyond}
            if has_mud:
                yield name, (to, after), 3 if marks[to] == "~" else 1
            else:
                yield name, (to, after)

    start = porter, frozenset(square for square, mark in marks.items() if mark == "o")
    return plywave.Puzzle(start=start, moves=moves, is_goal=lambda state: marks[state[0]] == "X")
