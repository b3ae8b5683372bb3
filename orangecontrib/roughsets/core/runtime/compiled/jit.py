"""How kernels are compiled and kept on disk."""

import ast
import os
import pickle
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

# Kernels allocate nothing. That lets them do without reference counts, which threads would share.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

#: numba's settings while it handles a kernel. Other people's code keeps the user's own.
_SETTINGS: dict[str, Any] = {}
if numba.config.DISABLE_JIT:  # kernels cannot run as Python
    _SETTINGS["DISABLE_JIT"] = 0
if os.name == "nt":
    # numba probes a folder with `tempfile`, which tries names without end in a read-only one.
    _SETTINGS["CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator,UserWideCacheLocator"
_SETTINGS_LOCK = threading.RLock()


@contextmanager
def _own_settings() -> Iterator[None]:
    if not _SETTINGS:
        yield
        return
    with _SETTINGS_LOCK:
        before = {name: getattr(numba.config, name, "") for name in _SETTINGS}
        vars(numba.config).update(_SETTINGS)
        try:
            yield
        finally:
            vars(numba.config).update(before)


@cache
def _checksum(file: Path) -> int:
    """Sum up a file and all that it imports: numba watches only the file, but inlines the rest."""
    source = file.read_bytes()
    imported = [_checksum(other) for other in sorted(set(_relative_imports(file, source)))]
    return zlib.crc32(source + repr(imported).encode())


def _relative_imports(file: Path, source: bytes) -> Iterator[Path]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            modules = [base, *(base / alias.name for alias in node.names)]
            yield from filter(Path.is_file, (module.with_suffix(".py") for module in modules))


def kernel(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that Python calls, on first use, and keep it on disk if possible."""
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    with _own_settings():
        compiled = numba.njit(nogil=True, fastmath=fastmath, **_OPTIONS)(function)
        with suppress(RuntimeError):  # no folder is writable
            compiled.enable_caching()
    load_or_compile = compiled.compile

    @_own_settings()
    def compile_safely(signature: Any) -> Any:
        try:
            return load_or_compile(signature)
        except (EOFError, pickle.UnpicklingError):  # a crash has cut a file of the cache short
            compiled.recompile()
            return load_or_compile(signature)

    compiled.compile = compile_safely
    return compiled


def inline(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that only kernels call."""
    with _own_settings():
        jit = numba.njit(forceinline=True, no_cpython_wrapper=True, fastmath=fastmath, **_OPTIONS)
        return jit(function)


# For code that meets no NaN and may add in any order, which lets the compiler vectorize sums.
loose_kernel = partial(kernel, fastmath=True)
loose_inline = partial(inline, fastmath=True)
