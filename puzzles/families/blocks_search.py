"""What lets a search of sliding blocks do less: the goal positions, and the symmetries."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np

from plywave.native.fields import get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.errors import TooManyError
from plywave.puzzles.families.blocks_board import Board, shape_of
from plywave.puzzles.families.blocks_layout import Layout, Team
from plywave.puzzles.grids import Square
from plywave.puzzles.model.kernel_base import Numbers, Words, words
from plywave.puzzles.model.puzzle import Image
from plywave.puzzles.model.symmetry import congruences

_MOST_TRIES = 2_000_000


def goal_positions(board: Board, layout: Layout) -> Iterator[tuple[Square, ...]]:
    """Every way to put the other blocks round those with a goal, whether it is reachable or not."""
    slots: list[tuple[int, bool, list[tuple[Square, int]]]] = []
    for team in sorted(layout.teams, key=lambda t: (not t.model.goal, -len(t.model.shape))):
        places = [
            (spot, sum(1 << row * board.width + column for row, column in team.model.squares(spot)))
            for spot in team.spots
            if team.model.goal in (None, spot)
        ]
        slots += ((member, member != team.members[0], places) for member in team.members)
    anchors, tries = [block.start for block in board.blocks], 0
    trail = [(0, 0)]  # for each slot so far: the squares taken before it, and its next place
    while trail:
        taken, choice = trail.pop()
        member, _, places = slots[len(trail)]
        if (tries := tries + 1) > _MOST_TRIES:
            raise TooManyError
        if choice == len(places):
            continue
        trail.append((taken, choice + 1))
        anchors[member], mask = places[choice]
        if taken & mask:
            continue
        if len(trail) == len(slots):
            yield tuple(anchors)
        else:  # the members of a team stand in the order of their spots
            trail.append((taken | mask, choice + 1 if slots[len(trail)][1] else 0))


def symmetries(board: Board, layout: Layout) -> Iterator[Image]:
    firsts = _first_fields(layout)
    for mirror in congruences(board.floor):
        targets = [_image_of(team, mirror, layout) for team in layout.teams]
        if all(targets) and board.gates == set(map(mirror.get, board.gates)):
            yield [
                (firsts[number] + member, spots)
                for number, spots in filter(None, targets)
                for member in range(len(layout.teams[number].members))
            ]


def team_sorter(layout: Layout) -> Callable[[Words], object]:
    fields, firsts = words(layout.packing.fields), np.array(_first_fields(layout), np.int64)
    return lambda states: _sort_teams(states, fields, firsts)


def _first_fields(layout: Layout) -> list[int]:
    return [0, *accumulate(len(team.members) for team in layout.teams)]


def _image_of(
    team: Team, mirror: dict[Square, Square], layout: Layout
) -> tuple[int, list[int]] | None:
    """The team that it becomes, and there the number of each of its spots."""

    def squares(anchor: Square) -> list[Square]:
        return sorted(mirror[square] for square in team.model.squares(anchor))

    model, anchors = team.model, [squares(spot)[0] for spot in team.spots]
    wanted = shape_of(squares(model.start)), model.goal and squares(model.goal)[0]
    for number, other in enumerate(layout.teams):
        alike = (other.model.shape, other.model.goal) == wanted and other.spots.keys() == {*anchors}
        if alike and len(other.members) == len(team.members):
            return number, [other.spots[anchor] for anchor in anchors]
    return None


@kernel("u8[:, :], u8[:, :], i8[:]")
def _sort_teams(states: Words, fields: Words, firsts: Numbers) -> None:
    for i in range(len(states)):
        for team in range(len(firsts) - 1):
            for field in range(firsts[team] + 1, firsts[team + 1]):
                spot, at = get_field(states, i, fields, field), field
                while at > firsts[team] and get_field(states, i, fields, at - 1) > spot:
                    set_field(states, i, fields, at, get_field(states, i, fields, at - 1))
                    at -= 1
                set_field(states, i, fields, at, spot)
