"""The user's data folder, and the Redis that `plywave up` may run there."""

import socket
from contextlib import suppress

from plywave.common.errors import PlywaveError
from plywave.common.settings import Settings


def create_home(settings: Settings) -> None:
    try:
        settings.home_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise PlywaveError(
            f"cannot use {settings.home_folder} as the data folder: {error.strerror}; "
            "set PLYWAVE_HOME to another"
        ) from error


def find_redis(settings: Settings) -> str | None:
    """The URL that is set, or else that of a `plywave up` which runs for this home."""
    if settings.redis_url:
        return settings.redis_url
    with suppress(OSError):
        path = settings.socket_note.read_text()
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            probe.connect(path)  # the note outlives a crash
        return f"unix://{path}"
    return None
