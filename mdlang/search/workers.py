"""Where epochs run: in processes of this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, Protocol

import loky
import psutil

from mdlang.errors import InputError

_packed_plan = b""
_CONNECT_SECONDS = 10


class Pending(Protocol):
    def result(self, timeout: float | None = None) -> Any: ...


class WorkerLostError(Exception):
    """What was submitted is lost; the workers are ready to take it again."""


class Workers(Protocol):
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


def _start_worker(packed_plan: bytes, parent: int) -> None:
    global _packed_plan
    _packed_plan = packed_plan
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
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

    def __init__(self, packed_plan: bytes, count: int) -> None:
        self._packed_plan, self._count = packed_plan, count
        self._pool = self._new_pool()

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
        first, *_ = [self.submit("warm_up") for _ in range(self._count)]
        return first

    def submit(self, job: str, *arguments: object) -> Pending:
        try:
            pending: Pending = self._pool.submit(_run, job, None, *arguments)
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

    def __init__(self, packed_plan: bytes, address: str) -> None:
        try:
            import distributed
        except ImportError:
            mend = 'install the cluster extra: pip install ".[cluster]" in a clone of mdlang'
            raise InputError("--scheduler needs Dask", mend=mend) from None
        self._address = address
        self._killed = distributed.KilledWorker
        client: Any = distributed.Client
        try:
            self._client = client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        # A task, and not scattered data, so that Dask can make it again if its worker is lost.
        self._plan = self._client.submit(bytes, packed_plan, pure=False)
        self._submitted = 0

    def warm_up(self) -> Pending:
        return self.submit("warm_up")

    def submit(self, job: str, *arguments: object) -> Pending:
        self._submitted += 1  # outcomes are needed in order
        pending: Pending = self._client.submit(
            _run, job, self._plan, *arguments, pure=False, priority=-self._submitted
        )
        return pending

    def wait(self, pending: Pending, seconds: float) -> Any:
        try:
            return pending.result(seconds)
        except self._killed:
            raise WorkerLostError from None
        except CancelledError:
            raise InputError(f"lost the Dask scheduler at {self._address}") from None

    def close(self) -> None:
        self._client.close()
