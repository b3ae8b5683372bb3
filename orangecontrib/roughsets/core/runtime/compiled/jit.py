"""How kernels are compiled and kept on disk."""

import ast
import secrets
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.compiler_lock import global_compiler_lock

# Kernels allocate nothing. That lets them do without reference counts, which threads would share.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IS_DISABLED = numba.config.DISABLE_JIT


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


class _Locator:
    def ensure_cache_path(self: Any) -> None:
        """numba asks `tempfile`, which tries names without end in a read-only Windows folder."""
        probe = Path(self.get_cache_path(), f"{secrets.token_hex(8)}.tmp")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()


class _Storage(CompileResultCacheImpl):
    _locator_classes = [
        type(kind.__name__, (_Locator, kind), {})
        for kind in CompileResultCacheImpl._locator_classes
    ]


class _Cache(FunctionCache):
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a crash or a full disk has cut a file short: compile anew
            self.flush()


@contextmanager
def _enabled() -> Iterator[None]:
    """Kernels cannot run as Python, so NUMBA_DISABLE_JIT is left to other people's code."""
    with global_compiler_lock if _IS_DISABLED else nullcontext():
        before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = before


def kernel(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that Python calls, on first use, and keep it on disk if possible."""
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    with _enabled():
        compiled = numba.njit(nogil=True, fastmath=fastmath, **_OPTIONS)(function)
    compiled.compile = _enabled()(compiled.compile)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return compiled


@_enabled()
def inline(function: Callable[..., Any], fastmath: bool = False) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, fastmath=fastmath, **_OPTIONS)(
        function
    )


def is_ready(compiled: Any) -> bool:
    """Tell whether a kernel would run without being compiled first."""
    with suppress(Exception):  # there is no cache, or a file of it is cut short
        return bool(compiled.overloads or compiled._cache._cache_file._load_index())
    return False


#: For code that meets no NaN and may add in any order, which lets the compiler vectorize sums.
loose_kernel, loose_inline = partial(kernel, fastmath=True), partial(inline, fastmath=True)
