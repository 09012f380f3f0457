"""Turns IR into machine code in this process. The code is kept on disk for the next run."""

import ctypes
import functools
import hashlib
import re
import threading
from collections.abc import Callable

import llvmlite
from llvmlite import binding as llvm

from piratedsl import cache

_COMPILING = threading.Lock()


class Compiled:
    def __init__(self, ir: str) -> None:
        with _COMPILING:
            for name in set(re.findall(r"declare i64 @(Py\w+)", ir)):
                address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
                llvm.add_symbol(name, address)
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(ir)))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))

    def function(self, name: str, arguments: int, unlocked: bool = False) -> Callable[..., int]:
        """It runs with the interpreter lock held, and raises any exception that it leaves set.

        An `unlocked` one lets other threads run, and so must not call Python.
        """
        kind = ctypes.CFUNCTYPE if unlocked else ctypes.PYFUNCTYPE
        signature = kind(ctypes.c_int64, *[ctypes.c_int64] * arguments)
        function = signature(self.address(name))
        function.keeps_alive = self  # type: ignore[attr-defined]
        return function


@functools.cache
def _host() -> tuple[str, str, str]:
    if ctypes.sizeof(ctypes.c_void_p) != 8:
        raise OSError("it needs a 64-bit Python")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine() -> llvm.TargetMachine:
    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu=cpu, features=features, opt=1, jit=True)


def _object_code(ir: str) -> bytes:
    identity = repr((ir, _host(), llvmlite.__version__)).encode()
    name = f"code-{hashlib.sha256(identity).hexdigest()[:32]}"
    if (code := cache.read(name)) is None:
        code = _compile(ir)
        cache.write(name, code)
    return code


def _compile(ir: str) -> bytes:
    machine, module = _machine(), llvm.parse_assembly(ir)
    module.triple, module.data_layout = _host()[0], str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))
