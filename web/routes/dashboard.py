"""What only the dashboard asks for. It comes with the server, so these may change."""

import time
from functools import cache
from itertools import takewhile
from typing import Annotated, Any

from fastapi import APIRouter, Query

from plywave.common.costs import as_number, in_units
from plywave.common.pacing import take_a_step
from plywave.common.units import from_digits
from plywave.job import Job
from plywave.puzzles.drawing.animation import animate, follow
from plywave.puzzles.drawing.scenes import scene_of
from plywave.puzzles.errors import PuzzleError, line_of
from plywave.puzzles.input import sources
from plywave.puzzles.model.puzzle import Puzzle
from plywave.queries.solutions import MAX_FRAMES
from plywave.submission import entries_or_error
from plywave.web.config import MAX_BATCH
from plywave.web.lanes import TheTurn
from plywave.web.replies import Json
from plywave.web.routes.service import catalogue
from plywave.web.schemas import requests
from plywave.web.schemas.requests import Digits, TheJob

router = APIRouter(prefix="/api/dashboard", tags=["dashboard"])

_MOST_ERRORS, _MOST_CHOICES = 20, 300
_PREVIEW_SECONDS = 3  # a mistake in a later entry is then found only on submission


@router.get("/catalogue")
@cache
def pictured_catalogue() -> Any:
    return [
        entry._asdict() | _described(sources.from_text(entry.name)[0].puzzle())
        for entry in catalogue()
    ]


@router.post("/preview")
async def preview(body: requests.Draft, turn: TheTurn) -> Json:
    """The first puzzle that can be read, and what is wrong with any other."""
    return await turn.run(lambda: _preview(body))


@router.get("/jobs/{id}/puzzle")
async def puzzle_of(job: TheJob, turn: TheTurn) -> Json:
    """Without its code, a Python puzzle has no picture."""
    return await turn.run(lambda: _puzzle_of(job))


@router.get("/jobs/{id}/replay")
async def replay(
    job: TheJob, turn: TheTurn, rank: Annotated[Digits | None, Query()] = None
) -> Json:
    """A solution with its film; without a rank, a random one."""
    return await turn.run(lambda: _replay(job, rank))


@router.post("/jobs/{id}/play")
async def play(job: TheJob, body: requests.Position, turn: TheTurn) -> Json:
    """A hint, with a picture of the position and of what each move would change."""
    return await turn.run(lambda: _play(job, body))


def _preview(body: requests.Draft) -> Json:
    entries = entries_or_error(
        "the puzzle", sources.from_text, body.puzzle, body.format, body.entry
    )
    first, errors, deadline = None, [], time.monotonic() + _PREVIEW_SECONDS
    for entry in takewhile(lambda _: time.monotonic() < deadline, entries[:MAX_BATCH]):
        take_a_step()
        try:
            puzzle = entry.puzzle(metric=body.metric, goal=body.goal, scramble=body.scramble)
            first = first or puzzle
        except PuzzleError as error:
            line, key = line_of(error.place), error.missing_key
            errors.append({"message": str(error), "line": line, "missing_key": key})
    counts = {"count": len(entries), "bad": len(errors), "errors": errors[:_MOST_ERRORS]}
    return Json(counts | {"puzzle": first and _described(first)})


def _puzzle_of(job: Job) -> Json:
    if not job._has_rules():
        return Json({"unit": job._puzzle.unit, "film": None, "definition": None})
    definition = None if job.kind == "python" else job._puzzle.definition()
    return Json(_described(job._stored.playable) | {"definition": definition})


def _replay(job: Job, rank: str | None) -> Json:
    job._stored.require_solutions()
    one = next(job.random_solutions()) if rank is None else job.solution(from_digits(rank))
    shown = one._animation().to_json() if len(one.moves) < MAX_FRAMES else None
    return Json(one.to_json() | {"film": shown})


def _play(job: Job, body: requests.Position) -> Json:
    hint = body.hint_from(job)
    if hint._board is None:
        return Json(hint.to_json() | {"film": None, "choices": []})
    rules, still = hint._board._puzzle, hint._board._animation()
    onward = hint._onward
    if len(onward) > _MOST_CHOICES:
        onward = sorted(onward, key=lambda way: way[0].name not in hint.moves)[:_MOST_CHOICES]
    branches = [
        follow(still.frames[0], scene_of(rules, move.position).pieces) for move, _ in onward
    ]
    choices = [
        {
            "name": move.name,
            "cost": as_number(in_units(move.cost, rules.decimals)),
            "distance": distance and as_number(distance),
        }
        for move, distance in onward
    ]
    return Json(hint.to_json() | {"film": still.to_json(branches), "choices": choices})


def _described(puzzle: Puzzle[Any]) -> dict[str, Any]:
    return {
        "title": puzzle.name,
        "kind": puzzle.kind,
        "unit": puzzle.unit,
        "metric": puzzle.metric,
        "metrics": dict(puzzle.metrics),
        "note": puzzle.note,
        "film": animate([scene_of(puzzle, puzzle.start)]).to_json(),
    }
