"""The token that a home keeps, and who may read the home's files."""

import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import plywave
from plywave.common.settings import Settings, read_settings
from plywave.native import cache
from plywave.web.tokens import server_token

pytestmark = pytest.mark.quick


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_each_home_has_one_token_however_many_ask_at_once(cli, home, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [token] = set(pool.map(server_token, [read_settings()] * 8))
    assert cli("token").out == f"{token}\n"
    assert {path.name: mode(path) for path in home.iterdir()} == {
        "server-token": 0o600,
        "plugins": 0o700,
    }
    assert server_token(Settings(home=str(tmp_path / "other"))) != token


def test_a_token_that_is_set_is_used_and_not_kept(cli, home, monkeypatch):
    monkeypatch.setenv("PLYWAVE_TOKEN", "chosen")
    assert (cli("token").out, home.exists()) == ("chosen\n", False)


def test_an_emptied_file_lets_nobody_in(cli, home):
    cli("token")
    (home / "server-token").write_text("\n")
    status, _, error = cli("serve", "--port", 0)
    assert (status, "server-token is empty" in error) == (3, True)


def test_a_home_that_others_may_enter_shows_them_nothing(cli, home):
    home.mkdir(mode=0o755)
    files = home / "plywave.db", home / "server-token"
    for _ in ("when they are made", "when they were left open"):
        plywave.submit("zurg")
        cli("token")
        assert list(map(mode, files)) == [0o600] * 2
        for file in files:
            file.chmod(0o644)
    files[0].chmod(0o660)
    plywave.list_jobs()
    assert mode(files[0]) == 0o660


def test_a_token_is_not_sent_unencrypted_unless_that_is_asked_for(cli, monkeypatch):
    monkeypatch.setenv("PLYWAVE_URL", "puzzles.example:8700")
    monkeypatch.setattr(httpx, "Client", None)  # nothing may be sent
    status, _, error = cli("jobs")
    assert (status, "must begin with https://" in error) == (2, True)


def test_a_users_compiled_code_is_theirs_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cache.write(name := f"mine{cache.USERS_KERNEL}", b"code")
    assert mode(tmp_path / name) == 0o600
