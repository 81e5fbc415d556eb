"""Play written moves by a puzzle's plain rules, which share no code with its kernel."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from plywave.common.costs import in_units
from plywave.common.pacing import take_a_step
from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError, NotationError
from plywave.puzzles.model.move_notation import MoveNotation, WrittenMoves, notation_of, play
from plywave.puzzles.model.notes import joined
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Move
from plywave.puzzles.syntax.written_moves import (
    check_count,
    without_count,
    without_line_numbers,
    without_stated_counts,
)


class Replay(NamedTuple):
    path: list[Move[Any]]  # the moves, up to the first illegal one
    end: Any
    played: int  # how many of the written moves were legal
    illegal: str | None = None  # the first illegal move, as written
    problem: str | None = None
    note: str | None = None  # how the moves were read, if there was a choice


def replay(puzzle: Puzzle[Any], texts: Iterable[str]) -> Replay:
    """Play the moves of the texts from the start, up to the first illegal one.

    If the moves can be read in several ways, the first that solves the puzzle counts, or else the
    one that gets farthest.
    """
    text, counts = without_stated_counts("\n".join(texts))
    replays = []
    for words, note in _readings(notation_of(puzzle), text):
        check_count(len(words))
        played = _play(puzzle, words)._replace(note=note)
        played = played._replace(problem=played.problem or _miscount(puzzle, played, counts))
        replays.append(played)
        if not played.problem and puzzle.is_goal(played.end):
            return played
    return max(replays, key=lambda played: played.played)


def _miscount(puzzle: Puzzle[Any], played: Replay, counts: list[tuple[Decimal, str]]) -> str | None:
    """What is wrong with the counts that a solution's text states, or None if they are right.

    A count of pushes or discs must be the number of those. Any other must be the number of written
    moves, or their cost unless that is in pushes. Steps may also be the squares that blocks move.
    """
    cost = in_units(sum(move.cost for move in played.path), puzzle.decimals)
    pushes = sum(move.name[-1:].isupper() for move in played.path)
    for number, unit in counts:
        right = [played.played, cost]
        if (own := notation_of(puzzle).count_of(unit)) is not None:
            right = [own]
        elif unit.startswith("push"):
            right = [pushes]
        elif puzzle.unit == "push" and unit.startswith(("move", "step")):
            right = [played.played]
        elif "step" in puzzle.metrics and unit.startswith("step"):  # each is a letter and a path
            right.insert(0, sum(len(move.name) - 1 for move in played.path))
        if number not in right:
            return f"the text gives {number:,} as its {unit}, but there are {right[0]:,}"
    return None


def _readings(notation: MoveNotation, text: str) -> list[WrittenMoves]:
    """The ways to read a text: first as it is, then with its numbers as a count or line numbers."""
    others = []
    with suppress(NotationError):
        if counted := without_count(text):
            found = (one for one in notation.readings(counted[0]) if len(one.words) == counted[1])
            others += _noted(found, "The first line was read as the number of moves.")
        elif moves := without_line_numbers(text):
            others += _noted(notation.readings(moves), "The lines were read as numbered.")
    try:
        return _plain_readings(notation, text) + others
    except NotationError:
        if not others:
            raise
        return others


def _noted(readings: Iterable[WrittenMoves], note: str) -> list[WrittenMoves]:
    return [one._replace(note=joined(note, one.note)) for one in readings]


def _plain_readings(notation: MoveNotation, text: str) -> list[WrittenMoves]:
    """The ways to read a text as it is. A NotationError gets the number of the move at fault."""
    try:
        return notation.readings(text)
    except NotationError as error:
        number = 0
        with suppress(NotationError):  # the bad word may stand within brackets
            if error.before is not None:
                number = 1 + len(notation.readings(error.before)[0].words)
        raise NotationError(error.word, error.problem, number=number) from None


def _play(puzzle: Puzzle[Any], words: list[str]) -> Replay:
    path: list[Move[Any]] = []
    position, at, played = puzzle.start, 0, 0
    while at < len(words):
        take_a_step()
        word, length = _next_move(puzzle, position, words, at)
        try:
            path += play(puzzle, position, word)
        except IllegalMoveError as why:
            problem = f"move {played + 1}, {quote(word)}, {why}"
            return Replay(path, position, played, illegal=word, problem=problem)
        position, at, played = path[-1].position if path else position, at + length, played + 1
    return Replay(path, position, played)


def _next_move(puzzle: Puzzle[Any], position: Any, words: list[str], at: int) -> tuple[str, int]:
    """The next move and its length in words: several, if its name has spaces or commas."""
    notation, best = notation_of(puzzle), (words[at], 1)
    if not notation.has_free_names:
        return best
    for move in puzzle.moves(position):
        parts = notation.split(move.name)
        written = " ".join(words[at : at + len(parts)])
        if len(parts) > best[1] and notation.may_mean(written, " ".join(parts)):
            best = move.name, len(parts)
    return best
