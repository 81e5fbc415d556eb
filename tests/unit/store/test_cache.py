"""A worker's copies of blobs."""

import pytest

from plywave.store.backends import cached
from plywave.store.backends.cached import BlobCache
from plywave.store.errors import LostDataError
from plywave.store.index import Slice
from plywave.worker.cluster.keys import Keys
from plywave.worker.cluster.servers import Stores

from support.harness import fake_redis

pytestmark = pytest.mark.quick

DATA = bytes(range(256)) * 1024
PIECE = Slice("blob", 5, 100_005)


@pytest.fixture
def stores(monkeypatch):
    monkeypatch.setattr(cached, "_SPARE_DISK", 0)
    stores = Stores([fake_redis()], Keys("plywave:"))
    stores.of("job").open(b"{}")
    return stores


def host(folder, stores):
    (cache := BlobCache(folder, stores.of)).tidy()
    return cache


def test_a_host_reads_what_it_made_or_has_read_from_its_disk_until_the_blob_is_gone(
    tmp_path, stores
):
    maker, reader = host(tmp_path / "maker", stores), host(tmp_path / "reader", stores)
    maker.store("job").publish("blob", DATA)
    assert reader.store("job").read([PIECE, PIECE]) == [DATA[5:100_005]] * 2
    stores.of("job").delete(["blob"])
    for cache in (maker, reader):
        assert cache.store("job").read([PIECE]) == [DATA[5:100_005]]
        cache.tidy()
        assert list(cache.folder.iterdir()) == []
        with pytest.raises(LostDataError):
            cache.store("job").read([PIECE])


def test_the_copy_is_that_of_the_write_that_won(tmp_path, stores):
    stores.of("job").publish("blob", DATA)
    store = host(tmp_path / "late", stores).store("job")
    assert store.publish("blob", DATA[::-1]) == DATA
    assert store.read([PIECE]) == [DATA[5:100_005]]


@pytest.mark.parametrize("fault", ["cut short", "removed", "no folder"])
def test_a_cache_that_fails_changes_nothing(tmp_path, stores, fault):
    (tmp_path / "file").touch()
    cache = host(tmp_path / ("file/cache" if fault == "no folder" else "cache"), stores)
    cache.store("job").publish("blob", DATA)
    if fault == "cut short":
        (cache.folder / "job" / "blob").write_bytes(DATA[:999])
    elif fault == "removed":
        cache.forget("job")
    assert cache.store("job").read([PIECE]) == [DATA[5:100_005]]
