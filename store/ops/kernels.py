"""Compiled loops over sorted rows of 64-bit words."""

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_length
from plywave.native.fields import copy_state
from plywave.native.kernel import helper, kernel
from plywave.store.rows import Numbers, Rows

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)
_BLOCK = 256
SLOTS_A_ROW = 4  # the least entries of a hash table for each state; collisions are slow


@helper
def _compare(left: Rows, i: int, right: Rows, j: int) -> int:
    for word in range(left.shape[1]):
        if left[i, word] != right[j, word]:
            return -1 if left[i, word] < right[j, word] else 1
    return 0


@kernel("u8[:, :]")
def drop_repeats(rows: Rows) -> int:
    """Move the distinct rows, of one word each, to the front and count them."""
    kept = min(1, len(rows))
    for i in range(1, len(rows)):
        fresh = rows[i, 0] != rows[i - 1, 0]
        rows[kept, 0] = rows[i, 0]
        kept += fresh
    return kept


@kernel("u8[:], u8[:], u8[:]")
def copy_fresh(states: Rows, recent: Rows, out: Rows) -> int:
    """Copy the states that the hash table `recent` does not hold to `out`, and count them.

    A hash only picks the entry. Whole states are compared, so no new state is ever left out.
    """
    shift, kept = np.uint64(65 - bit_length(len(recent))), np.uint64(0)
    for state in states:
        entry = state * _GOLDEN_RATIO >> shift
        out[kept] = state
        kept += np.uint64(recent[entry] != state)
        recent[entry] = state
    return np.int64(kept)  # type: ignore[return-value]


@helper
def _open_window(states: Rows, runs: Numbers, last: np.uint64) -> int:
    """Move the end of each run's window to just after the key `last`, and count their states.

    A row of `runs` has the start of the run's window, the window's end, and the run's end.
    """
    count = 0
    for run in runs:
        low, high = run[0], run[2]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if states[middle] <= last else (low, middle)
        run[1], count = low, count + low - run[0]
    return count


@helper
def _insert(table: Rows, state: np.uint64, shift: np.uint64, empty: np.uint64) -> bool:
    """Put a state into a hash table, and say whether it is new there."""
    entry = (state ^ state >> np.uint64(29)) * _GOLDEN_RATIO >> shift
    held = table[entry]
    # `min` makes one branch of two tests, since it is random which of them ends the loop.
    while min(held ^ state, held ^ empty):
        entry = entry + _ONE & np.uint64(len(table) - 1)
        held = table[entry]
    table[entry] = state
    return bool(held == empty)


@kernel("u8[:], u8[:], i8[:, :], i8[:, :], u8[:], u8[:], u8[:]")
def copy_unseen(
    states: Rows, seen: Rows, runs: Numbers, seen_runs: Numbers, lasts: Rows, room: Rows, out: Rows
) -> int:
    """Copy each state that is not in `seen` to `out`, once, and count them.

    It works through *windows*, which are ranges of keys small enough for a hash table in `room`.
    `lasts` has the last key of each. `runs` and `seen_runs` describe the runs in `states` and in
    `seen`, as `_open_window` takes them.
    """
    kept, empty = np.uint64(0), ~np.uint64(0)  # an empty entry holds a key from outside the window
    for last in lasts:
        count = _open_window(states, runs, last) + _open_window(seen, seen_runs, last)
        bits = bit_length(np.uint64(SLOTS_A_ROW * count + 1))
        table, shift = room[: 1 << bits], np.uint64(64 - bits)
        for entry in range(len(table)):
            table[entry] = empty
        for run in seen_runs:
            for state in seen[run[0] : run[1]]:
                _insert(table, state, shift, empty)
            run[0] = run[1]
        for run in runs:
            for state in states[run[0] : run[1]]:
                out[kept] = state
                kept += np.uint64(_insert(table, state, shift, empty))
            run[0] = run[1]
        empty = last
    return np.int64(kept)  # type: ignore[return-value]


@kernel("u8[:, :], u8[:, :], u8[:, :]")
def keep_between(rows: Rows, low: Rows, high: Rows) -> int:
    """Move the rows from `low` up to `high` to the front and count them. An empty bound is open."""
    kept = 0
    if rows.shape[1] == 1:
        first = low[0, 0] if len(low) else np.uint64(0)
        stop = high[0, 0] if len(high) else np.uint64(0)
        for i in range(len(rows)):
            rows[np.uint64(kept), 0] = word = rows[i, 0]
            kept += (word >= first) & ((word < stop) | (len(high) == 0))
        return kept
    for i in range(len(rows)):
        if len(low) and _compare(rows, i, low, 0) < 0:
            continue
        if not len(high) or _compare(rows, i, high, 0) < 0:
            copy_state(rows, i, rows, kept)
            kept += 1
    return kept


@kernel("u8[:, :], i8[:]")
def find_runs(rows: Rows, ends: Numbers) -> int:
    """Write where each run ends into `ends`, until that is full, and count the runs written."""
    count = 0
    for first in range(0, len(rows) - 1, _BLOCK):
        some, falls = rows[first : first + _BLOCK + 1], 0
        for i in range(len(some) - 1):  # a quick look, since most blocks lie within a run
            falls += some[i, 0] >= some[i + 1, 0]
        for i in range(len(some) - 1 if falls else 0):
            if _compare(some, i, some, i + 1) >= 0:
                ends[count] = first + i + 1
                count += 1
                if count == len(ends):
                    return count
    ends[count] = len(rows)
    return count + 1


