"""Answers computed by plain solvers that share nothing with plywave."""

from support.published import LEVELS as LEVELS
from support.reference import Blocks, Bridge, Pancakes, Tiles
from support.reference_families import Hanoi, Pegs, Permutation

EXIT = ["....", "....", "....", ".BB.", ".BB."]
BOARDS = {
    "klotski": ["ABBC", "ABBC", ".DD.", "EFGH", "EIJH"],
    "klotski-classic": ["ABBC", "ABBC", "EDDH", "EFGH", "I..J"],
}
KLOTSKI = Blocks(BOARDS["klotski"], EXIT)
KLOTSKI_REACHABLE = 25955

# cost, goal positions, solutions, states
KLOTSKI_ANSWERS = {
    ("klotski", "step"): (112, 2, 274176000, 23839),
    ("klotski", "slide"): (90, 2, 5120, 23938),
    ("klotski", "move"): (79, 2, 64, 23922),
    ("klotski-classic", "step"): (116, 2, 4112640000, 24048),
    ("klotski-classic", "slide"): (90, 2, 4096, 23910),
    ("klotski-classic", "move"): (81, 2, 256, 23922),
}

ZURG = Bridge({"buzz": 5, "woody": 10, "rex": 20, "hamm": 25}, [2], [1])
ZURG_PLANS_WITHIN = {59: 0, 60: 2, 65: 8, 70: 20, 1000: 108}
ZURG_PLANS_IF_ONE_OR_TWO_CROSS = {60: 2, 65: 6, 70: 18, 75: 24, 80: 62}

# fmt: off
ZURG_PLANS_BY_TIME = {
    60: 2, 65: 6, 70: 12, 75: 6, 80: 6, 85: 6, 90: 14, 95: 14, 100: 8, 105: 16, 115: 12, 125: 6,
}
# fmt: on
TRIANGLE = Pegs([".####", "oo###", "ooo##", "oooo#", "ooooo"], lattice="triangle")

_TWISTED = tuple((colour, 0) for colour in "abcd")
# One of each family, small but with a goal some moves away.
WITH_COORDINATES = [
    Blocks(["AAB.", "CDE#", "F.G."], ["....", "...#", ".AA."], "step"),
    Pancakes((2, 4, 6, 1, 3, 5)),
    Tiles(3, (4, 5, 0, 1, 2, 3), (1, 2, 3, 4, 5, 0)),
    Hanoi(((4, 3, 1), (2,), (), ()), ((), (), (), (4, 3, 2, 1))),
    TRIANGLE,
    Permutation(
        {"P": ([1, 2, 3, 0], [0] * 4), "Q": ([1, 0, 2, 3], [1, 0, 0, 0])},
        (("c", 1), ("a", 0), ("d", 1), ("b", 1)),
        _TWISTED,
        2,
    ),
    Blocks(["AAB..", "C.D.#", "E#..."], [".....", "....#", ".#.AA"], "slide"),
    Permutation(  # its orbits have too few distinct pieces to order, so it goes by factors
        {"P": ([1, 2, 0, 3, 5, 4], [0] * 6), "Q": ([0, 1, 3, 2, 4, 5], [1, 0, 0, 1, 0, 0])},
        tuple(zip("cabade", (1, 0, 0, 1, 0, 0), strict=True)),
        tuple((colour, 0) for colour in "aabcde"),
        2,
    ),
]
