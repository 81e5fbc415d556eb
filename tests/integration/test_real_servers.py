"""Passwords, TLS, Valkey, a shared Redis, and servers that are not there."""

import socket
import subprocess
from urllib.parse import quote

import pytest

import plywave

from support import known
from support.harness import assert_matches_reference, command, execute
from support.servers import Redis, find, free_port, wait_for
from support.service import Service

PASSWORD = "s3cret p@ss/word"


@pytest.fixture
def certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([find("openssl"), *request.split(), *names], check=True, capture_output=True)
    return certificate


@pytest.mark.parametrize("program", ["redis-server", "valkey-server"])
def test_a_shared_server_with_a_password_and_tls(tmp_path, monkeypatch, certificate, program):
    port = free_port()
    tls = {"port": port, "cert-file": certificate, "key-file": tmp_path / "key.pem"}
    options = ["--bind", "127.0.0.1", "--tls-auth-clients", "no"]
    options += [word for name, value in tls.items() for word in (f"--tls-{name}", str(value))]
    monkeypatch.setenv("PLYWAVE_REDIS_PREFIX", "team")
    monkeypatch.setenv("PLYWAVE_LOG_LEVEL", "debug")
    with Redis(program, PASSWORD, options) as server:
        theirs = {b"celery": b"1", b"unacked": b"2", b"plywave:workers": b"3"}
        server.client.mset(theirs)
        unverified = f"rediss://:{quote(PASSWORD, '')}@127.0.0.1:{port}/0"
        server.url = f"{unverified}?ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED"
        with Service(tmp_path, server, workers=1, forks=True) as service:
            assert_matches_reference(plywave.solve("zurg", all=True, budget=70), known.ZURG)
            wait_for(lambda: not service.job_keys())
            keys = [key for key in server.client.scan_iter() if not key.startswith(b"team:")]
            assert {key: server.client.get(key) for key in keys} == theirs

            server.stop()
            wait_for(lambda: service.events(pid=service.workers[0].pid, level="error")[1:])
            server.start()
            assert plywave.solve("klotski").solution_count == 274176000

        complaints = service.log_file.read_text()
        for url, cause in [
            (unverified, "certificate verify failed"),
            (server.url.replace("word", "wart"), "invalid username-password"),
        ]:
            monkeypatch.setenv("PLYWAVE_REDIS_URL", url)
            refused = command("worker", timeout=30)
            assert (refused.returncode, cause in refused.stderr) == (3, True)
            complaints += refused.stderr
        assert "s3cret" not in complaints


def test_a_redis_too_full_to_hear_workers_says_so(cli, monkeypatch, redis):
    monkeypatch.setenv("PLYWAVE_REDIS_URL", redis.url)
    redis.client.config_set("maxmemory", 1)
    assert "Redis is full" in cli("workers").err


def test_a_wrong_database_password_is_reported_but_not_shown(cli, monkeypatch, postgresql):
    monkeypatch.setenv(
        "PLYWAVE_DATABASE_URL", postgresql.url("postgres").replace("secret", "s3cret")
    )
    status, _, err = cli("db", "upgrade")
    assert (status, "password authentication failed" in err, "s3cret" in err) == (3, True, False)


@pytest.mark.parametrize("listens", [False, True], ids=["refusing", "silent"])
@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("PLYWAVE_REDIS_URL", "redis://:s3cret@127.0.0.1:{}"),
        ("PLYWAVE_DATABASE_URL", "postgres://me:s3cret@127.0.0.1:{}/jobs?password=s3cret"),
    ],
    ids=["redis", "postgresql"],
)
def test_a_server_that_is_not_there_is_named(cli, monkeypatch, setting, url, listens):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        port = ours.getsockname()[1]
        monkeypatch.setenv(setting, url.format(port))
        for arguments in (
            [["solve", "zurg"]] if listens else [["solve", "zurg"], ["scheduler"], ["up"]]
        ):
            status, _, err = cli(*arguments)
            assert (status, f"127.0.0.1:{port}" in err, "s3cret" in err) == (3, True, False)


def test_a_missing_permission_is_named_before_a_job_meets_it(cli, monkeypatch, postgresql, redis):
    url = postgresql.new_database()
    monkeypatch.setenv("PLYWAVE_REDIS_URL", redis.url)
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", url)
    execute(f"CREATE ROLE narrow LOGIN PASSWORD '{postgresql.password}'")
    execute("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO narrow")
    execute("REVOKE INSERT ON levels FROM narrow")
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", url.replace("plywave:", "narrow:"))
    for arguments in (["scheduler"], ["scheduler", "--check"]):
        ended = command(*arguments, timeout=60)
        assert (ended.returncode, "denied for table levels" in ended.stderr) == (3, True)
