"""Explaining a network whose outputs are numbers."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from flint import arb, fmpq

from mdlang.circuits.ranges import Range, ranges_of_inputs, spanning
from mdlang.config import tasks
from mdlang.config.problem import Problem
from mdlang.exact import PRECISIONS, Evaluator, Real, as_rational, ball, precision
from mdlang.explanation.judging import Judge
from mdlang.explanation.program import program_text
from mdlang.explanation.simplifying import alphabet_of, simplified
from mdlang.interface.alphabet import Alphabet, Vector
from mdlang.network import Network
from mdlang.verifier import Verdict
from mdlang.verifier.deadline import Deadline, OutOfTimeError

MOST_EDGES = 100
_SMALL_NUMBERS = range(-2, 3)
_MOST_STEPS_TRIED = 8
_SEQUENCES_TRIED = 300
_LONGEST_TRIED = 8
_RANDOM_SEQUENCES = 20
_RANDOM_STEPS = 20
_FEWEST_TOKENS_HELD = 5  # an expression with one operator
_HUGE = 1e100  # past this an input is not followed, as squares of squares would fill the memory
_WHOLE = Range(-math.inf, math.inf, Fraction(1))


class Program(NamedTuple):
    """It answers as the network does on all inputs of up to `bound` steps, from those `tried`.

    `parts_on` is an input on which it does not, which only float64 in the program can cause.
    """

    text: str
    rounded: bool
    tried: tuple[str, ...]
    bound: int
    parts_on: tuple[str, ...] | None


def program_of(network: Network, problem: Problem, deadline: Deadline) -> Program:
    alphabet = alphabet_of(network, problem)
    vectors, every = alphabet.vectors_for(network), None
    if alphabet.feed == "numbers":
        is_whole = all(number.denominator == 1 for vector in vectors for number in vector)
        is_bits = vectors and all(number in (0, 1) for vector in vectors for number in vector)
        if is_whole:
            every = spanning([0, 1]) if is_bits else _WHOLE
        vectors = vectors or _small_steps(len(network.inputs))
    plain = simplified(network, problem, None, 0, every)
    inputs = [unit.name for unit in plain.network.units if unit.role == "input"]
    names, symbols = [",".join(map(str, vector)) for vector in vectors], None
    steps: Sequence[object] = [vector if len(vector) > 1 else vector[0] for vector in vectors]
    if not alphabet.has_channels:
        names = list(alphabet.tokens)
        if all(sorted(vector) == [*[0] * (len(vector) - 1), 1] for vector in vectors):
            symbols = {inputs[v.index(1)]: s for v, s in zip(vectors, names, strict=True)}
            steps = names
    rounded = not alphabet.decimals
    fed = dict.fromkeys(inputs, every) if every else ranges_of_inputs(plain.network, alphabet)
    text, rounds = program_text(plain.formulas, fed, symbols, rounded)
    agrees = _comparison(network, text, vectors, steps, rounded)
    tried = _spread(len(vectors))
    bound = min(int(math.log(_SEQUENCES_TRIED, max(len(tried), 2))), _LONGEST_TRIED)
    shown = tuple(names[token] for token in tried)
    with suppress(OutOfTimeError):
        for tokens in [*product(tried, repeat=bound), *_random_inputs(len(vectors))]:
            deadline.check(len(tokens))
            if not agrees(tokens):
                return Program(text, rounds, shown, 0, tuple(names[token] for token in tokens))
        return Program(text, rounds, shown, bound, None)
    return Program(text, rounds, shown, 0, None)


def _small_steps(width: int) -> tuple[Vector, ...]:
    rng = random.Random(0)
    drawn = (tuple(rng.choices(_SMALL_NUMBERS, k=width)) for _ in range(40))
    return tuple(sorted(set(drawn)))


def _spread(count: int) -> list[int]:
    """All of a few tokens, or some from the first to the last."""
    shown = min(count, _MOST_STEPS_TRIED)
    return [place * (count - 1) // max(shown - 1, 1) for place in range(shown)]


def _random_inputs(count: int) -> Iterator[Sequence[int]]:
    rng = random.Random(0)
    return (rng.choices(range(count), k=_RANDOM_STEPS) for _ in range(_RANDOM_SEQUENCES))


def _comparison(
    network: Network, text: str, vectors: Sequence[Vector], steps: Sequence[object], rounded: bool
) -> Callable[[Sequence[int]], bool]:
    # The text is this package's own: a user's names are in it as identifiers, symbols as literals.
    scope: dict[str, Any] = {}
    exec(text, scope)
    evaluator = Evaluator(network)
    fed = [list(map(as_rational, each)) for each in vectors]
    is_rational = not any(unit.activation in ("sigmoid", "tanh") for unit in network.units)

    def is_too_long(value: Real) -> bool:
        """A fraction that the evaluator has rounded is one that the program would keep whole."""
        return (is_rational and isinstance(value, arb)) or not abs(ball(value)) < _HUGE

    def agrees(tokens: Sequence[int]) -> bool:
        state, answers = evaluator.start, scope["run"](steps[token] for token in tokens)
        with precision(PRECISIONS[0]), suppress(OverflowError, ValueError):
            for token in tokens:
                values = evaluator.step(state, fed[token])
                state = evaluator.state(values)
                if any(map(is_too_long, values)):
                    return True
                said = next(answers)
                if not _same(
                    evaluator.read(values), said if isinstance(said, tuple) else [said], rounded
                ):
                    return False
            return True
        return False

    return agrees


def _same(outputs: Sequence[Real], answers: Iterable[Any], rounded: bool) -> bool:
    for output, answer in zip(outputs, answers, strict=True):
        if rounded and isinstance(output, fmpq):
            if (output + fmpq(1, 2)).floor() != answer:
                return False
        elif not abs(float(ball(output)) - answer) <= rounded / 2 + 1e-9 * (1 + abs(answer)):
            return False
    return True


def arithmetic_of(judge: Judge, alphabet: Alphabet) -> list[tuple[tasks.Arithmetic, Verdict]]:
    """The verdict on all expressions and, where that refutes, on a narrower kind that holds."""
    numerals: Any = "numeric" if "digit" in alphabet.inputs else "tokens"
    found: list[tuple[tasks.Arithmetic, Verdict]] = []
    for branching in ("random", "left", "right"):
        settings = tasks.Arithmetic(branching=branching, numerals=numerals)
        verdict = judge.verdict(settings, judge.tolerance, judge.deadline.left / 2)
        if verdict.verdict != "proved" and verdict.bound < _FEWEST_TOKENS_HELD:
            break
        if not verdict.counterexample:
            return [*found, (settings, verdict)]
        found = found or [(settings, verdict)]
    return found