@kernel("u8[:, :], i8[:], u8[:, :]")
def merge_pairs(rows: Rows, ends: Numbers, out: Rows) -> None:
    """Write the union of each pair of runs to `out`. The unions' ends replace half of `ends`."""
    i = made = 0
    for pair in range((len(ends) + 1) // 2):
        middle, stop = ends[2 * pair], ends[min(2 * pair + 1, len(ends) - 1)]
        j = middle
        while rows.shape[1] == 1 and i < middle and j < stop:
            left, right = rows[i, 0], rows[j, 0]
            out[made, 0] = min(left, right)
            made, i, j = made + 1, i + (left <= right), j + (right <= left)
        while i < middle or j < stop:
            order = 1 if i == middle else -1 if j == stop else _compare(rows, i, rows, j)
            copy_state(rows, i if order < 0 else j, out, made)
            made, i, j = made + 1, i + (order <= 0), j + (order >= 0)
        ends[pair], i = made, stop


@kernel("u8[:, :], u8[:, :]")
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
            copy_state(rows, i, rows, kept)
            kept += 1
        i += order <= 0
        j += order >= 0
    return kept


@kernel("u8[:, :], u8[:, :], i8, i8[:]")
def search(rows: Rows, wanted: Rows, is_sorted: int, places: Numbers) -> None:
    """Write each wanted row's index to `places`, or ~i if it is absent and belongs at i."""
    low = 0
    for i in range(len(wanted)):
        low, high, stride = low * is_sorted, len(rows), 4
        while is_sorted and low + stride < high:  # gallop on from the last row found
            if _compare(rows, low + stride, wanted, i) < 0:
                low, stride = low + stride, 2 * stride
            else:
                high = low + stride
        while low < high:
            middle = (low + high) >> 1
            if _compare(rows, middle, wanted, i) < 0:
                low = middle + 1
            else:
                high = middle
        places[i] = low if low < len(rows) and _compare(rows, low, wanted, i) == 0 else ~low


@helper
def _hash(rows: Rows, i: int) -> np.uint64:
    mixed = np.uint64(0)
    for word in range(rows.shape[1]):
        mixed ^= rows[i, word]
        mixed = (mixed ^ mixed >> np.uint64(29)) * _GOLDEN_RATIO
    return mixed


@kernel("u8[:, :], u8[:, :], u4[:], i8[:]")
def search_by_hash(rows: Rows, wanted: Rows, table: NDArray[np.uint32], places: Numbers) -> None:
    """Write each wanted row's index to `places`, or -1. `table` has a power of two of zeros."""
    shift, mask = np.uint64(65 - bit_length(len(table))), np.uint64(len(table) - 1)
    for i in range(len(rows)):
        entry = _hash(rows, i) >> shift
        while table[entry]:
            entry = entry + _ONE & mask
        table[entry] = i + 1
    for i in range(len(wanted)):  # a loop of its own, so that many reads are under way at once
        places[i] = table[_hash(wanted, i) >> shift]
    for i in range(len(wanted)):
        found, entry = places[i], _hash(wanted, i) >> shift
        while found and _compare(rows, found - 1, wanted, i):
            entry = entry + _ONE & mask
            found = table[entry]
        places[i] = found - 1


@kernel("u8[:, :], i8[:], u8[:, :], i8[:], i8[:], u8[:, :]")
def add_counts(
    counts: Rows, picks: Numbers, states: Rows, ends: Numbers, used_by: Numbers, sums: Rows
) -> int:
    """Add up rows of `counts` in groups, as `sets.sum_counts` describes, into `sums`.

    Group i is the `picks` that stop before `ends[i]`, and a negative pick names no row. `used_by`
    starts as -1 for each row. Numbers are rows of 64-bit limbs, lowest first, and `sums` has one
    limb more than `counts`. Returns 0 if no sum needs that limb.
    """
    limbs = counts.shape[1]
    start = carries = 0
    for i in range(len(ends)):
        for at in range(start, ends[i]):
            pick = picks[at]
            if pick < 0:
                continue
            earlier = start if used_by[pick] == i else at
            while picks[earlier] != pick or _compare(states, earlier, states, at):
                earlier += 1
            if earlier < at:
                continue
            used_by[pick] = i
            carry = np.uint64(0)
            for limb in range(limbs):
                partial = sums[i, limb] + counts[pick, limb]
                total = partial + carry
                carry = np.uint64((partial < counts[pick, limb]) | (total < partial))
                sums[i, limb] = total
            sums[i, limbs] += carry
        carries += sums[i, limbs] != 0
        start = ends[i]
    return carries


@kernel("u8[:, :], u8[:, :], u8[:, :]")
def drop_zero_counts(states: Rows, counts: Rows, out: Rows) -> int:
    """Move the counts that are not 0 to the front, and copy their states to `out`."""
    kept = 0
    for i in range(len(states)):
        bits = np.uint64(0)
        for limb in range(counts.shape[1]):
            bits |= counts[i, limb]
        copy_state(states, i, out, kept)
        copy_state(counts, i, counts, kept)
        kept += bits != 0
    return kept
