"""For a job's page: its puzzle, its solutions as films, and the way to play it."""

from copy import copy
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from plywave.client.local import LocalClient
from plywave.common.phrases import parts_of
from plywave.common.status import ACTIVE, RESTING
from plywave.common.units import from_digits, to_digits
from plywave.drawing.animation import animate_moves
from plywave.jobs.job import Job
from plywave.puzzles.families import needs_plugin
from plywave.puzzles.model.position_notation import has_data_file
from plywave.puzzles.model.puzzle import UNCONFINED
from plywave.puzzles.syntax.toml_writer import to_toml
from plywave.queries.solutions import MAX_FRAMES
from plywave.services.estimation import estimate
from plywave.web.lanes import Lane, TheLanes
from plywave.web.levels import name_of_rules
from plywave.web.replies import Json, RefusedError
from plywave.web.routes.dashboard.form import described
from plywave.web.routes.dashboard.options import options_to_run_again
from plywave.web.schemas.requests import Digits, TheClient, TheJob

router = APIRouter(prefix="/jobs/{id}")

_MOVES_A_FILM = 1000
# Two puzzles that differ only in these play alike.
_UNSAID = {"name": None, "note": None, "level_label": None, "copy": None}
_OF_USE = ("done", *ACTIVE, *RESTING)


@router.get("")
def brief_status(job: TheJob) -> Json:
    return Json(job.brief_json())


@router.get("/puzzle")
async def puzzle_of(job: TheJob, client: TheClient, lanes: TheLanes) -> Json:
    """The job's puzzle, as a film and as text.

    A puzzle in Python has no text, unless it is a level for `rules` that this server has.
    Without its code it has no film.
    """

    def about() -> Json:
        source = client.batches.source_of(job.id)
        known: dict[str, Any] = {"unit": job.stored.puzzle.unit, "source": source}
        known |= {"note": parts_of(job.note), "options": options_to_run_again(job)}
        if job.stored.lack_of_rules:
            return Json(known | {"film": None, "text": None})
        puzzle = job.stored.playable
        known["text"] = to_toml(_definition(job)) if has_data_file(puzzle) else None
        if rules := name_of_rules(definition := _definition(job)):
            known |= {"text": definition["level"], "rules": rules}
            known["options"] |= {"rules": rules, "name": job.name}
        known["why_unsolvable"] = parts_of(puzzle.unsolvable_reason)
        known["reachable"] = puzzle.reachable and to_digits(puzzle.reachable)
        return Json(known | described(puzzle) | {"separator": job.stored.move_separator})

    return await lanes.run(about)


@router.get("/replay")
async def replay(
    job: TheJob,
    lanes: TheLanes,
    rank: Annotated[Digits | None, Query()] = None,
    step: Annotated[int, Query(ge=0)] = 0,
) -> Json:
    """A solution, with a film of the part that holds move `step`. Without a rank, a random one."""

    def filmed() -> Json:
        job.stored.require_solutions()
        one = next(job.random_solutions()) if rank is None else job.solution(from_digits(rank))
        first = max(0, min(step, len(one.moves)) - 1) // _MOVES_A_FILM * _MOVES_A_FILM
        start = one.path[first - 1].position if first else one.puzzle.start
        film = animate_moves(one.puzzle, start, one.path[first : first + _MOVES_A_FILM]).to_json()
        has_picture = len(one.moves) < MAX_FRAMES
        return Json(one.to_json() | {"first": first, "film": film, "has_picture": has_picture})

    return await lanes.run(filmed)


@router.get("/exploration")
async def exploration(job: TheJob, client: TheClient, lanes: TheLanes) -> Json:
    """The job on which this one's puzzle can be played, now or once it is done; or null."""
    return await lanes.run(lambda: Json(exploration_of(job, client)))


@router.post("/estimate")
async def size_of(job: TheJob, request: Request) -> Json:
    """An estimate of the puzzle's size. It searches for some seconds, in a lane of its own."""
    if needs_plugin(job.stored.record.spec.puzzle.definition):
        raise RefusedError(409, "a server explores no Python puzzle")
    lane: Lane = request.app.state.estimates
    return await lane.run("", lambda: Json(estimate(_definition(job)).to_json()))


def _definition(job: Job) -> dict[str, Any]:
    """The job's puzzle, with the budget that its solutions had to keep to."""
    puzzle, budget = copy(job.stored.puzzle), job.record.spec.max_cost
    if budget is not None and job.mode != "explore":
        puzzle.budget = budget
    return {key: value for key, value in puzzle.definition().items() if key != UNCONFINED}


def exploration_of(job: Job, client: LocalClient) -> dict[str, Any] | None:
    """The job that keeps this puzzle's distances, a finished one if possible; or None.

    Equal fingerprints are not enough, since the puzzles' letters may differ.
    """
    wanted = _definition(job) | _UNSAID
    fingerprint = job.record.spec.puzzle.fingerprint
    playable = [
        other
        for other in (client.jobs.of_puzzle(fingerprint) if fingerprint else [])
        if other.spec.keep and other.status in _OF_USE
        if other.spec.puzzle.definition | _UNSAID == wanted
    ]
    best = min(playable, key=lambda other: (other.status != "done", other.id), default=None)
    return {"id": best.id, "status": best.status} if best else None
