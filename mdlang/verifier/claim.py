"""The claim to be verified: that a network is correct on a task, within a tolerance."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, groupby, tee
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.exact import HALF, PRECISIONS, ZERO, Evaluator, Real, as_rational, ball, precision
from mdlang.network import Network
from mdlang.parts.split import Held, split, work_of
from mdlang.specs.recognition import ACCEPT
from mdlang.specs.task import Step, Task
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.verdict import Counterexample, one_word


class Judgement(NamedTuple):
    """`right` is None where the enclosures are too wide to tell.

    `starved` is a legal symbol that certainly gets too little, if that is the only certain fault.
    """

    right: bool | None
    said: Sequence[Real]
    illegal: Real = ZERO
    starved: int | None = None


class Run(NamedTuple):
    word: tuple[int, ...]
    times: int


class Mistake(NamedTuple):
    """A valid input on whose last step the network is certainly wrong."""

    runs: Sequence[Run]
    expected: Mapping[int, Fraction]
    judgement: Judgement

    @property
    def length(self) -> int:
        return sum(len(word) * times for word, times in self.runs)

    def tokens(self) -> list[int]:
        """None at all, where they are too many to hold."""
        runs = self.runs if self.length <= limits.SEQUENCE_STEPS else ()
        return list(chain.from_iterable(word * times for word, times in runs))


class Claim:
    """`evaluator` steps all the plain units. `split` runs machines as such, far more quickly."""

    def __init__(self, network: Network, task: Task, tolerance: Fraction) -> None:
        self.vectors = task.alphabet.vectors_for(network)
        if network.reading == "softmax" and len(network.outputs) == 1:
            raise InputError("a softmax over one output is always 1", mend="remove that line")
        self.network = network.pruned()
        self.task = task
        self.tolerance = as_rational(tolerance)
        self.numeric = task.alphabet.numeric
        self.split = split(self.network, self.vectors)
        self.work_a_step = work_of(self.network)

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.network)

    def judge(self, values: Sequence[Real], expected: Mapping[int, Fraction]) -> Judgement:
        return self._judged(self.evaluator, values, expected)

    def judge_free(self, values: Sequence[Real], expected: Mapping[int, Fraction]) -> Judgement:
        return self._judged(self.split.evaluator, values, expected)

    def _judged(
        self, evaluator: Evaluator, values: Sequence[Real], expected: Mapping[int, Fraction]
    ) -> Judgement:
        """The definition of correct, for one step."""
        if not expected:
            return Judgement(True, ())
        said = evaluator.read(values)
        if self.numeric:
            (due,) = expected
            return Judgement(True if said[0] == due else False if said[0] != due else None, said)
        illegal = sum((p for symbol, p in enumerate(said) if symbol not in expected), ZERO)
        limit = self.tolerance
        if illegal <= limit and all(said[symbol] > limit for symbol in expected):
            return Judgement(True, said, illegal)
        if illegal > limit:
            return Judgement(False, said, illegal)
        starved = next((symbol for symbol in expected if said[symbol] <= limit), None)
        return Judgement(None if starved is None else False, said, illegal, starved)

    def run(self, steps: Iterable[Step], deadline: Deadline) -> Iterator[tuple[Step, list[Real]]]:
        """Each step of one input, with every unit's value."""
        state = self.evaluator.start
        for step in steps:
            deadline.check(self.work_a_step)
            values = self.evaluator.step(state, self.vectors[step.token])
            state = self.evaluator.state(values)
            yield step, values

    def _judgements(
        self, steps: Iterable[Step], deadline: Deadline
    ) -> Iterator[tuple[Step, Judgement]]:
        evaluator = self.split.evaluator
        held: Held = None
        state = evaluator.start
        for step in steps:
            deadline.check(self.split.work_at(held))
            held, inputs = self.split.step(held, step.token)
            values = evaluator.step(state, inputs)
            state = evaluator.state(values)
            yield step, self.judge_free(values, step.expected)

    def replay(self, steps: Iterable[Step], deadline: Deadline) -> Mistake | None:
        """The first certain mistake on an input. Precision rises while a step is undecided."""
        for bits, again in zip(PRECISIONS, tee(steps, len(PRECISIONS)), strict=True):
            taken = []
            with precision(bits):
                for step, judgement in self._judgements(again, deadline):
                    taken.append(step.token)
                    if judgement.right is False:
                        runs = [Run((token,), len(list(run))) for token, run in groupby(taken)]
                        return Mistake(runs, step.expected, judgement)
                    if judgement.right is None and bits != PRECISIONS[-1]:
                        break
                else:
                    break
        return None

    def spelt(self, tokens: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.task.alphabet.tokens.__getitem__, tokens))

    def counterexample(self, mistake: Mistake, shortest: bool) -> Counterexample:
        expected, (_, said, illegal, starved) = mistake.expected, mistake.judgement
        got = [float(ball(value)) for value in said]
        spelt = self.spelt(mistake.tokens())
        runs = tuple((self.spelt(word), times) for word, times in mistake.runs if times)
        rest = shortest, mistake.length, runs
        if self.numeric:
            (due,) = expected
            fault = "the output is not the value"
            if f"{got[0]:.12g}" == f"{due:.12g}":
                fault += ", though their first 12 digits agree"
            return Counterexample(spelt, due, got[0], fault, *rest)
        symbols = self.task.alphabet.classes
        limit = f"the tolerance of {float(self.tolerance):g}"
        if self.task.alphabet.labelled and not said[next(iter(expected))] > HALF:
            belongs = ACCEPT in expected
            fault = (
                "a string of the language is not accepted"
                if belongs
                else "a string outside the language is not rejected"
            )
        elif starved is None:
            mass = f"{float(ball(illegal)):g}"
            amount = "just" if mass == f"{float(self.tolerance):g}" else f"{mass},"
            fault = f"illegal symbols get {amount} over {limit}"
        else:
            fault = (
                f"the legal {one_word(symbols[starved])} gets {got[starved]:.6g}, not over {limit}"
            )
        true = {symbol: float(expected.get(n, 0)) for n, symbol in enumerate(symbols)}
        return Counterexample(spelt, true, dict(zip(symbols, got, strict=True)), fault, *rest)
