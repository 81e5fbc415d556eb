"""Random small puzzles, as reference models."""

import string
import zlib

from hypothesis import strategies as st

from plywave.scheduler.plan.context import Tuning

from support import random_families
from support.random_families import wander
from support.reference import WAYS, Blocks, Bridge, Pancakes, Tiles, search
from support.reference_designs import Outlined

METRICS = st.sampled_from(["step", "slide", "move"])


@st.composite
def blocks(draw, sides=(1, 4), holes=(1, 3)):
    random = draw(st.randoms(use_true_random=True))
    height, width = random.randint(*sides), random.randint(max(2, sides[0]), sides[1])
    squares = [(r, c) for r in range(height) for c in range(width)]
    free = set(random.sample(squares, max(1, len(squares) - random.randint(*holes))))
    marks, labels = {}, iter(string.ascii_letters + "".join(map(chr, range(0x410, 0x450))))
    while free:
        piece = [random.choice(sorted(free))]
        for _ in range(random.choice([0, 0, 0, 1, 1, 2, 4])):
            (r, c), (down, right) = random.choice(piece), random.choice(list(WAYS.values()))
            piece += {(r + down, c + right)} & free
        mark = "#" if marks and len(piece) == 1 and random.random() < 0.15 else next(labels)
        marks |= dict.fromkeys(piece, mark)
        free -= set(piece)

    def grid(marks):
        return ["".join(marks.get((r, c), ".") for c in range(width)) for r in range(height)]

    board, metric, rails = grid(marks), draw(METRICS), random.random() < 0.25
    # A goal found without rails may be out of reach with them.
    unrailed = Blocks(board, [], "move", rails and random.random() < 0.5)
    end = wander(random, unrailed, random.choice([0, 10, 40, 40, 40]))
    moved = [label for label in end if end[label] != unrailed.start[label]] or list(end)
    named = random.sample(moved, min(len(moved), random.choice([1, 2, 3])))
    goal = grid({square: label for label in named for square in end[label]})
    return Blocks(board, goal, metric, rails)


@st.composite
def outlined_blocks(draw, sides=(2, 4)):
    """With any of the kinds of goal."""
    plain = draw(blocks(sides, holes=(2, 5)))
    random = draw(st.randoms(use_true_random=True))
    goals = []
    for _ in range(random.choice([1, 1, 2, 3])):
        end = wander(random, Blocks(plain.board, [], "move"), 40)
        shown = random.sample(sorted(end), min(len(end), random.choice([1, 2, 2, 3, 9])))
        marks = {square: label for label in shown for square in end[label]}
        rows = enumerate(plain.board)
        goals.append(["".join(marks.get((r, c), ".") for c in range(len(row))) for r, row in rows])
    match, anywhere = random.choice(["letter", "shape", "shape"]), random.random() < 0.4
    return Outlined(plain.board, goals, plain.metric, plain.rails, match, anywhere)


@st.composite
def bridges(draw, toys=(1, 3, 4, 5, 6), forward=([2], [1, 2], [1, 3]), back=([1], [1, 2])):
    random = draw(st.randoms(use_true_random=True))
    times = {f"t{n}": random.randint(1, 7) for n in range(random.choice(toys))}
    return Bridge(times, random.choice(forward), random.choice(back))


@st.composite
def tiles(draw, shapes=((2, 1), (1, 3), (2, 2), (3, 2), (2, 3)), shuffle=None):
    width, height = draw(st.sampled_from(shapes))
    boards = st.permutations(range(width * height)).map(tuple)
    model = Tiles(width, draw(boards), draw(boards))
    if shuffle:
        model.goal = wander(draw(st.randoms(use_true_random=True)), model, shuffle)
    return model


@st.composite
def pancakes(draw, sizes=(1, 6), shuffle=None):
    ordered = tuple(range(1, draw(st.integers(*sizes)) + 1))
    if shuffle:
        random = draw(st.randoms(use_true_random=True))
        return Pancakes(wander(random, Pancakes(ordered), shuffle))
    return Pancakes(tuple(draw(st.permutations(ordered))))


def models(kind):
    if own := {"blocks": blocks, "bridge": bridges, "pancake": pancakes, "tiles": tiles}.get(kind):
        return own()

    return st.randoms(use_true_random=True).map(getattr(random_families, kind))


small_puzzles = st.one_of(
    blocks(sides=(3, 4), holes=(2, 4)),
    blocks(),
    bridges(),
    tiles(shapes=((3, 2), (2, 3), (3, 3)), shuffle=12),
    tiles(),
    pancakes(),
)

WITH_COORDINATES = {
    "blocks": blocks(sides=(3, 4), holes=(2, 4)),
    "pancake": pancakes(sizes=(4, 7)),
    "tiles": tiles(shapes=((3, 2), (2, 3), (1, 5), (4, 2)), shuffle=6),
    **{kind: models(kind) for kind in ("hanoi", "peg", "permutation")},
}

# Mostly more than 64 bits to a state, and only ever searched within a small budget.
wide_puzzles = st.one_of(
    blocks(sides=(8, 9), holes=(2, 4)),
    bridges(toys=[66], forward=[[1], [65], [1, 66]], back=[[1]]),
    tiles(shapes=((5, 5), (9, 2), (6, 7)), shuffle=2),
    pancakes(sizes=(16, 19), shuffle=2),
)

MODES = st.sampled_from(["solve", "all", "explore"])
MOST_STATES = 250

tunings = st.builds(
    Tuning,
    task_words=st.sampled_from([8, 100, 4_000_000]),
    chunk_size=st.sampled_from([1, 2, 7, 50, None]),
    page_size=st.sampled_from([1, 3, 8192]),
    narrow=st.sampled_from([1, 5, 16_384]),
    levels_ahead=st.sampled_from([0, 1, 3, 64]),
    set_states=st.sampled_from([0, 10, 100_000]),
    fan_in=st.sampled_from([2, 5, 256]),
    whole_layer_tasks=st.sampled_from([1, 12]),
    screen_moves=st.sampled_from([0, 4]),
    dense_states=st.sampled_from([0, 1_000_000]),
    link_states=st.just(0),
    most_bands=st.sampled_from([2, 2**13]),
    overlap_workers=st.sampled_from([1, 8]),
    partition_size=st.sampled_from([120, 2**16]),
)
PARTITIONS = Tuning(narrow=1, dense_states=0, link_states=0)  # as early as they can be used


@st.composite
def cases(draw):
    """A model, a mode and a budget that keeps the search small."""
    model, mode = draw(small_puzzles), draw(MODES)
    cheapest = min(search(model, "solve", stop_after=MOST_STATES).counts, default=8)
    near = st.sampled_from([4, 6, 2, 3, 1, 0, -1]).map(lambda slack: max(0, cheapest + slack))
    budget = draw(near if mode == "all" else st.none() | near)
    return model, mode, affordable(model, budget, state_limit(model))


@st.composite
def wide_cases(draw):
    model = draw(wide_puzzles)
    return model, draw(MODES), affordable(model, 6, state_limit(model))


def state_limit(model):
    """The most states for a case. Tiny chunks cost a task for each, so only a third may be large.

    A checksum chooses, since Hypothesis's own choices are too uneven to promise that share.
    """
    return MOST_STATES if zlib.crc32(model.toml().encode()) % 3 == 0 else 30


def affordable(model, budget, most_states=MOST_STATES):
    """`budget`, or less if more than `most_states` are within it."""
    levels = search(model, "explore", budget, stop_after=most_states).levels
    return max(levels) - 1 if sum(levels.values()) > most_states else budget
