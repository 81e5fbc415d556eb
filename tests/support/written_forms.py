"""Random valid puzzles of each family, and each written in the forms that people use.

A drawing function gives the puzzle in plywave's own keys, and a text for each form by its name.
"""

import json
from itertools import groupby, product
from string import ascii_letters, ascii_lowercase, ascii_uppercase

TITLES = ["", "", "My own puzzle\n", "Level 12\n\n", "# made by hand\n", "; number 7\n"]


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def rows_of(cells, height, width, empty="."):
    return ["".join(cells.get((r, c), empty) for c in range(width)) for r in range(height)]


def place(cells, size, corner, shape, label):
    squares = {(corner[0] + r, corner[1] + c) for r, c in product(*map(range, shape))}
    fits = squares <= set(product(*map(range, size))) - cells.keys()
    if fits:
        cells.update(dict.fromkeys(squares, label))
    return fits


def tiles(random):
    height, width = random.choice([(3, 3), (3, 3), (4, 4), (5, 5), (2, 3), (4, 3), (5, 4), (3, 2)])
    count = height * width
    board, goal = (random.sample(range(count), count) for _ in range(2))
    hole = random.choice(["0", "0", "_", "x", "*", "b", "-1", ".", str(count)])

    def nested(numbers):
        return [numbers[at : at + width] for at in range(0, count, width)]

    def grid(numbers, separator=" "):
        return lines(separator.join(str(n or hole) for n in row) for row in nested(numbers))

    def flat(numbers, separator=" "):
        return separator.join(str(n or hole) for n in numbers)

    forms = {
        "grid": grid(board, random.choice([" ", ",", "\t", ";", " | ", ", "])),
        "rows and columns": f"{height} {width}\n{grid(board)}",
        "rows and columns, flat": f"{height} {width}\n{flat(board)}\n",
        "nested": f"{nested(board)}\n",
        "JSON": json.dumps(nested(board), indent=2) + "\n",
        "named rows": "start = [" + ",\n  ".join(map(str, nested(board))) + "]\n",
    }
    with_goal = {
        "headings": f"Start:\n{grid(board)}\nGoal state:\n{grid(goal)}",
        "goal first": f"goal = {nested(goal)}\ninitial_state = {nested(board)}\n",
        "JSON keys": json.dumps({"start": nested(board), "goal": nested(goal)}) + "\n",
    }
    if height == width:
        forms |= {
            "size": f"{width}\n{grid(board)}",
            "line": flat(board, random.choice([" ", ","])) + "\n",
            "index": f"{count + 7} {flat(board)}\n",
            "cost": f"{flat(board, ',')},{count + 7}\n",
            "remark": f"{flat(board)}  quite hard\n",
            "named": f"puzzle = {board}\n",
            "table": f'board,best\n"{board}",{random.randrange(30)}\n',
        }
        with_goal["named lists"] = f"start = {board}\ngoal = {goal}\n"
    if count < 10 and hole != "-1":
        forms["rows of digits"] = grid(board, "")
    if count == 9:
        digits, wanted = ("".join(map(str, numbers)) for numbers in (board, goal))
        forms["digits"] = f"{digits}\n"
        with_goal["goal digits"] = f"{digits}\nGoal: {wanted}\n"
    keys = {"kind": "tiles", "board": nested(board)}
    return [(keys, forms), (keys | {"goal": nested(goal)}, with_goal)]


