"""Bit codes: a network's description, and so its length."""

from mdlang.codes.bits import check_digits, integer_bits
from mdlang.codes.codec import (
    activation_bits,
    check_code,
    code_line,
    decode,
    encode,
    fields,
    itemised,
    model_bits,
    widened,
)
