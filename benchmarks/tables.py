"""Markdown tables, and the way in which figures are written in them."""

from collections.abc import Iterable, Sequence


def table(titles: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """A table whose first columns hold text, and whose others hold figures."""
    rule = "|" + "---|" * text_columns + "--:|" * (len(titles) - text_columns)
    return "\n".join([_line(titles), rule, *map(_line, rows)])


def facts(figures: dict[str, str]) -> str:
    """A table of figures that have no column in common."""
    return table(["What", "Measured"], figures.items())


def _line(cells: Sequence[object]) -> str:
    texts = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
    return f"| {' | '.join(texts)} |"


def rounded(number: float) -> str:
    """A number with no more digits than a timing can bear."""
    decimals = 2 if abs(number) < 1 else 1 if abs(number) < 20 else 0
    return f"{number:,.{decimals}f}"


def seconds(number: float) -> str:
    return f"{rounded(number)} s"


def milliseconds(in_seconds: float) -> str:
    return f"{rounded(1000 * in_seconds)} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def times(ratio: float) -> str:
    return f"{ratio:.2f} times" if ratio < 10 else f"{ratio:,.0f} times"


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"
