"""twsearch's and ksolve's .tws files, and their scrambles. All sets stand in one row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from plywave.common.checks import MAX_NAME
from plywave.common.phrases import Phrase, option_named
from plywave.common.wording import counted, quote, unknown
from plywave.formats.entries import Entry
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.families.permutation.parts import MAX_ORIENTATIONS, MAX_PLACES
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_words

# The blocks that hold positions or moves, each with the number of its first piece or place.
_FIRST = {"Solved": 1, "StartState": 0, "Move": 1, "MoveTransformation": 0}
_FIRST |= {"Scramble": 1, "ScrambleState": 0}
_BLOCKS = (*_FIRST, "ScrambleAlg")
_AS_A_MOVE = "would change the answer; write it out as a Move, or delete it"
_OF_KSOLVE = "Ignore Block ForbiddenPairs ForbiddenGroups ParallelMoves MoveLimits RandomScramble"
_UNREAD = {
    "Illegal": "forbids positions, which a permutation puzzle cannot",
    "MoveSequence": _AS_A_MOVE,
    "MoveAlias": "only gives a move a second name; use the first, and delete it",
    "CPOS": "is a packed position; write it as a Scramble",
    **dict.fromkeys(_OF_KSOLVE.split(), "is ksolve's alone"),
    **dict.fromkeys(("Slack", "MaxDepth", "QTM", "HTM"), "is a setting; give it as an option"),
}
_KEYWORDS = ("Name", "Set", *_BLOCKS, *_UNREAD)
COMMENT = re.compile(r"(?<!\S)(#|//).*")
_ROTATION = re.compile(r"[xyz][2']?|[A-Z_]+v")
_ANY = "?"  # in place of a twist: any will do


class _Block(NamedTuple):
    line: Line
    keyword: str
    arguments: list[str]
    body: list[Line]

    @property
    def is_scramble(self) -> bool:
        is_named_state = self.keyword == "StartState" and bool(self.arguments)
        return self.keyword.startswith("Scramble") or is_named_state


class _Set(NamedTuple):
    size: int
    orientations: int
    prefix: str  # of its pieces' names


class _Rows(NamedTuple):
    """What a block says of one set. Pieces are counted from 0, and None stands for a "?"."""

    line: Line
    pieces: list[int | None]
    twists: list[int | None]


def resembles(text: SourceText) -> bool:
    keywords = {line.text.split(maxsplit=1)[0] for line in text.filled[:500]}
    is_a_puzzle = "Set" in keywords and bool(keywords & {"Solved", "StartState", "Move"})
    return is_a_puzzle or ("End" in keywords and has_scrambles(text))


def has_scrambles(text: SourceText) -> bool:
    """Whether it is a file of scrambles for twsearch."""
    lines = (line.text.split() for line in text.filled[:500])
    firsts = {words[0] for words in lines}
    return bool(firsts & {"ScrambleAlg", "ScrambleState", "StartState", "CPOS"}) or (
        firsts >= {"Scramble", "End"}
    )


def read(text: SourceText) -> Iterator[Entry]:
    """The puzzle, or one entry for each of the scrambles that follow it."""
    blocks = list(_blocks(text))
    own = [block for block in blocks if not block.is_scramble]
    if blocks and not own:
        problem = "these are scrambles for twsearch; name their puzzle, and give them with "
        raise text.error(blocks[0].line, Phrase(problem, option_named("scrambles")))
    if not own:
        return
    size = sum(len(line.text) for block in own for line in block.body)
    entry = Entry.of_keys(text.origin, size, partial(Definition, text, own))
    if len(own) == len(blocks):
        yield entry
    else:
        entry.puzzle()  # a fault in it is told once
        yield from _entries(entry.document(), text, [one for one in blocks if one.is_scramble])


def scrambles(puzzle: Document, text: SourceText) -> Iterator[Entry]:
    blocks = list(_blocks(text))
    if strays := [block for block in blocks if not block.is_scramble]:
        raise text.error(strays[0].line, f"{strays[0].keyword} has no place among scrambles")
    return _entries(puzzle, text, blocks)


def _entries(puzzle: Any, text: SourceText, blocks: Sequence[_Block]) -> Iterator[Entry]:
    def document(block: _Block) -> Document:
        keys: dict[str, Any] = {"scramble": " ".join(line.text for line in block.body)}
        if block.keyword != "ScrambleAlg":
            if not isinstance(puzzle, Definition):
                problem = "gives pieces by their sets, so its puzzle must be a .tws file"
                raise text.error(block.line, f"{block.keyword} {problem}")
            keys = {"start": puzzle.start_in(text, block)}
        keys |= {"name": " ".join(block.arguments)[:MAX_NAME]} if block.arguments else {}
        return Document(puzzle.values | keys, text.place(block.line.number))

    return (text.entry([one.line, *one.body], partial(document, one)) for one in blocks)


def _blocks(text: SourceText) -> Iterator[_Block]:
    bare = (line._replace(text=COMMENT.sub("", line.text)) for line in text.filled)
    lines = [line for line in bare if split_words(line.text)]
    first = next((one for one in lines if split_words(one.text)[0] in _KEYWORDS), None)
    text.check_titles_above(first.number if first else 0)
    rest = iter(lines[lines.index(first) if first else 0 :])
    for line in rest:
        keyword, *arguments = split_words(line.text)
        if keyword in _UNREAD:
            raise text.error(line, f"{keyword} is not read: it {_UNREAD[keyword]}")
        if keyword not in _KEYWORDS:
            raise text.error(line, unknown("keyword", keyword, ["Name", "Set", *_BLOCKS]))
        body = []
        while keyword in _BLOCKS:
            inner = next(rest, None)
            if inner and split_words(inner.text) == ["End"]:
                break
            if not inner or split_words(inner.text)[0] in _BLOCKS:
                raise text.error(line, f"this {keyword} has no End")
            body.append(inner)
        yield _Block(line, keyword, arguments, body)


class Definition(Document):
    """The keys of a .tws file's puzzle. It keeps the sets, by which scrambles give positions."""

    def __init__(self, text: SourceText, blocks: Sequence[_Block]) -> None:
        self._sets: dict[str, _Set] = {}
        self._read_sets(text, [block for block in blocks if block.keyword == "Set"])
        solved = [block for block in blocks if block.keyword in ("Solved", "StartState")]
        moves = [block for block in blocks if block.keyword.startswith("Move")]
        names = [block for block in blocks if block.keyword == "Name"]
        for some, what in ((self._sets, "Set"), (solved, "Solved"), (moves, "Move")):
            if not some:
                raise text.error(blocks[0].line, f"this puzzle for twsearch has no {what}")
        for block in (*solved[1:], *names[1:]):
            raise text.error(block.line, f"a second {block.keyword}; a file has one puzzle")
        self._first, self._solved = _FIRST[solved[0].keyword], self._rows(text, solved[0])
        self._counts = self._orientations(text)
        goal = self._named(text, self._solved)
        keys = {"kind": "permutation", "metric": "half", "goal": goal}
        more = {"orientations": [self._counts[piece.partition("+")[0]] for piece in goal]}
        title = {"name": " ".join(names[0].arguments)[:MAX_NAME]} if names else {}
        super().__init__(keys | more | title | self._moves(text, moves), text.origin)

    def start_in(self, text: SourceText, block: _Block) -> list[str]:
        rows = self._rows(text, block, self._solved)
        for name, (line, pieces, _) in rows.items():
            if Counter(pieces) != Counter(self._solved[name].pieces):
                raise text.error(line, f"these are not the pieces that {name} has when solved")
        return self._named(text, rows)

    def _read_sets(self, text: SourceText, blocks: Sequence[_Block]) -> None:
        for line, _, arguments, _ in blocks:
            found = re.fullmatch(r"(\S+) ([1-9]\d{0,5}) ([1-9]\d{0,5})", " ".join(arguments))
            if not found:
                problem = "a Set has a name, its pieces and their orientations, as Set EDGE 12 2"
                raise text.error(line, problem)
            prefix = re.sub("[+-]", "_", found[1]) + ":" if blocks[1:] else ""
            if prefix in (one.prefix for one in self._sets.values()):
                raise text.error(line, f"a second Set {found[1]}")
            self._sets[found[1]] = new = _Set(int(found[2]), int(found[3]), prefix)
            if sum(one.size for one in self._sets.values()) > MAX_PLACES:
                raise text.error(line, f"too many pieces; the limit is {MAX_PLACES} in all sets")
            if new.orientations > MAX_ORIENTATIONS:
                raise text.error(line, f"too many orientations; the limit is {MAX_ORIENTATIONS}")

    def _rows(
        self, text: SourceText, block: _Block, unsaid: dict[str, _Rows] | None = None
    ) -> dict[str, _Rows]:
        """Every set's rows. One that is left out is in order, or has the pieces of `unsaid`."""
        given: dict[str, list[Line]] = {}
        lines: list[Line] | None = None
        for line in block.body:
            name, *others = split_words(line.text)
            if name in self._sets and not others:
                if name in given:
                    raise text.error(line, f"{name} is given twice in this {block.keyword}")
                given[name] = lines = [line]
            elif not re.match(r"[-\d?]", name):
                raise text.error(line, unknown("set", line.text.strip(), self._sets))
            elif lines is None or len(lines) > 2:
                raise text.error(line, "these numbers need the name of their set above them")
            else:
                lines.append(line)
        rows = {}
        for name, one in self._sets.items():
            heading, *numbers = given.get(name, [block.line])
            if name in given and not numbers:
                raise text.error(heading, f"{name} has no row of pieces")
            pieces = unsaid[name].pieces if unsaid else list[int | None](range(one.size))
            twists: list[int | None] = [0] * one.size
            if numbers:
                first = _FIRST[block.keyword]
                pieces = _numbers(text, numbers[0], one.size, range(first, MAX_PLACES + 1))
            if numbers[1:]:
                twists = _numbers(text, numbers[1], one.size, range(one.orientations))
            rows[name] = _Rows(heading, pieces, twists)
        return rows

    def _colour(self, name: str, piece: int | None) -> str:
        return f"{self._sets[name].prefix}{_ANY if piece is None else piece + self._first}"

    def _orientations(self, text: SourceText) -> dict[str, int]:
        """A piece whose twist does not matter has one orientation."""
        counts: dict[str, int] = {}
        for name, (line, pieces, twists) in self._solved.items():
            for piece, twist in zip(pieces, twists, strict=True):
                count = 1 if twist is None else self._sets[name].orientations
                if counts.setdefault(self._colour(name, piece), count) != count:
                    raise text.error(line, "of pieces that are alike, all or none may have a '?'")
        return counts

    def _named(self, text: SourceText, rows: dict[str, _Rows]) -> list[str]:
        named = []
        for name, (line, pieces, twists) in rows.items():
            for piece, twist in zip(pieces, twists, strict=True):
                count = self._counts[colour := self._colour(name, piece)]
                if twist is None and count > 1:
                    raise text.error(line, "a twist may be '?' only if it is so when solved")
                named.append(f"{colour}+{(twist or 0) % count}")
        return named

    def _moves(self, text: SourceText, blocks: Sequence[_Block]) -> dict[str, Any]:
        generators: dict[str, Any] = {}
        for block in blocks:
            if len(block.arguments) != 1 or block.arguments[0] in generators:
                problem = "needs a name of one word, which no other has"
                raise text.error(block.line, f"a {block.keyword} {problem}")
            generators[block.arguments[0]] = self._generator(text, block)
        moves = [name for name in generators if not _ROTATION.fullmatch(name)]
        if not moves:
            raise text.error(blocks[0].line, "by their names, all of its moves are rotations")
        if len(moves) == len(generators):
            return {"generators": generators}
        rotations = ", ".join(name for name in generators if name not in moves)
        note = f"These are rotations, which a solution uses only if asked to: {rotations}."
        return {"generators": generators, "moves": moves, "note": note}

    def _generator(self, text: SourceText, block: _Block) -> Any:
        sources, turned = list[int](), list[int]()
        for name, (line, places, twists) in self._rows(text, block).items():
            if set(places) != set(range(len(places))) or None in twists:
                problem = f"must list each place of {name} once, and have no '?'"
                raise text.error(line, f"the move {quote(block.arguments[0])} {problem}")
            own = [place or 0 for place in places]
            # A Move lists a twist where its piece comes from, and the newer block where it lands.
            order = own if block.keyword == "Move" else range(len(own))
            turned += [twists[at] or 0 for at in order]
            sources += [len(sources) + place for place in own]
        is_twisting = any(turned) and max(self._counts.values()) > 1
        return {"permutation": sources, "twist": turned} if is_twisting else sources


def _numbers(text: SourceText, line: Line, size: int, span: range) -> list[int | None]:
    """A row's numbers, counted from the first of their span."""
    words = split_words(line.text)
    if len(words) != size:
        raise text.error(line, f"{counted(len(words), 'number')}, where the set has {size}")
    for word in words:
        if word != _ANY and not (re.fullmatch("[0-9]{1,6}", word) and int(word) in span):
            raise text.error(line, f"{quote(word)} is not a number from {span[0]} to {span[-1]}")
    return [None if word == _ANY else int(word) - span[0] for word in words]
