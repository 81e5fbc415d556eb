import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywave.store.backends.directory import DirectoryStore
from plywave.store.backends.redis_store import RedisStore
from plywave.store.codecs import deltas, planes
from plywave.store.codecs.bitmaps import BitmapPartition
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.counted import Counted
from plywave.store.codecs.pages import Format, frame
from plywave.store.codecs.slots import SlotPartition
from plywave.store.errors import LostDataError
from plywave.store.index import KeyRange, Slice, slices
from plywave.store.ops import sets
from plywave.store.ops.hash_set import HashSet
from plywave.store.rows import key_of

from support.harness import fake_redis

pytestmark = pytest.mark.quick

# Neighbours that a double cannot tell apart, and values that are negative as int64.
WORDS = st.sampled_from([0, 1, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1])
WORDS |= st.integers(0, 2**64 - 1)


@st.composite
def two_lists(draw):
    rows = st.lists(st.tuples(*[WORDS] * draw(st.integers(1, 3))), min_size=1, max_size=40)
    first = draw(rows)
    return first, draw(rows) + first[: draw(st.integers(0, 40))]


def array(rows):
    return np.array(rows, np.uint64)


def run(rows):
    return array(sorted(set(rows)))


def listed(rows):
    return list(map(tuple, rows.tolist()))


@given(two_lists(), st.integers(1, 50))
def test_pages_round_trip(lists, page_size):
    both = [*lists[0], *lists[1]]
    assert (
        listed(planes.decode_pages(b"".join(planes.encode_page(array(x)) for x in lists))) == both
    )
    pieces = [
        b"".join(deltas.encode_pages(array(rows), page_size, compress))
        for rows, compress in zip(lists, (False, True), strict=True)
    ]
    assert listed(deltas.decode_pages(pieces, len(both[0]))) == both


ROWS, SLOTS = 3, 24 * 2500
ALL_ROWS = np.arange(ROWS)


def bitmap():
    return BitmapPartition(ROWS, SLOTS)


def slot_list():
    return SlotPartition(ROWS, SLOTS, SLOTS)


def page_of(partition, places):
    return partition.page_of(*np.array(sorted(places)).reshape(-1, 2).T)


def standing_still(table):
    """A link with one move, which leaves each state where it is."""
    edges = np.array([[row, 0] for row in ALL_ROWS], np.uint32)
    return np.arange(ROWS + 1, dtype=np.uint32), edges, table[None], np.array([SLOTS], np.uint32)


PLACES = st.tuples(st.integers(0, ROWS - 1), st.integers(0, SLOTS - 1) | st.integers(0, 99))


@pytest.mark.parametrize(
    ("make", "table"),
    [(bitmap, 32 * np.arange(2560, dtype=np.uint32)), (slot_list, np.arange(SLOTS, dtype="u2"))],
    ids=["bitmap", "slots"],
)
@given(*[st.sets(PLACES, min_size=1)] * 2)
def test_partitions_add_and_remove_as_sets_do(make, table, first, second):
    partition = make()
    added, removed = (partition.read(page_of(partition, places)) for places in (first, second))
    assert set(zip(*partition.members(added, ALL_ROWS), strict=True)) == first
    held = partition.holds(added, *np.array(list(second)).T.copy())
    assert held.tolist() == [place in first for place in second]
    assert partition.add(added, standing_still(table)) == len(first)
    partition.remove(removed)
    states, page = partition.take(None)
    assert states == len(first - second)
    assert not states or page == page_of(partition, first - second)
    assert partition.take(None)[0] == 0


SQUARES = array([(n * n,) for n in range(50)])
SEVENS = [(1, slot) for slot in range(0, 900, 7)]


