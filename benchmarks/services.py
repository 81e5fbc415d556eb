"""A service with two workers and a Redis of its own, for the sections that need one running."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from harness import SORTED_PLYWAVE
from support.executable import PLYWAVE
from support.servers import Redis, short_folder
from support.service import Service


@contextmanager
def running_service(
    *redis_options: str, settings: Mapping[str, str] = {}, is_sorted: bool = False
) -> Iterator[Service]:
    folder, command = short_folder(), SORTED_PLYWAVE if is_sorted else [PLYWAVE]
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        redis = stack.enter_context(Redis(options=redis_options))
        yield stack.enter_context(Service(folder, redis, settings=settings, command=command))
