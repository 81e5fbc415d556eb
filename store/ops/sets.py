"""Set operations on sorted, duplicate-free rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from plywave.store.index import EVERYTHING, KeyRange
from plywave.store.ops import kernels
from plywave.store.ops.squeezing import Squeezed
from plywave.store.rows import Numbers, Rows, state_of

# A binary search beats a walk along both sides once one side is this many times longer.
_LOPSIDED = 16
_FEW = 1024  # so few rows that a binary search stays in the fastest cache
_PASSES_A_SORT = 6  # a sort costs about as much as this many walks along the rows
_RECENT = 2**16  # states that `gather` remembers
_WINDOW = 2048  # the rows that are hashed at a time, so that their table stays in a fast cache
_ROWS_A_RUN = 32  # the least in a window, or finding its ends would take longer than hashing it
# Windows always end at these keys: so none spans all keys, and the last one reaches the greatest.
_ALWAYS_LAST = np.array([2**63, 2**64 - 1], np.uint64)


def sort_unique(rows: Rows) -> Rows:
    """The distinct rows, sorted. Overwrites `rows`."""
    if rows.shape[1] == 1:
        rows.reshape(-1).sort()
        return rows[: kernels.drop_repeats(rows)]
    if len(rows) > _FEW and (squeezed := Squeezed.of(rows)):
        return squeezed.restore(sort_unique(squeezed.rows))
    return _merge_sort(rows)


def _merge_sort(rows: Rows) -> Rows:
    """Merge neighbouring runs in pairs until one is left. Partly sorted rows take less time."""
    spare, ends = np.empty_like(rows), _run_ends(rows)
    while len(ends) > 1:
        kernels.merge_pairs(rows, ends, spare)
        rows, spare, ends = spare, rows, ends[: (len(ends) + 1) // 2]
    return rows[: ends[0]]


def _run_ends(rows: Rows, most: int = 0) -> Numbers:
    """Where each run in `rows` ends; with `most`, only that many of them."""
    ends = np.empty(most or len(rows) + 1, np.int64)
    return ends[: kernels.find_runs(rows, ends)]


def runs_in(rows: Rows) -> list[Rows]:
    """The longest runs that `rows` is made of, as views."""
    return np.split(rows, _run_ends(rows)[:-1])


def union_of_runs(rows: Rows) -> Rows:
    """Like `sort_unique`, for rows that are a few runs one after another."""
    return _merge_sort(rows) if len(_run_ends(rows, most=3)) <= 2 else sort_unique(rows)


def union_without(rows: Rows, others: Rows) -> Rows:
    """The sorted rows that are not among `others`. Each of the two is runs, one after another.

    Most rows are repeats, so rows of one word are hashed, a small range of keys at a time, and only
    what is left is sorted. Overwrites `rows`.
    """
    if rows.shape[1] > 1 or len(rows) <= _FEW or len(others) > _LOPSIDED * len(rows):
        return subtract_all(union_of_runs(rows), runs_in(others))
    own_ends, other_ends = _run_ends(rows), _run_ends(others)
    runs = len(own_ends) + len(other_ends)
    step = max(_WINDOW, _ROWS_A_RUN * runs)
    samples = [rows[::step, 0], others[::step, 0], _ALWAYS_LAST]
    lasts = np.unique(np.concatenate(samples))
    # A window has fewer than `step` rows of each run, and one sample.
    most = min(len(rows) + len(others), (step + 1) * runs)
    table = np.empty(kernels.SLOTS_A_ROW << most.bit_length(), np.uint64)
    own, other = (np.column_stack([np.r_[0, e[:-1]], e, e]) for e in (own_ends, other_ends))
    fresh = np.empty_like(rows)
    count = kernels.copy_unseen(rows[:, 0], others[:, 0], own, other, lasts, table, fresh[:, 0])
    return sort_unique(fresh[:count])


def gather(parts: Iterable[Rows], most: int, words: int) -> Rows:
    """Join arrays of states, about `most` in all. A repeat of a recent state may be left out."""
    rows, count = np.empty((most, words), np.uint64), 0
    recent = np.zeros(_RECENT, np.uint64)
    recent[0] = 1  # the state 0 hashes to entry 0, and must not look as if it had been met
    for part in parts:
        if count + len(part) > len(rows):  # `most` is only a guess for a plug-in
            rows = np.concatenate([rows[:count], np.empty((count + len(part), words), np.uint64)])
        if words == 1:
            count += kernels.copy_fresh(part.reshape(-1), recent, rows[count:].reshape(-1))
        else:
            rows[count : count + len(part)] = part
            count += len(part)
    return rows[:count]


def union(parts: Sequence[Rows]) -> Rows:
    """The union of the parts, as a new array. There must be at least one part."""
    return parts[0].copy() if len(parts) == 1 else sort_unique(np.concatenate(parts))


def subtract(rows: Rows, others: Rows) -> Rows:
    """The rows that are not among `others`. Overwrites `rows`."""
    if len(others) > _LOPSIDED * len(rows):
        return rows[find(others, rows, is_sorted=True) < 0]
    return rows[: kernels.drop_members(rows, others)]


def subtract_all(rows: Rows, parts: Sequence[Rows]) -> Rows:
    """The rows that are in none of the parts. Overwrites `rows`."""
    group: list[Rows] = []
    held = 0
    for index in reversed(range(len(parts))):  # the last parts are the likeliest to match
        group.append(parts[index])
        held += len(parts[index])
        # Each subtraction walks all of `rows`, so many short parts are joined to share one.
        if held >= len(rows) or index == 0:
            if len(group) > _PASSES_A_SORT:
                group = [union(group)]
            for others in group:
                rows = subtract(rows, others)
            group, held = [], 0
    return rows


def intersect(few: Rows, many: Rows) -> Rows:
    return few[find(many, few, is_sorted=True) >= 0]


def find(rows: Rows, wanted: Rows, is_sorted: bool = False) -> Numbers:
    """The index in `rows` of each wanted row, which need not be sorted; negative if absent."""
    places = np.empty(len(wanted), np.int64)
    if is_sorted or not _FEW < len(rows) < _LOPSIDED * len(wanted):
        kernels.search(rows, wanted, int(is_sorted), places)
    else:
        table = np.zeros(4 << len(rows).bit_length(), np.uint32)
        kernels.search_by_hash(rows, wanted, table, places)
    return places


def keep_within(rows: Rows, keys: KeyRange) -> Rows:
    """The rows within a range of keys. Overwrites `rows`, which need not be sorted."""
    if keys == EVERYTHING:
        return rows
    low, high = (state_of(key or b"").reshape(-1, rows.shape[1]) for key in (keys.low, keys.high))
    return rows[: kernels.keep_between(rows, low, high)]


def sum_counts(counts: Rows, picks: Numbers, states: Rows, ends: Numbers) -> Rows:
    """For each group of `picks`, the exact sum of the rows of `counts` that it names.

    A group stops before its entry in `ends`. Each pick comes with one of `states`, and within a
    group a row counts only once for each state that it is picked with.
    """
    sums = np.zeros((len(ends), counts.shape[1] + 1), np.uint64)
    used_by = np.full(len(counts), -1, np.int64)
    has_carried = kernels.add_counts(counts, picks, states, ends, used_by, sums)
    return sums if has_carried else sums[:, :-1].copy()


def without_zero_counts(states: Rows, counts: Rows) -> tuple[Rows, Rows]:
    """The states whose count is not 0, and their counts. Overwrites `counts`."""
    kept_states = np.empty_like(states)
    kept = kernels.drop_zero_counts(states, counts, kept_states)
    return kept_states[:kept].copy(), counts[:kept].copy()


class GrowingSet:
    """A set that takes many small additions. It is a few runs, each under half the one before."""

    def __init__(self) -> None:
        self.runs: list[Rows] = []

    def add(self, rows: Rows) -> None:
        while self.runs and len(self.runs[-1]) <= 2 * len(rows):
            rows = union([self.runs.pop(), rows])
        self.runs.append(rows)
