"""The Celery app and the Redis keys that the scheduler and the workers share.

Celery only carries tasks out. Events come back on a plain Redis list, and the scheduler's own
ledger covers lost and doubled messages, so there is no result backend and no chord.
"""

import redis
from celery import Celery

from plywave.store.redis_store import RedisStore

PREFIX = "plywave:"
EVENTS = f"{PREFIX}events"
TASK = "plywave.perform"
RENEW_SECONDS = 2.0


def job_store(client: redis.Redis, job: str) -> RedisStore:
    return RedisStore(client, f"{PREFIX}job:{job}:")


def celery_url(redis_url: str) -> str:
    return redis_url.replace("unix://", "redis+socket://", 1)


def make_app(redis_url: str) -> Celery:
    app = Celery("plywave", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=celery_url(redis_url),
        broker_transport_options={
            "global_keyprefix": PREFIX,
            "socket_timeout": 30,
            "socket_connect_timeout": 3,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # Together these keep a busy worker from holding a task that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    return app
