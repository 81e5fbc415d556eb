"""Run lengths, as in Sokoban's levels and solutions: 3# is ###, and 2(dr) is drdr."""

from plywave.puzzles.syntax.rows import Row

_MOST_DIGITS = 9


def expand(row: Row, limit: int) -> Row:
    """The row written out, in at most `limit` characters."""
    # For each open bracket: its index, its count, and where its characters begin in `sources`.
    groups: list[tuple[int, int, int]] = []
    sources: list[int] = []
    count = ""
    for at, mark in enumerate(row.text):
        if mark in "0123456789":
            count = (count + mark).lstrip("0")[:_MOST_DIGITS] or "0"
            continue
        if mark == ")" and (count or not groups):
            raise row.error("this bracket closes no group, or follows a count of nothing", at)
        times, first, count = int(count or 1), len(sources), ""
        if mark == "(":
            groups.append((at, times, first))
            continue
        if mark == ")":
            _, times, first = groups.pop()
        else:
            sources.append(at)
        if first + times * (len(sources) - first) > limit:
            raise row.error(f"the run lengths are too large; the limit is {limit:,} in all", at)
        if not times:
            raise row.error("a count must be at least 1", at)
        if times > 1:
            sources[first:] *= times
    if groups:
        raise row.error("this bracket is never closed", groups[-1][0])
    if count:
        raise row.error("a count has nothing to repeat", len(row.text) - 1)
    text = "".join(map(row.text.__getitem__, sources))
    return row.rewritten(text, lambda at: sources[at] if at < len(sources) else len(row.text))
