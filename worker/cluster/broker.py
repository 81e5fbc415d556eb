"""The Celery app that carries tasks from the scheduler to the workers.

Celery only carries tasks out. Events come back on a plain Redis list, and the scheduler's own
ledger covers lost and doubled messages, so there is no result backend and no chord.
"""

import os
from urllib.parse import quote

from celery import Celery
from kombu import Queue

from plywave.store.backends.redis_address import CONNECT_SECONDS, RedisAddress
from plywave.worker.cluster.servers import Servers

TASK = "plywave.perform"
_SILENCE_SECONDS = 2  # a worker that waits for a task gives up a silent connection in twice this


def queue_name(version: str) -> str:
    """The queue for one version of the code, so that no worker of another is given a task."""
    return f"tasks:{version.replace(' ', '-')}"


def celery_url(address: RedisAddress) -> str:
    options = address.options
    user, password = (quote(options.get(part, ""), safe="") for part in ("username", "password"))
    login = f"{user}:{password}@" if password else ""
    database = options.get("db", 0)
    if "path" in options:
        return f"redis+socket://{login}{quote(options['path'])}?virtual_host={database}"
    host = options.get("host", "localhost")
    host = f"[{host}]" if ":" in host else host
    return f"redis://{login}{host}:{options.get('port', 6379)}/{database}"


def forget_other_programs_settings() -> None:
    """Remove the CELERY_* variables, which would override our app's own settings."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]


def make_app(servers: Servers, reply_seconds: float) -> Celery:
    address, queue = servers.redis, queue_name(servers.version)
    tls = {name: value for name, value in address.options.items() if name.startswith("ssl_")}
    app = Celery("plywave", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=celery_url(address),
        # Left to itself, kombu would not check the server's certificate.
        broker_use_ssl=address.tls and {"ssl_cert_reqs": "required"} | tls,
        broker_transport_options={
            "global_keyprefix": address.prefix,
            "socket_timeout": reply_seconds,
            "socket_connect_timeout": CONNECT_SECONDS,
            "priority_steps": [0],
            "health_check_interval": _SILENCE_SECONDS,
            "ack_emulation": False,  # nothing is acknowledged, and it would need Redis 6.2 and Lua
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        task_publish_retry=False,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # Celery need not remember a task that it has handed out; that write fails in a full Redis.
        # Nor need it declare the queue. No task is routed by the key that this would write, and
        # once that key was damaged, no scheduler or worker could start.
        task_queues=[Queue(queue, routing_key=queue, no_ack=True, no_declare=True)],
        task_default_queue=queue,
        # It has no task that this would cancel, but else it warns at each reconnection.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_enable_remote_control=False,
    )
    return app
