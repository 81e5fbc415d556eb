"""A service whose connections can go silent, and whose Redis can fail over."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.relay import Relay, through
from support.servers import PostgreSQL, Redis, free_port
from support.service import Service


@contextmanager
def relayed_service(
    folder: Path, postgresql: PostgreSQL, workers: int, forks: bool = False
) -> Iterator[tuple[Service, str, dict[str, Callable[[], None]]]]:
    """A service with a standby, behind relays; its URL; and the faults that can befall it."""
    with ExitStack() as stack:
        ports = [str(free_port()), str(free_port())]
        listening = [["--bind", "127.0.0.1", "--port", port] for port in ports]
        pair = [stack.enter_context(Redis(options=options)) for options in listening]
        to_redis = stack.enter_context(Relay(pair[0].socket))
        to_sql, database = (
            stack.enter_context(Relay.to_postgresql(postgresql)),
            postgresql.new_database(),
        )
        urls = {
            "PLYWAVE_REDIS_URL": f"redis://127.0.0.1:{to_redis.port}",
            "PLYWAVE_DATABASE_URL": through(to_sql.port, database),
        }
        service = stack.enter_context(
            Service(folder, pair[0], workers=workers, settings=urls, forks=forks)
        )
        service.start_scheduler()
        url = service.start_web()
        os.environ["PLYWAVE_DATABASE_URL"] = database  # only the service is to meet the faults

        def silence_both() -> None:
            to_sql.silence()
            to_redis.silence()

        def fail_over() -> None:
            pair[1].client.replicaof("NO", "ONE")
            pair[0].client.replicaof("127.0.0.1", ports[1])
            to_redis.target = pair[1].socket
            pair.reverse()
            ports.reverse()

        yield (
            service,
            url,
            {
                "PostgreSQL goes silent": to_sql.silence,
                "Redis goes silent": to_redis.silence,
                "both go silent": silence_both,
                "Redis fails over": fail_over,
            },
        )
