"""Run the plywave command from this checkout, installing it first if need be."""

import os
import sys

from environment import BIN, prepare

if __name__ == "__main__":
    prepare(for_development=False)
    os.execv(BIN / "plywave", ["plywave", *sys.argv[1:]])
