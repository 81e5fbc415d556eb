"""Zstandard, for any thread."""

import threading

import zstandard


class _Contexts(threading.local):
    """Each thread has its own, since a context may serve only one thread at a time."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


zstd = _Contexts()
