"""`surprisal`, `predict` and `sample`: what `mdlang run` does, for Python."""

import json
import math
import os
import warnings
from pathlib import Path

import numpy as np

from mdlang.arguments import whole
from mdlang.compiler.readings import Floats
from mdlang.config.keywords import take_data
from mdlang.config.reader import TaskLike, resolve
from mdlang.corpus.readers.objects import Data, plain
from mdlang.errors import InputError
from mdlang.interface.symbols import HASH, strip_boundaries
from mdlang.network import BOUNDARY, Network
from mdlang.scoring.running import Predictions, Runner
from mdlang.scoring.surprisals import Surprisals


def surprisal(
    network: Network, strings: TaskLike, task: TaskLike | None = None, **settings: object
) -> Floats:
    """The bits of each string, its end included, in order. One with an unknown symbol gets NaN.

    `strings` is any corpus that `evolve` takes. For a recogniser, give their `labels`.
    """
    if isinstance(strings, str) and not os.path.exists(strings):  # noqa: PTH110 (no raise)
        mend = "to score one string, give it in a list"
        raise InputError(f"there is no file {strings[:100]!r}", mend=mend)
    keys = settings | {"file": strings}
    given = take_data(keys, "file", "the strings") or Path(str(keys.pop("file")))
    if isinstance(given, Data) and not any(given.read()):
        return np.zeros(0)
    lines = Surprisals(Runner(network, resolve(task, **keys)), given)
    bits = [math.nan if row.steps is None else sum(b for _, _, b in row.steps) for row in lines]
    if unscored := "\n".join(lines.warnings()):
        warnings.warn(unscored, stacklevel=2)
    return np.array(bits, np.float64)


def predict(network: Network, input: object, task: TaskLike | None = None) -> Predictions:
    """What the network says after each step of an input: text, or a list of tokens or numbers."""
    runner, steps = Runner(network, task), plain(input)
    if isinstance(steps, list):
        if runner.alphabet.feed == "numbers":
            steps = json.dumps(steps, default=float)
        elif runner.alphabet.feed == "bits" and all(isinstance(step, list) for step in steps):
            steps = " ".join("".join(map(str, row)) for row in zip(*steps, strict=False))
        elif any(isinstance(step, list) for step in steps):
            mend = "call it once for each, or use surprisal"
            raise InputError("predict takes one input, and this is a list of several", mend=mend)
        else:
            steps = ("" if " " in runner.alphabet.tokens else " ").join(map(str, steps))
    return runner.predict(steps)


def sample(
    network: Network,
    count: int = 1,
    *,
    prefix: str = "",
    seed: int = 1,
    max_steps: int = 1000,
    task: TaskLike | None = None,
) -> list[str]:
    """Strings drawn from a network, without their boundaries, as `surprisal` takes them."""
    given = {"count": count, "seed": seed, "max_steps": max_steps}
    count, seed, max_steps = (whole(value, name) or 0 for name, value in given.items())
    if min(count, seed, max_steps - 1) < 0:
        raise InputError("the count and the seed must be 0 or more, and max_steps 1 or more")
    drawn = list(Runner(network, task).draw(count, prefix, seed, max_steps))
    if cut := sum(not string.ended for string in drawn):
        warnings.warn(f"strings cut short by max_steps: {cut:,}", stacklevel=2)
    return [strip_boundaries(string.text).replace(HASH, BOUNDARY) for string in drawn]
