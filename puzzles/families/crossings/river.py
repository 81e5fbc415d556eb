"""River crossings: get everyone over in a small boat, and never break a rule on the way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from plywave.common.wording import quote
from plywave.native.bits import trailing_zeros
from plywave.native.fields import get_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.crossings.banks import (
    KEY_TO_MOVES,
    Crossing,
    banks_scene,
    crossing_name,
    drawn_banks,
)
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing, illustrated, listed
from plywave.puzzles.model.goals import SingleGoal
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.puzzle import COMMON_KEYS, Cell, Picture
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.syntax.document import Document

Counts = tuple[int, ...]  # how many there are of each sort of person

MAX_SORTS, MAX_OF_A_SORT, MAX_RULES, MAX_LOADS = 60, 1000, 1000, 100_000


class RiverPosition(NamedTuple):
    boat_across: bool
    across: Counts


class Constraint(NamedTuple):
    key: str  # "not_alone" or "never_outnumbered"
    who: list[int]
    others: list[int]  # who must be with them, or who must not outnumber them

    def is_broken(self, here: Sequence[int]) -> bool:
        ours, theirs = ([here[sort] for sort in group] for group in (self.who, self.others))
        if self.key == "not_alone":
            return all(ours) and not any(theirs)
        return 0 < sum(ours) < sum(theirs)


_OTHERS = {"not_alone": "without", "never_outnumbered": "by"}


class River(Crossing[RiverPosition], SingleGoal[RiverPosition]):
    kind = "river"
    start_keys = ("across", "boat_across")
    keys = ("boat", "rowers", "people", *start_keys, *_OTHERS)
    unit = "crossing"
    reversible = True

    def __init__(
        self, people: dict[str, int], boat: int, rowers: list[int], rules: list[Constraint]
    ) -> None:
        self.name = "River crossing"
        self.sorts, self.counts = list(people), tuple(people.values())
        self.boat, self.rowers, self.rules = boat, rowers, rules
        self.start, self.goal = (
            RiverPosition(False, (0,) * len(people)),
            RiverPosition(True, self.counts),
        )
        self.loads = [
            load
            for load in _groups(self.counts, boat)
            if any(load[sort] for sort in rowers) and self._is_safe(load)
        ]
        self.packing = Packing([2, *(count + 1 for count in self.counts)])
        self.max_moves = len(self.loads)

    @classmethod
    def read(cls, document: Document) -> Self:
        people = _read_people(document)
        boat = document.whole(document.values.get("boat", 2), "boat", (1, MAX_OF_A_SORT), "boat")
        if next(islice(_groups(tuple(people.values()), boat), MAX_LOADS, None), None):
            raise document.error("boat", f"the boat has too many loads; the limit is {MAX_LOADS:,}")

        def sorts(key: str, names: object) -> list[int]:
            if not (found := document.indexes(key, names, list(people), "person")):
                raise document.error(key, f"{key} has an empty list of people")
            return sorted(set(found))

        rules = []
        for key, others in _OTHERS.items():
            example = f'{key} = [{{who = ["a", "b"], {others} = "c"}}]'
            listed = document.items(key, example, (0, MAX_RULES)) if key in document.values else []
            for rule in listed:
                if not isinstance(rule, dict) or rule.keys() != {"who", others}:
                    raise document.error(key, f"write {example}, not {quote(rule)}")
                rules.append(Constraint(key, sorts(key, rule["who"]), sorts(key, rule[others])))
                if rules[-1].is_broken(list(people.values())):
                    raise document.error(key, f"the start already breaks the rule {quote(rule)}")
        rowers = sorts("rowers", document.values.get("rowers", list(people)))
        river = cls(people, boat, rowers, rules)
        gone = document.indexes("across", document.values.get("across", []), river.sorts, "person")
        across = tuple(map(gone.count, range(len(people))))
        if not river._is_allowed(across):
            raise document.error("across", "that is too many people, or a bank breaks a rule")
        river.start = RiverPosition(document.flag("boat_across"), across)
        return river

    def fields(self) -> dict[str, Any]:
        def named(sorts: list[int]) -> list[str]:
            return [self.sorts[sort] for sort in sorts]

        rules: dict[str, list[Any]] = {key: [] for key in _OTHERS}
        for key, who, others in self.rules:
            rules[key].append({"who": named(who), _OTHERS[key]: named(others)})
        people = dict(zip(self.sorts, self.counts, strict=True))
        boat, across = self.start.boat_across, self._each(self.start.across)
        start = {"across": across, "boat_across": boat} if across or boat else {}
        return {"boat": self.boat, "rowers": named(self.rowers), **rules, **start, "people": people}

    def moves(self, position: RiverPosition) -> Iterator[Move[RiverPosition]]:
        sign = -1 if position.boat_across else 1
        for load in self.loads:
            across = tuple(have + sign * n for have, n in zip(position.across, load, strict=True))
            if self._is_allowed(across):
                name = crossing_name(self._each(load), position.boat_across)
                yield Move(name, 1, RiverPosition(not position.boat_across, across))

    def encode(self, position: RiverPosition) -> State:
        return self.packing.pack([position.boat_across, *position.across])

    def decode(self, state: State) -> RiverPosition:
        boat, *across = self.packing.unpack(state)
        return RiverPosition(bool(boat), tuple(across))

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        example = self.drawn_start()
        across, between = drawn_banks(lines, self._each(self.counts), example)
        if (between[1] == "\\") == (between[-2] == "/"):
            raise PuzzleError(f"draw the boat at one bank, as in {example}")
        return {"across": across, "boat_across": between[-2] == "/"}

    def scene(self, position: RiverPosition) -> scenes.Scene:
        people = [
            (name, sort, number < position.across[sort])
            for sort, name in enumerate(self.sorts)
            for number in range(self.counts[sort])
        ]
        return banks_scene(people, "boat", position.boat_across)

    def draw(self, position: RiverPosition) -> Picture:
        near, far = (
            [Cell(name, self.sorts.index(name)) for name in self._each(bank)]
            for bank in (self._near(position.across), position.across)
        )
        return [[*near, Cell("|~~~\\_/|" if position.boat_across else "|\\_/~~~|"), *far]]

    def kernel(self) -> Kernel:
        # A rule's row has, for each sort of person, 1 if it is among `who` plus 2 if it is among
        # the others. Its last entry is 1 for `not_alone`.
        rules = np.zeros((len(self.rules), len(self.sorts) + 1), np.int64)
        for row, rule in zip(rules, self.rules, strict=True):
            row[rule.who] += 1
            row[rule.others] += 2
            row[-1] = rule.key == "not_alone"
        loads = np.array(self.loads, np.int64).reshape(-1, len(self.sorts))
        changes = word_array([self.packing.pack([0, *load]) for load in self.loads])
        fits = list(map(_loads_that_fit, loads.T))
        tables = (
            word_array(self.packing.fields),
            np.array(self.counts, np.int64),
            np.concatenate(fits),
            np.cumsum([0, *map(len, fits)], dtype=np.int64),
            changes.reshape(-1, self.words),
            rules,
        )
        scratch = [len(self.sorts), -(-len(loads) // 64)]
        return TableKernel(_cross, tables, self.max_moves, self.encode(self.goal), scratch=scratch)

    def _near(self, across: Counts) -> Counts:
        return tuple(count - gone for count, gone in zip(self.counts, across, strict=True))

    def _each(self, counts: Counts) -> list[str]:
        return [name for name, count in zip(self.sorts, counts, strict=True) for _ in range(count)]

    def _is_allowed(self, across: Counts) -> bool:
        near = self._near(across)
        return min(*across, *near) >= 0 and self._is_safe(across) and self._is_safe(near)

    def _is_safe(self, here: Counts) -> bool:
        return not any(rule.is_broken(here) for rule in self.rules)

    def why_not_together(self, position: RiverPosition, names: list[str]) -> str | None:
        load = tuple(map(names.count, self.sorts))
        if len(names) > self.boat:
            return f"The boat holds only {self.boat}."
        if not any(load[sort] for sort in self.rowers):
            return f"Only {self._named(self.rowers, 'or')} can row."
        sign = -1 if position.boat_across else 1
        across = tuple(have + sign * n for have, n in zip(position.across, load, strict=True))
        places = {
            "In the boat": load,
            "On the left bank": self._near(across),
            "On the right bank": across,
        }
        for place, here in places.items():
            if rule := next((one for one in self.rules if one.is_broken(here)), None):
                who = self._named(rule.who, "and")
                if rule.key == "not_alone":
                    return f"{place}, {who} would be without {self._named(rule.others, 'or')}."
                return f"{place}, {self._named(rule.others, 'and')} would outnumber {who}."
        return None

    def _named(self, sorts: list[int], joint: str) -> str:
        return listed((self.sorts[sort] for sort in sorts), joint)

    def briefing(self) -> Briefing:
        keys = self.fields()
        rules = [f"Bring everyone across, in a boat for {self.boat}."]
        if len(self.rowers) < len(self.sorts):
            rules.append(f"Only {listed(keys['rowers'], 'or')} can row.")
        for rule in keys["not_alone"]:
            who, without = listed(rule["who"], "and"), listed(rule["without"], "or")
            rules.append(f"Never leave {who} together without {without}.")
        for rule in keys["never_outnumbered"]:
            who, by = listed(rule["who"], "and"), listed(rule["by"], "and")
            rules.append(f"Never let {by} outnumber {who}.")
        return illustrated(self, " ".join(rules), KEY_TO_MOVES, shows_goal=False)


def _groups(counts: Counts, most: int) -> Iterator[Counts]:
    if not counts or not most:
        yield (0,) * len(counts)
        return
    for taken in range(min(counts[0], most), -1, -1):
        yield from ((taken, *rest) for rest in _groups(counts[1:], most - taken))


def _read_people(document: Document) -> dict[str, int]:
    given = document.require("people", 'people = ["farmer", "goat"], or a table of counts')
    if isinstance(given, list):
        given = Counter(map(str, given[: MAX_SORTS * MAX_OF_A_SORT]))
    if not isinstance(given, dict) or not 1 <= len(given) <= MAX_SORTS:
        raise document.error("people", f"people must list 1 to {MAX_SORTS} sorts of people")
    people = {}
    for key, count in given.items():
        name = document.label(key, "a name", key, "people")
        if name in (*River.keys, *COMMON_KEYS):
            raise document.error(key, f"the key {name!r} goes above [people]", "people")
        if not name or set(name) & set("+<>") or name in people:
            problem = f"a name must be new, and cannot be empty or hold +, < or >: {quote(name)}"
            raise document.error(key, problem, "people")
        what = f"the number of {quote(name)}"
        people[name] = document.whole(count, what, (1, MAX_OF_A_SORT), key, "people")
    return people


@helper
def _breaks(rule: Numbers, counts: Numbers, across: Numbers, near: int) -> bool:
    """Whether the near or the far bank breaks a rule, which is a row as `River.kernel` makes it."""
    ours = theirs = absent = 0
    for sort in range(len(counts)):
        here = counts[sort] - across[sort] if near else across[sort]
        ours += here * (rule[sort] & 1)
        theirs += here * (rule[sort] >> 1)
        absent += rule[sort] & 1 if here == 0 else 0
    return absent + theirs == 0 if rule[len(counts)] else 0 < ours < theirs


@helper
def _is_allowed(
    states: Words, i: int, fields: Words, counts: Numbers, rules: Numbers, across: Numbers
) -> bool:
    for sort in range(len(counts)):
        across[sort] = get_field(states, i, fields, sort + 1)
    for check in range(2 * len(rules)):
        if _breaks(rules[check >> 1], counts, across, check & 1):
            return False
    return True


def _loads_that_fit(needed: Numbers) -> Numbers:
    """For each number of one sort of person, a bit for each load that needs no more of them."""
    fits = np.zeros((needed.max(initial=0) + 1, -(-len(needed) // 64) * 64), np.bool_)
    fits[:, : len(needed)] = needed <= np.arange(len(fits))[:, np.newaxis]
    return np.packbits(fits, axis=1, bitorder="little").view(np.int64)


@kernel(
    "u8[:, :], u8[:, :], i8[:], i8[:, :], i8[:], u8[:, :], i8[:, :], i8[:], i8[:], u8[:, :], i8[:]"
)
def _cross(
    states: Words,
    fields: Words,
    counts: Numbers,
    fits: Numbers,  # `_loads_that_fit` of each sort, one after another
    firsts: Numbers,  # where those of each sort start, and the last ones end
    changes: Words,  # for each load: what it adds to a state when it goes across
    rules: Numbers,
    across: Numbers,
    possible: Numbers,  # room for a bit for each load
    out: Words,
    ends: Numbers,
) -> int:
    made, boat_word, boat_bit = 0, fields[0, 0], np.uint64(1) << fields[0, 1]
    for i in range(len(states)):
        is_back = get_field(states, i, fields, 0)
        for part in range(len(possible)):
            possible[part] = -1
        for sort in range(len(counts)):
            gone = get_field(states, i, fields, sort + 1)
            here = gone if is_back else counts[sort] - gone
            enough = fits[min(firsts[sort] + here, firsts[sort + 1] - 1)]
            for part in range(len(possible)):
                possible[part] &= enough[part]
        state, sign = states[i], np.uint64(1 - 2 * is_back)
        for part in range(len(possible)):
            left = possible[part]
            while left:
                change = changes[np.uint64(64 * part + trailing_zeros(left))]
                after, left = out[np.uint64(made)], left & left - 1
                if len(state) == 1:
                    after[0] = (state[0] ^ boat_bit) + sign * change[0]
                else:
                    for word in range(len(state)):
                        after[word] = state[word] + sign * change[word]
                    after[boat_word] ^= boat_bit
                made += not len(rules) or _is_allowed(out, made, fields, counts, rules, across)
        ends[i] = made
    return made
