"""Count a set's components, and choose a board for each that is wanted, in a kernel."""

from typing import Any

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper
from plywave.puzzles.families.blocks.census.components import NO_SLOT, RANK, Rules, gather, survey
from plywave.puzzles.families.blocks.census.workspace import (
    BOARDS,
    BOTH_IMAGES,
    COMPONENTS,
    DEPTH,
    HARDEST,
    IMAGES,
    LEAST_IMAGE,
    LEFT,
    MAX_STATES,
    MIN_COST,
    MINIMAL,
    ONE_EACH,
    PIECE_SETS,
    POSITIONS,
    SINGLES_ARE_WALLS,
    SIZE,
    SLOT,
    TOP_COST,
    UNIQUE,
    Work,
)

_YES, _NO, _NO_ROOM = 1, 0, -1
_UNWANTED = NO_SLOT - 1
_COST_WORTH_A_WALK = 6  # below it, a search without a piece is quicker than seeing whether it moves
_HOLE, _WALL, _A, _X = b".xAX"
_SPREAD = -0x61C8864680B583EB  # 2^64 over the golden ratio


@helper
def take_set(rules: Rules, tables: Any, size: int, goals: int, work: Work) -> bool:
    """Add one set of pieces to the counts and the boards. False if that needs more room."""
    labels, depth, lost = survey(rules, tables, size, goals, work)
    if labels < 0:
        return False
    gather(work, labels)
    facts, wish, counts, wanted = work.labels, work.wish, work.counts, 0
    for label in range(2, labels):
        if work.parents[label] == label:
            is_in_range = wish[MIN_COST] <= facts[label, DEPTH] <= wish[TOP_COST]
            if is_in_range and facts[label, SIZE] <= wish[MAX_STATES]:
                wanted += 1
            else:
                facts[label, SLOT] = _UNWANTED
    if counts[BOARDS] + 2 * wanted > len(work.boards):
        return False
    if wanted and not _choose(rules, tables, goals, depth, wanted, work):
        return False
    for label in range(2, labels):
        if work.parents[label] == label:
            counts[COMPONENTS] += 1
            counts[HARDEST + facts[label, DEPTH]] += 1
    counts[PIECE_SETS] += 1
    counts[POSITIONS] += size
    counts[COMPONENTS] += lost
    return True


@helper
def _choose(rules: Rules, tables: Any, goals: int, depth: int, wanted: int, work: Work) -> bool:
    """Try the farthest positions of the `wanted` components. False if that needs more room."""
    facts, wish, drafts, found, spare = work.labels, work.wish, work.drafts, work.counts[BOARDS], 1
    if wish[UNIQUE] or (wish[MINIMAL] and depth > _COST_WORTH_A_WALK):
        for cost in range(depth):
            for at in range(work.levels[cost], work.levels[cost + 1] if cost else goals):
                work.distances[work.ranks[at]] = cost
    for cost in range(depth - 1, wish[MIN_COST] - 1, -1):
        for at in range(work.levels[cost], work.levels[cost + 1] if cost else goals):
            root = work.parents[work.marks[work.ranks[at]]]
            slot = np.int64(facts[root, SLOT])
            is_open = slot == NO_SLOT or (slot != _UNWANTED and wish[IMAGES] == LEAST_IMAGE)
            if facts[root, DEPTH] != cost or not is_open:
                continue
            if found == wish[LEFT]:
                wanted = 0
                break
            count = rules.pieces(tables, work.states[at], work.pieces[0])
            if wish[MINIMAL] and cost < 2 and count > 1:  # no piece can be in its way
                facts[root, SLOT], wanted = _UNWANTED, wanted - 1
                continue
            if slot != NO_SLOT and not _precedes(drafts[_drawn(count, work)], work.boards[slot]):
                continue
            verdict, spare = _passes(rules, tables, at, cost, count, spare, work)
            if verdict == _NO_ROOM or found == len(work.boards):
                return False
            if verdict == _NO:
                continue
            if slot == NO_SLOT:
                slot = found
                facts[root, SLOT] = slot if wish[LEFT] == ONE_EACH else NO_SLOT
                found += 2 if wish[IMAGES] == BOTH_IMAGES else 1
                wanted -= wish[IMAGES] != LEAST_IMAGE
            _keep(slot, drafts[_drawn(count, work)], cost, facts[root, SIZE], work)
            if wish[IMAGES] == BOTH_IMAGES:
                _keep(slot + 1, drafts[1], cost, facts[root, SIZE], work)
            if not wanted:
                break
        if not wanted:
            break
    work.counts[BOARDS] = found
    return True


