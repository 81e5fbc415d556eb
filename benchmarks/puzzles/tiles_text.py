"""The 5x2 tile puzzle, as text."""

start = ".ABCDEFGHI"
STEPS = {"l": (0, -1), "r": (0, 1), "u": (-1, 0), "d": (1, 0)}


def moves(board):
    row, column = divmod(board.index("."), 5)
    for name, (down, right) in STEPS.items():
        if 0 <= row + down < 2 and 0 <= column + right < 5:
            tile = board[5 * (row + down) + column + right]
            yield name, board.replace(tile, "*").replace(".", tile).replace("*", ".")


def is_goal(board):
    return board == start
