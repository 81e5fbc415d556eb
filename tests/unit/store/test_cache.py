"""A worker's copies of blobs."""

import pytest

import plywave
from plywave.store.backends import cached
from plywave.store.backends.archive import open_archive
from plywave.store.backends.cached import BlobCache, service_folder
from plywave.store.backends.directory import DirectoryStore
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


def test_a_stray_file_or_folder_stops_no_tidying(tmp_path, stores):
    cache = host(tmp_path / "cache", stores)
    cache.store("job").publish("blob", DATA)
    (cache.folder / ".DS_Store").touch()
    for name in "az":
        (cache.folder / "job" / name).mkdir()
    stores.of("job").destroy()
    assert host(cache.folder, stores).has_room
    assert sorted(path.name for path in cache.folder.rglob("*")) == [".DS_Store", "a", "job", "z"]


def test_a_services_folder_lasts_while_it_has_a_worker(tmp_path, stores):
    root = tmp_path / "caches"
    first, second = (host(service_folder(root, "one"), stores) for _ in range(2))
    first.store("job").publish("blob", DATA)
    (left_by_a_crash := service_folder(root, "old address") / "job").mkdir(parents=True)
    (left_by_a_crash / "blob").write_bytes(DATA)
    other = host(service_folder(root, "another"), stores)
    assert set(root.iterdir()) == {first.folder, other.folder}
    first.close()
    other.close()
    assert list(root.glob("*/*/*")) == [second.folder / "job" / "blob"]
    second.close()
    second.tidy()
    assert list(root.iterdir()) == []


def test_gc_frees_every_copy_and_the_workers_go_on(tmp_path, stores, monkeypatch):
    monkeypatch.setenv("PLYWAVE_WORKER_CACHE", str(root := tmp_path / "caches"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    cache = host(service_folder(root, "alive"), stores)
    cache.store("job").publish("blob", DATA)
    (left := service_folder(root, "gone") / "job").mkdir(parents=True)
    (left / "blob").write_bytes(DATA)
    assert (plywave.gc().files, list(root.rglob("*"))) == (2 * len(DATA), [cache.folder])
    assert cache.store("job").read([PIECE]) == [DATA[5:100_005]]


def test_the_archive_is_seldom_listed(tmp_path, stores, monkeypatch):
    stores = Stores(stores.clients, stores.keys, open_archive(str(tmp_path / "archive")))
    (job := stores.of("job")).open(b"{}")
    cache, listings, contents = host(tmp_path / "cache", stores), [], DirectoryStore.contents

    def counted(store):
        listings.extend(["archive"] * ((tmp_path / "archive") in store._path.parents))
        return contents(store)

    def copies_after_tidying():
        cache.tidy()
        return sorted(path.name for path in cache.folder.glob("job/*")), len(listings)

    monkeypatch.setattr(DirectoryStore, "contents", counted)
    for name in ("freed", "retired"):
        cache.store("job").publish(name, DATA, lasting=True)
    job.retire(["retired"])
    job.delete(["freed"])
    assert copies_after_tidying() == copies_after_tidying() == (["freed", "retired"], 0)
    monkeypatch.setattr(cached, "_ARCHIVE_SECONDS", 0)
    assert copies_after_tidying() == (["retired"], 1)
    job.destroy()
    assert copies_after_tidying() == ([], 1)
