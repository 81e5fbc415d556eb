"""Settings for a process that is all ours. The Python API leaves its caller's process alone."""

import gc
import os
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune() -> None:
    # Imports make many objects and little garbage, so looking for it early is time lost.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin
    if sys.platform == "linux":
        import ctypes

        # Keep freed buffers for the next task; fresh ones cost a fault for each page.
        with suppress(AttributeError):  # not every C library has this
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
            mallopt(_M_TRIM_THRESHOLD, 64 * 2**20)


def prepare_to_exit() -> None:
    gc.freeze()  # or Python would search every module for garbage on its way out
