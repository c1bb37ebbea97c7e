"""Diagnostic classifiers: can a hypothesis be read off chosen units by a linear map?"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from mdlang.analysis import linear
from mdlang.analysis.hypotheses import Hypothesis, Labels, label
from mdlang.analysis.linear import Floats
from mdlang.analysis.tracing import MOST_VALUES
from mdlang.analysis.units import Units, choose_units, words_of
from mdlang.compiler import CompiledNetwork
from mdlang.config.reader import TaskLike, resolve
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError, did_you_mean
from mdlang.interface import expressions
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import read_input
from mdlang.interface.numbers import read_steps, with_steps
from mdlang.network import Network, Weight
from mdlang.parts import parts_of
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import realigned

Control = Literal["untrained", "shuffled"]
Tokens = tuple[int, ...]
_MOST_STEPS = 100_000  # on each side
_LARGEST_VALUE = 1e100
_EXAMPLE_STEPS = 40


@dataclass(frozen=True)
class LengthFit:
    """Length is in steps, or for arithmetic in numerals."""

    length: int
    sequences: int
    score: float
    control_score: float


@dataclass(frozen=True)
class UnitFit:
    """`weight` is for one standard deviation of the unit; with more than two classes it is the
    spread of the classes' weights. `alone` is the unit's own correlation with the hypothesis."""

    name: str
    weight: float
    alone: float


@dataclass(frozen=True)
class Along:
    """One sequence. Classes are given by their index, and NaN marks a step with no label."""

    tokens: tuple[str, ...]
    true: tuple[float, ...]
    predicted: tuple[float, ...]


@dataclass(frozen=True)
class Probe:
    """`score` is Pearson's r for a number and accuracy for a class, on the test sequences.

    `overflowed` names the chosen units that were left out because their values blow up.
    """

    hypothesis: str
    measure: Literal["r", "accuracy"]
    score: float
    control: Control
    control_score: float
    classes: tuple[str, ...] | None
    fit_sequences: int
    test_sequences: int
    by_length: tuple[LengthFit, ...]
    units: tuple[UnitFit, ...]
    overflowed: tuple[str, ...]
    example: Along


def probe(
    network: Network,
    hypothesis: Hypothesis,
    task: TaskLike | None = None,
    *,
    units: Units = "all",
    control: Control = "untrained",
    test: TaskLike | None = None,
    example: str | None = None,
    seed: int = 1,
) -> Probe:
    """Fit a linear probe on the task's corpus, and test it on held-out sequences.

    `hypothesis` is one that the task offers, or a function from a sequence's tokens to a number,
    a class or None for each. `test` is another task, whose corpus is then the test set.
    """
    if control not in get_args(Control):
        raise InputError(f"no control {control!r}", mend=did_you_mean(control, get_args(Control)))
    problem = resolve(task, network)
    chosen = _without_stores(network, units)
    tested = problem.held_out if test is None else resolve(test, network).corpus
    training, tested = _in_one_alphabet(problem.corpus, tested or problem.corpus, example)
    if (alphabet := training.alphabet).feed == "rewriting":
        training, tested = (realigned(Predictor(network, alphabet), c) for c in (training, tested))
    vectors = alphabet.vectors_for(network)
    chance = random.Random(str(seed))
    most_steps = min(_MOST_STEPS, MOST_VALUES // (2 * len(chosen)))
    fit_on, test_on = _split(training, tested, most_steps, chance)
    shown = read_input(example, alphabet) if example is not None else _showable(test_on)
    sequences = [*fit_on, *test_on, shown]
    labels = label(hypothesis, problem, alphabet, sequences)
    owner = np.repeat(np.arange(len(sequences)), [len(tokens) for tokens in sequences])
    known = np.isfinite(labels.values)
    fitting, showing = known & (owner < len(fit_on)), owner == len(sequences) - 1
    testing = known & ~fitting & ~showing
    if not testing.any() or len(np.unique(labels.values[fitting])) < 2:
        raise InputError(
            "the hypothesis does not vary over this corpus, so there is nothing to fit"
        )

    def readable(of: Network) -> tuple[Floats, NDArray[np.bool_]]:
        values = CompiledNetwork(of, vectors, chosen).run(sequences)
        blown = ~(np.abs(values).max(0) < _LARGEST_VALUE)
        values[:, blown] = 0
        return values, blown

    classes = len(labels.classes) if labels.classes else None
    targets = labels.values[fitting]
    values, blown = readable(network)
    readout = linear.fit(values[fitting], targets, classes)
    predicted = readout.predict(values)
    names = np.array([network.units[index].name for index in chosen])
    unit_fits = _unit_fits(names.tolist(), readout, values[testing], labels.values[testing])
    if control == "untrained":
        values, _ = readable(untrained(network, chance))
    else:
        targets = np.random.default_rng(chance.getrandbits(64)).permutation(targets)
    controlled = linear.fit(values[fitting], targets, classes).predict(values)

    def scores(steps: NDArray[np.bool_]) -> tuple[float, float]:
        return _score(predicted, labels, steps), _score(controlled, labels, steps)

    lengths = np.array([_length(tokens, alphabet) for tokens in sequences])
    by_length = (
        LengthFit(length, len(np.unique(owner[steps])), *scores(steps))
        for length in np.unique(lengths).tolist()
        if (steps := testing & (lengths[owner] == length)).any()
    )
    score, control_score = scores(testing)
    return Probe(
        hypothesis if isinstance(hypothesis, str) else getattr(hypothesis, "__name__", "function"),
        "accuracy" if classes else "r",
        score,
        control,
        control_score,
        labels.classes,
        len(fit_on),
        len(test_on),
        tuple(by_length),
        unit_fits,
        tuple(names[blown].tolist()),
        Along(
            tuple(alphabet.tokens[token] for token in shown),
            tuple(labels.values[showing].tolist()),
            tuple(predicted[showing].tolist()),
        ),
    )


def _without_stores(network: Network, units: Units) -> list[int]:
    """A store's unit has a digit for each entry, which no line reads. Its name still chooses it."""
    chosen, machines = choose_units(network, units), parts_of(network).machines
    stores = {name for machine in machines for name in machine.stores.values()} - {*words_of(units)}
    return [index for index in chosen if network.units[index].name not in stores]


