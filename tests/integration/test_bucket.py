"""An archive on a real S3 server, behind two Redis servers that are too small for the job."""

import json
import os
import threading
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import plywave
from plywave.common.settings import read_settings
from plywave.store.backends import bucket
from plywave.store.backends.archive import check_archive, open_archive
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.index import Slice
from plywave.worker.cluster.servers import archive_of

from support import known, reference
from support.harness import command, sizes
from support.relay import Relay
from support.servers import ObjectServer, Redis, free_port, wait_for
from support.service import Service

NINE_FLIPS = reference.Pancakes((2, 4, 6, 8, 1, 3, 5, 7, 10, 9, 11, 12))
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
        with Service(tmp_path, broker, settings=shards, forks=True) as service:
            job = plywave.submit(NINE_FLIPS.toml(), strategy="bfs")
            wait_for(lambda: shard.client.keys("*:data:*"))
            wait_for(lambda: service.events(event="committed", cost=6))
            for redis in (broker, shard):
                redis.stop()
                redis.start()
            wait_for(lambda: service.events(event="committed", cost=7))
            server.stop()
            wait_for(lambda: "cannot use the archive" in (plywave.get_job(job.id).message or ""))
            server.start()
            reports = []
            job = plywave.watch(job.id, progress=reports.append)
            assert sizes(job) == known.LEVELS["pancake:12"][: job.cost + 1]
            assert max(report.memory for report in reports) > 2 * 16 * 2**20
            assert service.events(from_the_start=False)
            assert not service.events(from_the_start=True)
            wait_for(lambda: not (archive.tokens() or shard.client.keys()))

            service.start("worker", "--concurrency", "1", settings={"PLYWAVE_ARCHIVE_URL": ""})
            wanted = "with 2 Redis servers and an archive"
            wait_for(
                lambda: [e for e in service.events(level="error") if e["event"].endswith(wanted)]
            )
            assert "s3cret" not in service.log_file.read_text()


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


def test_a_slow_upload_is_given_the_time_that_it_needs(server, archive, monkeypatch):
    monkeypatch.setattr(bucket, "REPLY_SECONDS", 1)
    monkeypatch.setattr(bucket, "UPLOAD_RATE", 2**22)
    port, blob = int(server.settings["AWS_ENDPOINT_URL"].rpartition(":")[2]), bytes(2**20)
    with Relay(port, bytes_a_second=len(blob) / 1.5) as slow:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{slow.port}")
        store, tries = open_archive(server.settings["PLYWAVE_ARCHIVE_URL"]).store("slow"), 0
        while (tries := tries + 1) < 5:
            with suppress(UnavailableError):
                assert store.publish(f"blob-{tries}", blob) == blob
                break
    assert 1 < tries < 5
    archive.store("slow").destroy()


def test_a_refusal_that_cannot_pass_is_not_waited_for(server, archive, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(StoreError, match="signature") as raised:
        open_archive(server.settings["PLYWAVE_ARCHIVE_URL"]).store("job").publish("blob", b"data")
    assert not isinstance(raised.value, UnavailableError)


def test_a_roles_credentials_are_sought_only_when_asked_for(server, archive, monkeypatch):
    asked = []

    class MetadataMock(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            keys = {"AccessKeyId": "plywave", "SecretAccessKey": "s3cret-key", "Token": ""}
            keys["Expiration"] = "2999-01-01T00:00:00Z"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(keys).encode() if self.path.endswith("role") else b"role")

        do_PUT = do_GET

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), MetadataMock) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{mock.server_port}"
        at_the_mock = partial(bucket.S3Store.from_url, metadata_endpoint=url)
        monkeypatch.setattr(bucket, "S3Store", SimpleNamespace(from_url=at_the_mock))
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.settings["AWS_ENDPOINT_URL"])
        with pytest.raises(StoreError, match="PLYWAVE_ARCHIVE_CREDENTIALS=role"):
            archive_of(read_settings())
        monkeypatch.setenv("PLYWAVE_ARCHIVE_CREDENTIALS", "role")
        by_role = archive_of(read_settings())
        # Before any request, so that none can go to the real metadata address.
        assert (by_role.objects.config["metadata_endpoint"], asked) == (url, [])
        check_archive(by_role)
        mock.shutdown()
    assert asked[-1].endswith("security-credentials/role")
