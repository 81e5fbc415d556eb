"""A checksum of what a plug-in does near its start. It shows a change whatever the cause is."""

import hashlib
from itertools import islice
from typing import NamedTuple

from plywave.puzzles.python.code import PluginCode
from plywave.puzzles.python.forms import MAX_STATE_BYTES, form_of

MOST_STATES = 64


class Behaviour(NamedTuple):
    states: int
    checksum: str


def behaviour_of(code: PluginCode, count: int) -> Behaviour:
    """The checksum of the moves and goals of a plug-in's first `count` states.

    The moves are sorted, since a set's order differs between processes.
    """
    form, checksum = form_of(code), hashlib.sha256()
    start = form.plain(code.names["start"])
    queue = [(form.bytes_of(start), start)]
    seen = {queue[0][0]}
    for data, state in islice(queue, count):
        moves = code.moves(state) if len(data) <= MAX_STATE_BYTES // 2 else []
        onward = {
            (form.bytes_of(after := form.plain(move[1])), tuple(map(int, move[2:]))): after
            for move in moves
        }
        checksum.update(repr((data, bool(code.call("is_goal", state)), sorted(onward))).encode())
        for key in sorted(onward):
            if key[0] not in seen:
                seen.add(key[0])
                queue.append((key[0], onward[key]))
    return Behaviour(count, checksum.hexdigest()[:16])
