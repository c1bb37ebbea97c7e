"""Short rationals and decimals on a known side of an exact value."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from flint import arb, fmpq

from mdlang.exact import ZERO, Real, ball, precision

_RANGE = fmpq(2**100)
_LEAST_FLOAT = fmpq(1, 10**300)


def enclosure(value: Real, bits: int = 40) -> tuple[fmpq | None, fmpq | None]:
    """Rationals of about `bits` bits below and above a value; None where it is too far out."""
    return _below(value, bits), None if (low := _below(-value, bits)) is None else -low


def _below(value: Real, bits: int) -> fmpq | None:
    whole = ball(value)
    with precision(bits):
        low = whole.lower()
    if not low > -_RANGE:
        return None
    if abs(low) < 1 / _RANGE:
        return ZERO if low >= 0 else -1 / _RANGE
    return _RANGE if low > _RANGE else low.fmpq()


def nearby(value: Real) -> fmpq:
    """A short rational close to a value, for guesses only."""
    middle = ball(value).mid()
    low = _below(middle, 53)
    return -_RANGE if low is None else low


def decimal(value: Real, up: bool, digits: int = 6) -> float:
    """A chance or other moderate value to a few digits, rounded up or down."""
    end = value if isinstance(value, fmpq) else enclosure(value, 60)[up]
    assert end is not None
    if abs(end) < _LEAST_FLOAT:
        share = end / _LEAST_FLOAT
        end = _LEAST_FLOAT * (share.ceil() if up else share.floor())
    context = Context(prec=digits, rounding=ROUND_CEILING if up else ROUND_FLOOR)
    return float(context.divide(Decimal(int(end.p)), Decimal(int(end.q))))


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the smallest terms in a closed range."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest_between(-high, -low)
    if low.ceil() <= high:
        return fmpq(low.ceil())
    whole = low.floor()
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def encloses(outer: Real, inner: Real) -> bool:
    if isinstance(outer, arb):
        return bool(outer.contains(ball(inner)))
    return bool(outer == inner)
