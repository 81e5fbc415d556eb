"""Choose the client that the settings name."""

from plywave.client.base import Client
from plywave.client.local import LocalClient
from plywave.common.errors import InputError
from plywave.common.settings import Settings, check_token, read_settings


def connect() -> Client:
    """The client of the server at PLYWAVE_URL, or else that of the database."""
    settings = read_settings()
    if not settings.url:
        return LocalClient.open(settings)
    from plywave.client import http

    return http.connect(settings.url.strip(), check_token("PLYWAVE_TOKEN", settings.token))


def connect_to_database(upgrade: bool = False) -> LocalClient:
    refuse_a_server(settings := read_settings())
    return LocalClient.open(settings, upgrade)


def refuse_a_server(settings: Settings) -> None:
    if settings.url:
        raise InputError("this needs the database itself, not a server; unset PLYWAVE_URL")
