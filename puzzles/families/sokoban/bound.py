"""A lower bound for Sokoban: the pushes of the cheapest matching of the boxes to the goals."""

import numpy as np

from plywave.native.fields import get_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.model.bounds import NEVER, Bound
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.squares import WAYS, step

_FIELD, _IS_LIVE = 4, 5  # the columns of `_cell_table` after the four neighbours
_FAR = 2**30  # more than any real matching costs


class MatchingBound(Bound):
    def __init__(self, level: Level) -> None:
        self._fields, self._cells = word_array(level.packing.fields), _cell_table(level)
        self._homes = np.array([square in level.targets for square in level.cells], np.int64)
        self._pushes = np.full((len(level.cells), len(level.targets)), _FAR, np.int64)
        for number, target in enumerate(sorted(level.targets)):
            for square, pushes in level.pushes_to([target]).items():
                self._pushes[level.cells[square], number] = pushes

    def __call__(self, states: Words) -> Numbers:
        out = np.empty(len(states), np.int64)
        scratch = np.zeros((8, len(self._cells) + 1), np.int64)
        _bound(states, self._fields, self._cells, self._homes, self._pushes, scratch, out)
        return out


def _cell_table(level: Level) -> Numbers:
    """A row for each cell, and a last for all walls: its neighbours, its field, and if it is live.

    A cell is *live* if a box there can reach a goal.
    """
    wall = len(level.cells)
    cells = []
    for square in level.cells:
        beside = [level.cells.get(step(square, way), wall) for way in WAYS]
        cells.append([*beside, level.box_fields.get(square, 0), square in level.live])
    return np.array([*cells, [wall] * 4 + [0, 0]], np.int64)


@helper
def _is_frozen(cells: Numbers, homes: Numbers, boxes: Numbers, fixed: Numbers) -> bool:
    """Whether some box is off the goals, and walls and other stuck boxes hold it for good."""
    for box in boxes:
        fixed[box] = 1
    freed = True
    while freed:
        freed = False
        for box in boxes:
            for axis in range(2 * fixed[box]):
                a, b = cells[box, 2 * axis], cells[box, 2 * axis + 1]
                if not (fixed[a] or fixed[b]) and (cells[a, _IS_LIVE] or cells[b, _IS_LIVE]):
                    fixed[box], freed = 0, True
    frozen = False
    for box in boxes:
        frozen |= fixed[box] > homes[box]
        fixed[box] = 0
    return frozen


@helper
def _cheapest_matching(pushes: Numbers, boxes: Numbers, scratch: Numbers) -> int:
    """The fewest pushes of any matching of boxes to goals, by the Hungarian method.

    Boxes and goals count from 1. Goal 0 holds the box that is being added.
    """
    box_price, goal_price, box_at = scratch[0], scratch[1], scratch[2]
    came_from, slack, in_tree = scratch[3], scratch[4], scratch[5]
    count = len(boxes)
    for at in range(count + 1):
        box_price[at] = goal_price[at] = box_at[at] = 0
    for added in range(1, count + 1):
        box_at[0], goal = added, 0
        for at in range(count + 1):
            slack[at], in_tree[at] = NEVER, 0
        while box_at[goal]:
            in_tree[goal], box, least, nearest = 1, box_at[goal], NEVER, 0
            for at in range(1, count + 1):
                if not in_tree[at]:
                    cost = pushes[boxes[box - 1], at - 1] - box_price[box] - goal_price[at]
                    if cost < slack[at]:
                        slack[at], came_from[at] = cost, goal
                    if slack[at] < least:
                        least, nearest = slack[at], at
            for at in range(count + 1):
                box_price[box_at[at]] += least * in_tree[at]
                goal_price[at] -= least * in_tree[at]
                slack[at] -= least * (1 - in_tree[at])
            goal = nearest
        while goal:
            box_at[goal] = box_at[came_from[goal]]
            goal = came_from[goal]
    return -goal_price[0]  # type: ignore[no-any-return]


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:], i8[:, :], i8[:, :], i8[:]")
def _bound(
    states: Words,
    fields: Words,
    cells: Numbers,
    homes: Numbers,
    pushes: Numbers,
    scratch: Numbers,
    out: Numbers,
) -> None:
    boxes, fixed = scratch[6], scratch[7]
    fixed[len(cells) - 1] = 1  # the walls
    for i in range(len(states)):
        count = 0
        for cell in range(len(cells) - 1):
            boxes[count], field = cell, cells[cell, _FIELD]
            # Count the cell if it has a box. The product avoids a branch.
            count += (field > 0) * get_field(states, i, fields, field)
        out[i] = NEVER
        if not _is_frozen(cells, homes, boxes[:count], fixed):
            total = _cheapest_matching(pushes, boxes[:count], scratch)
            out[i] = total if total < _FAR else NEVER
