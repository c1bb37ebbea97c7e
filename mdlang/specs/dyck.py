"""Well-nested brackets: a counter for one kind, a stack for several."""

from collections.abc import Sequence
from fractions import Fraction

from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.network import BOUNDARY
from mdlang.specs.machine import EMPTY, Affine, Machine, Move


def dyck(pairs: Sequence[str], nest: Fraction) -> Machine:
    symbols = "".join(pairs)
    are_distinct = len({BOUNDARY, " ", *symbols}) == len(symbols) + 2
    if any(len(pair) != 2 for pair in pairs) or not are_distinct:
        raise InputError(
            "each pair is two characters, all different and none of them # or a space",
            mend='for example pairs = ["()", "[]"]',
        )
    alphabet = Alphabet.of_language(symbols)
    tokens = [tuple(map(alphabet.tokens.index, pair)) for pair in pairs]
    begin, inside, rest = Move("start", 0, Fraction(1), "brackets"), "brackets", 1 - nest
    steps = float(1 / (1 - 2 * nest))
    if len(pairs) == 1:
        (opening, closing), depth = tokens[0], (Affine((1,)),)
        moves = [
            begin,
            Move(inside, 0, rest, None, zero=depth),
            Move(inside, opening, nest, inside, update=(Affine((1,), 1),)),
            Move(inside, closing, rest, inside, positive=depth, update=(Affine((1,), -1),)),
        ]
        return Machine(alphabet, moves, counters=("depth",), mean_steps=steps)
    moves = [begin, Move(inside, 0, rest, None, top=EMPTY)]
    for opening, closing in tokens:
        moves.append(Move(inside, opening, nest / len(pairs), inside, push=opening))
        moves.append(Move(inside, closing, rest, inside, top=opening, pop=True))
    return Machine(alphabet, moves, mean_steps=steps)
