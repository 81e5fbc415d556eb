"""Ask whether a Redis would take every command that jobs send, without running any."""

from typing import Any

import redis

from plywave.store.backends.redis_errors import as_store_errors

# The commands that the stores, the roster, the events and Celery send. A and B stand for keys.
COMMANDS = (
    "SET A 1", "GET A", "GETRANGE A 0 0", "MGET A B", "EXISTS A", "TYPE A", "EXPIRE A 1",
    "HSET A 1 1", "HGETALL A", "HDEL A 1", "SADD A 1", "SCARD A", "SINTER A B", "SMEMBERS A",
    "LPUSH A 1", "RPUSH A 1", "LLEN A", "LRANGE A 0 0", "LTRIM A 0 0", "BLPOP A 1", "BRPOP A 1",
    "UNLINK A", "SCAN 0", "TIME", "PING",
)  # fmt: skip


def probe(client: redis.Redis, prefix: str) -> None:
    """Queue every command in a transaction, where Redis checks it, and raise any refusal."""
    keys = {"A": f"{prefix}probe:a", "B": f"{prefix}probe:b"}
    commands = [[keys.get(word, word) for word in command.split()] for command in COMMANDS]
    with as_store_errors(client):
        connection: Any = client.connection_pool.get_connection()
        try:
            for group in ([["MULTI"]], commands):
                connection.send_packed_command(connection.pack_commands(group))
                for _ in group:
                    connection.read_response()
        finally:
            connection.disconnect()  # Redis then discards the transaction
            client.connection_pool.release(connection)
