"""Tiny recurrent networks chosen by Minimum Description Length.

The names below are the public API; every module under this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mdlang.errors import InputError
from mdlang.network import RENDERERS as _RENDERERS
from mdlang.network import Network

if TYPE_CHECKING:
    from mdlang.analysis import Probe, Trace, probe, trace
    from mdlang.baselines import from_torch, to_torch
    from mdlang.explanation import Explanation, explain, simplify
    from mdlang.exports import export
    from mdlang.language import load, parse
    from mdlang.pictures import draw
    from mdlang.runs import Progress, Result, evolve
    from mdlang.runs.learner import Learner
    from mdlang.scoring import Score, score
    from mdlang.scoring.calls import predict, sample, surprisal
    from mdlang.verifier import Verdict, verify

# Each is imported when first used, so that `import mdlang` is quick.
_HOMES = {
    "analysis": ("Probe", "Trace", "probe", "trace"),
    "baselines": ("from_torch", "to_torch"),
    "explanation": ("Explanation", "explain", "simplify"),
    "exports": ("export",),
    "language": ("load", "parse"),
    "pictures": ("draw",),
    "runs": ("Progress", "Result", "evolve"),
    "runs.learner": ("Learner",),
    "scoring": ("Score", "score"),
    "scoring.calls": ("predict", "sample", "surprisal"),
    "verifier": ("Verdict", "verify"),
}


def __dir__() -> list[str]:
    return sorted(["InputError", "Network", *(name for names in _HOMES.values() for name in names)])


if not TYPE_CHECKING:
    __all__ = __dir__()

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"mdlang.{module}"), name)
        raise AttributeError(f"module 'mdlang' has no attribute {name!r}")

    _RENDERERS["text"] = lambda network: __getattr__("export")(network, "mdl")
    _RENDERERS["svg"] = lambda network: __getattr__("draw")(network, "svg").decode()
