"""Networks that are written with classes, families and machines."""

from mdlang.parts.expansion import compose
from mdlang.parts.parts import (
    INPUT,
    OUTPUT,
    Composed,
    Equation,
    Family,
    Member,
    Parts,
    Term,
    expanded,
    latch,
    named,
    parts_of,
)
