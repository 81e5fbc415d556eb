"""A page to print: numbered boards with their goals, and the answers on pages of their own."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from plywave.common.costs import Cost
from plywave.common.wording import counted
from plywave.drawing import svg
from plywave.drawing.animation import animate
from plywave.drawing.monochrome import in_black_and_white
from plywave.puzzles.model.briefings import Briefing, briefing_of
from plywave.puzzles.model.move_notation import notation_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.scenes import Scene

_STYLE = """
@page { margin: 12mm 15mm }
body { font: 10.5pt/1.35 system-ui, sans-serif; color: #000; background: #fff;
  max-width: 180mm; margin: 0 auto }
@media screen { body { padding: 10mm } }
h1 { font-size: 18pt; margin: 0 0 5mm }
h2 { font-size: 12pt; margin: 0; overflow-wrap: anywhere }
p { margin: 1mm 0 }
article { break-inside: avoid; margin-bottom: 4mm }
.boards article { display: inline-block; vertical-align: top; box-sizing: border-box;
  width: 50%; padding-right: 6mm }
.pictures { display: flex; flex-wrap: wrap; gap: 2mm; align-items: flex-start }
figure { margin: 0; font-size: 9pt; text-align: center }
svg { display: block; width: auto; height: 48mm; max-width: 84mm }
.small svg { height: 28mm; max-width: 42mm }
svg text { fill: #000 }
.answers { break-before: page }
.moves { font-family: ui-monospace, monospace; overflow-wrap: anywhere }
"""


class Answer(NamedTuple):
    moves: Sequence[str]
    cost: Cost
    is_the_only_one: bool


class Item(NamedTuple):
    puzzle: Puzzle[Any]
    solved: bool | None  # None if its search did not end
    answer: Answer | None
    budget: Cost | None


def render(title: str, items: Sequence[Item]) -> str:
    boards = [(n, item, briefing_of(item.puzzle)) for n, item in enumerate(items, 1)]
    keys = dict.fromkeys(told.key_to_moves for _, item, told in boards if item.answer)
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
            f'<section class="boards">\n<h1>{escape(title)}</h1>',
            "".join(_board(*board) for board in boards),
            '</section>\n<section class="answers">\n<h1>Answers</h1>',
            *(f"<p>{escape(key)}</p>" for key in keys if key),
            "<br>",
            *(_answer(number, item) for number, item in enumerate(items, 1)),
            "</section>\n</body>\n</html>\n",
        ]
    )


def _board(number: int, item: Item, briefing: Briefing) -> str:
    puzzle, start, text = item.puzzle, briefing.start, briefing.text
    if item.budget is not None:
        text += f" Take at most {counted(item.budget, puzzle.unit)}."
    goals = "".join(
        f'<figure class="small">{_picture(scene)}'
        f"<figcaption>{'or' if n else 'Goal'}</figcaption></figure>"
        for n, scene in enumerate(briefing.goals)
    )
    return (
        f"<article>{_heading(number, puzzle)}<p><b>{escape(_difficulty(item))}</b></p>"
        f'<div class="pictures"><figure>{_picture(start)}</figure>{goals}</div>'
        f"<p>{escape(text)}</p></article>"
    )


def _answer(number: int, item: Item) -> str:
    puzzle, answer = item.puzzle, item.answer
    if not answer:
        return f"<article>{_heading(number, puzzle)}<p>{escape(_difficulty(item))}</p></article>"
    moves = notation_of(puzzle).separator.join(answer.moves) or "The start is a goal."
    which = "The only best solution" if answer.is_the_only_one else "One of several best solutions"
    return (
        f"<article>{_heading(number, puzzle)}"
        f"<p>{which}, in {escape(counted(answer.cost, puzzle.unit))}:</p>"
        f'<p class="moves">{escape(moves)}</p></article>'
    )


def _heading(number: int, puzzle: Puzzle[Any]) -> str:
    return f"<h2>{number}. {escape(puzzle.name)}</h2>"


def _difficulty(item: Item) -> str:
    puzzle = item.puzzle
    if item.answer:
        meaning = f" ({puzzle.metrics[puzzle.metric]})" if puzzle.metric else ""
        return f"Best: {counted(item.answer.cost, puzzle.unit)}{meaning}"
    if item.solved is None:
        return "Not solved: its search did not end"
    return "No solution"


def _picture(scene: Scene) -> str:
    return svg.render(animate([in_black_and_white(scene)]))
