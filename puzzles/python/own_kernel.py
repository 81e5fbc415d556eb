"""The batch functions that a plug-in has written itself, `expand` and `are_goals`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.kernels import Words
from plywave.puzzles.model.rules import Successors
from plywave.puzzles.python.code import MAX_COST
from plywave.puzzles.python.plain_kernel import PlainKernel


class OwnKernel(PlainKernel):
    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        code = self.rules.code
        if not code.has("are_goals") or not len(states):
            return super().is_goal(states)
        found = np.asarray(code.call("are_goals", _codes(states)), np.bool_)
        if found.shape != (len(states),):
            raise code.error("are_goals must return one truth value for each code")
        return found

    def expand(self, states: Words) -> Successors:
        code, weighted = self.rules.code, self.rules.weighted
        if not code.has("expand") or not len(states):
            return super().expand(states)
        result = code.call("expand", _codes(states))
        try:
            found, parents, *costs = map(np.asarray, result)
            counts = np.bincount(parents, minlength=len(states))
            found = found.reshape(len(parents), self.rules.words)
            fits = found.dtype == np.uint64 and len(counts) == len(states)
            fits &= len(costs) == weighted and all(
                c.dtype.kind in "iu"
                and c.shape == parents.shape
                and np.all((c > 0) & (c <= MAX_COST))
                for c in costs
            )
        except (TypeError, ValueError):
            fits = False
        if not fits:
            wanted = "the successors' codes as uint64, the index of each one's parent"
            raise code.error(f"expand must return {wanted}{', and their costs' * weighted}")
        order: Any = slice(None)
        if np.any(parents[1:] < parents[:-1]):
            order = np.argsort(parents, kind="stable")
        prices = costs[0][order].astype(np.int64) if costs else None
        return Successors(np.array(found[order], order="C"), counts.cumsum(), prices)


def _codes(states: Words) -> Words:
    """A copy of the states as the plug-in's codes, since its functions may change the array."""
    return (states[:, 0] if states.shape[1] == 1 else states).copy()
