"""A server on a thread of the test's own process, and on its database."""

import threading
from contextlib import contextmanager

import httpx

from plywave.client.connection import connect_to_database
from plywave.common.settings import Settings
from plywave.web import config
from plywave.web.server import Server

from support.harness import InlineEngine, fake_redis, finish_job
from support.servers import TOKEN, bearer, wait_for


@contextmanager
def serving(port=0, token=TOKEN, **settings):
    """Yields a client that has the token. The settings are text, as in the environment."""
    own = config.Config.from_settings(Settings(token=token, **settings), "127.0.0.1")
    server = Server(own, connect_to_database())
    with config.listen("127.0.0.1", port) as listener:
        url = config.url_of(*listener.getsockname())
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            wait_for(lambda: server.started)
            with httpx.Client(
                base_url=url, headers=bearer(token), trust_env=False, timeout=60
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def run_queued(job_id):
    """Do for one job what a service would, and return it."""
    return finish_job(job_id, InlineEngine(fake_redis()))


def refused(response, status, phrase):
    assert response.status_code == status, response.text
    assert phrase in response.json()["error"]
    return response.json()["code"]