def klotski(random):
    alphabets = [ascii_uppercase, ascii_lowercase, "123456789ABCDEF", "abcdef123456789"]
    labels = random.sample(random.choice(alphabets), 15)
    cells, blocks = {}, []

    def add(corner, shape):
        if place(cells, (5, 4), corner, shape, labels[len(blocks) % 15]):
            blocks.append((corner, shape))

    add((random.randrange(4), random.randrange(3)), (2, 2))
    squares = list(product(range(5), range(4)))
    cells |= dict.fromkeys(random.sample([at for at in squares if at not in cells], 2), ".")
    for square in squares:
        add(square, random.choice([(1, 2), (2, 1), (1, 2), (2, 1), (1, 1)]))
        add(square, (1, 1))
    rows = rows_of(cells, 5, 4)
    numbers = dict(zip(labels, random.sample(range(1, 40), 15), strict=True)) | {".": 0}
    matrix = [[numbers[mark] for mark in row] for row in rows]
    drawn, bits = {}, {}
    for (top, left), shape in blocks:
        marks = {(2, 2): "1111", (1, 2): "<>", (2, 1): "^v", (1, 1): "2"}[shape]
        own = product(range(top, top + shape[0]), range(left, left + shape[1]))
        drawn.update(zip(own, marks, strict=True))
        bits[top, left] = {(2, 2): "", (1, 2): "01", (2, 1): "10", (1, 1): "11"}[shape]
    code = "".join("00" if cells[at] == "." else bits.get(at, "") for at in squares)
    [(top, left), _] = blocks[0]
    forms = {
        "letters": lines(rows),
        "zeros": lines(map(" ".join, rows)).replace(".", "0"),
        "other hole": lines(rows).replace(".", "@" if "x" in labels else random.choice("@x")),
        "one line": "".join(rows) + "\n",
        "matrix": lines(" ".join(f"{n:2}" for n in row) for row in matrix),
        "nested": "[" + ",\n ".join(map(str, matrix)) + "]\n",
        "hex": f"{4 * top + left:X}{int(code.ljust(32, '0'), 2):08X}\n",
        "Huarong": json.dumps({"blocks": [{"shape": s, "position": at} for at, s in blocks]}),
    }
    if set(drawn.values()) & set("<^"):
        forms["shapes"] = lines(rows_of(drawn, 5, 4, random.choice(".0")))
    goal = ["...."] * 3 + [f".{labels[0] * 2}."] * 2
    return [({"kind": "blocks", "board": rows, "goal": goal}, forms)]


def rush(random):
    side = random.choice([6, 6, 6, 7, 9])
    red, lane = random.choice("AXRP*axrp"), (side - 1) // 2
    alphabet = random.choice([ascii_uppercase, ascii_lowercase, ascii_letters + "123456789"])
    spare = [mark for mark in alphabet if mark not in f"oxKPX{red}{'A' * (red == 'x')}"]
    cells, cars = {}, []
    for number, label in enumerate([red, *random.sample(spare, 2 * side)]):
        corner = (random.randrange(side) if number else lane), random.randrange(side - 1)
        length, is_upright = random.choice([2, 2, 3]), bool(number) and random.random() < 0.5
        if not number:
            corner, length = (lane, random.randrange(side - 2)), 2
        blocks_the_exit = number and corner[0] == lane and not is_upright and corner[1] > cars[0][2]
        shape = (length, 1) if is_upright else (1, length)
        if not blocks_the_exit and place(cells, (side, side), corner, shape, label):
            cars.append((label, "hv"[is_upright], corner[1], corner[0], length))
    rows = rows_of(cells, side, side)
    with_p = [row.replace(red, "P") for row in rows]
    turned = ["".join(column) for column in zip(*with_p, strict=True)]
    size = f"{side} {side}\n{len(cars) - 1}\n"
    table = [("X" if n == 0 else f"C{n}", way.upper(), x + 1, y + 1, length)
             for n, (_, way, x, y, length) in enumerate(cars)]  # fmt: skip
    forms = {
        "grid": lines(rows),
        "spaced": lines(map(" ".join, rows)),
        "line": "".join(rows).replace(".", random.choice(".o")) + "\n",
        "database": f"12 {''.join(rows)} 345\n",
        "arrow": lines(row + " >" * (n == lane) for n, row in enumerate(rows)),
        "K": size + lines(row + "K" * (n == lane) for n, row in enumerate(with_p)),
        "jam": f"Jam-1\n{side}\n" + lines(f"{x} {y} {w} {n}" for _, w, x, y, n in cars) + ".\n",
    }
    if side == 6:
        heading = "car,orientation,col,row,length\n"
        forms["table"] = heading + lines(",".join(map(str, car)) for car in table)
    mirrored, mark = [row[::-1] for row in with_p], " " * lane + "K\n"
    left = size + lines(" K"[n == lane] + row for n, row in enumerate(mirrored))
    keys = {"kind": "rush", "red": "P"}
    return [
        (keys | {"red": red, "board": rows}, forms),
        (keys | {"exit": "left", "board": mirrored}, {"K left": left}),
        (keys | {"exit": "bottom", "board": turned}, {"K below": size + lines(turned) + mark}),
        (
            keys | {"exit": "top", "board": turned[::-1]},
            {"K top": size + mark + lines(turned[::-1])},
        ),
    ]


