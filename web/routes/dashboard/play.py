"""For the Play page: how a game stands after some moves, and what the player can do next."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from plywave.common.costs import Cost, as_number, in_units
from plywave.common.errors import InputError
from plywave.common.pacing import take_a_step
from plywave.drawing.animation import animate
from plywave.jobs.job import Job
from plywave.puzzles.model.gestures import MOST_MOVES, gestures_of, moved_pieces
from plywave.puzzles.model.move_notation import PlaysMoves
from plywave.puzzles.model.position_notation import has_data_file
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Move
from plywave.puzzles.model.scenes import scene_of
from plywave.queries.hints import Hint
from plywave.queries.selection import legal_replay
from plywave.web.lanes import TheTurn
from plywave.web.replies import Json
from plywave.web.schemas.requests import Body, TheJob

router = APIRouter(prefix="/jobs/{id}")


class Game(Body):
    start: Literal["own", "hardest"] = "own"
    turns: list[list[str]] = Field(default=[], description="The moves of each drag or key.")


@router.post("/play")
async def play(job: TheJob, game: Game, turn: TheTurn) -> Json:
    """Its film has two frames: before the last turn, and after."""
    return await turn.run(lambda: Json(_standing(job, game)))


def _standing(job: Job, game: Game) -> dict[str, Any]:
    start = next(job.hardest(1), None) if game.start == "hardest" else None
    if game.start == "hardest" and not start:
        raise InputError("no position of this puzzle can reach the goal")
    at_start, now = job.hint(start), job.hint(start, after=chain(*game.turns))
    board = at_start.board or job.start
    rules = board.puzzle.starting_at(board.position)
    before = legal_replay(rules, chain(*game.turns[:-1]))
    last = legal_replay(rules.starting_at(before.end), chain(*game.turns[-1:]))
    path = _joined(rules, before.path + last.path)
    spent = in_units(sum(move.cost for move in path), rules.decimals)
    budget = None if rules.budget is None else in_units(rules.budget, rules.decimals)
    total = None if now.distance is None else spent + now.distance
    excess = None if total is None or at_start.distance is None else total - at_start.distance
    figures = {"spent": spent, "distance": now.distance, "excess": excess, "budget": budget}
    return {
        **{name: cost and as_number(cost) for name, cost in figures.items()},
        "is_lost": total is None or (budget is not None and total > budget),
        "made": [move.name for move in path],
        "best": now.moves,
        "choices": _choices(rules, last.end, now, None if budget is None else budget - spent),
        "text": board.to_puzzle() if has_data_file(board.puzzle) else None,
        **_picture(rules, before.end, last.end, now),
    }


def _joined(rules: Puzzle[Any], path: Sequence[Move[Any]]) -> list[Move[Any]]:
    """Where moves are played a square at a time, those that add up to one count as one."""
    if not isinstance(rules, PlaysMoves):
        return list(path)
    joined = [Move("", 0, rules.start)]

    def one_move(origin: Move[Any], end: Move[Any]) -> Move[Any] | None:
        return next((m for m in rules.moves(origin.position) if m.position == end.position), None)

    for move in path:
        take_a_step()
        if move.cost and joined[-1].cost and (both := one_move(joined[-2], move)):
            joined[-1] = both
        else:  # by the name that solutions give it
            joined.append((one_move(joined[-1], move) if move.cost else None) or move)
    return joined[1:]


def _choices(
    rules: Puzzle[Any], position: Any, hint: Hint, budget_left: Cost | None
) -> list[dict[str, Any]]:
    """Each move, with the distance after it unless it loses."""
    distances = {move.name: distance for move, distance in hint.onward}
    moves = list(rules.moves(position))
    if len(moves) > MOST_MOVES:
        moves = sorted(moves, key=lambda move: move.name not in hint.moves)[:MOST_MOVES]

    def left_after(move: Move[Any]) -> float | None:
        distance, cost = distances.get(move.name), in_units(move.cost, rules.decimals)
        if distance is None or (budget_left is not None and cost + distance > budget_left):
            return None
        return as_number(distance)

    return [{"name": move.name, "distance": left_after(move)} for move in moves]


def _picture(rules: Puzzle[Any], before: Any, position: Any, hint: Hint) -> dict[str, Any]:
    """The film, the gestures, and where a best move takes its pieces. `to` is a film's ghost."""
    animation = animate(scene_of(rules, one) for one in (before, position))
    frame, gestures = animation.frames[-1], list(gestures_of(rules, position))
    numbers = {sprite: number for number, sprite in frame.items()}
    best = next((move for move, _ in hint.onward if move.name in hint.moves), None)
    suggested = moved_pieces(frame, scene_of(rules, best.position).pieces) if best else {}
    return {
        "film": animation.to_json([*(one.to for one in gestures), *suggested.values()]),
        "gestures": [
            one._asdict() | {"piece": numbers[one.piece], "name": one.piece.name, "to": ghost}
            for ghost, one in enumerate(gestures)
        ],
        "suggested": [
            {"piece": number, "to": ghost, "moves": hint.moves[:1]}
            for ghost, number in enumerate(suggested, len(gestures))
        ],
    }
