"""Turn a row of items round, by rotating it either way or by swapping its first two."""


def puzzle(size: int) -> dict[str, object]:
    items = list(range(size))
    return {
        "kind": "permutation",
        "start": items,
        "goal": items[::-1],
        "generators": {
            "L": [*items[1:], 0],
            "R": [size - 1, *items[:-1]],
            "E": [1, 0, *items[2:]],
        },
    }
