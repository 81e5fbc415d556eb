"""For the page of a census or a pack: its counts, and its boards as films."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from plywave.common.wish import MAX_COST
from plywave.drawing.animation import animate
from plywave.jobs.job import Job
from plywave.puzzles.model.scenes import scene_of
from plywave.queries.solutions import Board
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.schemas.requests import TheJob

router = APIRouter(prefix="/jobs/{id}")

_MOST_SHOWN = 240


@router.get("/counts")
async def counts_so_far(job: TheJob, lanes: TheLanes) -> Json:
    """The census so far, and for each cost its components and stored boards."""

    def counted() -> Json:
        costs = [one._asdict() for one in job.stored.board_counts]
        return Json({"census": job.census and job.census.to_json(), "costs": costs})

    return await lanes.run(counted)


@router.get("/boards")
async def first_boards(
    job: TheJob,
    lanes: TheLanes,
    cost: Annotated[int | None, Query(ge=0, le=MAX_COST)] = None,
    limit: Annotated[int, Query(ge=0, le=_MOST_SHOWN)] = 12,
) -> Json:
    """The first boards, as `plywave positions` gives them."""
    return await lanes.run(lambda: Json(list(map(_shown, _boards_of(job, cost, limit)))))


def _boards_of(job: Job, cost: int | None, limit: int) -> list[Board]:
    has_boards = job.boards and not job.stored.lack_of_rules
    return list(job.positions(cost, limit=limit)) if has_boards else []


def _shown(board: Board) -> dict[str, Any]:
    film = animate([scene_of(board.puzzle, board.position)]).to_json()
    return {"cost": board.distance, "text": board.to_puzzle(), "film": film}
