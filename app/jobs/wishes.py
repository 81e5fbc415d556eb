"""Check what a user asks of a census or a pack, and make a job of it."""

import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from plywave.common.checks import MAX_NAME, check_choice, check_whole
from plywave.common.errors import InputError
from plywave.common.job_spec import OF_ONE_SEARCH, JobSpec, Mode, Reading
from plywave.common.options import check_names, check_options, options_of
from plywave.common.phrases import Phrase, option_named
from plywave.common.wish import CENSUS_OPTIONS, MAX_COST, BoardSize, Wish, check_suffix
from plywave.common.wording import counted, quote
from plywave.home import plugin_copies
from plywave.jobs.submission import Source, Submission, check_all_options, for_puzzle, load
from plywave.puzzles.families import DESIGNERS, census_for, designer, designer_for
from plywave.puzzles.model.census import SIDES
from plywave.puzzles.model.marked_boards import check_marks

DEFAULT_BOARDS = 10
_MOST_STATES = 5_000_000  # that a board of a pack may lead to
_OF_A_LEVEL = (*(name for name in options_of(Reading) if name != "metric"), "pieces", "floor")


def wish_submission(
    mode: Mode, board: object, like: Source | None, options: Mapping[str, Any]
) -> Submission:
    """The job for a `board` such as "rush:6x6", or for a pack that is `like` a level."""
    check_names(options, [*options_of(Reading), *options_of(JobSpec), *options_of(Wish)])
    _refuse_strays(mode, board, like, options)
    wish, for_the_job = _wish_of(mode, options)
    spec, reading = check_all_options(mode, for_the_job)
    if like is None:
        wish = replace(wish, size=(size := _size_of(mode, board, reading.metric)))
        check_size(mode, wish)
        example = designer(size.kind)(size.width, size.height, size.metric).example()
        name = f"{size} with up to {counted(wish.walls, 'wall')}" if wish.walls else str(size)
    else:
        designer_for(wish, example := load(like, reading))  # which refuses what it cannot vary
        plugin_copies.admit(example, spec)
        wish = replace(wish, suffix=wish.suffix or _suffix_of(like))
        name = f"Like {example.name}"[:MAX_NAME]
    fresh = spec.fresh or like is not None  # two levels may have the same states, but other texts
    spec = replace(spec, wish=wish, name=spec.name or name, fresh=fresh)
    return Submission(for_puzzle(spec, example), example)


def without_a_wish(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a job that is neither a census nor a pack."""
    for name in ("like", *options_of(Wish)):
        if _is_given(options.get(name)):
            kinds = option_named("census"), " or ", option_named("generate")
            raise InputError(Phrase(option_named(name), " is only for ", *kinds))
    return {k: v for k, v in options.items() if k not in ("like", *options_of(Wish))}


def check_size(mode: Mode, wish: Wish) -> None:
    if not (size := wish.size):
        return
    chosen = designer(check_choice("kind", size.kind, [*DESIGNERS]))
    sides = SIDES if mode == "census" else chosen.sides
    if size.width not in sides or size.height not in sides:
        raise InputError(f"{size.kind} boards can be {sides[0]} to {sides[-1]} wide and high")
    check_choice("metric", size.metric, chosen.metrics)
    if mode != "census" or not (census := census_for(wish)):
        return
    if wish.walls and not census.has_walls:
        raise InputError(Phrase(option_named("walls"), " is only for Rush Hour"))
    if census.is_too_large:
        walls = f" with up to {counted(wish.walls, 'wall')}" if wish.walls else ""
        about = f"{census.positions:.1e}".replace("+", "")
        raise InputError(
            f"{size}{walls} is too large for a census: it has about {about} positions; "
            "'plywave generate' seeks hard boards without trying them all"
        )


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _refuse_strays(mode: Mode, board: object, like: object, options: Mapping[str, Any]) -> None:
    level = option_named("like", "LEVEL")
    given = [name for name, value in options.items() if _is_given(value)]
    for name in given + ["like"] * (like is not None):
        is_of_a_pack = name in ("like", *options_of(Wish)) and name not in CENSUS_OPTIONS
        if is_of_a_pack and mode == "census":
            raise InputError(Phrase(option_named(name), " is not for a census"))
        if name in OF_ONE_SEARCH and options[name] not in ("auto", "bfs"):
            problem = f" is for the search of one puzzle, not for {mode}"
            raise InputError(Phrase(option_named(name), problem))
        if name == "walls" and options[name] and mode != "census":
            raise InputError(Phrase(option_named(name), " is only for a census"))
        if name in _OF_A_LEVEL and board is not None and like is None:
            raise InputError(Phrase(option_named(name), " is only for ", level))
    if mode == "generate" and (board is None) == (like is None):
        kind = "give either a kind with a width and a height, such as rush:6x6, or "
        raise InputError(Phrase(kind, level))


def _wish_of(mode: Mode, options: Mapping[str, Any]) -> tuple[Wish, dict[str, Any]]:
    """The wish, still without its size, and the options that are left."""
    own = {k: v for k, v in options.items() if k in options_of(Wish) and v is not None}
    rest = {k: v for k, v in options.items() if k not in options_of(Wish)}
    wish = Wish(None, **check_options(Wish, own))
    if mode == "generate":
        pieces, floor = check_marks(wish.pieces, wish.floor)
        most = rest.pop("max_states", None)
        wish = replace(
            wish,
            max_states=None if most is None else check_whole("max-states", most, 1, _MOST_STATES),
            is_patient=rest.get("time_limit") is not None,
            min_cost=wish.min_cost or 1,
            count=wish.count or DEFAULT_BOARDS,
            seed=secrets.randbelow(10**6) if wish.seed is None else wish.seed,
            pieces=pieces,
            floor=floor,
        )
    if wish.max_cost is not None:
        check_whole("max-cost", wish.max_cost, wish.min_cost, MAX_COST)
    return wish, rest


def _size_of(mode: Mode, board: object, metric: str | None) -> BoardSize:
    match = re.fullmatch(
        r"\s*([a-z]+)\s*:\s*([0-9]{1,4})\s*[x\u00d7]\s*([0-9]{1,4})\s*", str(board).lower()
    )
    if not match or match[1] not in DESIGNERS:
        deed = "take the census of" if mode == "census" else "generate"
        raise InputError(
            f"cannot {deed} {quote(board)}; give a kind with a width and a height: "
            "rush:6x6 or blocks:4x5" + ". For a level, use --like" * (mode == "generate")
        )
    usual = designer(match[1]).metrics[0]
    return BoardSize(match[1], int(match[2]), int(match[3]), metric or usual)


def _suffix_of(like: object) -> str:
    if isinstance(like, str | os.PathLike) and os.path.isfile(like):  # noqa: PTH113
        with suppress(InputError):
            return check_suffix(Path(like).suffix[1:])
    return "txt"
