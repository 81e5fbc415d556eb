"""Play written moves by a puzzle's plain rules, which share no code with its kernel."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from plywave.common.pacing import take_a_step
from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError, PuzzleError
from plywave.puzzles.model.puzzle import Move, Puzzle

MAX_MOVES = 1_000_000


class Replay(NamedTuple):
    path: list[Move[Any]]  # as far as it is legal
    end: Any
    played: int  # how many of the written moves that is
    illegal: str | None = None  # the next one
    problem: str | None = None


def replay(puzzle: Puzzle[Any], texts: Iterable[str]) -> Replay:
    """Each text may hold any number of moves."""
    words: list[str] = []
    for text in texts:
        words += puzzle.split(text)
        if len(words) > MAX_MOVES:
            raise PuzzleError(f"too many moves; the limit is {MAX_MOVES:,}")
    path: list[Move[Any]] = []
    position, at, played = puzzle.start, 0, 0
    while at < len(words):
        take_a_step()
        word, length = _next_move(puzzle, position, words, at)
        try:
            path += puzzle.play(position, word)
        except IllegalMoveError as why:
            return Replay(path, position, played, word, f"move {played + 1}, {quote(word)}, {why}")
        position, at, played = path[-1].position, at + length, played + 1
    return Replay(path, position, played)


def _next_move(puzzle: Puzzle[Any], position: Any, words: list[str], at: int) -> tuple[str, int]:
    """A name may have spaces or commas in it, and then takes several words."""
    best = words[at], 1
    for move in puzzle.moves(position) if puzzle.has_free_names else ():
        parts = puzzle.split(move.name)
        written = " ".join(words[at : at + len(parts)])
        if len(parts) > best[1] and puzzle.may_mean(written, " ".join(parts)):
            best = move.name, len(parts)
    return best
