"""No kernel reads or writes outside its arrays, and one that did would be noticed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

FAULTY = """
import os, sys
import numpy as np
from plywave.native.bits import load_word, store_word
from plywave.native.kernel import helper, kernel
from support.bounds_checks import bounds_checks

@helper
def put(data, at):
    data[at] = 1

@kernel("u1[:], i8, i8, i8, i8")
def faulty(data, index, in_helper, load, store) -> int:
    put(data, in_helper)
    store_word(data, store, load_word(data, load))
    return data[index]

data = np.zeros(32, np.uint8)[8:24]
with bounds_checks():
    faulty(data, 0, 0, 0, 0)  # compiles it, once for all the children
    for places in sys.argv[1:]:
        if not (child := os.fork()):
            faulty(data, *map(int, places.split()))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture
def python(tmp_path):
    """With an empty cache, so that pattern databases are built under the checks too."""
    settings = {"PYTHONPATH": str(Path(__file__).parents[2]), "NUMBA_CACHE_DIR": str(tmp_path)}
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], env=os.environ | settings, capture_output=True, text=True
    )


@pytest.mark.long
@pytest.mark.timeout(900)  # it compiles every kernel
def test_every_kernel_stays_within_its_arrays(python):
    ran = python("-m", "support.bounds_checks")
    assert (ran.returncode, ran.stderr) == (0, "")


def test_an_index_out_of_range_ends_the_run_and_names_the_kernel(python, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    faults = ["16 0 0 0", "-17 0 0 0", "0 16 0 0", "0 0 9 0", "0 0 -1 0", "0 0 0 9", "0 0 0 -1"]
    ran = python("faulty.py", "15 15 8 8", *faults)
    assert ran.stdout.split() == ["0"] + ["1"] * len(faults), ran.stderr
    assert ran.stderr.count("__main__.faulty: IndexError") == len(faults)
