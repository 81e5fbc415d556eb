"""What someone with only the paper needs: the start, the goal, and how moves are written."""

from typing import Any

from plywave.puzzles.families.blocks.drawing import board_scene, goal_scene
from plywave.puzzles.families.blocks.family import Blocks
from plywave.puzzles.families.blocks.red_car import EXITS
from plywave.puzzles.families.blocks.rush import RushHour
from plywave.puzzles.model import scenes
from plywave.puzzles.model.goals import goal_states
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.scenes import Scene, scene_of
from plywave.puzzles.model.squares import step

_PATH = "A move is a block's letter, then its path: u is up, d down, l left and r right."
_CROSSING = "a+b> means that a and b cross, and <a that a comes back."
_MOVES = {
    "blocks": _PATH,
    "bridge": _CROSSING,
    "gnome": _PATH,
    "hanoi": "A-C takes the top disc from peg A to peg C.",
    "jugs": "A-B pours jug A into jug B.",
    "pancake": "f3 flips the top three pancakes.",
    "peg": "A jump names the hole that it leaves, and the one that it lands in.",
    "river": _CROSSING,
    "rush": "B+2 moves car B two squares right or down, and B-2 left or up.",
    "sokoban": "u, d, l and r are steps up, down, left and right. A capital letter is a push.",
    "tiles": "8r slides tile 8 right; u is up, d down and l left.",
}
_GOALS = {
    "gnome": "Slide the blocks until the dark one stands as in the goal. Only it may pass a gate.",
    "hanoi": "Move one disc at a time, never onto a smaller one, until they lie as in the goal.",
    "pancake": "Flip some pancakes from the top at a time, until they lie as in the goal.",
    "rush": "Slide the cars along their length, until the dark one reaches the exit.",
    "sokoban": "Push each box onto a dot. You are the disc, and can push one box but pull none.",
    "tiles": "Slide the tiles into the gap until they lie as in the goal.",
}
_GOAL_IS_PLAIN = ("bridge", "river", "rush", "sokoban")  # without a picture


def key_to_moves(puzzle: Puzzle[Any]) -> str:
    return _MOVES.get(puzzle.kind, "")


def start_scene(puzzle: Puzzle[Any]) -> Scene:
    if not isinstance(puzzle, Blocks):
        return scene_of(puzzle, puzzle.start)
    scene = board_scene(puzzle.board, puzzle.layout, puzzle.start, shows_goal=False)
    if isinstance(puzzle, RushHour):
        [[red]] = puzzle.board.goals
        ends = red.squares(red.start)
        side = puzzle.exit or "right"
        row, column = step(ends[0 if side in ("left", "top") else -1], EXITS[side])
        scene.backdrop.append(scenes.bar("", column, row + 0.2, 1, 0.6, scenes.FLOOR, "exit"))
    return scene


def goal_scenes(puzzle: Puzzle[Any]) -> list[Scene]:
    if puzzle.kind in _GOAL_IS_PLAIN:
        return []
    if isinstance(puzzle, Blocks):
        return [goal_scene(puzzle.board, puzzle.layout, goal) for goal in puzzle.board.goals]
    return [scene_of(puzzle, puzzle.decode(state)) for state in goal_states(puzzle, most=1) or ()]


def goal_in_words(puzzle: Puzzle[Any]) -> str:
    return _GOALS.get(puzzle.kind) or _from_its_keys(puzzle)


def _from_its_keys(puzzle: Puzzle[Any]) -> str:
    keys = puzzle.fields()
    match puzzle.kind:
        case "blocks":
            how = ", each only along its length," if keys["rails"] else ""
            which = "one of the goals" if "goals" in keys else "the goal"
            where = ", anywhere on the board" if "anywhere" in keys else ""
            rest = " Any block of the right shape will do." if "match" in keys else ""
            return f"Slide the blocks{how} until they stand as in {which}{where}.{rest}"
        case "bridge":
            forward, back = (_listed(keys[key], "or") for key in ("forward", "back"))
            return (
                "Bring everyone across. A group needs the torch, and takes its slowest one's time. "
                f"They cross {forward} at a time, and come back {back} at a time."
            )
        case "jugs":
            wanted = (
                f"{keys['goal']} in any jug"
                if isinstance(keys["goal"], int)
                else "each to its mark"
            )
            tap = " You may also fill or empty a jug." if keys["tap"] else ""
            return f"Pour until a jug is empty or the other full, and measure {wanted}.{tap}"
        case "peg":
            end = "one peg is left" if keys["goal"] == "any" else "they stand as in the goal"
            return f"Jump a peg over its neighbour into a hole, and take that away, until {end}."
        case "permutation":
            return f"Reach the goal by the moves {_listed(list(keys['generators']), 'and')}."
        case "river":
            return " ".join(_river_rules(keys))
    return "Reach the goal."


def _river_rules(keys: dict[str, Any]) -> list[str]:
    rules = [f"Bring everyone across, in a boat for {keys['boat']}."]
    if len(keys["rowers"]) < len(keys["people"]):
        rules.append(f"Only {_listed(keys['rowers'], 'or')} can row.")
    for rule in keys["not_alone"]:
        who, without = _listed(rule["who"], "and"), _listed(rule["without"], "or")
        rules.append(f"Never leave {who} together without {without}.")
    for rule in keys["never_outnumbered"]:
        who, by = _listed(rule["who"], "and"), _listed(rule["by"], "and")
        rules.append(f"Never let {by} outnumber {who}.")
    return rules


def _listed(items: list[Any], joint: str) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} {joint} {last}" if most else last
