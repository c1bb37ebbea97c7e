"""What the code makes of the inputs and outputs of a network that rewrites words."""

from collections.abc import Sequence

from mdlang.codes.parts.tape import Tape
from mdlang.interface.rewriting import IDLE, MORE, START, is_cell, is_echo, piece_of
from mdlang.interface.symbols import tag_of
from mdlang.machines.machine import Symbols
from mdlang.network import BOUNDARY


def kinds_of_input(inputs: Sequence[str]) -> list[Symbols]:
    """Sets that need no spelling out: tags, cells, echoes, places and letters."""
    if START not in inputs:
        return []
    cells = tuple(symbol for symbol in inputs if is_cell(tag_of(symbol) or ""))
    tags = tuple(symbol for symbol in inputs if tag_of(symbol) and symbol not in cells)
    echoes = tuple(symbol for symbol in inputs if is_echo(symbol) and symbol != IDLE)
    places = tuple(symbol for symbol in inputs if not tag_of(symbol) and not is_echo(symbol))
    return [tags, cells, echoes, places, tuple(s for s in places if s not in (START, BOUNDARY))]


def spell_chunks(tape: Tape, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Outputs of several symbols are the network's own choice, so it pays for their spelling.

    Otherwise any result could be had for nothing, by naming an output after it.
    """
    if START not in inputs:
        return
    pieces = [piece_of(name) for name in outputs if name != MORE]
    numbers = {s: n for n, s in enumerate(sorted({s for piece in pieces for s in piece}), 1)}
    for chunk in (piece for piece in pieces if len(piece) > 1):
        for number in (*map(numbers.__getitem__, chunk), 0):
            tape.uniform(number, len(numbers) + 1)
        tape.note("wiring", f"the output {' '.join(chunk)}")