def sokoban(random):
    height, width = random.randint(4, 7), random.randint(5, 9)
    inside = list(product(range(1, height - 1), range(1, width - 1)))
    count = random.randint(1, 3)
    player, *boxes = random.sample(inside, count + 1)
    goals = random.sample(inside, count)
    cells = {at: "." if at in goals else " " for at in inside}
    cells |= {at: "*" if at in goals else "$" for at in boxes}
    cells[player] = "+" if player in goals else "@"
    rows = rows_of(cells, height, width, "#")
    dashed = [row.replace(" ", "-") for row in rows]

    def counted(row):
        runs = ((len(list(run)), mark) for mark, run in groupby(row))
        return "".join(f"{times if times > 1 else ''}{mark}" for times, mark in runs)

    spec_letters = str.maketrans("@+$*", "pPbB")
    forms = {
        "XSB": lines(rows),
        "letters": lines(dashed).translate(spec_letters),
        "run lengths": "|".join(map(counted, dashed)) + "\n",
        "run lengths and letters": lines(map(counted, dashed)).translate(spec_letters),
        "notes": f"{lines(rows)}Title: Yard\nAuthor: Me\n\nSolution\nuu2(dR)*l\n",
        "SLC": '<SokobanLevels><LevelCollection><Level Id="1">\n'
        + lines(f"  <L>{row}</L>" for row in rows)
        + "</Level></LevelCollection></SokobanLevels>\n",
    }
    return [({"kind": "sokoban", "board": rows}, forms)]


def gnome(random):
    labels, cells = random.sample(ascii_letters + "0123456789", 20), {}
    place(cells, (5, 4), (random.randrange(4), random.randrange(3)), (2, 2), "*")
    for square in random.sample(list(product(range(5), range(4))), 12):
        place(cells, (5, 4), square, random.choice([(1, 1), (1, 2), (2, 1)]), labels.pop())
    rows = ["######", *(f"#{row}#" for row in rows_of(cells, 5, 4, " ")), "##--##"]
    rows += ["    ..", "    .."]
    return [({"kind": "gnome", "board": rows}, {"GNOME": lines(rows)})]


def permutation(random):
    size = random.choice([4, 5, 6, 9, 12, 16])
    names = random.sample(["a", "b", "x", "L", "R", "g2", "shift", "swap"], random.randint(2, 3))
    cycles = []
    for _ in names:
        points = [size, *random.sample(range(1, size), random.randint(3, size - 1))]
        cycles.append([tuple(points[:2]), tuple(points[2:])])
    written = ["".join(map(str, some)).replace(" ", "") for some in cycles]
    named = list(zip(names, written, strict=True))
    forms = {
        "GAP": lines(f"{name} := {one};" for name, one in named)
        + f"G := Group({', '.join(names)});\nSize(G);\n",
        "GAP session": f"gap> G := Group({', '.join(written)});;\ngap> Size(G);\n120\n",
        "cycles": lines(written),
        "Sage": f"{cycles}\n",
        "Sage group": f"sage: G = PermutationGroup({cycles})\nsage: G.order()\n",
        "Sage names": lines(f"{n} = {one}" for n, one in zip(names, cycles, strict=True)),
        "SymPy": lines(
            f"{name} = Permutation" + "".join(str(tuple(p - 1 for p in c)) for c in one)
            for name, one in zip(names, cycles, strict=True)
        ),
        "Sage strings": f"PermutationGroup({written})\n",
    }
    lists = {name: random.sample(range(size), size) for name in names}
    listed = {
        "named lists": lines(f"{name} = {one}" for name, one in lists.items()),
        "CayleyPy": json.dumps({"generators": list(lists.values())}) + "\n",
    }
    if size in (9, 16):  # they would be boards of tiles too
        del listed["named lists"]
    keys = {"kind": "permutation"}
    return [(keys | {"generators": written}, forms), (keys | {"generators": lists}, listed)]


FAMILIES = [tiles, klotski, rush, sokoban, gnome, permutation]
