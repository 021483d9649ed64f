"""The one way in which kernels are compiled: on first use, without the GIL, cached on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from eigenwalk.core.code import trace
from eigenwalk.kernels.cache import enable_caching

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Fast-math is off, because reordering operations would change results."""
    return _cached(function)


def in_place_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing. Without reference counting it compiles sooner and passes arrays for free."""
    return _cached(function, _nrt=False)


def instruction(function: Callable[..., Any]) -> Callable[..., Any]:
    """Declare a numba intrinsic, which writes LLVM code into its caller. Callers leave out its first argument."""
    return cast(Callable[..., Any], intrinsic(function))


def inlined(function: Function) -> Function:
    """Declare a helper of an `in_place_kernel`. LLVM inlines it, which compiles faster than numba's own inlining."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", **options)(function))


def _cached(function: Function, **options: Any) -> Function:
    # numba misses edits to callees in other files. It names its cache after the function, so a digest of all reachable
    # code goes into that name.
    function.__qualname__ += "_" + trace(f"{function.__module__}:{function.__name__}")[0][:12]
    options |= {"no_cfunc_wrapper": True}
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    enable_caching(compiled)
    return cast(Function, compiled)
