"""The tasks that take a share of a census, and that draw a pack from one."""

from collections import Counter
from itertools import cycle
from random import Random

from plywave.puzzles.families import census_of
from plywave.puzzles.model.census import BoardFilter
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.boards import decode_boards, encode_boards
from plywave.worker.protocol.events import BoardPage, Findings, Report
from plywave.worker.protocol.messages import Draw, Survey
from plywave.worker.tasks.context import Context


def survey(task: Survey, context: Context, blob: BlobWriter) -> Report:
    spec = context.description.spec
    wish = spec.wish
    assert wish
    assert wish.size
    census, is_for_a_pack = census_of(wish.size, wish.walls), spec.mode == "generate"
    wanted = BoardFilter(
        wish.min_cost, wish.max_cost, wish.unique, wish.minimal, wish.max_states, is_for_a_pack
    )
    found = census.take(range(task.first, census.parts, task.step), wanted)
    pages = [
        BoardPage(cost, len(boards.texts), blob.add_page(encode_boards(*boards)))
        for cost, boards in found.boards.items()
    ]
    counts = found.piece_sets, found.components, found.hardest
    return Report(findings=Findings(found.positions, pages, *counts))


def draw(task: Draw, context: Context, blob: BlobWriter) -> Report:
    """Each cost gives equally many, while it has any. Mirror images have the same text."""
    wish = context.description.spec.wish
    assert wish
    assert wish.count
    random, sizes = Random(str(wish.seed)), dict[int, dict[str, int | None]]()
    for cost, pieces in sorted(task.boards.items()):
        pages = map(decode_boards, context.store.read(pieces))
        sizes[cost] = {text: size for page in pages for text, size in zip(*page, strict=True)}
    left, shares = min(wish.count, sum(map(len, sizes.values()))), Counter[int]()
    costs = cycle(random.sample(list(sizes), len(sizes)))
    while left:
        if shares[cost := next(costs)] < len(sizes[cost]):
            shares[cost], left = shares[cost] + 1, left - 1
    pack = []
    for cost, count in sorted(shares.items()):
        texts = random.sample(sorted(sizes[cost]), count)
        page = encode_boards(texts, [sizes[cost][text] for text in texts])
        pack.append(BoardPage(cost, count, blob.add_page(page)))
    return Report(findings=Findings(pages=pack))
