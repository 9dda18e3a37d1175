"""The one way in which the project compiles a loop."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import _nrt_python
from numba.core.serialize import dumps
from xxhash import xxh3_128_hexdigest

from temos.shared.core.settings import Settings

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function on first use, keep the machine code on disk, and run it without the GIL.

    Kernels take numbers and arrays. Division by zero gives inf or nan, as in NumPy.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _MachineCode(function)
    # Kernels use no extension of Numba, so no package's entry points need to be read.
    compiled._compilation_chain_init_hook = lambda: None
    return cast(Callable[Parameters, Result], compiled)


class _MachineCode(NullCache):  # type: ignore[misc]
    """A file for each compiled form of a kernel, named by a hash of all that went into it.

    Numba's own cache goes stale when a constant or a kernel of another file changes, can mix up
    what two processes save at once, and loads the whole compiler before it reads a file.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._name(signature, context)
        for folder in self._folders():
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return _loaded(context, *pickle.loads((folder / name).read_bytes()))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Only code that handles Python objects needs the last part, which is slow to load.
        *parts, _environments = result._reduce()
        path = self._folders()[-1] / self._name(signature, result.target_context)
        partial = path.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            partial.write_bytes(dumps(parts))
            partial.replace(path)

    def _folders(self) -> list[Path]:
        """Code is kept beside the source or, if that is read-only, in the data folder."""
        beside = Path(self._function.__code__.co_filename).with_name("__pycache__")
        if os.access(beside if beside.exists() else beside.parent, os.W_OK):
            return [beside]
        return [beside, Settings.from_environment().home / "compiled"]

    def _name(self, signature: Any, context: Any) -> str:
        tools = sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple()
        source = [*_source(self._function.__code__, self._function.__globals__)]
        digest = xxh3_128_hexdigest(repr((tools, _OPTIONS, signature, source)).encode())
        return f"{self._function.__module__}.{self._function.__name__}.{digest}.nbc"


def _loaded(context: Any, library: Any, function: Any, *others: Any) -> Any:
    """Load the machine code alone. Its bitcode is parsed only if a caller has to be compiled."""
    name, kind, (machine_code, bitcode) = library
    _declare_runtime()
    context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
    bare = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
    result = CompileResult._rebuild(context, bare, function, *others, referenced_envs=())
    result.library._get_module_for_linking = cache(lambda: llvm.parse_bitcode(bitcode))
    return result


@cache
def _declare_runtime() -> None:
    """Numba's own `rtsys.initialize` also compiles functions that every kernel has a copy of."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def _source(code: CodeType, names: dict[str, Any]) -> Iterator[object]:
    """List a kernel's instructions and constants, with those of the kernels that it calls."""
    yield code.co_code, code.co_names
    for value in (*code.co_consts, *map(names.get, code.co_names)):
        if isinstance(value, CodeType):
            yield from _source(value, names)
        elif called := getattr(value, "py_func", None):
            yield from _source(called.__code__, called.__globals__)
        elif isinstance(value, np.ndarray):
            yield value.dtype.str, value.shape, value.tobytes()
        else:
            yield value.__name__ if isinstance(value, ModuleType) else value
