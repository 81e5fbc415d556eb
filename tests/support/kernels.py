"""Find every kernel of the product. Run as a module, it compiles those that are not cached."""

import gc
import importlib
import pkgutil
import re
from pathlib import Path

import plywave
from plywave.native.kernel import CompiledKernel


def import_all_kernels():
    """Import each module whose source makes a kernel, and return every kernel that exists."""
    for module in pkgutil.walk_packages(plywave.__path__, "plywave."):
        source = Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8")
        if re.search(r"\bnative\b.*\bkernel\b|@kernel", source):
            importlib.import_module(module.name)
    return [one for one in gc.get_objects() if type(one) is CompiledKernel]


def name_of(kernel):
    return f"{kernel.function.__module__}.{kernel.function.__name__}"


if __name__ == "__main__":
    gc.set_threshold(200_000)  # Numba makes many objects, and little garbage
    print(len([kernel.c_function for kernel in import_all_kernels()]), "kernels are compiled.")
