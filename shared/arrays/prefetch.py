"""Lets a kernel ask for memory before it needs it. A model is far larger than any cache."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import intrinsic

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.types import Array, Integer

_LINE, _MOST_ENTRIES = 16, 160
"""A cache line has so many entries. In a longer run, the processor fetches the rest unasked."""
_NUMBER = ir.IntType(32)
_TO_READ, _INTO_ALL_CACHES, _AS_DATA = map(_NUMBER, (0, 3, 1))


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        offset = context.cast(builder, values[1], place, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[_NUMBER] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, _TO_READ, _INTO_ALL_CACHES, _AS_DATA])

    return types.void(array, place), emit


prefetch = cast(Callable[[Array, Integer], None], intrinsic(_prefetch))
"""Start loading `array[place]`. It changes no result, and a place out of bounds does no harm."""


@kernel
def prefetch_run(indices: Array, data: Array, start: int, end: int) -> None:
    """Start loading some entries of a sparse matrix."""
    for entry in range(start, min(end, start + _MOST_ENTRIES), _LINE):
        prefetch(indices, entry)
        prefetch(data, entry)
