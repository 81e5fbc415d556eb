"""Link a kernel's machine code into this process, and compile it first if no folder has it."""

import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from plywave.native import cache as kept
from plywave.native.fingerprint import fingerprint
from plywave.native.kernel import CompiledKernel

# Told what is being made, if that takes a while and is needed only once; then None when it is made.
on_first_use: ContextVar[Callable[[str | None], None]] = ContextVar(
    "on_first_use", default=lambda _: None
)
_in_the_making: ContextVar[str | None] = ContextVar("in_the_making", default=None)

_ENTRY = "plywave_kernel"
_FROM_THE_C_LIBRARY = ("llvm.", "memcpy", "memmove", "memset")
_one_at_a_time = threading.Lock()
_linked: dict[CompiledKernel[...], tuple[int, object]] = {}  # an address, and who owns its code


@contextmanager
def first_use(what: str) -> Iterator[None]:
    outer = _in_the_making.set(what)
    on_first_use.get()(what)
    try:
        yield
    finally:
        _in_the_making.reset(outer)
        on_first_use.get()(_in_the_making.get())


def address_of(kernel: CompiledKernel[...]) -> int:
    with _one_at_a_time:
        if kernel not in _linked:
            _linked[kernel] = _load(kernel)
        return _linked[kernel][0]


def _load(kernel: CompiledKernel[...]) -> tuple[int, object]:
    source = Path(inspect.getfile(kernel.function))
    key = fingerprint(kernel, (_llvm().get_process_triple(), _processor()))
    name = f"{source.stem}.{kernel.function.__name__}.{key}.kernel"
    if code := kept.read(name):
        return _link(code)
    with first_use("compiling the kernels"):
        from plywave.native.compiler import compile_kernel

        compiled = compile_kernel(kernel)
        code = _machine_code(compiled)
    if code is None:
        return compiled.address, compiled
    kept.write(name, code)
    return _link(code)


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def _processor() -> tuple[str, str]:
    features = ""
    with suppress(RuntimeError):  # LLVM cannot tell on every system
        features = _llvm().get_host_cpu_features().flatten()
    return _llvm().get_host_cpu_name(), features


def _machine() -> Any:
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, jit=True)


def _machine_code(compiled: Any) -> bytes | None:
    """None if it calls into Numba after all, as it might under a later version."""
    module = _llvm().parse_assembly(compiled.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == compiled.native_name:
            symbol.name = _ENTRY
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    machine = _machine()
    builder = _llvm().create_pass_builder(machine, _llvm().create_pipeline_tuning_options(1))
    builder.getModulePassManager().run(module, builder)  # drops what the entry does not call
    needs = [s.name for s in (*module.functions, *module.global_variables) if s.is_declaration]
    standalone = all(name.startswith(_FROM_THE_C_LIBRARY) for name in needs)
    return machine.emit_object(module) if standalone else None


def _link(code: bytes) -> tuple[int, object]:
    engine = _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), _machine())
    engine.add_object_file(_llvm().ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine.get_function_address(_ENTRY), engine
