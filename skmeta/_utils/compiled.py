"""The one way in which skmeta compiles a function."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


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
