"""Bridge and torch: a group crosses at its slowest member's pace, and the torch goes with it.

Those who cross are called *toys*, after the well-known version with Buzz and Woody.
"""

from collections.abc import Iterator
from copy import copy
from decimal import Decimal
from difflib import get_close_matches
from itertools import combinations
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np

from plywave.common.costs import decimals_of
from plywave.common.wording import quote
from plywave.native.kernel import kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.crossings.banks import (
    KEY_TO_MOVES,
    Crossing,
    banks_scene,
    crossing_name,
    drawn_banks,
)
from plywave.puzzles.families.crossings.bridge_bound import GroupingBound
from plywave.puzzles.model import scenes
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated, listed
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.position_notation import position_by_start_keys
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.symmetries import HasSymmetries, Image, swaps
from plywave.puzzles.syntax.document import Document

MAX_TOYS = 100
MAX_TIME = 10**9
MAX_GROUPS = 100_000


class BridgePosition(NamedTuple):
    across: frozenset[int]  # the toys on the far bank, by their place in the file
    torch_across: bool


class Bridge(Crossing[BridgePosition], HasBound, HasSymmetries):
    kind = "bridge"
    start_keys = ("across", "torch_across")
    keys = ("capacity", "forward", "back", *start_keys, "times")
    unit = "minute"
    weighted = True
    bound_name = "the cheapest grouping"

    def __init__(self, times: dict[str, Decimal], forward: list[int], back: list[int]) -> None:
        self.name = "Bridge and torch"
        self.decimals = max(map(decimals_of, times.values()))
        self.toys, self.times = list(times), [int(t.scaleb(self.decimals)) for t in times.values()]
        self.forward, self.back = forward, back
        self.start = BridgePosition(frozenset(), False)
        self.goal = BridgePosition(frozenset(range(len(times))), True)
        self.packing = Packing([2] * (len(times) + 1))
        self.max_moves = max(_group_count(len(times), sizes) for sizes in (forward, back))

    @classmethod
    def read(cls, document: Document) -> Self:
        times = _read_times(document)
        forward, back = (_read_sizes(document, key, len(times)) for key in ("forward", "back"))
        bridge = cls(times, forward, back)
        bridge.note = _note_on_sizes(forward, back)
        across = document.indexes("across", document.values.get("across", []), bridge.toys, "toy")
        bridge.start = BridgePosition(frozenset(across), document.flag("torch_across"))
        return bridge

    def fields(self) -> dict[str, Any]:
        times = dict(zip(self.toys, map(self.stored_cost, self.times), strict=True))
        across, torch = (
            [self.toys[toy] for toy in sorted(self.start.across)],
            self.start.torch_across,
        )
        start = {"across": across, "torch_across": torch} if across or torch else {}
        return {"forward": self.forward, "back": self.back, **start, "times": times}

    def identity(self) -> object:
        return self.forward, self.back, self.times, self.decimals, self.encode(self.start)

    def position_in(self, given: Document) -> tuple[Self, BridgePosition | None]:
        """Read a position. If its file has other names for the toys, they are matched by time."""
        other = self.read(given) if "times" in given.values else self
        if sorted(other.times) != sorted(self.times) or {*other.toys} == {*self.toys}:
            return self, position_by_start_keys(self, given)
        spare = dict(zip(other.toys, other.times, strict=True))
        renamed = copy(self)
        renamed.toys = []
        for time in self.times:
            renamed.toys.append(next(name for name in spare if spare[name] == time))
            del spare[renamed.toys[-1]]
        return renamed.position_in(given)

    def moves(self, position: BridgePosition) -> Iterator[Move[BridgePosition]]:
        if self.is_goal(position):
            return
        across, returning = position
        with_torch = [toy for toy in range(len(self.toys)) if (toy in across) == returning]
        for size in self.back if returning else self.forward:
            for group in combinations(with_torch, size):
                yield Move(
                    crossing_name((self.toys[toy] for toy in group), returning),
                    max(self.times[toy] for toy in group),
                    BridgePosition(across.symmetric_difference(group), not returning),
                )

    def is_goal(self, position: BridgePosition) -> bool:
        return position == self.goal

    def encode(self, position: BridgePosition) -> State:
        toys = (toy in position.across for toy in range(len(self.toys)))
        return self.packing.pack([position.torch_across, *toys])

    def decode(self, state: State) -> BridgePosition:
        torch, *toys = self.packing.unpack(state)
        return BridgePosition(
            frozenset(toy for toy, across in enumerate(toys) if across), bool(torch)
        )

    def bound(self, allowance: Allowance) -> Bound:
        return GroupingBound(self.times, max(self.forward), self.packing)

    def symmetries(self) -> list[Image]:
        return [[(to, (0, 1)) for to in order] for order in swaps([None, *self.times])]

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        example = self.drawn_start()
        across, between = drawn_banks(lines, self.toys, example)
        if between.count("*") != 1:
            raise PuzzleError(f"mark the torch's side with *, as in {quote(example)}")
        return {"across": across, "torch_across": between.endswith("*")}

    def scene(self, position: BridgePosition) -> scenes.Scene:
        toys = [
            (f"{name} {self.stored_cost(time)}", toy, toy in position.across)
            for toy, (name, time) in enumerate(zip(self.toys, self.times, strict=True))
        ]
        return banks_scene(toys, "torch", position.torch_across)

    def draw(self, position: BridgePosition) -> Picture:
        banks: list[list[Cell]] = [[], []]
        for toy, name in enumerate(self.toys):
            banks[toy in position.across].append(Cell(name, toy))
        return [[*banks[0], Cell("|====|*" if position.torch_across else "*|====|"), *banks[1]]]

    def kernel(self) -> Kernel:
        going, coming = (
            [group for size in sizes for group in combinations(range(len(self.toys)), size)]
            for sizes in (self.forward, self.back)
        )
        masks = [self.encode(BridgePosition(frozenset(group), True)) for group in going + coming]
        paces = np.array([max(self.times[toy] for toy in g) for g in going + coming], np.int64)
        goal = self.encode(self.goal)
        tables = word_array(goal), word_array(masks).reshape(-1, self.words), paces, len(going)
        return TableKernel(_cross, tables, self.max_moves, goal, weighted=True)

    def why_not_together(self, position: BridgePosition, names: list[str]) -> str | None:
        sizes = self.back if position.torch_across else self.forward
        if len(names) in sizes:
            return None
        verb = "come back" if position.torch_across else "cross"
        return f"They {verb} {listed(sizes, 'or')} at a time, not {len(names)}."

    def briefing(self) -> Briefing:
        forward, back = listed(self.forward, "or"), listed(self.back, "or")
        text = (
            "Bring everyone across. A group needs the torch, and takes its slowest one's time. "
            f"They cross {forward} at a time, and come back {back} at a time."
        )
        return illustrated(self, text, KEY_TO_MOVES, shows_goal=False)


