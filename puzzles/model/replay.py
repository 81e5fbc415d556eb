"""Play written moves by a puzzle's plain rules, which share no code with its kernel."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from plywave.common.pacing import take_a_step
from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError, PuzzleError
from plywave.puzzles.model.move_notation import notation_of, play
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Move

MAX_MOVES = 1_000_000


class Replay(NamedTuple):
    path: list[Move[Any]]  # the moves, up to the first illegal one
    end: Any
    played: int  # how many of the written moves were legal
    illegal: str | None = None  # the first illegal move, as written
    problem: str | None = None


def replay(puzzle: Puzzle[Any], texts: Iterable[str]) -> Replay:
    """Play the moves of each text in turn, from the start, up to the first illegal one."""
    notation = notation_of(puzzle)
    words: list[str] = []
    for text in texts:
        words += notation.split(text)
        if len(words) > MAX_MOVES:
            raise PuzzleError(f"too many moves; the limit is {MAX_MOVES:,}")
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
        position, at, played = path[-1].position, at + length, played + 1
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
