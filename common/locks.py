"""Locks that a forked process can go on using."""

import os
import threading


def fork_safe_lock() -> threading.RLock:
    """A fork waits for it, since a child has none of the other threads that could release it."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