def _group_count(toys: int, sizes: list[int]) -> int:
    return sum(comb(toys, size) for size in sizes)


def _read_times(document: Document) -> dict[str, Decimal]:
    given = document.require("times", "a [times] table with lines such as buzz = 5")
    if not isinstance(given, dict) or not 1 <= len(given) <= MAX_TOYS:
        raise document.error(
            "times", f"[times] must give 1 to {MAX_TOYS} toys a time each, as in buzz = 5"
        )
    times: dict[str, Decimal] = {}
    for key, time in given.items():
        toy = document.label(key, "a toy's name", key, "times")
        problem = None
        if keys := _keys_like(toy):
            problem = f"{quote(toy)} would be a toy here; the key {keys[0]!r} goes above [times]"
        elif not toy or set(toy) & set("+<>"):
            problem = f"a toy's name cannot be empty or hold +, < or >: {quote(toy)}"
        elif toy.casefold() in map(str.casefold, times):
            problem = f"{quote(toy)} is given twice"
        elif time in ("", [], {}):
            problem = f"{quote(toy)} has no time; give one, as in buzz = 5"
        if problem:
            raise document.error(key, problem, "times")
        times[toy] = document.decimal(time, f"the time of {quote(toy)}", MAX_TIME, key, "times")
        if not times[toy]:
            raise document.error(key, f"the time of {quote(toy)} must be more than 0", "times")
    return times


def _keys_like(toy: str) -> list[str]:
    """The key that a toy's name looks like, if any. In TOML, a key below [times] becomes a toy."""
    word = toy.lower()
    slips = get_close_matches(word, ("budget", "capacity", "forward"), n=1, cutoff=0.8)
    return [word] if word in ("kind", "name", "back") else slips


def _note_on_sizes(forward: list[int], back: list[int]) -> str | None:
    """A note if a group must have one exact size, above the classic two over and one back.

    Such a number is often meant as a limit.
    """
    for key, sizes, usual in (("forward", forward, 2), ("back", back, 1)):
        if len(sizes) == 1 and (size := sizes[0]) > usual:
            return (
                f"{key} = {size} means exactly {size} in each such crossing; "
                f"for up to {size}, write capacity = {size} in its place."
            )
    return None


def _read_sizes(document: Document, key: str, toys: int) -> list[int]:
    has_capacity = "capacity" in document.values
    capacity = document.values.get("capacity", 2)
    capacity = document.whole(capacity, "capacity", (1, MAX_TOYS), "capacity")
    given = document.values.get(key, list(range(1, capacity + 1)))
    if given == []:
        raise document.error(key, f"{key} must be a group size, such as 2, or a list, as [1, 2]")
    listed = given if isinstance(given, list) else [given]
    sizes = sorted({document.whole(size, key, (1, MAX_TOYS), key) for size in listed})
    if has_capacity and sizes[-1] > capacity:
        raise document.error(
            key, f"{key} has a group of {sizes[-1]}, but the capacity is {capacity}"
        )
    if _group_count(toys, sizes) > MAX_GROUPS:
        key = key if key in document.values else "capacity"
        raise document.error(key, f"{key} allows too many groups; the limit is {MAX_GROUPS:,}")
    return sizes


@kernel("u8[:, :], u8[:], u8[:, :], i8[:], i8, u8[:, :], i8[:], i8[:]")
def _cross(
    states: Words,
    goal: Words,
    groups: Words,
    paces: Numbers,
    first_back: int,
    out: Words,
    ends: Numbers,
    costs: Numbers,
) -> int:
    """Write the successors of `states` and their costs, and return their number.

    `groups` has the bits of each group with the torch, and `paces` its time. The groups from
    `first_back` on are those that go back.
    """
    width = states.shape[1]
    none = np.uint64(0)
    made = 0
    for i in range(len(states)):
        waiting = none
        for word in range(width):
            waiting |= states[i, word] ^ goal[word]
        if waiting:
            returning = states[i, width - 1] & np.uint64(1)  # the torch is the first field
            first, stop = (first_back, len(groups)) if returning else (0, first_back)
            bank = ~none if returning else none
            for group in range(first, stop):
                absent = none
                for word in range(width):
                    absent |= (states[i, word] ^ bank) & groups[group, word]
                if not absent:
                    for word in range(width):
                        out[made, word] = states[i, word] ^ groups[group, word]
                    costs[made] = paces[group]
                    made += 1
        ends[i] = made
    return made
