"""The one way in which the project compiles a loop."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function on first use, keep the machine code on disk, and run it without the GIL.

    Division follows NumPy: by zero it gives inf or nan, and raises nothing.
    """
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    return cast(Callable[Parameters, Result], compiled)
