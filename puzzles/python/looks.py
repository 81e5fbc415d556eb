"""How a plug-in's puzzle looks and is played: its drawing, its `colours` and its `keys`."""

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from plywave.common.wording import on_one_line
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model import scenes
from plywave.puzzles.python.board import Lines, TextBoard
from plywave.puzzles.python.code import PluginCode, abridged
from plywave.puzzles.python.rules import PlainRules
from plywave.puzzles.python.text_grid import TextGrid

_WALKS, _STEPS = 6, 40
_PAINTS = {
    **{name: name for name in (scenes.FLOOR, scenes.WALL, scenes.TARGET, scenes.WATER)},
    "red": scenes.RED,
    **{
        name: scenes.colour(number)
        for number, name in enumerate(
            ("blue", "yellow", "green", "purple", "orange", "cyan", "pink", "lime")
        )
    },
}
_ARROWS = ("up", "down", "left", "right")
_NAMED_KEYS = {"space": " "} | {way: f"Arrow{way.title()}" for way in _ARROWS}
_USUAL_KEYS = {
    name: _NAMED_KEYS[way]
    for way in _ARROWS
    for name in (way, way[0], way[0].upper(), way.title(), way.upper())
}


class Looks(NamedTuple):
    board: TextBoard | None  # None if its drawing shows none
    keys: dict[str, str]  # by the move's name, each as a browser names it


_known: WeakKeyDictionary[PluginCode, Looks] = WeakKeyDictionary()


def of(rules: PlainRules) -> Looks:
    code = rules.code
    if code not in _known:
        names: set[str] = set()
        random = Random(0)  # every process must find the same ground
        walks = [list(_walk(rules, random, names)) for _ in range(_WALKS)]
        drawings = [lines for walk in walks for lines in walk]
        grid = TextGrid.of(drawings) if code.has("draw") else None
        usual = {name: key for name, key in _USUAL_KEYS.items() if name in names}
        own, colours = _if_valid(_keys, code), _if_valid(_colours, code)
        usual = {name: key for name, key in usual.items() if key not in own.values()}
        _known[code] = Looks(grid and TextBoard(grid, walks, colours), usual | own)
    return _known[code]


def check_settings(code: PluginCode) -> None:
    """Refuse a rules file's unknown colour or key. Other files may mean more by those names."""
    if code.origin.level:
        _colours(code)
        _keys(code)


def rules_in_words(code: PluginCode) -> str:
    """The first paragraph of a rules file's docstring."""
    text = code.origin.level and ast.get_docstring(ast.parse(code.origin.source))
    return " ".join((text or "").split("\n\n")[0].split())


def lines_of(code: PluginCode, position: Any) -> list[str]:
    text = code.call("draw", position) if code.has("draw") else abridged(position)
    return [on_one_line(line) for line in str(text).splitlines() or [""]]


def _colours(code: PluginCode) -> dict[str, str]:
    """Each mark's paint. A key of several characters gives each of them the paint."""
    paints: dict[str, str] = {}
    for marks, colour in _table(code, "colours").items():
        if not (paint := _PAINTS.get(colour.lower()) or _in_hex(colour)):
            raise code.error(
                f"colours gives {abridged(marks)} the unknown colour {abridged(colour)}; "
                'write a name from CSS, such as "red", or one like "#334455"'
            )
        paints |= dict.fromkeys((*marks, marks), paint)
    return paints


def _keys(code: PluginCode) -> dict[str, str]:
    keys = {}
    for move, key in _table(code, "keys").items():
        if key.lower() not in _NAMED_KEYS and not (len(key) == 1 and key.isprintable()):
            raise code.error(
                f"keys gives the move {abridged(move)} the unknown key {abridged(key)}; "
                f"write one character, or one of {', '.join(_NAMED_KEYS)}"
            )
        keys[move] = _NAMED_KEYS.get(key.lower(), key.lower())
    return keys


def _table(code: PluginCode, name: str) -> Mapping[str, str]:
    """Anything but a table of text is a variable of the author's, such as the keys to doors."""
    table = code.names.get(name)
    if isinstance(table, Mapping) and set(map(type, (*table, *table.values()))) == {str}:
        return table
    return {}


def _if_valid(read: Callable[[PluginCode], dict[str, str]], code: PluginCode) -> dict[str, str]:
    with suppress(PuzzleError):
        return read(code)
    return {}


def _in_hex(colour: str) -> str | None:
    from PIL import ImageColor

    with suppress(ValueError):
        return "#" + bytes(ImageColor.getrgb(colour)[:3]).hex()
    return None


def _walk(rules: PlainRules, random: Random, names: set[str]) -> Iterator[Lines]:
    """The drawings along a walk that meets none twice. The moves that it sees join `names`."""
    code = rules.code
    position = rules.form.plain(code.names["start"])
    yield (lines := lines_of(code, position))
    met = [lines]
    with suppress(PuzzleError):  # a fault further on must not hide the board
        while len(met) < _STEPS:
            moves = [(code.move_name(label), after) for label, after, _ in rules.moves(position)]
            names.update(name for name, _ in moves)
            moves.sort(key=lambda move: move[0])
            for _, position in random.sample(moves, min(len(moves), 8)):
                if (lines := lines_of(code, position)) not in met:
                    break
            else:
                return
            met.append(lines)
            yield lines
