"""Water jugs: pour until one jug is empty or the other is full."""

import re
from collections.abc import Iterator
from itertools import permutations
from string import ascii_uppercase
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from plywave.common.checks import MAX_NAME
from plywave.native.fields import get_field
from plywave.native.kernel import kernel
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing, illustrated, listed
from plywave.puzzles.model.gestures import Area, Gesture
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move, TupleRules
from plywave.puzzles.model.symmetries import HasSymmetries, Image, swaps
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_items
from plywave.puzzles.syntax.written_moves import scan

Amounts = tuple[int, ...]

MAX_JUGS, MAX_CAPACITY = 26, 10**6
_ANY = "any"
_PITCH = 2.3  # squares from one drawn jug to the next
_JUG = r"(?:jug\s*)?([a-z])\b"
_MOVE = rf"(fill|empty)[\s(-]*{_JUG}|(?:pour[\s(]*)?{_JUG}\s*(?:(?:in)?to\b|[-=>,\u2192]+)\s*{_JUG}"


class Jugs(Puzzle[Amounts], TupleRules, HasSymmetries, MoveNotation):
    kind = "jugs"
    keys = ("capacities", "start", "goal", "tap")
    start_keys = ("start",)
    unit = "move"

    def __init__(self, capacities: Amounts, start: Amounts, goal: Any, tap: bool) -> None:
        """`goal` is an amount for any jug, or a list with an amount or _ANY for each."""
        self.name = f"Jugs of {', '.join(map(str, capacities))}"
        if len(self.name) > MAX_NAME:
            self.name = f"{len(capacities)} jugs"
        self.capacities, self.start, self.goal, self.tap = capacities, start, goal, tap
        self.packing = Packing(capacity + 1 for capacity in capacities)
        self.max_moves = len(capacities) * (len(capacities) + 1)

    @classmethod
    def read(cls, document: Document) -> Self:
        written = document.items("capacities", "capacities = [3, 5]", (1, MAX_JUGS))
        sizes = [document.whole(n, "a capacity", (1, MAX_CAPACITY), "capacities") for n in written]

        def amounts(key: str, *also: str) -> list[Any]:
            given = document.items(key, f"{key} = [0, 4]", (len(sizes), len(sizes)))
            return [
                _ANY if str(n).lower() in also else document.whole(n, f"jug {jug}", (0, size), key)
                for n, size, jug in zip(given, sizes, ascii_uppercase, strict=False)
            ]

        goal = document.require("goal", "goal = 4, or an amount for each jug")
        if isinstance(goal, list):
            goal = amounts("goal", _ANY)
        else:
            goal = document.whole(goal, "the goal", (0, max(sizes)), "goal")
        start = amounts("start") if "start" in document.values else [0] * len(sizes)
        return cls(tuple(sizes), tuple(start), goal, document.flag("tap", True))

    def fields(self) -> dict[str, Any]:
        jugs = {"capacities": list(self.capacities), "start": list(self.start)}
        return jugs | {"goal": self.goal, "tap": self.tap}

    def moves(self, position: Amounts) -> Iterator[Move[Amounts]]:
        jugs, letters = range(len(position)), ascii_uppercase
        changes: dict[str, dict[int, int]] = {}
        if self.tap:
            for jug in jugs:
                changes[f"fill-{letters[jug]}"] = {jug: self.capacities[jug]}
                changes[f"empty-{letters[jug]}"] = {jug: 0}
        for a, b in permutations(jugs, 2):
            poured = min(position[a], self.capacities[b] - position[b])
            name = f"{letters[a]}-{letters[b]}"
            changes[name] = {a: position[a] - poured, b: position[b] + poured}
        for name, change in changes.items():
            if (after := tuple(map(change.get, jugs, position))) != position:
                yield Move(name, 1, after)

    def is_goal(self, position: Amounts) -> bool:
        if isinstance(self.goal, int):
            return self.goal in position
        return all(want in (_ANY, has) for want, has in zip(self.goal, position, strict=True))

    def split(self, text: str) -> list[str]:
        moves = scan(text, _MOVE, "fill-A, empty-A or A-B")
        return ["-".join(filter(None, move.groups())) for move in moves]

    def symmetries(self) -> list[Image]:
        wanted = self.goal if isinstance(self.goal, list) else self.capacities
        orders = swaps(list(zip(self.capacities, wanted, strict=True)))
        return [[(to, range(self.capacities[to] + 1)) for to in order] for order in orders]

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        return {"start": split_items(re.sub(r"[A-Za-z]:|/[0-9]+", " ", " ".join(lines)))}

    def gestures(self, position: Amounts) -> Iterator[Gesture]:
        """A jug is dragged onto another to pour, up to be filled, and down to be emptied."""
        scene = self.scene(position)
        glasses = dict(zip(ascii_uppercase, scene.backdrop, strict=False))
        sprites = {sprite.name: sprite for sprite in scene.pieces}

        def column(jug: str) -> Area:
            left = glasses[jug].x
            return Area(left, -3, left + _PITCH, 8)

        for move in self.moves(position):
            first, second = move.name.split("-")
            jug = first if first in glasses else second
            water, label, glass = sprites[jug], sprites[f"{jug}:"], glasses[jug]
            arrow: str | None
            if first == "fill":
                area, arrow = column(jug), "u"
                to = scenes.bar("", glass.x, glass.y, 2, 0.5, scenes.FLOOR)
            elif first == "empty":
                to, area, arrow = label, column(jug), "d"
            else:
                to, area = glasses[second], column(second)
                arrow = {-1: "l", 1: "r"}.get(ord(second) - ord(first))
            grip = Area.of(glass)._replace(bottom=Area.of(label).bottom)
            gesture = Gesture((move.name,), water, to, area, arrow, grip=grip, by_pointer=True)
            yield gesture._replace(is_pull=first not in glasses)

    def why_refused(self, position: Amounts, motion: Motion) -> str | None:
        jug = ascii_uppercase.index(letter := motion.piece.name[0])
        other = motion.column(jug, _PITCH)
        is_pour = other != jug and 0 <= other < len(position)
        if other == jug and motion.way in ("u", "d") and not self.tap:
            return "There is no tap or drain: a jug can only be poured into another."
        if other == jug and motion.way == "u":
            return f"Jug {letter} is full." if position[jug] == self.capacities[jug] else None
        if not position[jug]:
            return f"Jug {letter} is empty."
        if is_pour and position[other] == self.capacities[other]:
            return f"Jug {ascii_uppercase[other]} is full."
        return "To pour, let a jug go over another."

    def scene(self, position: Amounts) -> scenes.Scene:
        backdrop, water, scale = [], [], 4 / max(self.capacities)
        for jug, (has, size) in enumerate(zip(position, self.capacities, strict=True)):
            x, letter, depth = _PITCH * jug, ascii_uppercase[jug], 0.12 + scale * has
            backdrop.append(
                scenes.bar("", x, 4 - scale * size, 2, scale * size + 0.12, scenes.FLOOR)
            )
            water.append(scenes.bar(letter, x, 4.12 - depth, 2, depth, scenes.colour(0)))
            wanted = self.goal[jug] if isinstance(self.goal, list) else self.goal
            if wanted != _ANY and wanted <= size:
                mark = x - 0.1, 3.97 - scale * wanted, 2.2, 0.16
                water.append(scenes.bar(f"{letter} goal", *mark, scenes.RED))
            text = f"{letter}: {has}/{size}"
            water.append(scenes.bar(f"{letter}:", x, 4.2, 2, 0.7, scenes.colour(1), text))
        return scenes.Scene(backdrop, water)

    def draw(self, position: Amounts) -> Picture:
        jugs = enumerate(zip(position, self.capacities, strict=True))
        return [[Cell(f"{ascii_uppercase[n]}:{has}/{size}", n) for n, (has, size) in jugs]]

    def kernel(self) -> Kernel:
        return _JugsKernel(self)

    def briefing(self) -> Briefing:
        wanted = f"{self.goal} in any jug"
        if isinstance(self.goal, list):
            amounts = zip(self.goal, ascii_uppercase, strict=False)
            wanted = listed((f"{amount} in {jug}" for amount, jug in amounts), "and")
        tap = " You may also fill or empty a jug." if self.tap else ""
        text = f"Pour until a jug is empty or the other full, and measure {wanted}.{tap}"
        return illustrated(self, text, "A-B pours jug A into jug B.")


