"""Zstandard's compressor and decompressor, safe to use from any thread."""

import threading

import zstandard


class _Contexts(threading.local):
    """A compressor and a decompressor for each thread, since threads may not share them."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


zstd = _Contexts()
