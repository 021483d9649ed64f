"""numba's cache of machine code, made safe to share between processes and kinds of processor."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

from eigenwalk.core.code import digest


class KernelCache(FunctionCache):
    """A cache that several processes can write at once.

    numba numbers a function's compiled variants in one index file without a lock, so two writers can mix them up. Here
    each variant has its own index, named after its argument types and the processor's features. A cache that is damaged
    or cannot be written only costs a compilation.
    """

    def _choose_files(self, signature: Any, codegen: Any) -> IndexDataCacheFile:
        name = f"{self._impl.filename_base}-{digest(repr(self._index_key(signature, codegen)))}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, self._impl.locator.get_source_stamp())
        return self._cache_file

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # Unpickling a damaged file can raise anything.
            self._choose_files(sig, target_context.codegen())
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            self._choose_files(sig, data.codegen).flush()
            super().save_overload(sig, data)


def _make_cache(function: Any) -> Any:
    try:
        return KernelCache(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return NullCache()


def enable_caching(compiled: Any) -> None:
    if hasattr(compiled, "py_func"):  # It is a plain function under NUMBA_DISABLE_JIT.
        compiled._cache = _make_cache(compiled.py_func)