class _JugsKernel(TableKernel):
    def __init__(self, jugs: Jugs) -> None:
        self._fields, self._wanted = word_array(jugs.packing.fields), jugs.goal
        count = len(jugs.capacities)
        pours = word_array(list(permutations(range(count + jugs.tap), 2))).reshape(-1, 2)
        units = np.zeros((jugs.words, count + 1), np.uint64)
        units[self._fields[:, 0], range(count)] = np.uint64(1) << self._fields[:, 1]
        changes = np.ascontiguousarray(units[:, pours[:, 1]] - units[:, pours[:, 0]])
        tables = self._fields, np.array(jugs.capacities, np.int64), pours, changes.view(np.int64)
        super().__init__(_pour, tables, jugs.max_moves, (), scratch=[(2, count + 1)])

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        word, shift, mask = self._fields.T
        amounts = states[:, word] >> shift & mask
        if isinstance(self._wanted, int):
            return np.asarray((amounts == self._wanted).any(axis=1))
        named = [jug for jug, amount in enumerate(self._wanted) if amount != _ANY]
        return np.asarray((amounts[:, named] == [self._wanted[n] for n in named]).all(axis=1))


@kernel("u8[:, :], u8[:, :], i8[:], u8[:, :], i8[:, :], i8[:, :], u8[:, :], i8[:]")
def _pour(
    states: Words,
    fields: Words,
    sizes: Numbers,
    pours: Words,  # for each move: its two jugs. The jug after the last is the tap and the drain
    changes: Numbers,  # by word and move: what each unit that is poured adds to the state
    scratch: Numbers,
    out: Words,
    ends: Numbers,
) -> int:
    """Each move is written, and kept only if it pours anything. That beats a branch."""
    amounts, rooms, made = scratch[0], scratch[1], np.uint64(0)
    amounts[len(sizes)] = rooms[len(sizes)] = MAX_CAPACITY
    for i in range(len(states)):
        for jug in range(len(sizes)):
            amounts[jug] = has = get_field(states, i, fields, jug)
            rooms[jug] = sizes[jug] - has
        first = made
        for word in range(states.shape[1]):
            state, change, made = np.int64(states[i, word]), changes[word], first
            for move in range(len(pours)):
                poured = min(amounts[pours[move, 0]], rooms[pours[move, 1]])
                out[made, word] = state + poured * change[move]
                made += np.uint64(poured > 0)
        ends[i] = made
    return np.int64(made)  # type: ignore[return-value]
