"""What bridges and rivers share: how a crossing and the two banks are written and drawn."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from plywave.common.wording import quote
from plywave.puzzles.errors import NotationError, PuzzleError
from plywave.puzzles.model import scenes
from plywave.puzzles.model.gestures import MOST_MOVES, Area, Gesture
from plywave.puzzles.model.move_notation import MoveNotation, WrittenMoves
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Position
from plywave.puzzles.syntax.grids import split_words

KEY_TO_MOVES = "a+b> means that a and b cross, and <a that a comes back."
_WOOD = "#c79a6b"


class Crossing(Puzzle[Position], MoveNotation):
    """A puzzle whose moves take a group of named passengers from one bank to the other."""

    has_free_names = True

    def readings(self, text: str) -> list[WrittenMoves]:
        """Read a solution whose words are passengers' names, joined by +, with any arrow."""
        known = {*_name_parts(self.drawn_start())}
        for word in (words := self.split(text)):
            if not known.issuperset(_name_parts(word)):
                raise NotationError(word, "is not a crossing like ann+bob> or <ann, by those here")
        return [WrittenMoves(words)]

    def may_mean(self, word: str, name: str) -> bool:
        """Whether `word` names this crossing, with its group in any order and perhaps no arrow."""

        def group(text: str) -> list[str]:
            return sorted(part.strip() for part in text.strip("<>").casefold().split("+"))

        return group(word) == group(name) and set(word) & set("<>") <= set(name)

    def gestures(self, position: Position) -> Iterator[Gesture]:
        """To cross, pick the passengers one by one, and drag any of them to the other bank."""
        scene = scenes.scene_of(self, position)
        *people, carrier = scene.pieces
        for move in islice(self.moves(position), MOST_MOVES):
            *after, carrier_after = scenes.scene_of(self, move.position).pieces
            group = [(one, to) for one, to in zip(people, after, strict=True) if one != to]
            names, goes_over = [one.name for one, _ in group], carrier_after.x > carrier.x
            bank, arrow = (scene.backdrop[1], "r") if goes_over else (scene.backdrop[0], "l")
            area = Area.of(bank).grown(1.5, 1)  # to the middle of the water
            for one in people:  # of passengers who are alike, any will do
                if one.name in names and one.x == group[0][0].x:
                    others = names.copy()
                    others.remove(one.name)
                    to = one._replace(x=group[0][1].x)
                    gesture = Gesture((move.name,), one, to, area, arrow, along=tuple(others))
                    yield gesture._replace(by_pointer=True)
            yield Gesture((move.name,), carrier, carrier_after, area, arrow, along=tuple(names))

    def why_refused(self, position: Position, motion: Motion) -> str | None:
        scene = scenes.scene_of(self, position)
        carrier, midstream = scene.pieces[-1], Area.of(scene.backdrop[2]).middle[0]

        def is_across(piece: scenes.Sprite) -> bool:
            return Area.of(piece).middle[0] > midstream

        group = [one for one in (*motion.along, motion.piece) if one != carrier]
        if self.is_goal(position):
            return "Everyone is across."
        if stranded := [one for one in group if is_across(one) != is_across(carrier)]:
            return f"The {carrier.look.text} is not on the bank of {stranded[0].name}."
        if not group:
            return f"The {carrier.look.text} cannot cross by itself."
        why = self.why_not_together(position, [one.name for one in group])
        return why or "A crossing ends on the other bank."

    @abstractmethod
    def why_not_together(self, position: Position, names: list[str]) -> str | None:
        """The rule that forbids these pieces of the carrier's bank to cross as a group, if any."""

    def drawn_start(self) -> str:
        return " ".join(cell.text for cell in self.draw(self.start)[0])


def _name_parts(text: str) -> list[str]:
    return split_words(re.sub("[<>+]", " ", text.casefold()))


def crossing_name(group: Iterable[str], is_returning: bool) -> str:
    names = "+".join(group)
    return f"<{names}" if is_returning else f"{names}>"


def drawn_banks(lines: list[str], names: list[str], example: str) -> tuple[list[str], str]:
    """From a drawing of the two banks: who is on the far one, and what is drawn between them."""
    parts = re.fullmatch(r"([^|*]*)(\*?\|.*\|\*?)([^|*]*)", " ".join(lines))
    if not parts:
        raise PuzzleError(f"write the two banks as 'show' does, as in {quote(example)}")
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    near, far = (re.findall(rf"(?:{known})(?![^\s,])|[^\s,]+", parts[n], re.I) for n in (1, 3))
    if sorted(map(str.casefold, near + far)) != sorted(map(str.casefold, names)):
        raise PuzzleError(f"the banks must hold everyone once, as in {quote(example)}")
    own = {name.casefold(): name for name in names}
    return [name if name in names else own[name.casefold()] for name in far], parts[2]


def banks_scene(
    people: Sequence[tuple[str, int, bool]], carrier: str, is_across: bool
) -> scenes.Scene:
    """A picture of two banks.

    Each of `people` has a text, a colour's number, and if it is across.
    """
    width = max(2, 0.6 + 0.24 * max(len(text) for text, _, _ in people))
    height, far = max(3, 0.8 * len(people) + 0.4), width + 3.4
    backdrop = [scenes.bar("", x, 0, width + 0.4, height, scenes.FLOOR) for x in (0, far)]
    backdrop.append(scenes.bar("", width + 0.4, 0, 3, height, scenes.WATER))
    paint = _WOOD
    if carrier == "torch":
        planks = (width + 0.4 + 0.5 * n for n in range(6))
        backdrop += (scenes.bar("", x, height / 2 - 0.6, 0.5, 1.2, _WOOD) for x in planks)
        paint = scenes.colour(1)
    pieces = []
    for row, (text, number, across) in enumerate(people):
        x, y = 0.2 + (far if across else 0), 0.2 + 0.8 * row
        pieces.append(scenes.bar(text, x, y, width, 0.8, scenes.colour(number), text))
    x = width + 0.5 + (1.3 if is_across else 0)
    pieces.append(scenes.bar("<>", x, height / 2 - 0.35, 1.5, 0.7, paint, carrier))
    return scenes.Scene(backdrop, pieces)
