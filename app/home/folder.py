"""The user's data folder, and the Redis that `plywave up` may run there."""

import socket
from contextlib import suppress
from pathlib import Path

from plywave.common.errors import PlywaveError
from plywave.common.files import make_private
from plywave.common.settings import Settings


def create_home(settings: Settings) -> None:
    try:
        settings.home_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise PlywaveError(
            f"cannot use {settings.home_folder} as the data folder: {error.strerror}; "
            "set PLYWAVE_HOME to another"
        ) from error
    with suppress(OSError):  # whoever writes there will name the cause
        settings.plugin_folder.mkdir(mode=0o700, exist_ok=True)
        make_private(settings.plugin_folder)
        if settings.database_url:
            settings.other_databases_note.touch()


def create_database_file(settings: Settings) -> None:
    """Create the home's SQLite file for its owner alone, even if others may enter the home."""
    create_home(settings)
    with suppress(OSError):  # SQLite will name the cause
        # Closing a file would drop the locks that this process's connections hold on it.
        if not settings.database_file.exists():
            settings.database_file.touch(mode=0o600)
        make_private(settings.database_file)


def find_redis(settings: Settings) -> str | None:
    """The URL of the service's Redis: the one that is set, or that of this home's `plywave up`."""
    if settings.redis_url:
        return settings.redis_url
    return f"unix://{path}" if (path := find_own_socket(settings)) else None


def find_own_socket(settings: Settings) -> str | None:
    """The socket of the Redis that a `plywave up` runs for this home."""
    with suppress(OSError):
        path = settings.socket_note.read_text()
        if Path(path).stat().st_uid != settings.socket_note.stat().st_uid:
            return None  # once `up` has left a folder in /tmp, anyone may make it again
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            probe.connect(path)  # the note outlives a crash
        return path
    return None
