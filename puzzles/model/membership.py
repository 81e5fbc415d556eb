"""Prove by a puzzle's group that no moves lead from its start to a goal."""

import hashlib
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from plywave.native import cache
from plywave.native.loader import first_use
from plywave.puzzles.model.groups import Action, HasGroup

Chain = Sequence[tuple[int, list[list[int]]]]

_MOST_POINTS, _MOST_SECONDS = 200, 10
_MOST_CHOICES = 20_000  # among like pieces; then the question is left to the search


def why_unreachable(puzzle: object) -> str | None:
    """None if a goal can be reached, or if the group is too large to tell."""
    assert isinstance(puzzle, HasGroup)
    action, goals = puzzle.action(), puzzle.goal_colours()
    chain = _chain(action, goals[0])
    if chain is None:
        return None
    orbits = _orbits(action)

    def may_reach(goal: list[str]) -> bool:
        """Where like pieces leave too many choices, one orbit alone may still tell."""
        is_reached = _is_reached(action.colours, goal, chain)
        alone = ((_only(own, action.colours), _only(own, goal)) for own in orbits)
        return is_reached or (
            is_reached is None and all(_is_reached(*pair, chain) is not False for pair in alone)
        )

    if any(map(may_reach, goals)):
        return None
    which = "any goal" if goals[1:] else "the goal"
    return f"the start is outside the group of the moves, so none lead from it to {which}"


def _is_reached(start: list[str], goal: list[str], chain: Chain) -> bool | None:
    """Put the right colour at each point of the chain in turn. None if that takes too long."""
    waiting = [(0, tuple(start))]
    seen = set(waiting)
    while waiting and len(seen) < _MOST_CHOICES:
        done, colours = waiting.pop()
        if list(colours) == goal:
            return True
        point, elements = chain[done] if done < len(chain) else (0, [])
        for one in elements:
            if colours[one[point]] == goal[point]:
                after = done + 1, tuple(colours[at] for at in one)
                if after not in seen:
                    seen.add(after)
                    waiting.append(after)
    return None if waiting else False


def _orbits(action: Action) -> list[set[int]]:
    orbits: list[set[int]] = []
    for point in range(len(action.colours)):
        if not any(point in orbit for orbit in orbits):
            orbit = {point}
            while more := {one[at] for one in action.generators for at in orbit} - orbit:
                orbit |= more
            orbits.append(orbit)
    return orbits


def _only(points: set[int], colours: list[str]) -> list[str]:
    return [colour if at in points else "" for at, colour in enumerate(colours)]


def _chain(action: Action, goal: list[str]) -> Chain | None:
    """It takes a process and perhaps seconds, so it is cached, and so is a failure."""
    if len(goal) > _MOST_POINTS:
        return None
    # Points whose colour is rare come first, since they leave no choice.
    alike = Counter(goal)
    base = sorted(range(len(goal)), key=lambda point: alike[goal[point]])
    question = json.dumps([action.generators, base, _MOST_SECONDS]).encode()
    name = hashlib.sha256(question).hexdigest()[:32] + cache.GROUP
    if (answer := cache.read(name)) is None and (answer := _worked_out(question)) is not None:
        cache.write(name, answer)
    return json.loads(answer) if answer else None


def _worked_out(question: bytes) -> bytes | None:
    """Empty if it took too long, and None if it failed in another way."""
    program = [sys.executable, "-P", "-m", "plywave.puzzles.model.stabiliser_chain"]
    with first_use("working out the puzzle's group"), suppress(OSError):
        done = subprocess.run(program, input=question, capture_output=True, check=False)
        if not done.returncode:
            return done.stdout
        if done.stderr.startswith(b"Timeout"):
            return b""
    return None
