"""Hold a whole table of distances against a plain model's."""

from collections import Counter

from plywave.formats import sources

from support import reference


def expected_distances(model):
    """By plywave's states. Its rules and the model make each move together, to pair them up."""
    puzzle, table = sources.load(model.toml()), reference.distances(model)
    pairs, keys = (
        [(puzzle.start, model.start)],
        {puzzle.encode(puzzle.start): model.key(model.start)},
    )
    for ours, theirs in pairs:
        for move in puzzle.moves(ours):
            if (state := puzzle.encode(move.position)) not in keys:
                pairs.append((move.position, after := model.play(theirs, move.name)[1]))
                keys[state] = model.key(after)
    assert set(keys.values()) == table.keys()
    return {state: table[key] for state, key in keys.items()}


def assert_table_matches(job, model):
    expected, puzzle = expected_distances(model), sources.load(model.toml())
    boards, counts = list(job.positions()), Counter(expected.values())
    assert {puzzle.encode(one.position): one.distance for one in boards} == expected
    assert len(boards) == len(expected)
    stats = job.stats()
    assert (stats.dead_ends, dict(stats.distances)) == (counts.pop(None, 0), counts)
    farthest = [state for state, far in expected.items() if far == max(counts, default=-1)]
    assert sorted(puzzle.encode(one.position) for one in job.hardest()) == sorted(farthest)
    for board in boards[:: 1 + len(boards) // 8]:
        assert job.hint(board).distance == board.distance
