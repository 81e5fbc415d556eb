"""The version that a scheduler and its workers must share."""

import plywave
from plywave.common.checksums import task_checksum


def version() -> str:
    return f"{plywave.__version__}+{task_checksum()}"
