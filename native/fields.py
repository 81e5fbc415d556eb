"""Kernel helpers for packed states. `fields` has a row of (word, shift, mask) for each field."""

from typing import Any

import numpy as np

from plywave.native.kernel import helper


@helper
def get_field(states: Any, row: int, fields: Any, field: Any) -> Any:
    return np.int64(states[row, fields[field, 0]] >> fields[field, 1] & fields[field, 2])


@helper
def set_field(states: Any, row: int, fields: Any, field: int, value: int) -> None:
    word, shift = fields[field, 0], fields[field, 1]
    states[row, word] = states[row, word] & ~(fields[field, 2] << shift) | np.uint64(value) << shift


@helper
def copy_state(states: Any, row: int, out: Any, to: int) -> None:
    for word in range(states.shape[1]):
        out[to, word] = states[row, word]
