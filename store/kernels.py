"""Compiled loops over sorted rows of 64-bit words.

Every kernel has an explicit signature: Numba silently turns a mix of uint64 and int64 into a
float. None calls into another file, because Numba's cache would miss a change there.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from plywave.store.codec import Rows

Numbers = NDArray[np.int64]


@njit(inline="always")
def _compare(left: Rows, i: int, right: Rows, j: int) -> int:
    for word in range(left.shape[1]):
        if left[i, word] != right[j, word]:
            return -1 if left[i, word] < right[j, word] else 1
    return 0


@njit("i8(u8[:, ::1])", nogil=True, cache=True)
def drop_repeats(rows: Rows) -> int:
    """Move the distinct rows to the front and count them."""
    kept = min(1, len(rows))
    if rows.shape[1] == 1:
        for i in range(1, len(rows)):
            fresh = rows[i, 0] != rows[i - 1, 0]
            rows[kept, 0] = rows[i, 0]
            kept += fresh
        return kept
    for i in range(1, len(rows)):
        if _compare(rows, i, rows, kept - 1):
            for word in range(rows.shape[1]):
                rows[kept, word] = rows[i, word]
            kept += 1
    return kept


@njit("i8(u8[:, ::1], u8[:, ::1])", nogil=True, cache=True)
def drop_members(rows: Rows, others: Rows) -> int:
    """Move the rows that are not among `others` to the front and count them."""
    i = j = kept = 0
    if rows.shape[1] == 1:
        # No branch on the data: which side is smaller cannot be predicted.
        while i < len(rows) and j < len(others):
            mine, theirs = rows[i, 0], others[j, 0]
            rows[kept, 0] = mine
            kept += mine < theirs
            i += mine <= theirs
            j += theirs <= mine
    while i < len(rows):
        order = _compare(rows, i, others, j) if j < len(others) else -1
        if order < 0:
            for word in range(rows.shape[1]):
                rows[kept, word] = rows[i, word]
            kept += 1
        i += order <= 0
        j += order >= 0
    return kept


@njit("void(u8[:, ::1], u8[:, ::1], i8[::1])", nogil=True, cache=True)
def search(rows: Rows, wanted: Rows, places: Numbers) -> None:
    """For each wanted row: its index, or ~i if it is absent and would go before row i."""
    for i in range(len(wanted)):
        low, high = 0, len(rows)
        while low < high:
            middle = (low + high) >> 1
            if _compare(rows, middle, wanted, i) < 0:
                low = middle + 1
            else:
                high = middle
        places[i] = low if low < len(rows) and _compare(rows, low, wanted, i) == 0 else ~low


@njit("void(u8[:, ::1], i8[::1], i8[::1], i8[::1], u8[:, ::1])", nogil=True, cache=True)
def add_counts(counts: Rows, picks: Numbers, ends: Numbers, used_by: Numbers, sums: Rows) -> None:
    """Add to sums[i] each row of `counts` that its picks name, once. Negative picks name none.

    Numbers are rows of 64-bit limbs, lowest first; `sums` has one limb more than `counts`.
    """
    limbs = counts.shape[1]
    start = 0
    for i in range(len(ends)):
        for at in range(start, ends[i]):
            pick = picks[at]
            if pick < 0 or used_by[pick] == i:
                continue
            used_by[pick] = i
            carry = np.uint64(0)
            for limb in range(limbs):
                partial = sums[i, limb] + counts[pick, limb]
                total = partial + carry
                carry = np.uint64((partial < counts[pick, limb]) | (total < partial))
                sums[i, limb] = total
            sums[i, limbs] += carry
        start = ends[i]
