"""Every unit's value at each step of one input."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mdlang.analysis.units import EXPANSION, Units, choose_units, words_of
from mdlang.config.reader import TaskLike, resolve
from mdlang.interface.feeds import alphabet_for, read_input, widened
from mdlang.limits import require_within
from mdlang.machines.machine import Machine
from mdlang.network import Network
from mdlang.parts.split import Split, split
from mdlang.scoring.predictor import Predictor

MOST_VALUES = 20_000_000
_SHOWN = 12  # entries of a store


@dataclass(frozen=True, eq=False)
class Trace:
    """`values[step, column]` is the value of `units[column]` after reading `tokens[step]`.

    `machines` has, as a text for each step, each machine's state and what its stores hold.
    """

    tokens: tuple[str, ...]
    units: tuple[str, ...]
    values: NDArray[np.float64]
    machines: dict[str, tuple[str, ...]] = field(default_factory=dict)


def trace(
    network: Network, input: str, task: TaskLike | None = None, *, units: Units = "all"
) -> Trace:
    """Run a network on an input typed as for `mdlang run`. Each exact value is given as a float."""
    alphabet = widened(resolve(task, network).known_alphabet or alphabet_for(network), input)
    tokens = read_input(input, alphabet)
    chosen = choose_units(network, units)
    texts: dict[str, tuple[str, ...]] = {}
    if (runner := split(network, alphabet.vectors_for(network))).machines:
        texts, chosen = _as_texts(runner, tokens, network, chosen, words_of(units))
    require_within(len(tokens) * len(chosen), MOST_VALUES, "values (steps times units) in a trace")
    values = np.zeros((len(tokens), 0))
    if chosen:
        predictor = Predictor(network, alphabet, chosen)
        values = predictor.read([tokens])
        for warning in predictor.warnings():
            warnings.warn(warning, stacklevel=2)
    steps = tuple(alphabet.tokens[token] for token in tokens)
    return Trace(steps, tuple(network.units[index].name for index in chosen), values, texts)


def _as_texts(
    runner: Split,
    tokens: Sequence[int],
    network: Network,
    chosen: list[int],
    words: Sequence[str],
) -> tuple[dict[str, tuple[str, ...]], list[int]]:
    """Stores, and states that were chosen as a group, are texts. The other units are left."""
    names = {network.units[index].name for index in chosen}
    if EXPANSION in words and EXPANSION not in names:
        return {}, chosen
    every, texts = machine_texts(runner, tokens), {}
    for machine in runner.machines:
        if names.issuperset(machine.states) and not set(words).intersection(machine.states):
            column = state_column(machine, runner.machines)
            texts[column] = every[column]
            names.difference_update(machine.states)
        for store in machine.stores.values():
            if store in names:
                texts[store] = every[store]
                names.remove(store)
    return texts, [index for index in chosen if network.units[index].name in names]


def state_column(machine: Machine, machines: Sequence[Machine]) -> str:
    """No unit has a space in its name, and only a lone machine's store could be called `state`."""
    is_plain = len(machines) == 1 and "state" not in machine.stores.values()
    return "state" if is_plain else f"{machine.name} state"


def machine_texts(runner: Split, tokens: Sequence[int]) -> dict[str, tuple[str, ...]]:
    """Each machine's state, and what its stores hold, after each step."""
    columns: dict[str, list[str]] = defaultdict(list)
    held = None
    for token in tokens:
        held, _ = runner.step(held, token)
        for machine, at in zip(runner.machines, held or (), strict=True):
            columns[state_column(machine, runner.machines)].append(at.state or "(stuck)")
            if machine.stack:
                columns[machine.stack].append(
                    _held(at.stack[-_SHOWN:], len(at.stack), "{more} {shown}")
                )
            if machine.queue:
                columns[machine.queue].append(
                    _held(at.queue[:_SHOWN], len(at.queue), "{shown} {more}")
                )
    return {name: tuple(texts) for name, texts in columns.items()}


def _held(entries: Sequence[str], count: int, layout: str) -> str:
    """The oldest entry is on the left. Of many, those that come out first are shown."""
    more = f"(+{count - len(entries)})" if count > len(entries) else ""
    return layout.format(more=more, shown=" ".join(entries)).strip()
