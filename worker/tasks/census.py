"""The tasks that take a share of a census, and that draw a pack from one."""

from collections import Counter, defaultdict
from itertools import cycle
from random import Random

from plywave.puzzles.families import census_for
from plywave.puzzles.model.census import BoardFilter
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.boards import decode_boards, encode_boards
from plywave.store.index import Slice
from plywave.worker.protocol.events import BoardPage, Findings, Report
from plywave.worker.protocol.messages import Draw, Survey
from plywave.worker.tasks.context import Context

_Sizes = dict[str, int | None]  # of the components of boards, by their texts


def survey(task: Survey, context: Context, blob: BlobWriter) -> Report:
    spec = context.description.spec
    wish, census = spec.wish, census_for(spec.wish)
    assert wish
    assert census
    wanted = BoardFilter(wish.min_cost, wish.max_cost, wish.unique, wish.minimal, wish.max_states)
    if wish.count:  # twice as many are enough for a pack, even if each has its mirror image
        most = 2 * wish.count if task.every else None
        wanted = wanted._replace(joins_mirrors=True, most_of_all=most)
    found = census.take(range(task.first, census.parts, task.step), wanted)
    pages = [
        BoardPage(cost, len(boards.texts), blob.add_page(encode_boards(*boards)))
        for cost, boards in found.boards.items()
    ]
    counts = found.piece_sets, found.components, found.hardest
    return Report(findings=Findings(found.positions, pages, *counts))


def draw(task: Draw, context: Context, blob: BlobWriter) -> Report:
    """Mirror images have the same text, so no pack has both."""
    wish = context.description.spec.wish
    assert wish
    random, left, pack = Random(str(wish.seed)), wish.count or 0, defaultdict[int, _Sizes](dict)
    for pieces in task.lists:
        found = {cost: _read(context, pieces[cost], pack[cost]) for cost in sorted(pieces)}
        for cost, count in _shares(found, left, random).items():
            pack[cost] |= random.sample(sorted(found[cost].items()), count)
            left -= count
    pages = [
        BoardPage(cost, len(own), blob.add_page(encode_boards([*own], [*own.values()])))
        for cost, own in sorted(pack.items())
        if own
    ]
    return Report(findings=Findings(pages=pages))


def _read(context: Context, pieces: list[Slice], taken: _Sizes) -> _Sizes:
    pages = map(decode_boards, context.store.read(pieces))
    return {text: n for page in pages for text, n in zip(*page, strict=True) if text not in taken}


def _shares(found: dict[int, _Sizes], wanted: int, random: Random) -> Counter[int]:
    """How many to take of each cost: equally many, as far as each has them."""
    left, shares = min(wanted, sum(map(len, found.values()))), Counter[int]()
    costs = cycle(random.sample(list(found), len(found)))
    while left:
        if shares[cost := next(costs)] < len(found[cost]):
            shares[cost], left = shares[cost] + 1, left - 1
    return shares
