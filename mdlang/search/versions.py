"""Refusing a cluster's worker that has another mdlang, where a seed would find other things."""

import hashlib
from collections.abc import Callable
from importlib import import_module, metadata, resources
from pathlib import Path

Job = Callable[..., object]


def version_guard() -> Callable[[Job], Job]:
    """What makes a function of the package check the worker first; workers come and go.

    Inner functions travel to a worker whole, so these run on one with any mdlang, or none.
    """

    def installed() -> str:
        files = sorted(Path(str(resources.files("mdlang"))).rglob("*.py"))
        source = b"".join(path.read_bytes() for path in files).replace(b"\r", b"")
        return f"{metadata.version('mdlang')} (source {hashlib.sha256(source).hexdigest()[:8]})"

    ours = installed()

    def guarded(function: Job) -> Job:
        module, name = function.__module__, function.__name__

        def job(*arguments: object) -> object:
            if (theirs := installed()) != ours:
                raise ImportError(f"it has mdlang {theirs}, and this is {ours}")
            return getattr(import_module(module), name)(*arguments)

        return job

    return guarded
