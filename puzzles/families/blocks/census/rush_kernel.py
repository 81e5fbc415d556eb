"""The kernel of a Rush Hour census. It tries every filling of the columns with one of the rows.

A position's *pattern* is the placing of all its rows. Given that, each column's cars stand without
regard to the other columns. So the positions of a pattern are a product, and a position's rank is a
sum with one term for each column. Nothing is hashed, and no list of positions is made beforehand.

A state has its pattern in the upper half, and four bits for each column's placing in the lower.
"""

from typing import Any, NamedTuple

import numpy as np

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.blocks.census.choice import take_set
from plywave.puzzles.families.blocks.census.components import Rules
from plywave.puzzles.families.blocks.census.lines import Lines
from plywave.puzzles.families.blocks.census.workspace import POSITIONS, WORK, Work

_POSITIONS_A_CALL = 2**22
_i: Any = np.int64  # Numba would make a float of an unsigned number and a signed one
_u = np.uint64  # an unsigned index spares Numba's test for a negative one


class Tables(NamedTuple):
    """What a kernel knows of the present set of pieces.

    Lines are numbered with the rows first. Rows and columns each have a word with a *bit* for every
    placing of their lines.
    """

    width: int
    height: int
    lines: Lines
    fillings: Any  # by line
    firsts: Any  # by line: its first placing; then the same for a set with a piece less
    first_bits: Any  # by line
    owners: Any  # the line of each bit; first the rows', then the columns'
    strides: Any  # by row: what its next placing adds to a pattern
    patterns: Any  # each one's squares, a byte a column; and its placings, four bits a row
    terms: Any  # by pattern and column bit: what that placing adds to a rank
    alive: Any  # by the number of columns filled: the patterns that leave room for those
    bases: Any  # the first rank of each pattern that has any
    numbers: Any  # the lengths of the lists in `alive`
    chosen: Any  # the column bits of the position at hand


@kernel(
    "i8, i8, i8, u4[:], u2[:, :], u2[:, :], i8[:], u1[:, :], u4[:, :, :], "
    "i8[:], u4[:, :], u1[:], u1[:, :], i8[:], i8[:, :], u4[:, :], u4[:, :], i8[:], i8[:], u1[:], "
    + WORK
)
def take_rows(width: int, first_filling: int, last_filling: int, *arrays: Any) -> int:
    """Go through the columns' fillings, from those in `fillings` on. Returns 1 after the last."""
    height = len(arrays[6]) - width
    tables = Tables(width, height, Lines(*arrays[:6]), *arrays[6:17])
    work, fillings, column = Work(*arrays[17:]), tables.fillings, 0
    _list_patterns(tables)
    while True:
        while column < width and _narrow_down(tables, column):
            column += 1
        if column == width:
            size, goals = _lay_out(tables)
            rules = Rules(_expand, _unrank, _pieces, _without, _moves, _bound)
            if not take_set(rules, tables, size, goals, work):
                return 0
            column -= 1
        while fillings[height + column] == last_filling:
            fillings[height + column] = first_filling
            column -= 1
            if column < 0:
                return 1
        fillings[height + column] += 1
        if work.counts[POSITIONS] > _POSITIONS_A_CALL:
            return 0


