"""An archive on a real S3 server, behind two Redis servers that are too small for the job."""

import pytest

import plywave
from plywave.store.archive import open_archive
from plywave.store.errors import LostDataError
from plywave.store.index import Slice

import known
import reference
from harness import command, sizes
from rig import Rig
from servers import ObjectServer, Redis, free_port, wait_for

NINE_FLIPS = reference.Pancakes((2, 4, 6, 8, 1, 3, 5, 7, 10, 9, 11))
SMALL = ["--maxmemory", "8mb"]


@pytest.fixture(scope="module")
def server():
    with ObjectServer() as server:
        yield server


@pytest.fixture
def archive(server, monkeypatch):
    for name, value in server.settings.items():
        monkeypatch.setenv(name, value)
    return open_archive(server.settings["PLYWAVE_ARCHIVE_URL"])


def test_a_bucket_keeps_the_first_write_and_never_reads_absent_data_as_empty(archive):
    store = archive.store("job")
    store.open(b"about")
    assert (store.description(), store.published("blob")) == (b"about", None)
    assert store.publish("blob", b"first") == store.publish("blob", b"other") == b"first"
    assert (store.contents(), archive.tokens()) == ({"blob": 5}, ["job"])
    assert store.read([Slice("blob", 3, 5), Slice("blob", 0, 2)]) == [b"st", b"fi"]
    for piece in (Slice("absent", 0, 10), Slice("blob", 1, 10), Slice("blob", 20, 30)):
        with pytest.raises(LostDataError):
            store.read([piece])
    store.destroy()
    assert archive.tokens() == []


def test_a_job_larger_than_redis_outlives_it_and_an_outage_of_the_bucket(server, archive, tmp_path):
    with Redis(options=SMALL) as broker, Redis(options=SMALL) as shard:
        shards = {"PLYWAVE_REDIS_SHARDS": shard.url}
        with Rig(tmp_path, broker, settings=shards) as rig:
            job = plywave.submit(NINE_FLIPS.toml(), strategy="bfs")
            wait_for(lambda: shard.client.keys("*:data:*"))
            wait_for(lambda: rig.events(event="committed", cost=6))
            for redis in (broker, shard):
                redis.stop()
                redis.start()
            wait_for(lambda: rig.events(event="committed", cost=7))
            server.stop()
            wait_for(lambda: "cannot use the archive" in (plywave.get_job(job.id).message or ""))
            server.start()
            reports = []
            job = plywave.watch(job.id, progress=reports.append)
            assert sizes(job) == known.LEVELS["pancake:11"][: job.cost + 1]
            assert max(report.memory for report in reports) > 2 * 16 * 2**20
            assert rig.events(from_the_start=False)
            assert not rig.events(from_the_start=True)
            wait_for(lambda: not (archive.tokens() or shard.client.keys()))

            rig.start("worker", "--concurrency", "1", settings={"PLYWAVE_ARCHIVE_URL": ""})
            wanted = "with 2 Redis servers and an archive"
            wait_for(lambda: [e for e in rig.events(level="error") if e["event"].endswith(wanted)])
            assert "s3cret" not in rig.log_file.read_text()


@pytest.mark.parametrize(
    ("setting", "value", "phrase"),
    [
        ("AWS_SECRET_ACCESS_KEY", "s3cret-but-wrong", "signature"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:{}", "cannot use the archive s3://states"),
        ("PLYWAVE_ARCHIVE_URL", "s3://absent", "bucket does not exist"),
        ("PLYWAVE_ARCHIVE_URL", "s3://me:s3cret@states", "not valid"),
        ("PLYWAVE_ARCHIVE_URL", "states", "absolute path"),
        ("PLYWAVE_ARCHIVE_URL", "/dev/null/states", "cannot keep states in"),
        ("PLYWAVE_REDIS_SHARDS", "redis://:s3cret@127.0.0.1:{}", "cannot use Redis"),
    ],
)
def test_a_bad_setting_is_named_at_the_start(archive, redis, monkeypatch, setting, value, phrase):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", redis.url)
    monkeypatch.setenv(setting, value.format(free_port()))
    refused = command("worker", timeout=30)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, phrase in line, "s3cret" in line) == (3, True, False), line
