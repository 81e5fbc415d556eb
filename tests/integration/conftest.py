import pytest

from plywave.scheduler.engines.startup import start_engine

from support.servers import Redis, find


@pytest.fixture(scope="module")
def celery_engine(tmp_path_factory):
    """A real Redis and two real worker processes."""
    find("redis-server")
    with start_engine("celery", tmp_path_factory.mktemp("cluster"), 2) as engine:
        yield engine


@pytest.fixture
def redis():
    with Redis() as server:
        yield server
