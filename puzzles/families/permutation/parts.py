"""The pieces and generators of a permutation puzzle."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

MAX_PLACES, MAX_TURNS, MAX_ORIENTATIONS = 256, 1000, 16


class Piece(NamedTuple):
    colour: str
    twist: int = 0

    def __str__(self) -> str:
        return f"{self.colour}+{self.twist}" if self.twist else self.colour

    def turned(self, by: int, orientations: Mapping[str, int]) -> "Piece":
        return Piece(self.colour, (self.twist + by) % orientations[self.colour])


Pieces = tuple[Piece, ...]


class Generator(NamedTuple):
    """A move, in which place i gets the piece from place sources[i], turned by twists[i]."""

    sources: tuple[int, ...]
    twists: tuple[int, ...]
    full_turns: tuple[int, ...]  # for each place, a twist that changes no piece there

    @property
    def is_identity(self) -> bool:
        return not any(self.twists) and self.sources == tuple(range(len(self.sources)))

    def of(self, pieces: Pieces, orientations: Mapping[str, int]) -> Pieces:
        moved = zip(self.sources, self.twists, strict=True)
        return tuple(pieces[at].turned(by, orientations) if by else pieces[at] for at, by in moved)

    def inverse(self) -> Self:
        back = sorted(range(len(self.sources)), key=self.sources.__getitem__)
        twists = tuple(-self.twists[at] % self.full_turns[at] for at in back)
        return self._replace(sources=tuple(back), twists=twists)

    def powers(self) -> Iterator[Self]:
        """The generator's powers from the first, short of the one that changes nothing."""
        power = self
        while not power.is_identity:
            yield power
            power = power.then(self)

    def then(self, other: "Generator") -> Self:
        """The two as one move."""
        after = zip(other.sources, other.twists, self.full_turns, strict=True)
        return self._replace(
            sources=tuple(self.sources[at] for at in other.sources),
            twists=tuple((self.twists[at] + by) % full for at, by, full in after),
        )

    def power(self, times: int) -> Self:
        if times < 0:
            return self.inverse().power(-times)
        if times < 2:
            return self if times else self.then(self.inverse())
        even = self.then(self).power(times // 2)
        return even.then(self) if times % 2 else even

    def cycles(self) -> str:
        """The generator as cycles. In "(1,2,3)(5,6)", the piece in place 1 goes to place 2."""
        onward = {source: at for at, source in enumerate(self.sources) if source != at}
        cycles = []
        while onward:
            cycle = [min(onward)]
            while (at := onward.pop(cycle[-1])) != cycle[0]:
                cycle.append(at)
            cycles.append(",".join(str(at + 1) for at in cycle))
        return f"({')('.join(cycles)})"

    def to_json(self, as_cycles: bool = False) -> Any:
        sources = self.cycles() if as_cycles else list(self.sources)
        return {"permutation": sources, "twist": list(self.twists)} if any(self.twists) else sources


def power_name(name: str, power: int, order: int) -> str:
    if 2 * power <= order:
        return f"{name}{power}"
    return f"{name}'" if power == order - 1 else f"{name}{order - power}'"
