"""Checkpoints of formats 1 and 2, as format 3 has them."""

from typing import Any


def to_format_3(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Before, an exact fit or an attested automaton could be chosen over a shorter network.

    Such a `rule` now takes its place on the front, and the islands that were held to it go.
    """
    state = checkpoint["state"]
    for standing in (state["settled"], state["latest"]):
        if rule := standing.get("findings", {}).pop("rule", None):
            standing["front"].append(rule)
            standing["findings_log"] = []
    queue = state["queue"]
    offset, number = (queue[0]["offset"], queue[0]["number"]) if queue else (0, 0)
    queue[:] = [epoch for epoch in queue if epoch["island"].get("method") != "held"]
    for number, epoch in enumerate(queue, number):  # noqa: B020
        epoch["number"], epoch["offset"] = number, offset
        offset += epoch["length"]
        if epoch["island"].get("method") == "proposed":
            epoch["island"]["proposer"] = "programs"
    return checkpoint
