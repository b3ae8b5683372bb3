"""How kernels are compiled and kept on disk."""

import ast
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Kernels allocate nothing. That lets them do without reference counts, which threads would share.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _checksum(file: Path) -> int:
    """Sum up a file and all that it imports: numba watches only the file, but inlines the rest."""
    source = file.read_bytes()
    imported = {
        module.with_suffix(".py")
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and node.level
        for base in [file.parents[node.level - 1].joinpath(*(node.module or "").split("."))]
        for module in (base, *(base / alias.name for alias in node.names))
    }
    return zlib.crc32(source + b"%a" % [_checksum(f) for f in sorted(imported) if f.is_file()])


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a crash or a full disk has cut a file short: compile anew
            self.flush()


def kernel(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that Python calls, on first use, and keep it on disk if possible."""
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    compiled = numba.njit(nogil=True, fastmath=fastmath, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return compiled


def inline(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, fastmath=fastmath, **_OPTIONS)(
        function
    )


#: For code that meets no NaN and may add in any order, which lets the compiler vectorize sums.
loose_kernel, loose_inline = partial(kernel, fastmath=True), partial(inline, fastmath=True)
