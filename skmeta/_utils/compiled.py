"""How skmeta compiles a function."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function with numba, release the GIL in it, and cache it on disk.

    Kernels are serial. Callers spread them over plain threads, which, unlike numba's own
    thread pool, can be nested and survive a fork.
    """
    if function is None:
        return partial(kernel, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written to.
        return numba.njit(**options)(function)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    n_bytes, flag = builder.extract_value(matrix.strides, 0), ir.IntType(32)
    start = builder.gep(
        builder.bitcast(matrix.data, cgutils.voidptr_t), [builder.mul(arguments[1], n_bytes)]
    )
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, n_bytes.type(0), n_bytes, n_bytes.type(64)) as (at, _):
        # For reading, into every level of the cache, as data.
        builder.call(prefetch, [builder.gep(start, [at]), flag(0), flag(3), flag(1)])


@intrinsic
def prefetch_row(typing_context: Any, matrix: Any, row: Any) -> Any:
    """In a kernel, start fetching a row of a contiguous matrix that will be read soon."""
    return types.void(matrix, types.intp), _emit_prefetch


@intrinsic
def lowest_bit(typing_context: Any, mask: Any) -> Any:
    """Return the position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
