"""Every unit's value at each step of one input."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdlang.analysis.units import Units, choose_units
from mdlang.config.reader import TaskLike, resolve
from mdlang.interface.feeds import alphabet_for, read_input, widened
from mdlang.limits import require_within
from mdlang.network import Network
from mdlang.scoring.predictor import Predictor

MOST_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class Trace:
    """`values[step, column]` is the value of `units[column]` after reading `tokens[step]`."""

    tokens: tuple[str, ...]
    units: tuple[str, ...]
    values: NDArray[np.float64]


def trace(
    network: Network, input: str, task: TaskLike | None = None, *, units: Units = "all"
) -> Trace:
    """Run a network on an input typed as for `mdlang run`. Each exact value is given as a float."""
    alphabet = widened(resolve(task, network).known_alphabet or alphabet_for(network), input)
    tokens = read_input(input, alphabet)
    chosen = choose_units(network, units)
    require_within(len(tokens) * len(chosen), MOST_VALUES, "values (steps times units) in a trace")
    predictor = Predictor(network, alphabet, chosen)
    values = predictor.read([tokens])
    for warning in predictor.warnings():
        warnings.warn(warning, stacklevel=2)
    steps = tuple(alphabet.tokens[token] for token in tokens)
    return Trace(steps, tuple(network.units[index].name for index in chosen), values)
