"""For the page of a new job: the catalogue, a file's text, and what a submission would come to."""

import time
from contextlib import suppress
from functools import cache
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from plywave.client.local import LocalClient
from plywave.common.costs import in_units
from plywave.common.errors import InputError
from plywave.common.job_spec import Reading
from plywave.common.options import options_of
from plywave.common.pacing import take_a_step
from plywave.common.phrases import parts_of, phrase_of
from plywave.drawing.animation import animate
from plywave.formats import sources
from plywave.formats.entries import Entry
from plywave.jobs.submission import entries_or_error, load
from plywave.puzzles.errors import PuzzleError, placed
from plywave.puzzles.families import build
from plywave.puzzles.families.blocks.family import Blocks
from plywave.puzzles.model.goals import why_not_from_goals
from plywave.puzzles.model.puzzle import COMMON_KEYS, Puzzle
from plywave.puzzles.model.scenes import scene_of
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import read_text
from plywave.web.admission import Admission, check_batch_size
from plywave.web.config import MAX_BATCH, Config
from plywave.web.lanes import TheLanes
from plywave.web.levels import entries_of, puzzles_of
from plywave.web.replies import Json, RefusedError, error_json
from plywave.web.routes.service import catalogue
from plywave.web.schemas.requests import Submission, TheClient, TheConfig

router = APIRouter()

_MOST_LISTED = 20  # errors, or notes
_PREVIEW_SECONDS = 3  # the page then shows what is known so far, and asks for the rest


@router.get("/catalogue")
@cache
def pictured_catalogue() -> Any:
    return [
        entry._asdict()
        | described(sources.from_text(entry.name)[0].puzzle())
        | {"about": parts_of(entry.about)}
        for entry in catalogue()
    ]


@router.post("/text")
async def text_of_file(
    request: Request, lanes: TheLanes, name: Annotated[str, Query(max_length=300)] = "the file"
) -> Json:
    """The text of the file in the request's body, decoded as a command would."""
    data = await request.body()
    return await lanes.run(lambda: Json({"text": read_text(BytesIO(data), name)}))


@router.post("/preview")
async def preview(
    body: Submission,
    config: TheConfig,
    client: TheClient,
    lanes: TheLanes,
    skip: Annotated[int, Query(ge=0)] = 0,
) -> Json:
    """The first puzzle that can be read, and all that a submission would be refused for.

    It covers the entries from `skip` up to its `checked`.
    """
    return await lanes.run(lambda: Json(_preview(body, config, client, skip)))


def described(puzzle: Puzzle[Any]) -> dict[str, Any]:
    return {
        "title": puzzle.name,
        "kind": puzzle.kind,
        "unit": puzzle.unit,
        "film": animate([scene_of(puzzle, puzzle.start)]).to_json(),
    }


def _preview(body: Submission, config: Config, client: LocalClient, skip: int) -> dict[str, Any]:
    entries = entries_or_error("the puzzle", entries_of, body.puzzle, body)
    admission, refusal = None, None
    try:
        check_batch_size(len(entries))
        admission = Admission(config, client, body, key=None)
    except (InputError, RefusedError) as error:
        refusal = error_json(error)
    reading = Reading(**body.model_dump(include={*options_of(Reading)}))
    as_written, first, errors, notes, is_solved = None, None, [], [], True
    if body.scrambles is not None:  # their field must stay, though none of them can be read
        with suppress(PuzzleError):
            as_written = puzzles_of(body.puzzle, body)[0].puzzle()
    checked, deadline = skip, time.monotonic() + _PREVIEW_SECONDS
    for entry in entries[skip:MAX_BATCH]:
        take_a_step()
        try:
            as_written = as_written or entry.puzzle()
            puzzle = load(entry, reading)
            first = first or puzzle
            notes.append(puzzle.note)
            is_solved &= puzzle.is_goal(puzzle.start)
            if admission:
                admission.job_for(entry)
        except (InputError, RefusedError) as error:
            errors.append(_fault(error, entry, len(entries)))
        checked += 1
        if time.monotonic() > deadline:
            break
    offers = _offers(as_written) if as_written else {}
    if body.second or any(error["field"] == "second" for error in errors):
        offers["second"] = {}
    return {
        "count": len(entries),
        "checked": checked,
        "bad": len(errors),
        "errors": errors[:_MOST_LISTED],
        "refusal": refusal,
        "lowered": admission.lowered if admission else [],
        "notes": [*dict.fromkeys(filter(None, notes))][:_MOST_LISTED],
        "puzzle": first and described(first),
        "is_solved": bool(first) and is_solved,
        "has_hardest": bool(first and len(entries) == 1 and _has_hardest(first, config)),
        "offers": offers,
        "own": _own_values(as_written) if as_written else {},
        "board": len(entries) == 1 and (_board_to_draw(as_written) or _unfinished(entries[0])),
    }


def _fault(error: Exception, entry: Entry, among: int) -> dict[str, Any]:
    """An error as the preview shows it. Among several puzzles, it names the entry's place."""
    if isinstance(error, PuzzleError):
        return error_json(error) | {"is_in_text": True, "missing_key": error.missing_key}
    fault = error_json(error)
    if among > 1 and not fault["place"]:
        fault["parts"] = placed(entry.place, phrase_of(error)).parts
    return fault | {"is_in_text": False}


def _has_hardest(puzzle: Puzzle[Any], config: Config) -> bool:
    """Whether a search could go back from all of its goals."""
    is_too_large = (puzzle.reachable or 0) > config.limits["max_states"]
    return not (is_too_large or why_not_from_goals(puzzle.unconfined()))


def _offers(puzzle: Puzzle[Any]) -> dict[str, Any]:
    """The options that only some puzzles have, with any `choices` that this one gives them."""
    offers: dict[str, Any] = {}
    if others := {name: one for name, one in puzzle.metrics.items() if name != puzzle.metric}:
        offers["metric"] = {"choices": others, "hint": puzzle.metrics.get(puzzle.metric or "")}
    if puzzle.kind == "tiles":
        offers["goal"] = {}
    if "scramble" in puzzle.keys:
        offers |= {"scramble": {}, "scrambles": {}, "moves": {}}
    return offers


def _own_values(puzzle: Puzzle[Any]) -> dict[str, str | None]:
    """What the puzzle has, in words, for the options that would override it."""
    budget = None if puzzle.budget is None else str(in_units(puzzle.budget, puzzle.decimals))
    return {"metric": puzzle.metrics.get(puzzle.metric or ""), "budget": budget}


def _board_to_draw(puzzle: Puzzle[Any] | None) -> dict[str, Any] | None:
    """The keys of a file of sliding blocks that is the same puzzle, if there is one."""
    if not isinstance(puzzle, Blocks) or puzzle.board.gates:
        return None
    keys = puzzle.definition() | Blocks.fields(puzzle) | {"kind": Blocks.kind}
    return {key: keys[key] for key in keys if key in (*COMMON_KEYS, *Blocks.keys)}


def _unfinished(entry: Entry) -> dict[str, Any] | None:
    """The keys of a file of sliding blocks that lacks only its goal, if the entry is one."""
    with suppress(PuzzleError):
        file = entry.document()
        if isinstance(file, Document) and not file.values.keys() & {"goal", "goals"}:
            keys = _board_to_draw(build(file.with_values({"goal": file.values.get("board", "")})))
            return keys and keys | {"goal": ""}
    return None
