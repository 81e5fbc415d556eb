"""Ten pancakes as a tuple. A move costs so little that plywave's own work shows."""

start = tuple(range(10))


def moves(stack):
    for top in range(2, len(stack) + 1):
        yield f"f{top}", stack[:top][::-1] + stack[top:]


def is_goal(stack):
    return stack == start
