"""Draw positions: in colour and side by side on a terminal, as plain lines in a pipe."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from plywave.cli.reports import is_terminal
from plywave.common.wording import counted
from plywave.job import Job
from plywave.puzzles.model.puzzle import Picture
from plywave.queries.solutions import Board, Solution

# Light enough for black text, and unlike their neighbours in the list.
_COLOURS = (117, 203, 150, 221, 183, 215, 80, 218, 187, 111, 114, 180, 147, 159, 210, 229)
_GAP = 3


Frame = tuple[str, Board]  # with its caption


def print_boards(frames: list[Frame]) -> None:
    print()
    if is_terminal():
        _print_coloured(frames)
        return
    for caption, board in frames:
        print(caption, board, "", sep="\n")


def print_replay(job: Job, solution: Solution) -> None:
    print_boards(list(zip(_captions(job, solution), solution.boards, strict=True)))


def print_ends(solution: Solution) -> None:
    boards = solution.boards
    _print_coloured([("start", boards[0]), ("end", boards[-1])])


def _captions(job: Job, solution: Solution) -> Iterator[str]:
    puzzle, spent = job._puzzle, 0
    yield "start"
    for number, move in enumerate(solution._path, 1):
        spent += move.cost
        cost, total = job._in_units(move.cost), job._in_units(spent)
        time = f"  {counted(cost, puzzle.unit)} (total {total})" if puzzle.weighted else ""
        yield f"{number}. {move.name}{time}"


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
    drawn = [[Text(caption, "bold"), *_coloured(board._picture())] for caption, board in frames]
    width = max(line.cell_len for lines in drawn for line in lines) + _GAP
    abreast = max(1, console.width // width) if len(drawn[0]) > 2 else 1
    for start in range(0, len(drawn), abreast):
        for parts in zip_longest(*drawn[start : start + abreast], fillvalue=Text()):
            padded = (Text.assemble(part, " " * (width - part.cell_len)) for part in parts[:-1])
            console.print(Text.assemble(*padded, parts[-1]), soft_wrap=True)
        console.print()
