"""Looking for a disagreement on the shortest inputs, then with hypothesis, which shrinks it."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, product
from typing import Any

from hypothesis import Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from mdlang.corpus.readers.objects import plain
from mdlang.errors import InputError
from mdlang.exact import PRECISIONS, precision
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.expressions import CLOSE, MINUS, NUMERALS, OPEN, PLUS, ZERO
from mdlang.interface.symbols import look_up
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.functions.comparison import Comparison, Steps, is_number
from mdlang.verifier.verdict import Counterexample, Verdict

DEFAULT_LONGEST = 200
_SHORT_INPUTS = 300
_DRAWN_INPUTS = 600
_LONGEST_CUT = 8  # from the middle of an input
_NUMBERS = st.integers(-100, 100)


def compare(comparison: Comparison, inputs: object, longest: int, deadline: Deadline) -> Verdict:
    """`inputs` are what a step may be: a collection, a strategy, or None for the network's own."""
    alphabet = comparison.alphabet
    outcomes: dict[tuple[Any, ...], Counterexample | InputError | None] = {}
    tried = 0

    def differs(steps: Steps) -> bool:
        nonlocal tried
        if (key := tuple(steps)) not in outcomes and deadline.left:
            deadline.spend(1 + len(steps))
            tried += 1
            try:
                outcomes[key] = comparison.disagreement(steps)
            except InputError as error:  # shrunk too, so that its message has a small input
                outcomes[key] = error
        return outcomes.get(key) is not None

    def ends_search(steps: Steps) -> bool:
        """Hypothesis has no deadline, but it stops drawing at a find, and shrinks to nothing."""
        return differs(steps) or not deadline.left

    choices = _choices(alphabet, inputs)
    with precision(PRECISIONS[1]):
        if not any(map(differs, _shortest(alphabet, choices, longest))):
            options = settings(
                max_examples=_DRAWN_INPUTS,
                database=None,
                deadline=None,
                phases=(Phase.generate, Phase.shrink),
            )
            drawn = _drawn(comparison, choices, longest)
            with suppress(NoSuchExample):
                least = tuple(find(drawn, ends_search, settings=options, random=random.Random(0)))
                while shorter := next(filter(differs, _cuts(least, alphabet)), None):
                    least = shorter
                shortest_first = sorted(outcomes.items(), key=lambda outcome: len(outcome[0]))
                outcomes = {least: outcomes[least]} if differs(least) else dict(shortest_first)
    if outcome := next(filter(None, outcomes.values()), None):
        if isinstance(outcome, InputError):
            raise outcome
        return Verdict("refuted", comparison.tolerance, 0, tried, counterexample=outcome)
    reason = "time ran out" if not deadline.left else None
    reason = reason or (None if comparison.judged else "the function gave None for every input")
    return Verdict("unknown" if reason else "tested", comparison.tolerance, 0, tried, reason=reason)


def _choices(alphabet: Alphabet, inputs: object) -> Sequence[Any] | st.SearchStrategy[Any]:
    width = len(alphabet.inputs)
    if isinstance(inputs, st.SearchStrategy):
        return inputs.map(lambda step: _step(step, alphabet))
    if inputs is not None:
        given = list(inputs) if isinstance(inputs, str) else plain(inputs)
        if not isinstance(given, list) or not given:
            raise InputError("`inputs` lists what a step may be, or is a hypothesis strategy")
        return [_step(step, alphabet) for step in given]
    if alphabet.feed == "numbers":
        return st.tuples(*[_NUMBERS] * width)
    return range(bool(alphabet.added_steps), len(alphabet.tokens))


def _step(given: Any, alphabet: Alphabet) -> Any:
    row = step if isinstance(step := plain(given), list) else [step]
    if alphabet.feed != "numbers":
        return look_up(["".join(map(str, row))], alphabet.token_of)[0]
    if len(row) != len(alphabet.inputs) or not all(map(is_number, row)):
        raise InputError(f"the step {given!r} is not {len(alphabet.inputs)} numbers")
    return tuple(row)


def _least_length(alphabet: Alphabet) -> int:
    return int(not (alphabet.labelled or alphabet.predicts))


def _shortest(alphabet: Alphabet, choices: object, longest: int) -> Iterator[Steps]:
    if not isinstance(choices, Sequence) or alphabet.feed == "expression":
        return iter(())
    lengths = islice(count(_least_length(alphabet)), longest)
    return islice(chain.from_iterable(product(choices, repeat=n) for n in lengths), _SHORT_INPUTS)


def _drawn(
    comparison: Comparison, choices: Sequence[Any] | st.SearchStrategy[Any], longest: int
) -> st.SearchStrategy[Steps]:
    alphabet = comparison.alphabet
    if alphabet.feed == "expression":
        return st.recursive(
            st.sampled_from(sorted(NUMERALS, key=abs)).map(lambda n: [ZERO + n]),
            lambda inner: st.builds(_bracketed, inner, st.sampled_from((PLUS, MINUS)), inner),
            max_leaves=(longest + 3) // 4,
        )
    step = st.sampled_from(choices) if isinstance(choices, Sequence) else choices

    def runs(longest_run: int, least: int) -> st.SearchStrategy[Steps]:
        """Faults of counting show on long runs of one step, and others on long mixtures."""
        run = st.tuples(step, st.integers(1, longest_run))
        return st.lists(run, min_size=min(least, longest), max_size=longest).map(
            lambda runs: [step for step, times in runs for _ in range(times)][:longest]
        )

    drawn = st.one_of(runs(1, _least_length(alphabet)), runs(longest, 1), runs(2, 20))
    if isinstance(choices, Sequence):  # lists lean to few kinds of step, and bytes do not
        noise = st.tuples(st.integers(1, longest), st.binary(min_size=longest, max_size=longest))
        drawn |= noise.map(lambda pair: [choices[n % len(choices)] for n in pair[1][: pair[0]]])
    return drawn | drawn.map(comparison.allowed) if alphabet.predicts else drawn


def _cuts(steps: tuple[Any, ...], alphabet: Alphabet) -> Iterator[tuple[Any, ...]]:
    """An input less a stretch of it. Hypothesis seldom cuts just the five that a count needs."""
    for size in range(len(steps) - 1, 0, -1) if alphabet.feed != "expression" else ():
        starts = range(len(steps) - size + 1)
        for start in starts if size <= _LONGEST_CUT else (starts[0], starts[-1]):
            yield steps[:start] + steps[start + size :]


def _bracketed(left: list[int], operator: int, right: list[int]) -> list[int]:
    return [OPEN, *left, operator, *right, CLOSE]
