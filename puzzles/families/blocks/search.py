"""What lets a search of sliding blocks do less: the goal positions, and the symmetries."""

from collections.abc import Iterator
from typing import NamedTuple

from plywave.puzzles.errors import TooManyError
from plywave.puzzles.families.blocks.board import BlockBoard, shape_of
from plywave.puzzles.families.blocks.layout import Goal, Group, Layout
from plywave.puzzles.model.squares import Square
from plywave.puzzles.model.symmetries import Image, congruences

_MOST_TRIES = 2_000_000


class Unplaced(NamedTuple):
    """One block to be placed when the goal positions are listed, and where it may stand."""

    group: Group
    member: int
    field: int
    places: list[tuple[Square, int]]  # each anchor, with the squares that it covers as bits
    is_fixed: bool  # whether the goal says where it stands
    follows: bool  # whether it is alike to the block before it, and so must take a later spot


def placing_order(board: BlockBoard, layout: Layout, goal: Goal) -> list[Unplaced]:
    """The blocks in the order in which to place them: those that the goal fixes, then by size."""
    blocks = []
    for number, group in enumerate(layout.groups):
        covers = {
            spot: sum(1 << row * board.width + column for row, column in group.model.squares(spot))
            for spot in group.spots
        }
        fixed = sorted(spot for wanted, spot in goal if wanted == number)
        for at, member in enumerate(group.members):
            places = [(spot, covers[spot]) for spot in fixed[at : at + 1] or covers]
            field = layout.first_fields[number] + at
            blocks.append(Unplaced(group, member, field, places, at < len(fixed), at > len(fixed)))
    return sorted(blocks, key=lambda block: (not block.is_fixed, -len(block.group.model.shape)))


def goal_positions(board: BlockBoard, layout: Layout) -> Iterator[tuple[Square, ...]]:
    """Every way to put the other blocks round those of a goal, whether it is reachable or not."""
    anchors, tries = [block.start for block in board.blocks], 0
    for goal in layout.goals:
        blocks = placing_order(board, layout, goal)
        trail = [(0, 0)]  # for each block so far: the squares taken before it, and its next try
        tries += sum(len(block.group.spots) for block in blocks)
        while trail:
            taken, choice = trail.pop()
            block = blocks[len(trail)]
            if (tries := tries + 1) > _MOST_TRIES:
                raise TooManyError
            if choice == len(block.places):
                continue
            trail.append((taken, choice + 1))
            anchors[block.member], mask = block.places[choice]
            if taken & mask:
                continue
            if len(trail) == len(blocks):
                yield tuple(anchors)
            else:
                trail.append((taken | mask, choice + 1 if blocks[len(trail)].follows else 0))


def mirror_images(board: BlockBoard, layout: Layout) -> Iterator[Image]:
    firsts, groups = layout.first_fields, layout.groups
    for mirror in congruences(board.floor):
        images = list(filter(None, (_image_of(group, mirror, board, layout) for group in groups)))
        if len(images) < len(groups) or board.gates != set(map(mirror.get, board.gates)):
            continue
        mirrored = {
            frozenset((images[number][0], images[number][1][spot]) for number, spot in goal)
            for goal in layout.goals
        }
        if mirrored == set(layout.goals):
            yield [
                (firsts[number] + member, [groups[number].spots[at] for at in anchors.values()])
                for number, anchors in images
                for member in range(len(groups[number].members))
            ]


def _image_of(
    group: Group, mirror: dict[Square, Square], board: BlockBoard, layout: Layout
) -> tuple[int, dict[Square, Square]] | None:
    """The number of the group that a mirror turns `group` into, and each spot's image."""

    def squares(anchor: Square) -> list[Square]:
        return sorted(mirror[square] for square in group.model.squares(anchor))

    role, anchors = group.model.role, {spot: squares(spot)[0] for spot in group.spots}
    if role and board.has_plain_goal:  # then two named blocks may change places
        role = (squares(role[0])[0],)
    kind = role, shape_of(squares(group.model.start))
    for number, other in enumerate(layout.groups):
        alike = other.kind == kind and other.spots.keys() == {*anchors.values()}
        if alike and len(other.members) == len(group.members):
            return number, anchors
    return None
