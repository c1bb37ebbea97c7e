"""Where epochs run: in processes of this machine, or on a Dask cluster."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal, Protocol

import loky
import psutil

from mdlang.errors import InputError
from mdlang.search.cold import needs_compiling
from mdlang.search.versions import version_guard

_packed_plan = b""
_CONNECT_SECONDS = 10
Clock = Literal["monotonic", "time"]
Wait = Literal["start", "compiler", "workers"]


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self, timeout: float | None = None) -> Any: ...


class WorkerLostError(Exception):
    """What was submitted is lost; the workers are ready to take it again."""


class Workers(Protocol):
    # A deadline is by this clock. Only the wall clock is shared among machines, and a laptop's
    # sleep moves it.
    clock: Clock

    @property
    def waiting_for(self) -> Wait:
        """What holds up the start."""

    def warm_up(self) -> Pending:
        """Done once a worker is ready to search."""

    def submit(self, job: str, *arguments: object) -> Pending:
        """Run a function of `search.epoch` on the plan and these arguments."""

    def wait(self, pending: Pending, seconds: float) -> Any:
        """Its result. Raises TimeoutError or WorkerLostError."""

    def close(self) -> None: ...


def _run(job: str, packed_plan: bytes | None, *arguments: object) -> object:
    from mdlang.search import epoch  # only workers pay for importing Numba

    function: Callable[..., object] = getattr(epoch, job)
    return function(packed_plan or _packed_plan, *arguments)


def _is_cold(packed_plan: bytes | None) -> bool:
    return needs_compiling(partial(_run, "warm_up", packed_plan))


def _wait_of(cold: Pending | None) -> Wait:
    with suppress(Exception):  # whatever went wrong is met again in warming up
        if cold and cold.done() and cold.result():
            return "compiler"
    return "start"


def _start_worker(packed_plan: bytes, parent: int) -> None:
    global _packed_plan
    _packed_plan = packed_plan
    # Loky takes a worker that has grown for one that leaks, and would drop it with its corpus.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    for number in (signal.SIGINT, signal.SIGTERM):  # they are the parent's to handle
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    finally:
        os._exit(1)


class LocalWorkers:
    """Fresh interpreters that do not import the caller's script, so it needs no main guard."""

    clock: Clock = "monotonic"

    def __init__(self, packed_plan: bytes, count: int) -> None:
        self._packed_plan, self._count = packed_plan, count
        self._pool = self._new_pool()
        self._cold: Pending | None = None

    @property
    def waiting_for(self) -> Wait:
        return _wait_of(self._cold)

    def _new_pool(self) -> Any:
        return loky.ProcessPoolExecutor(
            self._count,
            initializer=_start_worker,
            initargs=(self._packed_plan, os.getpid()),
            env={"OPENBLAS_NUM_THREADS": "1"},  # its idle threads would only cost start-up time
        )

    def _replace_pool(self) -> WorkerLostError:
        self.close()
        self._pool = self._new_pool()
        return WorkerLostError()

    def warm_up(self) -> Pending:
        """All load at once: outcomes are taken in order, so a late one would hold up the rest."""
        self._cold = self._submit(_is_cold, None)
        first, *_ = [self.submit("warm_up", worker) for worker in range(self._count)]
        return first

    def submit(self, job: str, *arguments: object) -> Pending:
        return self._submit(_run, job, None, *arguments)

    def _submit(self, function: Callable[..., object], *arguments: object) -> Pending:
        try:
            pending: Pending = self._pool.submit(function, *arguments)
        except loky.BrokenProcessPool:
            raise self._replace_pool() from None
        return pending

    def wait(self, pending: Pending, seconds: float) -> Any:
        try:
            return pending.result(seconds)
        except loky.BrokenProcessPool:
            raise self._replace_pool() from None

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


class ClusterWorkers:
    """Dask gives a lost worker's epochs to another by itself."""

    clock: Clock = "time"

    def __init__(self, packed_plan: bytes, address: str) -> None:
        try:
            import distributed
        except ImportError:
            mend = 'install the cluster extra: pip install ".[cluster]" in a clone of mdlang'
            raise InputError("--scheduler needs Dask", mend=mend) from None
        self._address, self._checked = address, version_guard()
        self._killed = distributed.KilledWorker
        client: Any = distributed.Client
        try:
            self._client = client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        # A task, and not scattered data, so that Dask can make it again if its worker is lost.
        self._plan = self._client.submit(bytes, packed_plan, pure=False)
        self._submitted = 0
        self._cold: Pending | None = None

    @property
    def waiting_for(self) -> Wait:
        with self._connected():
            return _wait_of(self._cold) if self._client.nthreads() else "workers"

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """How Dask tells of a lost scheduler depends on the call, and on how long ago it was."""
        lost = InputError(f"lost the Dask scheduler at {self._address}")
        try:
            yield
        except TimeoutError:
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise lost from None
            raise

    def warm_up(self) -> Pending:
        checked = self._checked(_is_cold)
        with self._connected():
            self._cold = self._client.submit(checked, self._plan, pure=False)
        return self.submit("warm_up")

    def submit(self, job: str, *arguments: object) -> Pending:
        self._submitted += 1  # outcomes are needed in order
        with self._connected():
            pending: Pending = self._client.submit(
                self._checked(_run),
                job,
                self._plan,
                *arguments,
                pure=False,
                priority=-self._submitted,
            )
        return pending

    def wait(self, pending: Pending, seconds: float) -> Any:
        try:
            with self._connected():
                return pending.result(seconds)
        except self._killed:
            raise WorkerLostError from None
        except ImportError as error:
            mend = "install the same mdlang on every worker"
            raise InputError(f"a worker cannot search: {error}", mend=mend) from None

    def close(self) -> None:
        self._client.close()
