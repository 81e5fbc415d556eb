"""Decide how a job goes on after stored states were lost."""

import time

from plywave.scheduler.plan.checkpoint import Checkpoint

MAX_FRUITLESS_LOSSES = 12
_TRIES_FROM_A_CHECKPOINT = 2
_LONGEST_BACK_OFF_SECONDS = 10


class Recovery:
    def __init__(self, passes: int, states: int) -> None:
        self.losses = 0  # since the job last got farther than ever
        self.message: str | None = None  # for the user, until then
        self.afresh = False  # the next attempt starts over, instead of from the checkpoint
        self.has_doubts = False  # it takes none of the blobs that were made since the checkpoint
        self.not_before = 0.0
        self._farthest = (passes, states, -1)
        self._tries_from_here = 0

    def note_loss(self, cause: str, is_in_doubt: bool) -> bool:
        """Count a loss of states, and return False if the job should give up.

        A checkpoint that `is_in_doubt` is dropped.
        """
        self.losses, self.has_doubts = self.losses + 1, True
        self.afresh = is_in_doubt or self._tries_from_here >= _TRIES_FROM_A_CHECKPOINT
        self._tries_from_here += 1
        self.message = f"recomputing, since {cause}"
        if 3 < self.losses <= MAX_FRUITLESS_LOSSES:
            wait = min(2 ** (self.losses - 5), _LONGEST_BACK_OFF_SECONDS)
            self.not_before = time.monotonic() + wait
        return self.losses <= MAX_FRUITLESS_LOSSES

    def note_commit(self, checkpoint: Checkpoint) -> None:
        depth = -1  # of the pass that follows the search
        if checkpoint.counting:
            depth = checkpoint.counting.done
        elif checkpoint.measuring and checkpoint.goal_side:
            depth = len(checkpoint.goal_side.levels)
        self._tries_from_here = 0
        if (reached := (checkpoint.passes, checkpoint.states, depth)) > self._farthest:
            self._farthest, self.losses, self.message = reached, 0, None