@pytest.mark.parametrize(
    ("make", "read"),
    [
        (lambda: planes.encode_page(SQUARES), planes.decode_pages),
        (lambda: next(deltas.encode_pages(SQUARES, 50)), lambda p: deltas.decode_pages([p], 1)),
        (lambda: page_of(bitmap(), SEVENS), bitmap().read),
        (lambda: page_of(slot_list(), SEVENS), slot_list().read),
    ],
    ids=["planes", "deltas", "bitmap", "slots"],
)
def test_any_damage_to_a_page_is_noticed(make, read):
    page = make()
    for at in range(len(page)):
        for damaged in (page[:at], page[:at] + bytes([page[at] ^ 0x10]) + page[at + 1 :]):
            with pytest.raises(LostDataError):
                read(damaged)


def test_a_whole_page_of_another_shape_is_not_read_past_its_end():
    with pytest.raises(LostDataError, match="wrong shape"):
        deltas.decode_pages([frame(Format.DELTAS, 10**6, 1, bytes(100))], 1)
    for partition in (bitmap(), slot_list()):
        for rows, entries in [
            ([0], b"\xff" * 200),
            ([0], bytes(8) + b"\xff" * 5000),
            ([0], b"short"),
            ([ROWS], bytes(100)),
        ]:
            head = np.array([1, *rows, 0, 2], np.uint32).tobytes()
            page = frame(partition.page_format, 1, 0, b"\0", head, entries)
            with pytest.raises(LostDataError, match="wrong shape"):
                partition.add(partition.read(page), standing_still(np.zeros(2560, np.uint32)))


@given(two_lists())
def test_set_operations_match_python_sets(lists):
    first, second = lists
    assert listed(sets.sort_unique(array(first))) == sorted(set(first))
    assert listed(sets.union([run(first), run(second)])) == sorted({*first, *second})
    assert listed(sets.subtract(run(first), run(second))) == sorted(set(first) - set(second))
    assert listed(sets.subtract(run(second), run(first))) == sorted(set(second) - set(first))
    joined = np.concatenate([run(first), run(second)])
    assert listed(np.concatenate(sets.runs_in(joined))) == listed(joined)
    assert all(listed(part) == sorted(set(listed(part))) for part in sets.runs_in(joined))
    assert listed(sets.union_of_runs(joined)) == sorted({*first, *second})
    gathered = sets.gather([array(first), array(second)], 120, len(first[0]))
    assert set(listed(gathered)) == {*first, *second}
    one_by_one = [run([row]) for row in second]
    assert listed(sets.subtract_all(run(first), one_by_one)) == sorted(set(first) - set(second))
    assert listed(sets.intersect(run(first), run(second))) == sorted(set(first) & set(second))


@given(st.lists(st.integers(0, 2**192 - 1) | st.just(2**192 - 1), min_size=1, max_size=8))
def test_counts_add_exactly_and_a_repeated_successor_counts_once(numbers):
    counts = array(
        [[number >> shift & (2**64 - 1) for shift in (0, 64, 128)] for number in numbers]
    )
    picks = np.array([*range(len(numbers)), -1, 0, 0], np.int64)
    ends = np.array([len(picks) - 1] * 2 + [len(picks)], np.int64)
    sums = sets.sum_counts(counts, picks, array([[max(0, pick)] for pick in picks]), ends)
    counted = Counted(array([[0], [1], [2]]), sums)
    assert [counted.count_of([n]) for n in range(4)] == [sum(numbers), 0, numbers[0], 0]


@pytest.fixture(params=["directory", "redis"])
def store(request, tmp_path):
    if request.param == "directory":
        store = DirectoryStore(tmp_path / "states")
    else:
        store = RedisStore(fake_redis(), "job:")
    store.open(b"about")
    return store


@given(lists=two_lists(), page_size=st.integers(1, 5), name=st.uuids())
def test_a_key_range_reads_exactly_its_states(store, lists, page_size, name):
    states, bounds = lists
    low, high = min(bounds[0], bounds[-1]), max(bounds[0], bounds[-1])
    store.delete([name.hex])
    blob = BlobWriter(name.hex, len(low), page_size)
    index = blob.add(run(states))
    store.publish(name.hex, blob.finish(b"trailer"))
    keys = KeyRange(key_of(array(low)), key_of(array(high)))
    rows = deltas.decode_pages(store.read(slices([index], keys)), len(low))
    assert listed(sets.keep_within(rows, keys)) == sorted({s for s in states if low <= s < high})


