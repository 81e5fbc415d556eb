start = (3, 1, 4, 2)


def moves(stack):
    for top in range(2, len(stack) + 1):
        yield f"f{top}", stack[:top][::-1] + stack[top:]


def is_goal(stack):
    return list(stack) == sorted(stack)
