"""The bound of a permutation puzzle: the highest entry of its pattern database, in any view."""

from functools import cached_property, reduce

import numpy as np

from plywave.puzzles.families.permutation.bound.building import pattern_database
from plywave.puzzles.families.permutation.bound.descent import TurnDescent, Turning, turning
from plywave.puzzles.families.permutation.bound.mechanics import Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.table import Table
from plywave.puzzles.model.bounds import Allowance, Bound, Descent
from plywave.puzzles.model.kernels import Numbers, Words, unpack_columns
from plywave.puzzles.model.packing import Packing


class ProjectionBound(Bound):
    def __init__(self, mechanics: Mechanics, packing: Packing, allowance: Allowance) -> None:
        self._mechanics, self._packing = mechanics, packing
        self._database = pattern_database(mechanics, allowance)
        self._table = Table(self._database)

    def __call__(self, states: Words) -> Numbers:
        pieces = np.stack(list(unpack_columns(self._packing, states))).T
        keys = (keys_of(weights, pieces) for weights in self._database.guide["weights"])
        bounds: Numbers = reduce(np.maximum, map(self._table.distances, keys))
        return bounds

    def descent(self) -> Descent:
        return TurnDescent(self._packing, self._table, self._database.guide, self._turning)

    @cached_property
    def _turning(self) -> Turning:
        return turning(self._mechanics, self._database.guide["weights"])
