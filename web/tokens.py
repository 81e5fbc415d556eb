"""The token of a server that is given none, and the address that signs in with it."""

import os
import secrets
import stat
import sys
from contextlib import suppress
from urllib.parse import quote

from plywave.common.errors import PlywaveError
from plywave.common.files import atomic_write, make_private
from plywave.common.settings import Settings, check_token
from plywave.home.folder import create_home


def server_token(settings: Settings) -> str:
    """PLYWAVE_TOKEN, or else the home's own, which is made when it is first asked for."""
    if settings.token:
        return check_token("PLYWAVE_TOKEN", settings.token)
    create_home(settings)
    path = settings.token_file
    try:
        if not path.exists():
            with (
                suppress(FileExistsError),  # another command was quicker
                atomic_write(path, file_perms=0o600, overwrite=False) as file,
            ):
                file.write(f"{secrets.token_hex(24)}\n".encode())
        make_private(path)
        token = check_token(str(path), path.read_text(errors="replace"))
    except OSError as error:
        raise PlywaveError(
            f"cannot keep a token in {path}: {error.strerror}; set PLYWAVE_TOKEN"
        ) from None
    if not token:
        raise PlywaveError(f"{path} is empty; remove it, and a new token is made")
    return token


def address_to_print(url: str, token: str, settings: Settings) -> str:
    """The dashboard's address, with the home's token if no other user can read it there.

    The token follows the `#`, which a browser never sends, so no server or proxy can log it.
    """
    if settings.token or not _make_output_private():
        return url
    return f"{url}/#token={quote(token, safe='')}"


def _make_output_private() -> bool:
    """Keep other users from reading standard output. Returns False if that cannot be done."""
    try:
        mode = os.fstat(sys.stdout.fileno()).st_mode
        if stat.S_ISREG(mode) and sys.platform != "win32":
            os.fchmod(sys.stdout.fileno(), mode & stat.S_IRWXU)
    except OSError:
        return False
    return not stat.S_ISSOCK(mode)  # as systemd's journal is
