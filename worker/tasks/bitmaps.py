"""The tasks that make levels of bitmaps. They need no sorting, and move 24 states at a time."""

from collections.abc import Iterator
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from plywave.puzzles.model.ranking import WORD_PIECES, Places, Ranking, ranking_of
from plywave.store.codecs.bitmaps import Block, Words, body_of, whole_groups
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.index import Slice, block_key
from plywave.store.rows import Bytes, Numbers
from plywave.worker.protocol.events import LevelPart, Report
from plywave.worker.protocol.messages import SeedBitmap, Sweep, SweepBlock
from plywave.worker.tasks.context import Context

_PAGES_KEPT = 32  # neighbouring blocks share neighbours
_BYTES_A_READ = 2**21


def seed(task: SeedBitmap, context: Context, blob: BlobWriter) -> Report:
    ranking = _ranking(context, task.free_places)
    number, offset = ranking.start
    block = Block(ranking.words)
    block.add_one(offset)
    run = blob.add_pages([(block_key(number), *block.take())])
    return Report(levels=[LevelPart(0, run, has_goal=False)])


def sweep(task: Sweep, context: Context, blob: BlobWriter) -> Report:
    ranking = _ranking(context, task.free_places)
    block, made = Block(ranking.words), []
    for wanted, bodies in _with_pages(task, context):
        for source, shuffle in zip(wanted.sources, ranking.shuffles(wanted.number), strict=True):
            if source:
                block.add(bodies[source], _word_moves(shuffle))
        for piece in wanted.seen:
            block.remove(bodies[piece])
        states, page = block.take()
        if states:
            made.append((block_key(wanted.number), states, page))
    if not made:
        return Report()
    return Report(levels=[LevelPart(task.cost, blob.add_pages(made), has_goal=False)])


@lru_cache(maxsize=64)  # a ranking remembers its shuffles from level to level
def _ranking(context: Context, free_places: int) -> Ranking:
    ranking = ranking_of(context.puzzle, free_places)
    assert ranking
    return ranking


def _with_pages(task: Sweep, context: Context) -> Iterator[tuple[SweepBlock, dict[Slice, Bytes]]]:
    """Small pages are read many at a time. Large ones are used while the processor has them."""
    bodies: dict[Slice, Bytes] = {}
    group: list[SweepBlock] = []
    wanted: set[Slice] = set()
    size = 0
    for block in task.blocks:
        group.append(block)
        wanted.update(pieces := [*filter(None, block.sources), *block.seen])
        size += sum(piece.stop - piece.start for piece in pieces)
        if size > _BYTES_A_READ or block is task.blocks[-1]:
            kept = {*list(bodies)[-_PAGES_KEPT:], *wanted}
            bodies = {piece: body for piece, body in bodies.items() if piece in kept}
            missing = sorted(wanted - bodies.keys(), key=attrgetter("blob", "start"))
            bodies |= zip(missing, map(body_of, context.store.read(missing)), strict=True)
            yield from ((one, bodies) for one in group)
            group, wanted, size = [], set(), 0


@lru_cache(maxsize=128)
def _word_moves(shuffle: Places) -> Words:
    """What a shuffle does to each word of a block, in the form that `Block.add` takes."""
    places = len(shuffle)
    members, free, masks = _sets_of_free_places(places)
    # A digit of the new rank counts the free places that end up before the one that is taken.
    digits = np.take_along_axis(members @ np.less.outer(shuffle, shuffle), free, 1)
    digits = digits.astype(np.uint32)
    words: Any = np.zeros(1, np.uint32)
    for left, mask in zip(range(places, WORD_PIECES, -1), masks, strict=False):
        words = (left * words[:, np.newaxis] + digits[:, :left].take(mask, 0)).reshape(-1)
    a, b, c, d = digits.T[:WORD_PIECES]
    turns = (6 * a + 2 * (b - (a < b)) + (d < c)).astype(np.uint32)
    moves = np.zeros(whole_groups(len(words)), np.uint32)
    moves[: len(words)] = 32 * words + turns.take(masks[-1])
    return moves


@cache
def _sets_of_free_places(places: int) -> tuple[Numbers, Numbers, list[Numbers]]:
    """For each mask, its bits and its members; and the masks left after each piece, by rank."""
    members = np.arange(2**places)[:, np.newaxis] >> np.arange(places) & 1
    free = np.argsort(-members, axis=1, kind="stable")
    masks = [np.array([2**places - 1])]
    for left in range(places, WORD_PIECES, -1):
        masks.append((masks[-1][:, np.newaxis] ^ 1 << free[masks[-1], :left]).reshape(-1))
    return members, free, masks