def untrained(network: Network, chance: random.Random) -> Network:
    """The same wiring, with weights drawn evenly within 1/sqrt(edges into the unit).

    Where units multiply, weights of 1 and -1 are what makes a gate a gate, and they stay.
    """
    gated = any(unit.product for unit in network.units)

    def drawn(weight: Weight, target: int) -> Weight:
        if gated and abs(weight.value) == 1:
            return weight
        size = (1 - chance.random()) / max(1, len(network.incoming[target])) ** 0.5
        return Weight.of(Fraction(size if chance.random() < 0.5 else -size))

    edges = [replace(edge, weight=drawn(edge.weight, edge.target)) for edge in network.edges]
    units = [replace(u, bias=u.bias and drawn(u.bias, i)) for i, u in enumerate(network.units)]
    return Network.build(units, edges, network.header)


def _in_one_alphabet(training: Corpus, tested: Corpus, example: str | None) -> Sequence[Corpus]:
    """Each corpus of numbers has tokens for its own steps alone."""
    if not training.alphabet.feed == tested.alphabet.feed == "numbers":
        return training, tested
    texts = [*training.alphabet.tokens, *tested.alphabet.tokens, *filter(None, [example])]
    width = len(training.alphabet.inputs)
    both = with_steps(training.alphabet, (s for text in texts for s in read_steps(text, width)))

    def renumbered(corpus: Corpus) -> Corpus:
        new = [both.token_of[token] for token in corpus.alphabet.tokens]
        examples = (e._replace(tokens=tuple(new[t] for t in e.tokens)) for e in corpus.examples)
        return Corpus(
            replace(corpus.alphabet, tokens=both.tokens, vectors=both.vectors), (*examples,)
        )

    return renumbered(training), renumbered(tested)


def _split(
    training: Corpus, tested: Corpus, most_steps: int, chance: random.Random
) -> tuple[list[Tokens], list[Tokens]]:
    """Distinct sequences for each side. Those found in both are dealt out in turn."""
    if tested.alphabet.tokens != training.alphabet.tokens:
        raise InputError("the test task has other symbols than the one that the probe is fitted on")
    first, second = ({e.tokens[:most_steps] for e in c.examples} for c in (training, tested))
    shared = sorted(first & second, key=lambda tokens: (len(tokens), tokens))
    sides = sorted(first - set(shared[1::2])), sorted(second - set(shared[::2]))
    if not all(sides):
        raise InputError(
            "a probe needs at least two different sequences: one to fit on, and one to test on",
            mend="give a larger corpus, or a held-out one",
        )
    for side in sides:
        chance.shuffle(side)
        del side[sum(steps <= most_steps for steps in accumulate(map(len, side))) :]
    return sides


def _showable(sequences: Sequence[Tokens]) -> Tokens:
    """The longest that a plot has room for, or else the start of one."""
    fitting = [tokens for tokens in sequences if len(tokens) <= _EXAMPLE_STEPS]
    return max(fitting, key=len, default=sequences[0][:_EXAMPLE_STEPS])


def _length(tokens: Tokens, alphabet: Alphabet) -> int:
    return tokens.count(expressions.OPEN) + 1 if alphabet.feed == "expression" else len(tokens)


def _score(predicted: Floats, labels: Labels, steps: NDArray[np.bool_]) -> float:
    if labels.classes:
        return float(np.mean(predicted[steps] == labels.values[steps]))
    return linear.correlation(predicted[steps], labels.values[steps])


def _unit_fits(
    names: Sequence[str], readout: linear.Readout, values: Floats, targets: Floats
) -> tuple[UnitFit, ...]:
    columns = readout.weights.T
    alone = linear.correlation if len(columns) == 1 else linear.correlation_ratio
    weights = columns[1] - columns[0] if len(columns) == 2 else columns[0]
    if len(columns) > 2:
        weights = columns.std(0)
    return tuple(
        UnitFit(name, float(weight), alone(column, targets))
        for name, weight, column in zip(names, weights, values.T, strict=True)
    )
