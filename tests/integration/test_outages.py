"""Connections that go silent, links that are slow, and a primary that is demoted."""

import threading
from functools import partial

import httpx
import pytest
from sqlalchemy import text

import plywave
from plywave.client.connection import connect_to_database
from plywave.db import postgresql as driver
from plywave.db.errors import DatabaseUnavailableError
from plywave.store.backends.redis_address import RedisAddress

from support import known
from support.harness import assert_matches_reference, execute
from support.outages import relayed_service
from support.relay import Relay, through
from support.servers import wait_for

pytestmark = pytest.mark.long


def test_a_service_outlives_silent_connections_and_a_failover(tmp_path, postgresql):
    with relayed_service(tmp_path, postgresql, workers=1, forks=True) as (service, url, faults):
        health = partial(httpx.get, f"{url}/healthz", trust_env=False)
        for fault in (lambda: None, faults["both go silent"], faults["Redis fails over"]):
            fault()
            assert "database" in health().json()["parts"]
            job = plywave.submit("zurg", all=True, budget=70, fresh=True)
            wait_for(partial(service.events, job=job.id, event="job done"), 50)
            assert_matches_reference(plywave.get_job(job.id), known.ZURG)
            wait_for(lambda: health().is_success)
        assert (len(service.schedulers), len(service.workers)) == (2, 1)


@pytest.fixture
def to_sql(postgresql, monkeypatch):
    monkeypatch.setattr(driver, "SILENCE_SECONDS", 0.3)
    with Relay.to_postgresql(postgresql) as relay:
        monkeypatch.setenv("PLYWAVE_DATABASE_URL", through(relay.port, postgresql.new_database()))
        yield relay


def test_a_long_statement_is_not_taken_for_silence(to_sql):
    assert execute("SELECT 1 FROM pg_sleep(1.5)") == [(1,)]


def test_a_transaction_that_goes_silent_ends_and_frees_its_locks(to_sql):
    job = plywave.submit("zurg")

    def rename():
        with connect_to_database().database.session(writes=True) as session:
            session.execute(text("UPDATE jobs SET name = 'never committed'"))
            to_sql.silence()

    with pytest.raises(DatabaseUnavailableError, match="gone silent"):
        rename()
    cancelling = threading.Thread(target=plywave.cancel, args=[job.id], daemon=True)
    cancelling.start()
    cancelling.join(30)
    assert execute("SELECT name, status FROM jobs") == [(job.name, "cancelled")]


def test_a_database_that_became_a_replica_is_left_for_the_primary(to_sql):
    database = connect_to_database().database
    with database.session() as session:
        session.execute(text("SET default_transaction_read_only = on"))
    with pytest.raises(plywave.PlywaveError, match="read-only"):
        wait_for(lambda: not plywave.submit("zurg"))  # until that connection's turn comes
    assert [plywave.submit("zurg").status for _ in range(3)] == ["queued"] * 3


def test_a_blob_may_take_longer_to_send_than_a_reply_may(redis):
    blob = bytes(24 * 2**20)
    with Relay(redis.socket, bytes_a_second=len(blob) / 4) as slow:
        RedisAddress(f"redis://127.0.0.1:{slow.port}").connect(reply_seconds=2.5).set("blob", blob)
    assert redis.client.strlen("blob") == len(blob)
