"""Units that are 1 on some steps of a machine and 0 on the others.

A state is a tuple of factors, and each value of a factor has a unit that is 1 in it, but for one
value, None, which is known by all of them being 0. A set of steps is an integer, with a bit for
each. It is covered by cubes, as in two-level logic minimisation: a cube allows a set of values for
the token and for each factor, and takes one gated unit. Steps that cannot happen are free.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import and_, or_
from typing import NamedTuple, TypeAlias

from mdlang.circuits.circuit import ONE, Circuit, Source, Sum, added
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import Activation, Code

State: TypeAlias = tuple[Hashable, ...]
_Dimension: TypeAlias = dict[Source | None, int]  # the steps on which each of its units is 1
_GATES: tuple[Activation, ...] = ("relu", "step")


class UnwritableError(Exception):
    """The code lacks an activation, or the units cannot tell two steps apart."""


class Transition(NamedTuple):
    source: State
    token: int
    target: State


class _Cube(NamedTuple):
    """`terms` sum to 1 on `steps`, to less than 0 on `negative`, and to 0 on the rest."""

    terms: Sum
    steps: int
    negative: int


class Logic:
    """The start must have None for every factor, since units are 0 before the first step."""

    def __init__(self, alphabet: Alphabet, transitions: Sequence[Transition], code: Code) -> None:
        gates = [name for name in _GATES if name in code.activations]
        vectors = alphabet.vectors
        if not gates or "linear" not in code.activations:
            raise UnwritableError
        ends, width = plain_units(alphabet.inputs, alphabet.outputs, 0), len(alphabet.inputs)
        self.inputs = [Source(unit.name) for unit in ends[:width]]
        self.outputs = [unit.name for unit in ends[width:]]
        self.circuit = circuit = Circuit(ends)
        self.alphabet, self.transitions, self.gate = alphabet, transitions, gates[0]
        self._all = (1 << len(transitions)) - 1
        self.units: list[dict[Hashable, Source]] = []
        for values in zip(*(step.target for step in transitions), strict=True):
            self.units.append(
                {v: circuit.add("h", {}) for v in dict.fromkeys(values) if v is not None}
            )
        bits = [n for n, column in enumerate(zip(*vectors, strict=True)) if {0, 1} >= set(column)]
        fed = [[self.inputs[n] for n in bits if vectors[step.token][n]] for step in transitions]
        if all(len(terms) <= 1 for terms in fed):
            columns = [[terms[0] if terms else None for terms in fed]]
        else:
            flags = [self.inputs[n] for n in bits]
            columns = [[x if x in terms else None for terms in fed] for x in flags]
        for factor, units in enumerate(self.units):
            before = {value: Source(term.name, True) for value, term in units.items()}
            columns.append([before.get(step.source[factor]) for step in transitions])
        self._causes = [*map(_dimension, columns)]
        self._effects = [
            _dimension([units.get(step.target[factor]) for step in transitions])
            for factor, units in enumerate(self.units)
        ]

    def signal(self, steps: Collection[Transition]) -> Sum:
        """1 on these steps and 0 on the others, from the token and the state before."""
        on = sum(1 << n for n, step in enumerate(self.transitions) if step in steps)
        return self._graded({Fraction(1): on, Fraction(0): self._all & ~on}, self._causes)

    def define(self, factor: int) -> None:
        """Compute a factor of the state from the token and the state before."""
        for value, term in self.units[factor].items():
            entering = {step for step in self.transitions if step.target[factor] == value}
            self.circuit.feed(term.name, self.signal(entering))

    def say(self, levels: Mapping[State, Sequence[Fraction]], clipped: bool) -> None:
        """Give the outputs these values in these states. If `clipped`, less than 0 does for 0."""
        for output, unit in enumerate(self.outputs):
            steps: dict[Fraction, int] = {}
            for number, step in enumerate(self.transitions):
                if step.target in levels:
                    level = levels[step.target][output]
                    steps[level] = steps.get(level, 0) | 1 << number
            dimensions = self._causes + self._effects
            self.circuit.feed(unit, self._graded(steps, dimensions, clipped))

    def _graded(
        self, steps: Mapping[Fraction, int], dimensions: list[_Dimension], clipped: bool = False
    ) -> Sum:
        """A sum that has each level on its steps: one level as the bias, and cubes for the rest."""
        cared = reduce(or_, steps.values(), 0)
        cubes = {level: [*_cover(on, cared & ~on, dimensions)] for level, on in steps.items()}

        def gated(cube: _Cube, base: Fraction) -> bool:
            harmless = steps.get(base, 0) if clipped and not base else 0
            return bool(cube.negative & cared & ~harmless)

        def edges(base: Fraction) -> int:
            others = (cube for level in cubes if level != base for cube in cubes[level])
            return bool(base) + sum(len(cube.terms) + gated(cube, base) for cube in others)

        base = min([Fraction(0), *steps], key=edges)
        parts = [
            (
                level - base,
                self.circuit.add("h", cube.terms, self.gate if gated(cube, base) else "linear"),
            )
            for level in cubes
            if level != base
            for cube in cubes[level]
        ]
        return added((base, ONE), *parts)


def _dimension(column: Sequence[Source | None]) -> _Dimension:
    steps: _Dimension = {}
    for number, term in enumerate(column):
        steps[term] = steps.get(term, 0) | 1 << number
    return steps


def _cover(on: int, off: int, dimensions: list[_Dimension]) -> Iterator[_Cube]:
    """Cubes that hold each step of `on` once, and none of `off`."""

    def spanned(steps: int) -> list[int]:
        return [reduce(or_, (some for some in d.values() if some & steps)) for d in dimensions]

    spans = {1 << n: spanned(1 << n) for n in range(on.bit_length()) if on >> n & 1}
    while on:
        sides = spans[on & -on]
        if reduce(and_, sides) & off:
            raise UnwritableError
        for step, span in spans.items():
            if step & on:
                wider = [side | more for side, more in zip(sides, span, strict=True)]
                sides = sides if reduce(and_, wider) & off else wider
        inside = reduce(and_, sides) & on
        order = list(range(len(dimensions)))
        turns = [order[n:] + order[:n] for n in order]
        cube = min(
            (_widest(sides, inside, off, dimensions, each) for each in turns),
            key=lambda cube: len(cube.terms),
        )
        yield cube
        on, off = on & ~cube.steps, off | on & cube.steps


def _widest(
    sides: list[int], inside: int, off: int, dimensions: list[_Dimension], order: list[int]
) -> _Cube:
    """Write each side of a cube in turn with as few terms as keep `off` out."""
    sides, parts = list(sides), []
    for index in order:
        dimension = dimensions[index]
        threats = reduce(and_, sides[:index] + sides[index + 1 :], off)
        barred = [term for term, steps in dimension.items() if steps & threats]
        allowed = [term for term, steps in dimension.items() if steps & inside]
        if None not in barred and (None in allowed or len(barred) < len(allowed)):
            sides[index] = ~reduce(or_, map(dimension.__getitem__, barred), 0)
            parts += [(-1, term) for term in barred if term]
        else:
            sides[index] = reduce(or_, map(dimension.__getitem__, allowed))
            parts += [(-1, ONE), *((1, term) for term in allowed if term)]
    failed = negative = 0  # each side that a step is outside of takes 1 from the sum
    for side in sides:
        failed, negative = failed | ~side, negative | failed & ~side
    return _Cube(added((1, ONE), *parts), ~failed, negative)
