from contextlib import closing

import pytest

from plywave.scheduler.celery_engine import CeleryEngine
from plywave.scheduler.private_cluster import private_cluster

from harness import need


@pytest.fixture(scope="module")
def celery_engine():
    """A real Redis and two real worker processes."""
    need("redis-server")
    with (
        private_cluster(2) as cluster,
        closing(CeleryEngine(cluster.redis_url, 2, cluster.check)) as engine,
    ):
        yield engine
