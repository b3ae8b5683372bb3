"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# numba's cache watches only the file that defines a kernel, but kernels inline code from others.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))

# Kernels allocate nothing. That lets them do without reference counts, which threads would share.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, on first use, and keep it on disk if possible."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
