"""How the search's functions are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

from mdlang.compiler.llvm import emit_call

Compiled = TypeVar("Compiled", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[2]
_SOURCES = ("search/native/*.py", "search/*.py", "compiler/*.py", "limits.py", "network.py")


def native(function: Compiled) -> Compiled:
    """Callable from native code only."""
    return cast(Compiled, njit(function, no_cpython_wrapper=True, **_OPTIONS))


def entry(function: Compiled) -> Compiled:
    """Callable from Python, and cached on disk.

    Numba notices a change only in the function's own file, so the name that it caches under
    carries a digest of every file that the function could be compiled from.
    """
    files = sorted(path for pattern in _SOURCES for path in _PACKAGE.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    function.__qualname__ += "_" + digest.hexdigest()[:12]
    return cast(Compiled, njit(function, cache=True, nogil=True, **_OPTIONS))


def _call(_: Any, address: Any, record: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        emit_call(builder, *arguments)

    return types.void(types.int64, record), emit


def _bit_length(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 64), zeros)

    return types.int64(types.int64), emit


call: Callable[[int, Any], None] = intrinsic(_call)
bit_length: Callable[[int], int] = intrinsic(_bit_length)
