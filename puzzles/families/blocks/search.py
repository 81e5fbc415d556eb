"""What lets a search of sliding blocks do less: the goal positions, and the symmetries."""

from collections.abc import Iterator

from plywave.puzzles.errors import TooManyError
from plywave.puzzles.families.blocks.board import BlockBoard, shape_of
from plywave.puzzles.families.blocks.layout import Group, Layout
from plywave.puzzles.model.squares import Square
from plywave.puzzles.model.symmetries import Image, congruences

_MOST_TRIES = 2_000_000


def goal_positions(board: BlockBoard, layout: Layout) -> Iterator[tuple[Square, ...]]:
    """Every way to put the other blocks round those with a goal, whether it is reachable or not."""
    slots: list[tuple[int, bool, list[tuple[Square, int]]]] = []
    for group in sorted(layout.groups, key=lambda g: (not g.model.goal, -len(g.model.shape))):
        places = [
            (
                spot,
                sum(1 << row * board.width + column for row, column in group.model.squares(spot)),
            )
            for spot in group.spots
            if group.model.goal in (None, spot)
        ]
        slots += ((member, member != group.members[0], places) for member in group.members)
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
        else:  # the members of a group stand in the order of their spots
            trail.append((taken | mask, choice + 1 if slots[len(trail)][1] else 0))


def mirror_images(board: BlockBoard, layout: Layout) -> Iterator[Image]:
    firsts = layout.first_fields
    for mirror in congruences(board.floor):
        targets = [_image_of(group, mirror, layout) for group in layout.groups]
        if all(targets) and board.gates == set(map(mirror.get, board.gates)):
            yield [
                (firsts[number] + member, spots)
                for number, spots in filter(None, targets)
                for member in range(len(layout.groups[number].members))
            ]


def _image_of(
    group: Group, mirror: dict[Square, Square], layout: Layout
) -> tuple[int, list[int]] | None:
    """The number of the group that a mirror turns `group` into, and of each spot's image."""

    def squares(anchor: Square) -> list[Square]:
        return sorted(mirror[square] for square in group.model.squares(anchor))

    model, anchors = group.model, [squares(spot)[0] for spot in group.spots]
    wanted = shape_of(squares(model.start)), squares(model.goal)[0] if model.goal else None
    for number, other in enumerate(layout.groups):
        alike = (other.model.shape, other.model.goal) == wanted and other.spots.keys() == {*anchors}
        if alike and len(other.members) == len(group.members):
            return number, [other.spots[anchor] for anchor in anchors]
    return None
