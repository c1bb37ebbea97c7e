"""Checks on what a Python caller passes, where a slip would otherwise fail far from its cause."""

from numbers import Real
from typing import SupportsInt, cast

from mdlang.errors import InputError
from mdlang.network import Network


def require_network(value: object) -> None:
    if not isinstance(value, Network):
        mend = "give mdlang.load(path), mdlang.parse(text) or result.network"
        raise InputError(f"expected a Network, not a {type(value).__name__}", mend=mend)


def whole(value: object, name: str) -> int | None:
    """An optional whole number, which may be written as 1e6 or come from NumPy."""
    if value is None:
        return None
    if not isinstance(value, Real) or value % 1:
        raise InputError(f"the {name} must be a whole number, not {value!r}")
    return int(cast(SupportsInt, value))
