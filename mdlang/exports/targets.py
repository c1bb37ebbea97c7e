"""The forms that a network exports to."""

import json
from collections.abc import Callable

from mdlang.arguments import require_network
from mdlang.errors import InputError, did_you_mean
from mdlang.exports.automata import to_att, to_dot
from mdlang.exports.latex import to_latex
from mdlang.exports.python import to_python
from mdlang.language import to_json, to_text
from mdlang.network import Network


def _to_json_text(network: Network) -> str:
    """One key, unit or edge a line."""

    def laid_out(key: str, value: list[object]) -> str:
        if key not in ("units", "edges") or not value:
            return json.dumps(value)
        return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"

    entries = (f'  "{key}": {laid_out(key, value)}' for key, value in to_json(network).items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _to_llvm(network: Network) -> str:
    from mdlang.compiler import CompiledNetwork

    # The IR takes the inputs' values as data, so no alphabet is needed.
    return CompiledNetwork(network, vectors=[]).ir.rstrip() + "\n"


_TARGETS: dict[str, Callable[[Network], str]] = {
    "json": _to_json_text,
    "python": to_python,
    "latex": to_latex,
    "llvm": _to_llvm,
    "mdl": to_text,
    "att": to_att,
    "dot": to_dot,
}


def export(network: Network, to: str) -> str:
    """The network as `json`, `python`, `latex`, `llvm`, `mdl`, `att` or `dot`."""
    require_network(network)
    if to.lower() not in _TARGETS:
        raise InputError(f"cannot export to {to!r}", mend=did_you_mean(to, _TARGETS))
    return _TARGETS[to.lower()](network)
