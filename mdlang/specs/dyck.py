"""Well-nested brackets: a counter for one kind, a stack for several."""

from collections.abc import Sequence
from fractions import Fraction

from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Affine, Change, Compare, Machine, Move, Peek
from mdlang.network import BOUNDARY
from mdlang.specs.machine_task import MachineTask


def dyck(pairs: Sequence[str], nest: Fraction) -> MachineTask:
    symbols = "".join(pairs)
    are_distinct = len({BOUNDARY, " ", *symbols}) == len(symbols) + 2
    if any(len(pair) != 2 for pair in pairs) or not are_distinct:
        raise InputError(
            "each pair is two characters, all different and none of them # or a space",
            mend='for example pairs = ["()", "[]"]',
        )
    state, rest = "brackets", 1 - nest
    if len(pairs) == 1:
        opening, closing, depth = symbols[0], symbols[1], Affine((1,))
        moves = [
            Move(state, END, state, rest, (Compare(depth, "="),)),
            Move(state, (opening,), state, nest, update=(Affine((1,), 1),)),
            Move(state, (closing,), state, rest, (Compare(depth, ">"),), (Affine((1,), -1),)),
        ]
        machine = Machine("dyck", (state,), tuple(moves), counters=("depth",))
    else:
        moves = [Move(state, END, state, rest, (Peek(),))]
        for pair in pairs:
            opens, closes = (pair[0],), (pair[1],)
            moves.append(Move(state, opens, state, nest / len(pairs), stack=Change(push=opens)))
            moves.append(Move(state, closes, state, rest, (Peek(opens),), stack=Change(pop=True)))
        machine = Machine("dyck", (state,), tuple(moves), stack="pending")
    return MachineTask(Alphabet.of_language(symbols), machine, mean_steps=float(1 / (1 - 2 * nest)))