@helper
def _passes(
    rules: Rules, tables: Any, at: int, cost: int, count: int, spare: int, work: Work
) -> tuple[int, int]:
    """Whether a position is unique and minimal, as wished; and which piece was last spare."""
    moved, wish = 0, work.wish
    if wish[UNIQUE] or (wish[MINIMAL] and cost >= _COST_WORTH_A_WALK):
        moved = _walk(rules, tables, at, cost, count, work)
    if moved < 0:
        return _NO, spare
    # A piece that a shortest solution moves is needed. One that was spare often still is.
    for turn in range(count - 1 if wish[MINIMAL] else 0):
        piece = (spare - 1 + turn) % (count - 1) + 1
        if not moved >> piece & 1:
            fewer = rules.without(tables, work.states[at], work.pieces[0, piece])
            verdict = _is_solved_within(rules, tables, fewer, cost - 1, work)
            if verdict != _YES:
                return verdict, piece
    return _YES, spare


@helper
def _walk(rules: Rules, tables: Any, at: int, cost: int, count: int, work: Work) -> int:
    """A bit for each piece that one shortest solution moves; -1 if it should be the only one."""
    state, rank, moved = work.states[at], np.int64(work.ranks[at]), 0
    for left in range(cost - 1, -1, -1):
        ways = 0
        for number in range(rules.expand(tables, state, rank, 0, work, 0)):
            if work.distances[work.next_ranks[number] & RANK] == left:
                state, rank, ways = work.next_states[number], work.next_ranks[number], ways + 1
        if ways > 1 and work.wish[UNIQUE]:
            return -1
        if work.wish[MINIMAL]:
            rules.pieces(tables, state, work.pieces[1])
            for piece in range(count):
                stays = False
                for other in range(count):
                    stays |= work.pieces[0, piece] == work.pieces[1, other]
                moved |= (not stays) << piece
    return moved


@helper
def _is_solved_within(rules: Rules, tables: Any, start: int, most: int, work: Work) -> int:
    """A breadth-first search. Most are tiny, so its hash set starts small."""
    queue, seen, slots = work.queue, work.seen, 256
    if rules.bound(tables, start) > most:
        return _NO
    for slot in range(slots):
        seen[slot] = -1
    queue[0], head, tail = start, 0, 1
    _add(seen, slots, start)
    for left in range(most - 1, -1, -1):
        stop = tail
        for at in range(head, stop):
            for number in range(rules.moves(tables, queue[at], work.next_states)):
                state = work.next_states[number]
                least = rules.bound(tables, state)
                if least == 0:
                    return _YES
                if least > left or not _add(seen, slots, state):
                    continue
                queue[tail], tail = state, tail + 1
                if 2 * tail == slots:
                    slots *= 4
                    if slots > len(seen):
                        return _NO_ROOM
                    for slot in range(slots):
                        seen[slot] = -1
                    for old in range(tail):
                        _add(seen, slots, queue[old])
        head = stop
    return _NO


@helper
def _add(seen: Any, slots: int, state: int) -> bool:
    """Add a state to the first `slots` of a hash set, and return whether it is new."""
    slot = hashed(state) & slots - 1
    while seen[slot] != state:
        if seen[slot] == -1:
            seen[slot] = state
            return True
        slot = slot + 1 & slots - 1
    return False


@helper
def hashed(state: int) -> int:
    return (state ^ state >> 29) * _SPREAD >> 32 & RANK


@helper
def _drawn(count: int, work: Work) -> int:
    """Draw the listed pieces into the drafts, and return which to keep first."""
    images = work.wish[IMAGES]
    for image in range(2 if images else 1):
        _draw(work.pieces[0], count, work.squares[image], work.drafts[image], work)
    is_mirrored = images == LEAST_IMAGE and _precedes(work.drafts[1], work.drafts[0])
    return 1 if is_mirrored else 0


@helper
def _draw(pieces: Any, count: int, squares: Any, board: Any, work: Work) -> None:
    """The first piece is A, and the others are lettered in reading order."""
    for square in range(len(board)):
        board[square] = 0
    letters = work.pieces[1]
    for piece in range(count):
        mask = pieces[piece]
        letters[piece + 1] = _WALL if work.wish[SINGLES_ARE_WALLS] and not mask & mask - 1 else 0
        while mask:
            board[squares[trailing_zeros(mask)]] = piece + 1
            mask &= mask - 1
    letters[0], letters[1], last = _HOLE, _A, _A
    for square in range(len(board)):
        if not letters[board[square]]:
            last += 2 if last + 1 == _X else 1  # an X could be taken for the red car
            letters[board[square]] = last
        board[square] = letters[board[square]]


@helper
def _precedes(one: Any, other: Any) -> bool:
    for square in range(len(one)):
        if one[square] != other[square]:
            return bool(one[square] < other[square])
    return False


@helper
def _keep(slot: Any, board: Any, cost: int, size: int, work: Work) -> None:
    for square in range(len(board)):
        work.boards[slot, square] = board[square]
    work.facts[slot, 0], work.facts[slot, 1] = cost, size
