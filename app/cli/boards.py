"""Draw positions: in colour and side by side on a terminal, as plain lines in a pipe."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from plywave.cli.reports import counted, is_terminal
from plywave.job import Job
from plywave.puzzles.protocol import Picture
from plywave.solutions import Solution

# Light enough for black text, and unlike their neighbours in the list.
_COLOURS = (117, 203, 150, 221, 183, 215, 80, 218, 187, 111, 114, 180, 147, 159, 210, 229)
_GAP = 3


class Frame(NamedTuple):
    caption: str
    picture: Picture


def as_text(job: Job, solution: Solution) -> list[list[str]]:
    return [_plain(frame.picture) for frame in _frames(job, solution)]


def print_replay(job: Job, solution: Solution) -> None:
    print()
    frames = list(_frames(job, solution))
    if is_terminal():
        _print_coloured(frames)
        return
    for caption, picture in frames:
        print(caption, *_plain(picture), "", sep="\n")


def print_ends(job: Job, solution: Solution) -> None:
    puzzle = job._puzzle
    end = solution._path[-1].position if solution._path else puzzle.start
    _print_coloured([Frame("start", puzzle.draw(puzzle.start)), Frame("end", puzzle.draw(end))])


def _frames(job: Job, solution: Solution) -> Iterator[Frame]:
    puzzle = job._puzzle
    yield Frame("start", puzzle.draw(puzzle.start))
    spent = 0
    for number, move in enumerate(solution._path, 1):
        spent += move.cost
        cost, total = job._in_units(move.cost), job._in_units(spent)
        time = f"  {counted(cost, puzzle.unit)} (total {total})" if puzzle.weighted else ""
        yield Frame(f"{number}. {move.name}{time}", puzzle.draw(move.position))


def _plain(picture: Picture) -> list[str]:
    """Grids come out as they are written in a puzzle's file."""
    texts = [cell.text for row in picture for cell in row]
    letters = all(len(text) == 1 for text in texts) and (
        "#" in texts or not any(map(str.isdigit, texts))
    )
    return [("" if letters else " ").join(cell.text for cell in row) for row in picture]


def _coloured(picture: Picture) -> list[Text]:
    in_grid = len(picture) > 1 and any(len(row) > 1 for row in picture)
    width = max(cell_len(cell.text) for row in picture for cell in row) if in_grid else 0
    lines = []
    for row in picture:
        line = Text()
        for text, colour in row:
            style = "dim" if colour is None else f"color(16) on color({_COLOURS[colour % 16]})"
            line.append(f" {text}{' ' * (width - cell_len(text))} ", style)
        lines.append(line)
    return lines


def _print_coloured(frames: list[Frame]) -> None:
    console = Console()
    drawn = [[Text(caption, "bold"), *_coloured(picture)] for caption, picture in frames]
    width = max(line.cell_len for lines in drawn for line in lines) + _GAP
    abreast = max(1, console.width // width) if len(frames[0].picture) > 1 else 1
    for start in range(0, len(drawn), abreast):
        for parts in zip_longest(*drawn[start : start + abreast], fillvalue=Text()):
            padded = (Text.assemble(part, " " * (width - part.cell_len)) for part in parts[:-1])
            console.print(Text.assemble(*padded, parts[-1]), soft_wrap=True)
        console.print()
