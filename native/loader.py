"""Link a kernel's machine code into this process, and compile it first if it is not cached."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from plywave.common.call_stack import with_stack_room
from plywave.common.locks import fork_safe_lock
from plywave.native import cache as disk_cache
from plywave.native.cache_key import cache_key

Function = Callable[..., Any]

# A callback that gets the description of slow one-off work as it starts, and None when it ends.
on_first_use: ContextVar[Callable[[str | None], None]] = ContextVar(
    "on_first_use", default=lambda _: None
)
_under_way: ContextVar[str | None] = ContextVar("under_way", default=None)

_ENTRY = "plywave_kernel"
_FROM_THE_C_LIBRARY = ("llvm.", "memcpy", "memmove", "memset")
# Marks an array that the code finds by its address in this process.
_ARRAY_BY_ADDRESS = "numba.dynamic.globals"
_one_at_a_time = fork_safe_lock()
_linked: dict[object, tuple[int, object]] = {}  # the code's address, and the object that owns it


@contextmanager
def first_use(what: str) -> Iterator[None]:
    """Report the block to `on_first_use` as slow work that later jobs will not repeat."""
    outer = _under_way.set(what)
    on_first_use.get()(what)
    try:
        yield
    finally:
        _under_way.reset(outer)
        on_first_use.get()(_under_way.get())


def address_of(function: Function, parameters: list[Any], helpers: list[Function]) -> int:
    """The address of a kernel's machine code, which stays valid until the process ends."""

    def compiled() -> Any:
        from plywave.native.compiler import compile_kernel  # slow: it imports Numba

        return compile_kernel(function, parameters, helpers)

    with _one_at_a_time:
        if function not in _linked:
            stem = f"{Path(inspect.getfile(function)).stem}.{function.__name__}"
            name = f"{stem}.{_key(function, parameters)}.kernel"
            _linked[function] = _load(name, "compiling the kernels", compiled, speed_level=1)
        return _linked[function][0]


def address_of_users(checksum: str, parameters: list[Any], compiled: Callable[[], Any]) -> int:
    """The address of the machine code of a user's functions, which is cached by their `checksum`.

    If it is not in the cache, `compiled` is called to make a Numba cfunc of them.
    """
    with _one_at_a_time:
        if checksum not in _linked:
            name = _key(checksum, parameters) + disk_cache.USERS_KERNEL
            # The user's functions were optimised one by one, so the whole gains from another round.
            _linked[checksum] = _load(name, "compiling the puzzle", compiled, speed_level=3)
        return _linked[checksum][0]


def _key(code: object, parameters: list[Any]) -> str:
    return cache_key(code, parameters, (_llvm().get_process_triple(), _processor()))


def _load(
    name: str, work: str, compile_anew: Callable[[], Any], speed_level: int
) -> tuple[int, object]:
    if code := disk_cache.read(name):
        return _link(code)
    with first_use(work):
        compiled = with_stack_room(compile_anew)
        code = _machine_code(compiled, speed_level)
    if code is None:
        return compiled.address, compiled
    disk_cache.write(name, code)
    return _link(code)


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm  # slow, and only a process that runs a kernel needs it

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


def _machine_code(compiled: Any, speed_level: int) -> bytes | None:
    """A cfunc's object file, or None if the code needs this process or calls into Numba."""
    if _ARRAY_BY_ADDRESS in (assembly := compiled.inspect_llvm()):
        return None
    module = _llvm().parse_assembly(assembly)
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == compiled.native_name:
            symbol.name = _ENTRY
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    machine = _machine()
    builder = _llvm().create_pass_builder(
        machine, _llvm().create_pipeline_tuning_options(speed_level)
    )
    builder.getModulePassManager().run(module, builder)  # drops what the entry does not call
    needs = [s.name for s in (*module.functions, *module.global_variables) if s.is_declaration]
    standalone = all(name.startswith(_FROM_THE_C_LIBRARY) for name in needs)
    return machine.emit_object(module) if standalone else None


def _link(code: bytes) -> tuple[int, object]:
    engine = _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), _machine())
    engine.add_object_file(_llvm().ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine.get_function_address(_ENTRY), engine
