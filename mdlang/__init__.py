"""Tiny recurrent networks chosen by Minimum Description Length.

The names in `__all__` are the public API; every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mdlang.analysis import Probe, Trace, probe, trace
    from mdlang.baselines import from_torch, to_torch
    from mdlang.errors import InputError
    from mdlang.exports import export
    from mdlang.language import load, parse
    from mdlang.network import Network
    from mdlang.pictures import draw
    from mdlang.runs import Progress, Result, evolve
    from mdlang.scoring import Score, score
    from mdlang.verifier import Verdict, verify

__all__ = [
    "InputError",
    "Network",
    "Probe",
    "Progress",
    "Result",
    "Score",
    "Trace",
    "Verdict",
    "draw",
    "evolve",
    "export",
    "from_torch",
    "load",
    "parse",
    "probe",
    "score",
    "to_torch",
    "trace",
    "verify",
]

# Each is imported when first used, so that `import mdlang` costs nothing.
_HOMES = {
    "analysis": ("Probe", "Trace", "probe", "trace"),
    "baselines": ("from_torch", "to_torch"),
    "errors": ("InputError",),
    "exports": ("export",),
    "language": ("load", "parse"),
    "network": ("Network",),
    "pictures": ("draw",),
    "runs": ("Progress", "Result", "evolve"),
    "scoring": ("Score", "score"),
    "verifier": ("Verdict", "verify"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"mdlang.{module}"), name)
        raise AttributeError(f"module 'mdlang' has no attribute {name!r}")