@helper
def _list_patterns(tables: Tables) -> None:
    """The red car's row counts most, so that the goals come last."""
    patterns, height, count = tables.patterns, tables.height, 1
    patterns[0, 0] = patterns[0, 1] = 0
    _number_bits(tables, 0, height)
    for turn in range(height):
        row = ((height + 1) // 2 + turn) % height
        tables.strides[row], places = count, _places(tables, row)
        for place in range(places - 1, -1, -1):
            squares = tables.lines.crossing[tables.firsts[0, row] + place] << row
            for old in range(count):
                patterns[place * count + old, 0] = patterns[old, 0] | squares
                patterns[place * count + old, 1] = patterns[old, 1] | place << 4 * row
        count *= places
    for pattern in range(count):
        tables.alive[0, pattern] = pattern
    tables.numbers[0] = count


@helper
def _places(tables: Tables, line: int) -> Any:
    first, filling = tables.lines.first, tables.fillings[line]
    return _i(first[filling + 1]) - _i(first[filling])


@helper
def _number_bits(tables: Tables, first_line: int, count: int) -> None:
    bit = 0
    for line in range(first_line, first_line + count):
        tables.firsts[0, line] = tables.lines.first[tables.fillings[line]]
        tables.first_bits[line] = bit
        for _ in range(_places(tables, line)):
            tables.owners[1 if first_line else 0, bit] = line - first_line
            bit += 1


@helper
def _free_places(tables: Tables, pattern: Any, column: Any) -> Any:
    blocked = tables.patterns[_u(pattern), 0] >> 8 * column & 255
    return _i(tables.lines.fits[_u(tables.fillings[_u(tables.height + column)]), blocked])


@helper
def _narrow_down(tables: Tables, column: int) -> bool:
    """Keep the patterns that leave room for this column's cars, and say whether there are any."""
    before, after, count = tables.alive[column], tables.alive[column + 1], 0
    for at in range(tables.numbers[column]):
        after[_u(count)] = pattern = before[at]
        count += _free_places(tables, pattern, column) != 0
    tables.numbers[column + 1] = count
    return count > 0


@helper
def _lay_out(tables: Tables) -> tuple[int, int]:
    """Fill in the terms of the ranks. Returns the number of positions, and of goals."""
    width, height, size, others = tables.width, tables.height, 0, 0
    _number_bits(tables, height, width)
    first_goal = tables.numbers[0] - tables.strides[(height - 1) // 2]
    for at in range(tables.numbers[width]):
        pattern = tables.alive[width, at]
        tables.bases[at], terms, stride = size, tables.terms[pattern], 1
        for column in range(width):
            free, term = _free_places(tables, pattern, column), 0 if column else size
            bit = _i(tables.first_bits[height + column])
            for place in range(_places(tables, height + column)):
                terms[bit + place] = term
                term += stride * (free >> place & 1)
            stride *= bit_count(free)
        size += stride
        others = size if pattern < first_goal else others
    return size, size - others


@helper
def _unrank(tables: Tables, rank: int) -> Any:
    low, high = 0, tables.numbers[tables.width]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if tables.bases[middle] <= rank else (low, middle)
    pattern, rest = _i(tables.alive[tables.width, low]), rank - tables.bases[low]
    state = pattern << 32
    for column in range(tables.width):
        free = _free_places(tables, pattern, column)
        rest, skipped = divmod(rest, bit_count(free))
        for _ in range(skipped):
            free &= free - 1
        state |= trailing_zeros(free) << 4 * column
    return state


@helper
def _expand(tables: Tables, state: Any, rank: int, tag: int, work: Work, at: int) -> int:
    width, height, lines = _u(tables.width), _u(tables.height), tables.lines
    firsts, first_bits, chosen = tables.firsts[0], tables.first_bits, tables.chosen
    pattern = _u(state >> 32)
    blocked, row_places = tables.patterns[pattern, 0], tables.patterns[pattern, 1]
    # All moves are gathered as bits first, since a loop for each line would be mispredicted.
    crossing = column_moves = row_moves = 0
    for column in range(width):
        place, bit = state >> 4 * _i(column) & 15, _i(first_bits[height + column])
        placing = _i(firsts[height + column]) + place
        chosen[column] = bit + place
        crossing |= lines.crossing[placing] << column
        column_moves |= _i(lines.moves[placing, blocked & 255]) << bit
        blocked >>= 8
    for row in range(height):
        placing = _i(firsts[row]) + (row_places >> 4 * _i(row) & 15)
        row_moves |= _i(lines.moves[placing, crossing & 255]) << first_bits[row]
        crossing >>= 8
    terms = tables.terms[pattern]
    while column_moves:
        bit = trailing_zeros(column_moves)
        column = tables.owners[1, bit]
        old = _i(chosen[column])
        work.next_states[_u(at)] = state + (bit - old << 4 * _i(column))
        work.next_ranks[_u(at)] = tag + rank + _i(terms[bit]) - _i(terms[old])
        column_moves, at = column_moves & column_moves - 1, at + 1
    while row_moves:
        bit = trailing_zeros(row_moves)
        row = tables.owners[0, bit]
        by = bit - _i(first_bits[row]) - (row_places >> 4 * _i(row) & 15)
        moved = state + (by * tables.strides[row] << 32)
        terms, total = tables.terms[_u(moved >> 32)], tag
        for column in range(8):  # a fixed length is unrolled
            if column < tables.width:
                total += _i(terms[chosen[column]])
        work.next_states[_u(at)], work.next_ranks[_u(at)] = moved, total
        row_moves, at = row_moves & row_moves - 1, at + 1
    return at


@helper
def _plain(tables: Tables, state: Any) -> Any:
    """The state with four bits for every line, and so no pattern."""
    return tables.patterns[state >> 32, 1] | (state & 2**32 - 1) << 4 * tables.height


@helper
def _squares(tables: Tables, line: int, mask: Any) -> Any:
    """A piece of a line as a mask of the board, with a byte for each row."""
    if line < tables.height:
        return _i(mask) << 8 * line
    squares = (_i(mask) & 127) * 0x2040810204081 | _i(mask) >> 7 << 56
    return (squares & 0x0101010101010101) << line - tables.height


@helper
def _pieces(tables: Tables, state: Any, masks: Any) -> int:
    plain, count = _plain(tables, state), 1
    for line in range(tables.height + tables.width):
        own, piece = tables.lines.pieces[tables.firsts[0, line] + (plain >> 4 * line & 15)], 0
        while own[piece]:
            masks[count] = _squares(tables, line, own[piece])
            count, piece = count + 1, piece + 1
        if line == (tables.height - 1) // 2:  # the red car is the last of its row
            count -= 1
            masks[0] = masks[count]
    return count


@helper
def _without(tables: Tables, state: Any, mask: Any) -> Any:
    plain, corner = _plain(tables, state), trailing_zeros(mask)
    for line in range(tables.height + tables.width):
        tables.firsts[1, line] = tables.firsts[0, line]
    line = tables.height + corner % 8 if mask >> corner & 256 else corner // 8
    place, piece = plain >> 4 * line & 15, 0
    placing = tables.firsts[0, line] + place
    while _squares(tables, line, tables.lines.pieces[placing, piece]) != mask:
        piece += 1
    tables.firsts[1, line] = tables.lines.first[tables.lines.without[placing, piece, 0]]
    return plain + (_i(tables.lines.without[placing, piece, 1]) - place << 4 * line)


@helper
def _placing(tables: Tables, plain: Any, line: int) -> Any:
    return _i(tables.firsts[1, _u(line)]) + (plain >> 4 * line & 15)


@helper
def _crossing(tables: Tables, plain: Any, first_line: int, count: int) -> Any:
    squares = 0
    for at in range(count):
        squares |= tables.lines.crossing[_placing(tables, plain, first_line + at)] << at
    return squares


@helper
def _moves(tables: Tables, plain: Any, successors: Any) -> int:
    width, height, count = tables.width, tables.height, 0
    blocked = _crossing(tables, plain, height, width)
    for line in range(height + width):
        if line == height:
            blocked = _crossing(tables, plain, 0, height)
        places = _i(tables.lines.moves[_placing(tables, plain, line), blocked & 255])
        blocked >>= 8
        while places:
            successors[count] = plain & ~(15 << 4 * line) | trailing_zeros(places) << 4 * line
            places, count = places & places - 1, count + 1
    return count


@helper
def _bound(tables: Tables, plain: Any) -> Any:
    """The red car must move, and so must each car between it and the exit."""
    row = (tables.height - 1) // 2
    own = _i(tables.lines.crossing[_placing(tables, plain, row)])
    if own >> 8 * (tables.width - 1):
        return 0
    least = 1
    for column in range(tables.width - 1, -1, -1):
        if own >> 8 * column:
            break
        squares = tables.lines.crossing[_placing(tables, plain, tables.height + column)]
        least += squares >> 8 * row & 1
    return least
