"""Locks that a forked process can go on using."""

import os
import threading


def fork_safe_lock() -> threading.RLock:
    """A lock that a fork waits for, since the child would lack the thread that holds it."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
