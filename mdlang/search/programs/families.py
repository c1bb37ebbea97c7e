"""The signals that are tried: templates, each over every choice of its arguments."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import NamedTuple

from mdlang.search.programs.signals import (
    ONE,
    Signal,
    added,
    apply,
    larger,
    loop,
    nonzero,
    prev,
    quotient,
    relu,
    remainder,
    running_maximum,
    running_sum,
    size,
    smaller,
    step,
)
from mdlang.search.programs.vocabulary import COARSE_KNOTS, FIRST, Vocabulary, pairs

_FINE_KNOTS = 200
_DIVISORS = range(2, 17)
_DECAYS = tuple(map(Fraction, ("-1", "2", "1/2", "-1/2", "3/4", "9/10")))
Template = Callable[..., Signal]


class Family(NamedTuple):
    """`is_state` marks those whose best members are worth building on, even if they fit badly."""

    template: Template
    arguments: tuple[Sequence[Signal] | Sequence[Fraction], ...]
    is_state: bool = False


def _over(template: Template, *arguments: Sequence[Signal] | Sequence[Fraction]) -> Family:
    return Family(template, arguments)


def _states(template: Template, *arguments: Sequence[Signal] | Sequence[Fraction]) -> Family:
    return Family(template, arguments, is_state=True)


def families(words: Vocabulary, thresholds: Sequence[Signal]) -> Iterator[Family]:
    """Simple ones first. `thresholds` are comparisons in use, whose neighbours are tried."""
    forms, gates, atoms = words.forms(), words.gates(), words.atoms
    flags = [prev(flag, back) for back in range(3) for flag in words.flags]
    yield _over(lambda form: form, forms)
    yield _over(size, forms)
    yield _over(partial(apply, "square"), forms)
    yield _over(Signal.__mul__, [*atoms, *gates, *flags], [*atoms, *gates, *flags])
    yield _over(Signal.__mul__, gates, pairs(atoms[:6]))
    for form in [*thresholds, *forms]:
        marks = words.knots(form, _FINE_KNOTS if form in atoms else COARSE_KNOTS)
        if form in thresholds:
            marks = [Fraction(n) for n in range(-30, 31)]
        for template in (_above, _excess, _differs):
            yield _over(template, [form], marks)
    for divisor in words.divisors:
        for part in (remainder, quotient, _indivisible):
            yield _over(partial(part, divisor=divisor), forms)
    yield _over(lambda a, b, c: larger(a, smaller(b, c)), atoms, atoms, atoms)
    yield _over(lambda a, b, c: smaller(a, larger(b, c)), atoms, atoms, atoms)
    yield from _recurrences(words, forms, gates)


def _recurrences(words: Vocabulary, forms: list[Signal], gates: list[Signal]) -> Iterator[Family]:
    channels = words.channels[:4]
    plain = [*channels, *pairs(channels), *(a * b for a, b in combinations(channels, 2))]
    plain += [added(channels)] if len(channels) > 2 else []
    sources = [ONE, *words.distinct([*plain, *gates[:30], *words.atoms])]
    yield _states(running_sum, [*sources, *gates, *map(size, forms), *(x * x for x in plain)])
    yield _states(lambda a, b: running_sum(a * b), [*channels, *gates], words.atoms)
    yield _states(running_maximum, [*forms, *(-form for form in forms), *gates])
    for decay in _DECAYS:
        yield _states(partial(_decaying, decay=decay), sources)
    yield _states(_reset_by, gates, [ONE, *plain])
    yield _states(_latched_by, gates, [*plain, *gates[:12]])
    for source in words.distinct([*plain, *(x * 2 for x in channels)]):
        marks = words.knots(source, 2 * COARSE_KNOTS)
        yield _states(_queue, [source, -source], [*marks, *(-mark for mark in marks)])
        yield _states(_bounded, [source], marks[:6], list(map(Fraction, range(1, 11))))
    yield from _long_arithmetic(words, sources[:24], plain)


def _long_arithmetic(
    words: Vocabulary, sources: list[Signal], plain: list[Signal]
) -> Iterator[Family]:
    """Each step divides, and hands on either what remains or what it carries."""
    tops = (words.trace.values(channel).max() for channel in words.channels[:4])
    bases = list(dict.fromkeys(int(top) + 1 for top in tops if 1 <= top < 100))
    for divisor in dict.fromkeys([*words.divisors, *_DIVISORS]):
        for part in (remainder, quotient):
            yield _states(partial(_dividing, part, divisor, 1), sources)
            for base in bases:
                yield _states(partial(_dividing, part, divisor, base), plain)
    multiples = [x * factor for x in plain for factor in (1, -1, *range(2, 10))]
    for base in bases:
        for part in (remainder, quotient):
            yield _states(partial(_carrying, part, base), multiples, [ONE * 0, FIRST, -FIRST])


def _above(signal: Signal, knot: Signal) -> Signal:
    return step(signal - knot)


def _excess(signal: Signal, knot: Signal) -> Signal:
    return relu(signal - knot)


def _differs(signal: Signal, knot: Signal) -> Signal:
    return nonzero(signal - knot)


def _indivisible(signal: Signal, divisor: int) -> Signal:
    return step(remainder(signal, divisor))


def _decaying(source: Signal, decay: Fraction) -> Signal:
    return loop(lambda state: state * decay + source)


def _reset_by(gate: Signal, source: Signal) -> Signal:
    return loop(lambda state: gate * (state + source))


def _latched_by(gate: Signal, source: Signal) -> Signal:
    return loop(lambda state: state + gate * (source - state))


def _queue(source: Signal, drain: Signal) -> Signal:
    return loop(lambda state: relu(state + source - drain))


def _bounded(source: Signal, drain: Signal, top: Signal) -> Signal:
    return loop(lambda state: relu(state + source - drain) - relu(state + source - drain - top))


def _dividing(part: Template, divisor: int, base: int, digit: Signal) -> Signal:
    left = loop(lambda state: remainder(state * base + digit, divisor))
    return left if part is remainder else quotient(prev(left) * base + digit, divisor)


def _carrying(part: Template, base: int, digit: Signal, extra: Signal) -> Signal:
    carry = loop(lambda state: quotient(state + digit + extra, base))
    return carry if part is quotient else prev(carry) + digit + extra - carry * base
