"""States as arrays with a row of 64-bit words each, and as keys that sort in the same order."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.uint64]
Numbers = NDArray[np.int64]
Bytes = NDArray[np.uint8]


def key_of(state: Rows) -> bytes:
    return state.astype(">u8").tobytes()


def state_of(key: bytes) -> Rows:
    return np.frombuffer(key, ">u8").astype(np.uint64)
