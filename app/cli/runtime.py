"""Settings for a process that is all ours. The Python API leaves its caller's process alone."""

import ctypes
import gc
import os
import re
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_AVX_512 = "X86_V4 AVX512_SKX AVX512_ICL AVX512_SPR"  # as NumPy's versions name it


def tune() -> None:
    # Imports make many objects and little garbage, so looking for it early is time lost.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin
    if sys.platform == "linux":
        avoid_a_slow_sort()

        # Keep freed buffers for the next task; fresh ones cost a fault for each page.
        with suppress(AttributeError):  # not every C library has this
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
            mallopt(_M_TRIM_THRESHOLD, 64 * 2**20)


def avoid_a_slow_sort() -> None:
    """Turn off NumPy's AVX-512 on AMD Zen 4, where it sorts a third as fast as AVX2.

    Call this before NumPy is imported.
    """
    with suppress(OSError), Path("/proc/cpuinfo").open() as cpu:
        if not re.search(r"AuthenticAMD\s+cpu family\s*: 25\b", cpu.read(200)):
            return
        # Only a wheel is sure to allow it: a NumPy built for this processor would not start.
        origin = getattr(find_spec("numpy"), "origin", None)
        is_a_wheel = origin and Path(origin).parent.with_name("numpy.libs").is_dir()
        if is_a_wheel and "NPY_ENABLE_CPU_FEATURES" not in os.environ:
            os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", _AVX_512)


def prepare_to_exit() -> None:
    gc.freeze()  # or Python would search every module for garbage on its way out
