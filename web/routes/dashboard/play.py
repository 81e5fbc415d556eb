"""For the Play page: the rules, how a game stands, what the player can do, and why not more."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from plywave.common.errors import InputError
from plywave.drawing.animation import Animation, Passage, animate, animate_moves
from plywave.jobs.job import Job
from plywave.puzzles.model.briefings import briefing_of
from plywave.puzzles.model.gestures import Gesture, gestures_of, moved_pieces
from plywave.puzzles.model.refusals import Motion, why_refused
from plywave.puzzles.model.scenes import Frame, scene_of
from plywave.web.games import Game
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.schemas.requests import Body, TheJob

router = APIRouter(prefix="/jobs/{id}")

Squares = Annotated[float, Field(ge=-1e6, le=1e6)]


class Played(Body):
    start: Literal["own", "hardest"] = "own"
    turns: list[list[str]] = Field(default=[], description="The moves of each drag or key.")

    def game_on(self, job: Job) -> Game:
        return Game(job, self.start == "hardest", self.turns)


class Tried(Played):
    """A drag, tap or key that made no move. Pieces have their numbers in the game's film."""

    piece: int
    along: list[int] = Field(default=[], description="The pieces picked to go with it.")
    across: Squares = 0
    down: Squares = 0
    pointer_x: Squares | None = None


@router.get("/briefing")
async def briefing(job: TheJob, lanes: TheLanes) -> Json:
    """The rules in words, and a film of each goal that the board itself does not show."""

    def told() -> Json:
        given = briefing_of(job.stored.playable)
        goals = [animate([goal]).to_json() for goal in given.unseen_goals()]
        return Json({"text": given.text, "goals": goals})

    return await lanes.run(told)


@router.post("/play")
async def play(job: TheJob, played: Played, lanes: TheLanes) -> Json:
    """How a game stands, with a film of two frames: before the last turn, and after."""

    def standing() -> Json:
        game = played.game_on(job)
        return Json(game.to_json() | _picture(game))

    return await lanes.run(standing)


@router.post("/refusal")
async def refusal(job: TheJob, tried: Tried, lanes: TheLanes) -> Json:
    """Why a motion makes no move, in the words of the puzzle's family."""

    def explained() -> Json:
        game = tried.game_on(job)
        frame = _last_turn(game).frames[-1]
        if unknown := {tried.piece, *tried.along} - frame.keys():
            raise InputError(f"the board has no piece {min(unknown)}")
        along = tuple(frame[number] for number in dict.fromkeys(tried.along))
        motion = Motion(frame[tried.piece], tried.across, tried.down, tried.pointer_x, along)
        return Json({"reason": why_refused(game.rules, game.position, motion)})

    return await lanes.run(explained)


def _last_turn(game: Game) -> Animation:
    """The last turn as one move, with the positions within it as stops on a piece's way."""
    whole = animate_moves(game.rules, game.before, game.last_turn)
    first, *later = whole.frames
    way = [one for n, frame in enumerate(later, 1) for one in (*whole.on_the_way_to(n), frame)]
    lasting = [number for number in first if all(number in frame for frame in way)]
    leaders = [number for number in lasting if len(way) > 1 and way[0][number] != first[number]]
    passages = {1: Passage(leaders[0], [one[leaders[0]] for one in way[:-1]])} if leaders else {}
    return Animation(whole.backdrop, [first, whole.frames[-1]], passages)


def _picture(game: Game) -> dict[str, Any]:
    """The film, the gestures, and where a best move takes its pieces. `to` is a film's ghost."""
    animation = _last_turn(game)
    frame, gestures = animation.frames[-1], list(gestures_of(game.rules, game.position))
    numbers = {sprite: number for number, sprite in frame.items()}
    suggested = _suggested(game, frame, gestures)
    film = animation.to_json([*(one.to for one in gestures), *suggested.values()])
    return {
        # A piece may leave the view on its way, so that the board keeps its size from turn to turn.
        "film": film | {"view": animation._replace(passages={}).view},
        "gestures": [
            one._asdict() | {"piece": numbers[one.piece], "name": one.piece.name, "to": ghost}
            for ghost, one in enumerate(gestures)
        ],
        "passengers": _passengers(frame, gestures),
        "suggested": [
            {"piece": number, "to": ghost, "moves": [game.best[0].name]}
            for ghost, number in enumerate(suggested, len(gestures))
        ],
    }


def _suggested(game: Game, frame: Frame, gestures: Sequence[Gesture]) -> Frame:
    """The pieces to drag for a best move, each as it is at its destination."""
    if not game.best:
        return {}
    move = game.best[0]
    match [one for one in gestures if one.moves == (move.name,)]:
        case [only]:
            return {number: only.to for number, piece in frame.items() if piece == only.piece}
        case _:
            return moved_pieces(frame, scene_of(game.rules, move.position).pieces)


def _passengers(frame: Frame, gestures: Sequence[Gesture]) -> dict[int, str]:
    """The names of the pieces that are carried, where pieces move in groups as on a boat."""
    if not (named := {name for one in gestures for name in one.along}):
        return {}
    carriers = {one.piece.name for one in gestures} - named
    return {number: piece.name for number, piece in frame.items() if piece.name not in carriers}
