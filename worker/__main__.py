"""How the scheduler starts a worker. The URL is no argument, which other users could read."""

import os

from plywave.worker.celery_worker import serve

serve(os.environ["PLYWAVE_REDIS_URL"])
