"""Limits and URLs as people write them."""

import pytest
from kombu import Connection

import plywave
from plywave.common.settings import read_settings
from plywave.formats import sources
from plywave.store.backends.redis_address import RedisAddress
from plywave.worker.cluster.broker import celery_url

from support import reference

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "options",
    [
        *({"memory": size} for size in ("", "0", "-1G", "lots", "1,5G", "9" * 18 + "T", 1.5, True)),
        *({"time_limit": t} for t in ("", "0s", "5ms", "1:30", "h", float("nan"), -1, True)),
        {"priority": 101},
        {"engine": "local"},
        {"all": True, "explore": True},
    ],
    ids=str,
)
def test_bad_options_queue_nothing(options):
    with pytest.raises(plywave.InputError):
        plywave.submit("zurg", **options)
    assert plywave.list_jobs() == []


@pytest.mark.parametrize(
    "model",
    [
        reference.Pancakes((2, 1, 4, 3, 5)),
        reference.Tiles(3, (4, 1, 3, 0, 2, 5), (1, 2, 3, 4, 5, 0)),
        reference.Tiles(2, (1, 2, 0, 3), (1, 2, 3, 0)),
        reference.Tiles(4, (1, 0, 2, 3), (1, 2, 3, 0)),
    ],
)
def test_the_total_that_estimates_use_is_right(model):
    found = sum(reference.search(model, "explore").levels.values())
    assert sources.load(model.toml()).reachable == found


@pytest.mark.parametrize(
    "url",
    [
        "redis://me:p%40ss%2F%20w%25rd@[::1]:7000/3",
        "VALKEY://[::1]:7000?db=3&username=me&password=p%40ss%2F%20w%25rd",
    ],
)
def test_celery_reads_a_url_as_we_do(url):
    broker = Connection(celery_url(RedisAddress(url)))
    found = (broker.userid, broker.password, broker.hostname, broker.port, broker.virtual_host)
    assert found == ("me", "p@ss/ w%rd", "::1", 7000, "3")


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("PLYWAVE_REDIS_URL", ":secret@127.0.0.1:1"),
        ("PLYWAVE_REDIS_URL", "redis://:sec/ret@127.0.0.1:1"),
        ("PLYWAVE_REDIS_URL", "redis://:1/secret@127.0.0.1:1"),
        ("PLYWAVE_REDIS_URL", "redis://:1#secret@127.0.0.1:1"),
        ("PLYWAVE_REDIS_URL", "redis://:1?secret@127.0.0.1:1"),
        ("PLYWAVE_REDIS_URL", "redis://:secret@127.0.0.1:1/zero"),
        ("PLYWAVE_REDIS_URL", "unix://:secret@relative/redis.sock"),
        ("PLYWAVE_DATABASE_URL", "postgresql://me:p@secret@127.0.0.1:1/jobs"),
        ("PLYWAVE_DATABASE_URL", "postgresql://me:secret/jobs"),
        ("PLYWAVE_DATABASE_URL", "mysql://me:secret@127.0.0.1:1/jobs"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(cli, monkeypatch, setting, url):
    monkeypatch.setenv(setting, url)
    status, _, err = cli("solve", "zurg")
    assert status == 3
    assert "URL is not valid" in err
    assert "sec" not in err


@pytest.mark.parametrize("command", ["scheduler", "worker"])
def test_a_part_with_no_redis_says_what_to_set(cli, command):
    status, _, err = cli(command)
    assert status == 2
    assert "PLYWAVE_REDIS_URL" in err


def test_submit_queues_but_names_a_redis_that_it_cannot_reach(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", f"unix://{tmp_path}/absent.sock")
    status, out, err = cli("submit", "zurg")
    assert (status, "is queued" in out, "cannot use Redis at" in err) == (0, True, True)


@pytest.mark.parametrize(
    ("url", "phrase"),
    [
        ("sentinel://:secret@127.0.0.1:1;sentinel://127.0.0.1:2", "cannot use Redis Sentinel"),
        ("redis+sentinel://127.0.0.1:1/main", "cannot use Redis Sentinel"),
        ("rediscluster://:secret@127.0.0.1:1", "cannot use Redis Cluster"),
        ("rediss://127.0.0.1:1?ssl_cert_reqs=maybe", "must be required, optional or none"),
    ],
)
def test_a_kind_of_url_that_cannot_work_is_named(cli, monkeypatch, url, phrase):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", url)
    status, _, err = cli("scheduler")
    assert (status, phrase in err, "secret" in err, "password" in err) == (3, True, False, False)


@pytest.mark.parametrize("word", ["CERT_OPTIONAL", "cert_optional", "Optional"])
def test_celerys_words_for_checking_a_certificate(word):
    address = RedisAddress(f"rediss://127.0.0.1:1/0?ssl_cert_reqs={word}&ssl_ca_certs=/CERT_A")
    assert {
        "ssl_cert_reqs": "optional",
        "ssl_ca_certs": "/CERT_A",
    }.items() < address.options.items()


def test_reading_the_settings_creates_nothing_and_shows_no_password(home, monkeypatch):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", "redis://:secret@localhost")
    monkeypatch.setenv("PLYWAVE_REDIS_PREFIX", "")
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", "not-utf-8-\udcff")
    settings = read_settings()
    assert (settings.scratch_folder.parent, settings.redis_prefix) == (home, "plywave:")
    assert settings.puzzle_path == "not-utf-8-\udcff"
    assert "secret" not in repr(settings)
    assert not home.exists()
