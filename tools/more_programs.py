"""Programs that are not among MIPS's, as a check on how far the method carries."""

import math
import statistics
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from programs import BITS, DIGITS, HUNDRED, SIGNED, TWO_BITS, Program, even, machine, prefix, window


def _kept(update: Callable[[int, Any], int], start: int = 0) -> Callable[[list[Any]], list[Any]]:
    """A machine whose target is its state."""
    return machine(lambda state, given: (update(state, given),) * 2, start)


# The method was mended after a first try at these, which solved 32.
OTHERS = {
    "addition in base 10": Program(even(0, 9, 2), machine(lambda c, x: divmod(c + sum(x), 10))),
    "subtraction in base 3": Program(
        even(0, 2, 2), machine(lambda c, x: divmod(c + x[0] - x[1], 3))
    ),
    "three-way addition": Program(even(0, 1, 3), machine(lambda c, x: divmod(c + sum(x), 2))),
    "times 3 in base 2": Program(BITS, machine(lambda c, x: divmod(c + 3 * x, 2))),
    "two's complement": Program(BITS, machine(lambda c, x: divmod(c + 1 - x, 2), 1)),
    "division by 7 in base 10": Program(DIGITS, machine(lambda r, x: divmod(10 * r + x, 7)[::-1])),
    "number so far mod 11": Program(BITS, _kept(lambda r, x: (2 * r + x) % 11)),
    "product mod 7": Program(even(1, 6), _kept(lambda p, x: p * x % 7, 1)),
    "sum mod 100": Program(HUNDRED, _kept(lambda s, x: (s + x) % 100)),
    "maximum of the last 3": Program(HUNDRED, window(3, max)),
    "median of the last 3": Program(HUNDRED, window(3, lambda *x: statistics.median(x))),
    "range so far": Program(HUNDRED, prefix(lambda x: max(x) - min(x))),
    "second largest": Program(HUNDRED, prefix(lambda x: sorted([0, *x])[-2])),
    "is a record": Program(HUNDRED, prefix(lambda x: x[-1] > max([0, *x[:-1]]))),
    "is a peak": Program(HUNDRED, window(3, lambda a, b, c: a < b > c)),
    "count of rises": Program(DIGITS, prefix(lambda x: sum(a < b for a, b in pairwise([0, *x])))),
    "count over 62": Program(HUNDRED, prefix(lambda x: sum(n > 62 for n in x))),
    "run of ones": Program(BITS, _kept(lambda run, x: (run + 1) * x)),
    "longest run of ones": Program(
        BITS, prefix(lambda x: max(map(len, "".join(map(str, x)).split("0"))))
    ),
    "sum since a zero": Program(even(0, 5), _kept(lambda s, x: (s + x) * (x != 0))),
    "sum of the odd ones": Program(DIGITS, _kept(lambda s, x: s + x * (x % 2))),
    "alternating sum": Program(HUNDRED, prefix(lambda x: sum(x[::2]) - sum(x[1::2]))),
    "sum of squares": Program(even(-9, 9), _kept(lambda s, x: s + x * x)),
    "sign of the sum": Program(even(-9, 9), prefix(lambda x: (sum(x) > 0) - (sum(x) < 0))),
    "mean of the last 3, rounded down": Program(HUNDRED, window(3, lambda *x: sum(x) // 3)),
    "clipped": Program(SIGNED, window(1, lambda x: max(-20, min(35, x)))),
    "counter from 0 to 4": Program(even(-1, 1), _kept(lambda n, x: max(0, min(4, n + x)))),
    "queue": Program(DIGITS, _kept(lambda n, x: max(0, n + x - 5))),
    "flip-flop": Program(TWO_BITS, _kept(lambda bit, x: x[1] if x[0] else bit)),
    "greater so far": Program(TWO_BITS, _kept(lambda was, x: was if x[0] == x[1] else x[0])),
    "has seen 101": Program(BITS, prefix(lambda x: "101" in "".join(map(str, x)))),
    "equals the first": Program(even(0, 4), prefix(lambda x: x[0] == x[-1])),
    "distinct so far": Program(even(0, 3), prefix(lambda x: len(set(x)))),
    "is prime": Program(
        even(0, 29), window(1, lambda x: sum(x % d == 0 for d in range(1, 30)) == 2)
    ),
    "digit sum": Program(HUNDRED, window(1, lambda x: x // 10 + x % 10)),
    "Collatz step": Program(HUNDRED, window(1, lambda x: 3 * x + 1 if x % 2 else x // 2)),
}

# The method was not changed for these.
FRESH = {
    "Gray code": Program(BITS, window(2, lambda a, b: a ^ b)),
    "increment in base 10": Program(DIGITS, machine(lambda c, x: divmod(c + x, 10), 1)),
    "Luhn sum": Program(
        DIGITS,
        prefix(lambda x: (sum(x[::2]) + sum(sum(divmod(2 * n, 10)) for n in x[1::2])) % 10),
    ),
    "minimum of the last 4": Program(SIGNED, window(4, min)),
    "drawdown": Program(HUNDRED, prefix(lambda x: max(x) - x[-1])),
    "best run of sums": Program(
        even(-9, 9),
        machine(lambda s, x: ((max(0, s[0] + x), best := max(s[1], s[0] + x)), best), (0, 0)),
    ),
    "steps since a 3": Program(even(0, 4), _kept(lambda n, x: 0 if x == 3 else n + 1)),
    "last nonzero": Program(even(0, 3), _kept(lambda kept, x: x or kept)),
    "count of changes": Program(even(0, 2), prefix(lambda x: sum(a != b for a, b in pairwise(x)))),
    "thermostat": Program(HUNDRED, _kept(lambda on, x: 1 if x < 30 else 0 if x > 70 else on)),
    "halving sum": Program(HUNDRED, _kept(lambda s, x: (s + x) // 2)),
    "which is largest": Program(even(0, 20, 3), window(1, lambda x: x.index(max(x)))),
    "never fell": Program(even(0, 3), prefix(lambda x: x == sorted(x))),
    "place times value": Program(DIGITS, prefix(lambda x: sum(n * v for n, v in enumerate(x)))),
    "running gcd": Program(even(1, 12), _kept(math.gcd)),
    "has seen 0110": Program(BITS, prefix(lambda x: "0110" in "".join(map(str, x)))),
}
