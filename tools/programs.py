"""Small programs on sequences of numbers, and corpora drawn from them.

`MIPS` follows the descriptions of the 62 tasks of Michaud et al., "Opening the AI black box:
program synthesis via mechanistic interpretability" (2024); their code is at
github.com/ejmichaud/neural-verification. Values before the first step are 0.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

Draw = Callable[[random.Random, int], list[Any]]


class Program(NamedTuple):
    draw: Draw
    run: Callable[[list[Any]], Sequence[Any]]
    steps: int = 10

    def sample(self, count: int, steps: int, seed: str) -> tuple[list[Any], list[Any]]:
        rng = random.Random(seed)
        inputs = [self.draw(rng, steps) for _ in range(count)]
        return inputs, [list(self.run(sequence)) for sequence in inputs]


def even(low: int, high: int, width: int = 1) -> Draw:
    def step(rng: random.Random) -> Any:
        numbers = [low + int(rng.random() * (high - low + 1)) for _ in range(width)]
        return numbers if width > 1 else numbers[0]

    return lambda rng, steps: [step(rng) for _ in range(steps)]


def window(width: int, function: Callable[..., Any]) -> Callable[[list[Any]], list[int]]:
    """A function of the last few inputs, the oldest first."""

    def run(inputs: list[Any]) -> list[int]:
        padded = [0] * (width - 1) + inputs
        return [int(function(*padded[at : at + width])) for at in range(len(inputs))]

    return run


def prefix(function: Callable[[list[Any]], Any]) -> Callable[[list[Any]], list[int]]:
    return lambda inputs: [int(function(inputs[: end + 1])) for end in range(len(inputs))]


def machine(
    step: Callable[[Any, Any], tuple[Any, Any]], start: Any = 0
) -> Callable[[list[Any]], list[Any]]:
    """`step` takes a state and an input, and gives the next state and the target."""

    def run(inputs: list[Any]) -> list[Any]:
        state, targets = start, []
        for given in inputs:
            state, target = step(state, given)
            targets.append(target)
        return targets

    return run


BITS, TWO_BITS = even(0, 1), even(0, 1, 2)
DIGITS, HUNDRED, SIGNED = even(0, 9), even(0, 99), even(-100, 99)


def _palindromic(rng: random.Random, steps: int) -> list[int]:
    bits, size = BITS(rng, steps), 2 + int(rng.random() * (steps - 1))
    return [bits[min(at, size - 1 - at)] for at in range(size)] + bits[size:]


def _balanced(state: tuple[int, bool], bit: int) -> tuple[tuple[int, bool], int]:
    depth = state[0] + 1 - 2 * bit
    sound = state[1] and depth >= 0
    return (depth, sound), int(sound and depth == 0)


def _body(force: Callable[[int, int], int]) -> Program:
    def step(state: tuple[int, int], x: int) -> tuple[tuple[int, int], int]:
        velocity = state[1] + force(x, state[0])
        return (state[0] + velocity, velocity), state[0] + velocity

    return Program(even(-10, 10), machine(step, (0, 0)))


def _magnetic(state: tuple[int, ...], x: list[int]) -> tuple[tuple[int, ...], list[int]]:
    p1, p2, v1, v2 = state
    v1, v2 = v1 + x[0] - v2, v2 + x[1] + v1
    return (p1 + v1, p2 + v2, v1, v2), [p1 + v1, p2 + v2]


def _with_parameter(n: int) -> Iterator[tuple[str, Program]]:
    def alternate(*bits: int) -> bool:
        return all(bits[at] != bits[at + 1] for at in range(n - 1))

    if 2 <= n <= 7:
        add = machine(lambda carry, digits: divmod(carry + sum(digits), n))
        yield f"addition in base {n}", Program(even(0, n - 1, 2), add)
        yield (
            f"sum of the last {n}",
            Program(HUNDRED, window(n, lambda *x: sum(x)), 10 + 10 * (n > 4)),
        )
    if 3 <= n <= 8:
        yield f"sum mod {n}", Program(even(0, n - 1), prefix(lambda x: sum(x) % n))
    if n in (3, 5, 7):
        divide = machine(lambda left, bit: divmod(2 * left + bit, n)[::-1])
        yield f"division by {n}", Program(BITS, divide)
    if 2 <= n <= 4:
        yield f"parity of the last {n}", Program(BITS, window(n, lambda *x: sum(x) % 2))
        yield (
            f"majority of {n}",
            Program(even(0, n - 1), prefix(lambda x: max(range(n), key=x.count))),
        )
    if n in (3, 4):
        yield f"alternating last {n}", Program(BITS, window(n, alternate))
    if n <= 5:
        yield f"value {n} back", Program(HUNDRED, window(n + 1, lambda *x: x[0]), 10 + 10 * (n > 4))


MIPS = dict(sorted(named for n in range(1, 9) for named in _with_parameter(n))) | {
    "and": Program(TWO_BITS, window(1, lambda x: x[0] & x[1])),
    "or": Program(TWO_BITS, window(1, lambda x: x[0] | x[1])),
    "xor": Program(TWO_BITS, window(1, lambda x: x[0] ^ x[1])),
    "not": Program(BITS, window(1, lambda x: 1 - x)),
    "shift": Program(BITS, window(2, lambda before, _: before)),
    "dot product": Program(TWO_BITS, prefix(lambda x: sum(a * b for a, b in x) % 2)),
    "parity of all": Program(BITS, prefix(lambda x: sum(x) % 2)),
    "parity of zeros": Program(BITS, prefix(lambda x: x.count(0) % 2)),
    "parity of the index": Program(BITS, prefix(lambda x: (len(x) - 1) % 2)),
    "balanced": Program(BITS, machine(_balanced, (0, True))),
    "palindrome": Program(_palindromic, prefix(lambda x: x == x[::-1])),
    "abs": Program(SIGNED, window(1, abs)),
    "difference": Program(SIGNED, window(2, lambda a, b: b - a)),
    "abs of difference": Program(SIGNED, window(2, lambda a, b: abs(b - a))),
    "difference of abs": Program(SIGNED, window(2, lambda a, b: abs(b) - abs(a))),
    "identity": Program(HUNDRED, list),
    "sum of all": Program(HUNDRED, prefix(sum)),
    "running maximum": Program(HUNDRED, prefix(max)),
    "running minimum": Program(DIGITS, prefix(min)),
    "is even": Program(DIGITS, window(1, lambda x: 1 - x % 2)),
    "count of evens": Program(DIGITS, prefix(lambda x: sum(1 - n % 2 for n in x))),
    "is a square": Program(even(0, 19), window(1, lambda x: math.isqrt(x) ** 2 == x)),
    "equals the one before": Program(even(0, 7), window(2, lambda a, b: a == b)),
    "dithering": Program(even(0, 15), machine(lambda left, x: divmod(left + x, 15)[::-1])),
    "free body": _body(lambda x, _: x),
    "gravity": _body(lambda x, _: x - 1),
    "spring": _body(lambda x, position: x - position),
    "magnetic": Program(even(-10, 10, 2), machine(_magnetic, (0, 0, 0, 0))),
}
