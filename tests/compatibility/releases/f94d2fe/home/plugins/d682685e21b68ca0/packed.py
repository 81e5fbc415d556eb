compiled = reversible = True
start = 0b01_11_00_10


def moves(stack):
    flipped = stack & 3
    for top in range(2, 5):
        flipped = flipped << 2 | stack >> 2 * (top - 1) & 3
        yield top, stack >> 2 * top << 2 * top | flipped


def move_name(number):
    return f"f{number}"


def is_goal(stack):
    return stack == 0b11_10_01_00