def test_the_first_write_wins(store):
    assert store.published("blob") is None
    assert store.publish("blob", b"first") == b"first"
    assert store.publish("blob", b"other") == store.published("blob") == b"first"
    assert store.contents() == {"blob": 5}


def test_absent_or_short_data_is_never_read_as_empty(store):
    store.publish("short", b"abc")
    for piece in (Slice("absent", 0, 10), Slice("short", 1, 10)):
        with pytest.raises(LostDataError):
            store.read([piece])


def test_a_destroyed_store_takes_no_late_write(store):
    store.publish("early", b"x")
    store.destroy()
    with pytest.raises(LostDataError):
        store.publish("late", b"x")
    for blob in ("early", "late"):
        with pytest.raises(LostDataError):
            store.read([Slice(blob, 0, 1)])


def test_the_seen_set_keeps_zero_bytes_and_notices_a_wrong_size():
    store = RedisStore(fake_redis(), "job:")
    store.open(b"about")
    store.seen_set("seen").add(array([(0, 0), (1, 0)]))
    asked = array([(0, 0), (0, 1), (1, 0), (256, 0)])
    assert listed(store.seen_set("seen").unseen(asked, 2)) == [(0, 1), (256, 0)]
    for size in (1, 3):
        with pytest.raises(LostDataError, match=f"2 states instead of {size}"):
            store.seen_set("seen").unseen(asked, size)


@pytest.mark.parametrize("words", [1, 2])
def test_many_rows_are_found_in_any_order(words):
    random = np.random.default_rng(1)
    rows = np.unique(random.integers(0, 2**64, (3000, words), np.uint64), axis=0)
    wanted = random.permutation(np.concatenate([rows[::2], rows[::3] ^ np.uint64(1)]))
    places = {row: place for place, row in enumerate(listed(rows))}
    found = sets.find(rows, wanted).clip(-1).tolist()
    assert found == [places.get(row, -1) for row in listed(wanted)]


@pytest.mark.parametrize("seed", range(12))
def test_runs_are_joined_without_what_was_seen_window_by_window(seed):
    random = np.random.default_rng(seed)
    edges = array([0, 1, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 2, 2**64 - 1])
    keys = np.concatenate(
        [edges, random.integers(2 ** [14, 63, 64][seed % 3], size=9000, dtype=np.uint64)]
    )

    def runs(count):
        chosen = (keys[random.random(len(keys)) < random.random() ** 2] for _ in range(count))
        return np.concatenate([keys[:0], *map(np.unique, chosen)]).reshape(-1, 1)

    rows, others = runs(random.choice([3, 90])), runs(random.choice([0, 1, 4]))
    expected = sorted(set(listed(rows)) - set(listed(others)))
    assert listed(sets.union_without(rows, others)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_wide_rows_that_differ_in_few_bits_sort_as_any_others(seed):
    random, shape = np.random.default_rng(seed), (3000, 2 + seed % 4)

    def words(*size):
        return random.integers(2**64, size=size, dtype=np.uint64)

    masks = (
        words(shape[1]) & words(shape[1]) if seed % 2 else array([2**64 - 2] + [7] * (shape[1] - 1))
    )
    rows = (words(*shape) & masks ^ words(shape[1]))[random.integers(2000, size=3000)]
    expected = sorted(set(listed(rows)))
    assert listed(sets.sort_unique(rows)) == expected


@pytest.mark.parametrize("size", [1, 12, 700, 3000])
def test_a_full_hash_set_holds_exactly_what_was_added(size):
    states = HashSet(size)
    random = np.random.default_rng(size)
    keys = random.permutation(
        np.unique(random.integers(2**64, size=2 * states.capacity, dtype=np.uint64))
    )
    keys[size % 2 * states.capacity] = 0  # on either side
    held, others = np.split(keys.reshape(-1, 1), [states.capacity])
    for part in np.array_split(held, 3):
        states.add(part)
    assert listed(states.absent(np.concatenate([others, held, others]))) == 2 * listed(others)
