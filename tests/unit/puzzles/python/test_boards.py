"""A plug-in's grid of characters is drawn, and played, as a board."""

import pytest

import plywave
from plywave.drawing.monochrome import BLACK, in_black_and_white
from plywave.formats import levels, sources
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import briefing_of
from plywave.puzzles.model.gestures import Area, gestures_of

pytestmark = pytest.mark.quick

CORRIDOR = '''"""Walk to the exit.

Nothing more."""
import plywave

def level(text):
    row = text.strip()

    def moves(state):
        at, has_key = state
        for name, to in (("l", at - 1), ("r", at + 1)):
            if row[to] != "#":
                yield name, (to, has_key or row[to] == "k")

    def draw(state):
        marks = row.replace("@", ".").replace("k", "." if state[1] else "k")
        middle = marks[: state[0]] + "@" + marks[state[0] + 1 :]
        return "\\n".join(["#" * len(row), middle, f"keys: {int(state[1])}"])

    goal = row.index("X")
    return plywave.Puzzle(
        start=(row.index("@"), False), moves=moves, is_goal=lambda s: s[0] == goal, draw=draw
    )
'''


@pytest.fixture
def corridor(tmp_path):
    def load(settings="", text="#@kX~#\n"):
        (tmp_path / "corridor.py").write_text(CORRIDOR + settings)
        return sources.load(text, rules=levels.rules_of(str(tmp_path / "corridor.py")))

    return load


def drawn(*drawings, **more):
    """A puzzle whose positions show these drawings, one after another."""

    def moves(at):
        yield "next", (at + 1) % len(drawings)

    puzzle = plywave.Puzzle(start=0, moves=moves, is_goal=bool, draw=lambda n: drawings[n], **more)
    return sources.load(puzzle)


def shown(sprites):
    return {(one.x, one.y): one.look.text or one.look.paint for one in sprites}


def test_the_ground_stays_under_the_pieces(corridor):
    puzzle = corridor()
    start, on_exit = puzzle.scene(puzzle.start), puzzle.scene((3, True))
    assert start.backdrop == on_exit.backdrop
    row = [shown(start.backdrop)[x, 1] for x in range(6)]
    assert row == ["wall", "floor", "floor", "X", "water", "wall"]
    assert shown(start.pieces) == {(1, 1): "@", (2, 1): "k", (0, 2.1): "keys: 0"}
    assert shown(on_exit.pieces) == {(3, 1): "@", (0, 2.1): "keys: 1"}
    assert briefing_of(puzzle).text == "Walk to the exit."


def test_ground_that_changes_beyond_the_walks_is_covered(corridor):
    puzzle = corridor(text="#@" + "." * 60 + "kX#\n")
    backdrop, pieces = puzzle.scene((63, True))
    assert (shown(backdrop)[62, 1], shown(pieces)[62, 1]) == ("k", "floor")


def test_colours_and_keys(corridor):
    assert corridor().move_keys() == {"l": "ArrowLeft", "r": "ArrowRight"}
    puzzle = corridor('colours = {"@k": "navy", "X": "#FC0"}\nkeys = {"r": "D"}\n')
    assert puzzle.move_keys() == {"l": "ArrowLeft", "r": "d"}
    backdrop, pieces = puzzle.scene(puzzle.start)
    paints = {one.look.text: one.look.paint for one in (*backdrop, *pieces)}
    assert [paints[mark] for mark in "@kX"] == ["#000080", "#000080", "#ffcc00"]
    assert 'fill="#ffffff">@<' in plywave.Board(puzzle, puzzle.start).to_svg()


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("""colours = {"@": '"><script>'}""", "colours gives '@' the unknown colour"),
        ('keys = {"r": "Shift"}', "keys gives the move 'r' the unknown key 'Shift'"),
    ],
)
def test_a_rules_file_s_unknown_colour_or_key_is_refused(corridor, settings, problem):
    with pytest.raises(plywave.InputError, match=problem):
        corridor(settings)


def test_those_names_may_be_an_author_s_own_variables(corridor):
    assert corridor("keys, colours = 'kK', 3").move_keys()["r"] == "ArrowRight"
    puzzle = drawn("a.\n..", ".a\n..", colours={"a": "trumps"}, keys={"next": "door 1"})
    assert (shown(puzzle.scene(0).pieces), puzzle.move_keys()) == ({(0, 0): "a"}, {})


@pytest.mark.parametrize(
    ("first", "second", "pieces"),
    [
        ("a . .\n. . .", ". a .\n. . .", {(1, 0): "a"}),
        ("10  2\n 3  .", " 2 10\n 3  .", {(0, 0): "2", (1, 0): "10"}),
        ("#a.#", "#.a#", {(2, 0): "a"}),
        (" ###\n#a #\n###", " ###\n# a#\n###", {(2, 1): "a"}),
        ("\u2764\ufe0f.\n..", ".\u2764\ufe0f\n..", {(1, 0): "\u2764\ufe0f"}),
        ("left: 1\nright: 2", "left: 0\nright: 3", {(0, 0): "left: 0", (0, 1): "right: 3"}),
    ],
    ids=["spaced", "numbers", "one row", "ragged", "emoji", "words"],
)
def test_ways_to_draw(first, second, pieces):
    puzzle = drawn(first, second)
    assert shown(puzzle.scene(1).pieces) == pieces
    assert str(plywave.Board(puzzle, 1)) == second


def test_walls_between_squares_are_thin():
    frame = "+---+---+\n{}\n+---+   +\n| .   . |\n+---+---+"
    scene = drawn(frame.format("| a | . |"), frame.format("| . | a |")).scene(1)
    areas = [Area.of(one) for one in scene.backdrop if one.look.paint == scenes.WALL]
    middles = {tuple(round(n, 2) for n in area.middle) for area in areas}
    assert (len(middles), {(1, 0.5), (0.5, 1)} <= middles) == (10, True)
    assert shown(scene.pieces) == {(1, 0): "a"}


@pytest.mark.parametrize("name", ["lunar-lockout", "water-sort", "ricochet", "atomix"])
def test_each_move_of_a_game_can_be_dragged(name):
    puzzle = sources.load(name)
    dragged = {gesture.moves[0] for gesture in gestures_of(puzzle, puzzle.start)}
    assert dragged == {move.name for move in puzzle.moves(puzzle.start)}


def test_a_red_target_can_be_read_on_a_sheet():
    printed = in_black_and_white(briefing_of(sources.load("ricochet")).start).backdrop
    assert [one.look.paint != BLACK for one in printed if one.look.text == "r"] == [True]


def test_a_lamp_is_tapped():
    puzzle = sources.load("lights-out")
    gestures = list(gestures_of(puzzle, puzzle.start))
    assert len(gestures) == len(list(puzzle.moves(puzzle.start)))
    for (move,), piece, *_ in gestures:
        assert move == f"r{piece.y + 1:g}c{piece.x + 1:g}"
        assert piece in puzzle.scene(puzzle.start).pieces


def test_hardest_shows_the_drawing_and_still_runs(cli, tmp_path):
    job = plywave.explore("lunar-lockout", keep=True)
    assert job.stats().distances[-1].cost > 0
    board, out = next(job.hardest()), cli("hardest", job.id).out
    assert "".join(f"#   {row}\n" for row in board.rows) in out
    (tmp_path / "hardest.py").write_text(out)
    assert plywave.solve(tmp_path / "hardest.py").cost == board.distance
