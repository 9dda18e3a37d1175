"""The one way in which the project compiles a loop."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function on first use, keep the machine code on disk, and run it without the GIL.

    Kernels take numbers and arrays. Division by zero gives inf or nan, as in NumPy.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _QuickCache(function)
    return cast(Callable[Parameters, Result], compiled)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, less the half second in which it loads its whole compiler.

    Machine code that is already there needs only the memory allocator.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
