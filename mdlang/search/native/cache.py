"""Keeping compiled code on disk, so that only the first run compiles.

Numba's own cache notices a change only in a function's own file, runs whatever it finds there, and
lets two processors that compile at once write to one file. Here each file is named for all that
its code depends on, and is checked before use. Without a place to write, each run compiles.
"""

import hashlib
import pickle
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import filelock
import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from mdlang.garbage import uncollected
from mdlang.search.cold import ONLY_LOADING, NotCompiledError

_PACKAGE = Path(__file__).parents[2]
_DIGEST_BYTES = 32
_LONGEST_WAIT = 120  # seconds, for another process that is compiling the same


def cached(dispatcher: Any, sources: Sequence[str]) -> Any:
    """`sources` are patterns for the package's files from which it could be compiled."""
    files = None
    with suppress(RuntimeError):  # no folder can be written
        stored = dispatcher._cache = _Cache(dispatcher.py_func)
        files = _Files(Path(stored.cache_path), dispatcher.py_func, tuple(sources))
        stored._cache_file = files
    compile_for = dispatcher._compile_for_args

    def compile_alone(*arguments: object, **keywords: object) -> object:
        if files is None and ONLY_LOADING.get():
            raise NotCompiledError
        takes_turns = files is not None and not ONLY_LOADING.get()
        with _turn(f"{files and files.stem}.lock") if takes_turns else nullcontext(), uncollected():
            return compile_for(*arguments, **keywords)

    dispatcher._compile_for_args = compile_alone
    return dispatcher


def _turn(lock: str) -> Any:
    """One process compiles while the others wait, and then they load what it saved."""
    try:
        return filelock.FileLock(lock).acquire(_LONGEST_WAIT)
    except (OSError, NotImplementedError):
        return nullcontext()


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        found = super().load_overload(signature, context)
        if found is None and ONLY_LOADING.get():
            raise NotCompiledError
        return found

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(OSError):  # a full disk only costs the next run its head start
            super().save_overload(signature, result)


class _Files:
    """A key holds the types of the arguments, and the processor's name and features."""

    def __init__(self, folder: Path, function: Any, sources: tuple[str, ...]) -> None:
        self.stem = folder / f"{function.__module__}.{function.__name__}"
        self._sources = sources

    def _path(self, key: object) -> Path:
        facts = (key, _digest_of(self._sources), numba.__version__, sys.version)
        return Path(f"{self.stem}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}.nbc")

    def load(self, key: object) -> object:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        digest, body = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return pickle.loads(body) if hashlib.sha256(body).digest() == digest else None

    def save(self, key: object, result: object) -> None:
        path, body = self._path(key), dumps(result)
        draft = path.with_suffix(f".{uuid4().hex}")
        try:
            draft.write_bytes(hashlib.sha256(body).digest() + body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@cache
def _digest_of(sources: tuple[str, ...]) -> str:
    files = sorted(path for pattern in sources for path in _PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
