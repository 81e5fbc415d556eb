import plywave


def puzzle(count):
    return plywave.Puzzle(
        start=(*range(2, count + 1), 1),
        moves=lambda s: [(f"f{n}", s[:n][::-1] + s[n:]) for n in range(2, count + 1)],
        is_goal=lambda s: list(s) == sorted(s),
    )
