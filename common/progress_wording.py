"""A job's progress, in words."""

from decimal import Decimal

from plywave.common.costs import Cost
from plywave.common.progress import Progress
from plywave.common.units import CENTURIES, size_in_words, time_in_words
from plywave.common.wording import counted, printable


def activity(progress: Progress) -> str:
    chunks = ""
    if progress.chunks:
        chunks = f", {progress.chunks_done:,} of {counted(progress.chunks, 'chunk')}"
    if progress.stage:
        chunks += f" ({progress.stage})"
    match progress.phase:
        case "waiting":
            return f"waiting: {printable(progress.message or '')}"
        case "compiling":
            return f"{progress.stage}; later runs skip this"
        case "counting":
            return f"counting the solutions{chunks}"
        case "diving":
            share = progress.chunks_done / max(1, progress.chunks)
            return f"searching depth first, {share:.0%} of this pass ({progress.stage})"
        case "surveying":
            return f"surveying boards{chunks}"
        case "merging":
            return f"merging the successors of level {progress.cost}{chunks}"
    return f"expanding level {progress.cost}{chunks}"


def speed(progress: Progress) -> str:
    """The rate, as in ", 1,200 states/s"; or nothing, while none has been measured."""
    return f", {progress.rate:,.0f} states/s" if round(progress.rate) else ""


def resources(progress: Progress) -> str:
    memory = f"memory {size_in_words(progress.memory)} of {size_in_words(progress.memory_limit)}"
    return ", ".join([memory, counted(progress.workers, "worker"), *forecast(progress)])


def forecast(progress: Progress) -> list[str]:
    """How much is done and how long the rest takes, as far as those are known."""
    words = []
    if progress.total:
        words.append(f"{progress.states / progress.total:.1%} of {cell(progress.total)} states")
    if progress.seconds_left is not None:
        left = time_in_words(max(1, round(progress.seconds_left)))
        left = "centuries" if progress.seconds_left > CENTURIES else f"about {left}"
        words.append(f"{left} left" + (" in this pass" if progress.phase == "diving" else ""))
    return words


def cell(value: Cost | str | None) -> str:
    if not isinstance(value, int):
        return "-" if value in (None, "") else str(value)
    return f"{value:,}" if value < 10**18 else f"{Decimal(value):.2e}".replace("+", "")
