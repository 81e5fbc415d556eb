"""Random puzzles of the families in reference_families, from a random generator."""

from support.reference import WAYS
from support.reference_families import Gnome, Hanoi, Jugs, Pegs, Permutation, River, Rush, Sokoban


def rush(random, cars=8):
    height, width = random.randint(3, 6), random.randint(4, 6)
    grid = [["o"] * width for _ in range(height)]
    grid[random.randrange(height)][:2] = "AA"
    for label in "BCDEFGHIJKLMNOP"[:cars] + "x" * random.randrange(2):
        row, column, down = random.randrange(height), random.randrange(width), random.random() < 0.6
        length = 1 if label == "x" else random.choice([2, 2, 3])
        squares = [(row + n * down, column + n * (not down)) for n in range(length)]
        if all(r < height and c < width and grid[r][c] == "o" for r, c in squares):
            for r, c in squares:
                grid[r][c] = "x" if label == "x" and c < width - 2 else label.replace("x", "o")
    return Rush(list(map("".join, grid)), random.choice(["slide", "step"]))


def gnome(random):
    inside = random.sample("*abc  ", 6)
    rows = [f"#{''.join(inside[at : at + 3])}#" for at in (0, 3)]
    return Gnome(["#####", *rows, random.choice(["#-###", "##--#"]), "    ."])


def hanoi(random):
    pegs, discs = random.choice([(3, 1), (3, 4), (4, 3), (5, 3), (5, 30)])

    def towers():
        places = [random.randrange(pegs) for _ in range(discs)]
        return tuple(
            tuple(d for d in range(discs, 0, -1) if places[d - 1] == p) for p in range(pegs)
        )

    return Hanoi(towers(), towers())


def jugs(random):
    sizes = tuple(random.choice([1, 3, 4, 5, 7, 10**5]) for _ in range(random.randint(1, 4)))
    start = tuple(random.choice([0, size]) for size in sizes)
    goal = random.choice([min(2, max(sizes)), [random.choice([0, 1, "any"]) for _ in sizes]])
    return Jugs(sizes, start, goal, random.random() < 0.7)


def river(random):
    people = ["a"] * random.randint(2, 3) + ["b"] * random.randint(1, 2) + ["c", "d"]
    alone = [{"who": random.sample("bcd", 2), "without": ["a"]}] * random.randrange(2)
    outnumbered = [{"who": "a", "by": "b"}] * random.randrange(2)
    return River(
        people, random.randint(1, 3), random.choice([["a"], ["b", "c"]]), alone, outnumbered
    )


def peg(random):
    height, width = random.choice([(1, 6), (3, 3), (3, 4), (4, 4), (9, 8)])
    marks = "oo.#" if height < 9 else "o" + "." * 9
    rows = ["o" + "".join(random.choices(marks, k=width - 1)) for _ in range(height)]
    if height == 1:  # a lone peg, or a gap and no hole, would be in doubt
        rows = [rows[0][:-2] + "o."]
    elif not any("." in row for row in rows):
        rows[0] = rows[0][:-1] + "."
    model = Pegs(rows, lattice=random.choice(["square", "triangle"]))
    if random.random() < 0.6:
        end = wander(random, model, 5)
        model.goal = [
            "".join("#" if mark == "#" else ".o"[(r, c) in end] for c, mark in enumerate(row))
            for r, row in enumerate(rows)
        ]
    return model


def sokoban(random):
    side = random.choice([3, 4, 4, 9])
    floor = {(r, c) for r in range(1, side + 1) for c in range(1, side + 1)} - {(1, 2), (side, 1)}
    floor -= {(1, 1)} if random.random() < 0.5 else set()
    player, *goals = random.sample(sorted(floor), random.randint(2, 4))
    boxes = set(goals)
    for _ in range(60):  # pulled away from their goals, so that each can get back
        down, right = random.choice(list(WAYS.values()))
        ahead, behind = ((player[0] + n * down, player[1] + n * right) for n in (1, -1))
        if ahead in floor - boxes:
            boxes ^= {behind, player} if behind in boxes else set()
            player = ahead

    def mark(square):
        kind = 1 if square in boxes else 2 if square == player else 0
        return (".*+" if square in goals else " $@")[kind] if square in floor else "#"

    rows = ["".join(mark((r, c)) for c in range(side + 2)) for r in range(side + 2)]
    return Sokoban(rows, random.choice(["push", "move"]))


def permutation(random):
    size, orientations = random.choice([2, 4, 5, 6, 20]), random.choice([1, 1, 2, 3])
    colours = range(size) if random.random() < 0.6 else random.choices("rgb", k=size)
    goal, generators = tuple((colour, 0) for colour in colours), {}
    for name in "PQR"[: random.randint(1, 3)]:
        sources = random.sample(range(size), size)
        generators[name] = sources, [random.randrange(orientations) for _ in range(size)]
    for name, (sources, twists) in list(generators.items()) * random.randrange(2):
        back = [sources.index(at) for at in range(size)]
        generators[name.lower()] = back, [-twists[at] for at in back]
    model = Permutation(generators, goal, goal, orientations)
    model.start = wander(random, model, 4)
    return model


def wander(random, model, moves):
    """A position some moves from the start, so that most puzzles have a solution."""
    position, visited = model.start, set()
    for _ in range(moves):
        visited.add(model.key(position))
        if onward := [p for _, _, p in model.moves(position) if model.key(p) not in visited]:
            position = random.choice(onward)
    return position
