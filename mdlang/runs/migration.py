"""Checkpoints of formats 1 and 2, as format 3 has them."""

import base64
import zlib
from typing import Any

import numpy as np

from mdlang.search import genes

# An edge's gene had 10 bits for each unit, and 20 for each part of its weight.
_OLD_BIAS, _OLD_PART = 2**10 - 1, 2**20 - 1
# Counts and units' genes are below these. A population's bits, as doubles, are above.
_OLD_EDGES = range(1 << 20, 1000 << 52)
_GENES = ("genes", "starts", "built")
_POPULATIONS = ("population", "immigrants", "migrants")


def to_format_3(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Before, an exact fit or an attested automaton could be chosen over a shorter network.

    Such a `rule` now takes its place on the front, and the islands that were held to it go.
    """
    checkpoint = {name: _with_new_genes(part) for name, part in checkpoint.items()}
    state = checkpoint["state"]
    for standing in (state["settled"], state["latest"]):
        if rule := standing.get("findings", {}).pop("rule", None):
            standing["front"].append(rule)
            standing["findings_log"] = []
    # The epoch that was cut short is run again, and today's search need not find the same.
    counts = ("candidates", "seconds", "cpu_seconds")
    state["settled"] = state["latest"] | {name: state["settled"].get(name, 0) for name in counts}
    queue = state["queue"]
    offset, number = (queue[0]["offset"], queue[0]["number"]) if queue else (0, 0)
    queue[:] = [epoch for epoch in queue if epoch["island"].get("method") != "held"]
    for number, epoch in enumerate(queue, number):  # noqa: B020
        epoch["number"], epoch["offset"] = number, offset
        offset += epoch["length"]
        if epoch["island"].get("method") == "proposed":
            epoch["island"]["proposer"] = "programs"
    return checkpoint


def _with_new_genes(value: Any, field: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_new_genes(part, name) for name, part in value.items()}
    if isinstance(value, list):
        return [_with_new_genes(part, field) for part in value]
    if field in _GENES and type(value) is int:
        return _new_gene(value)
    if field in _POPULATIONS and isinstance(value, str) and value:
        numbers = np.frombuffer(zlib.decompress(base64.b64decode(value)), "<i8").tolist()
        return zlib.compress(np.array(list(map(_new_gene, numbers)), "<i8").tobytes(), level=1)
    return value


def _new_gene(old: int) -> int:
    if old not in _OLD_EDGES:
        return old
    source = old >> 42 & _OLD_BIAS
    return (
        old >> 52 << genes.TARGET_SHIFT
        | (genes.BIAS if source == _OLD_BIAS else source) << genes.SOURCE_SHIFT
        | (old >> 41 & 1) << genes.RECURRENT_SHIFT
        | (old >> 40 & 1) << genes.SIGN_SHIFT
        | (old >> 20 & _OLD_PART) << genes.NUMERATOR_SHIFT
        | old & _OLD_PART
    )
