"""Rows without the bits that they all share. They sort in the same order, and much faster."""

import re
from typing import NamedTuple, Self

import numpy as np

from plywave.native.kernel import kernel
from plywave.store.rows import Rows


class Squeezed(NamedTuple):
    rows: Rows
    fields: Rows  # for each stretch of bits: its word and shift before and after, and its mask
    shared: Rows  # the bits that all rows share, as a whole row with zeros in the fields

    @classmethod
    def of(cls, rows: Rows) -> Self | None:
        """These rows, squeezed; or None if that would not leave fewer words."""
        varying = np.zeros(rows.shape[1], np.uint64)
        _find_varying(rows, varying)
        fields, used = [], 0
        for word, bits in enumerate(varying.tolist()):
            for stretch in re.finditer("1+", f"{bits:064b}"):
                left = len(stretch[0])
                while left:  # a stretch may have to go on in the next word
                    width = min(left, 64 - used % 64)
                    left, used = left - width, used + width
                    shift = 64 - stretch.end() + left
                    fields.append((word, shift, (used - 1) // 64, -used % 64, 2**width - 1))
        if not 0 < (words := -(-used // 64)) < rows.shape[1]:
            return None
        table, fewer = np.array(fields, np.uint64), np.empty((len(rows), words), np.uint64)
        _move_fields(rows, table, np.zeros(words, np.uint64), fewer)
        return cls(fewer, table, rows[0] & ~varying)

    def restore(self, rows: Rows) -> Rows:
        whole = np.empty((len(rows), len(self.shared)), np.uint64)
        _move_fields(rows, self.fields.take([2, 3, 0, 1, 4], axis=1), self.shared, whole)
        return whole


@kernel("u8[:, :], u8[:]")
def _find_varying(rows: Rows, varying: Rows) -> None:
    for i in range(len(rows)):
        for word in range(len(varying)):
            varying[word] |= rows[i, word] ^ rows[0, word]


@kernel("u8[:, :], u8[:, :], u8[:], u8[:, :]")
def _move_fields(rows: Rows, fields: Rows, blank: Rows, out: Rows) -> None:
    for i in range(len(rows)):
        row, moved = rows[i], out[i]
        for word in range(len(blank)):
            moved[word] = blank[word]
        for at in range(len(fields)):
            bits = row[fields[at, 0]] >> fields[at, 1] & fields[at, 4]
            moved[fields[at, 2]] |= bits << fields[at, 3]
