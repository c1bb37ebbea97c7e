"""Finding out, without paying for it, whether the search has yet to be compiled."""

from collections.abc import Callable
from contextvars import ContextVar

ONLY_LOADING = ContextVar("only_loading", default=False)


class NotCompiledError(Exception):
    pass


def needs_compiling(work: Callable[[], object]) -> bool:
    """Do the work if the cache holds all that it needs, or stop at the first that it lacks."""
    before = ONLY_LOADING.set(True)
    try:
        work()
    except NotCompiledError:
        return True
    finally:
        ONLY_LOADING.reset(before)
    return False
