"""Where plywave keeps its data and finds its servers, from the environment.

Imports wait until they are needed: a worker never loads SQLAlchemy, nor a query Redis.
"""

from __future__ import annotations

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from plywave.common.checks import check_choice
from plywave.common.errors import InputError, PlywaveError
from plywave.store.errors import StoreError

if TYPE_CHECKING:
    from plywave.client.http import Server
    from plywave.db.database import Database
    from plywave.store.backends.archive import Archive
    from plywave.store.backends.redis_address import RedisAddress
    from plywave.worker.cluster.servers import Backing


def home() -> Path:
    path = _home_path()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise PlywaveError(
            f"cannot use {path} as the data folder: {error.strerror}; set PLYWAVE_HOME to another"
        ) from error
    return path


def _home_path() -> Path:
    chosen = os.environ.get("PLYWAVE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("plywave", False)


def scratch_root() -> Path:
    return _home_path() / "running"


def service_folder() -> Path:
    """That of `plywave up`."""
    return _home_path() / "service"


def socket_note() -> Path:
    """The file in which `plywave up` notes the socket of its Redis."""
    return service_folder() / "socket-path"


def server() -> Server | None:
    """The one that PLYWAVE_URL names. It then stands for the database and Redis."""
    if not (url := os.environ.get("PLYWAVE_URL", "").strip()):
        return None
    from plywave.client.http import connect

    return connect(url, token("PLYWAVE_TOKEN"))


def token(variable: str) -> str:
    """Empty if there is none."""
    given = os.environ.get(variable, "").strip()
    if not (given.isascii() and given.isprintable()):
        raise InputError(f"{variable} may hold only printable ASCII")
    return given


def records() -> Database | Server:
    return server() or database()


def is_home_database() -> bool:
    return not os.environ.get("PLYWAVE_DATABASE_URL")


def database() -> Database:
    if os.environ.get("PLYWAVE_URL", "").strip():
        raise InputError("this needs the database itself, not a server; unset PLYWAVE_URL")
    from sqlalchemy import URL

    from plywave.db.connection import parse_url
    from plywave.db.database import Database
    from plywave.scheduler.run.scratch import tidy

    text = os.environ.get("PLYWAVE_DATABASE_URL")
    url = parse_url(text) if text else URL.create("sqlite", database=str(home() / "plywave.db"))
    opened = Database(url)
    opened.upgrade()
    tidy(opened, scratch_root())
    return opened


def configured_redis_url() -> str | None:
    return os.environ.get("PLYWAVE_REDIS_URL") or None


def redis_address() -> RedisAddress | None:
    """The Redis that is configured, or else that of a `plywave up` that runs for this home."""
    url = configured_redis_url() or _url_of_up()
    if url is None:
        return None
    from plywave.store.backends.redis_address import DEFAULT_PREFIX, RedisAddress

    return RedisAddress(url, os.environ.get("PLYWAVE_REDIS_PREFIX") or DEFAULT_PREFIX)


def backing(address: RedisAddress) -> Backing:
    """The servers that stand beside this Redis."""
    from plywave.worker.cluster.servers import Backing

    return Backing(address, shards(address), archive())


def shards(first: RedisAddress) -> list[RedisAddress]:
    from plywave.store.backends.redis_address import RedisAddress

    urls = os.environ.get("PLYWAVE_REDIS_SHARDS", "").replace(",", " ").split()
    try:
        return [RedisAddress(url, first.prefix) for url in urls]
    except StoreError as error:
        raise StoreError(f"in PLYWAVE_REDIS_SHARDS, {error}") from None


def archive_url() -> str:
    return os.environ.get("PLYWAVE_ARCHIVE_URL", "").strip()


def archive() -> Archive | None:
    from plywave.store.backends.archive import open_archive

    credentials = os.environ.get("PLYWAVE_ARCHIVE_CREDENTIALS", "").strip() or "keys"
    uses_role = check_choice("PLYWAVE_ARCHIVE_CREDENTIALS", credentials, ("keys", "role")) == "role"
    return open_archive(archive_url(), uses_role) if archive_url() else None


def _url_of_up() -> str | None:
    with suppress(OSError):
        path = socket_note().read_text()
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            probe.connect(path)  # the note outlives a crash
        return f"unix://{path}"
    return None
