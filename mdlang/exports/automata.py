"""A network of finite machines as one automaton, in the AT&T text format or in DOT."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from mdlang import limits
from mdlang.config.automata.listing import EMPTY_STRING
from mdlang.errors import InputError
from mdlang.exact import PRECISIONS, as_fraction, precision
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.symbols import HASH
from mdlang.machines.machine import Configuration, Move
from mdlang.network import BOUNDARY, Network
from mdlang.parts import parts_of
from mdlang.parts.split import Split, split

Chance = Fraction | None


class _Automaton(NamedTuple):
    """State 0 is the start. Where it predicts, its moves and ends have chances."""

    moves: list[tuple[int, int, str, Chance]]
    ends: dict[int, Chance]


def _automaton(network: Network) -> _Automaton:
    """A state is one of each machine's. It says what the whole network says there."""
    alphabet = alphabet_for(network)
    runner = split(network, alphabet.vectors_for(network))
    if not (alphabet.predicts or alphabet.recognises) or not _turns_on_states(runner, network):
        raise InputError(
            "only finite machines that accept or predict strings can be written as an automaton",
            mend="`mdlang explain` looks for a network's automaton, and `mdlang draw` draws any",
        )
    states = [tuple(machine.start for machine in runner.machines)]
    numbers, automaton = {states[0]: 0}, _Automaton([], {})
    for number, at in enumerate(states):
        limits.require_within(number, limits.UNITS, "states")
        said = _said(runner, at)
        if alphabet.predicts and said[0]:
            automaton.ends[number] = said[0]
        elif alphabet.recognises and 2 * said[1] > 1:
            automaton.ends[number] = None
        for token, symbol in islice(enumerate(alphabet.tokens), 1, None):
            if (chance := said[token] if alphabet.predicts else None) == 0:
                continue
            after = tuple(Configuration(m.target) for m in runner.moves(at, token, is_first=False))
            if numbers.setdefault(after, len(states)) == len(states):
                states.append(after)
            shown = BOUNDARY if symbol == HASH else symbol
            automaton.moves.append((number, numbers[after], shown, chance))
    return automaton


def _turns_on_states(runner: Split, network: Network) -> bool:
    """Whether the machines' states are all that the outputs depend on."""
    machines = runner.machines
    has_memory = runner.free.remembered or any(m.counters or m.stores for m in machines)
    reads_inputs = not runner.wanted.isdisjoint(parts_of(network).inputs.values())
    says_on_moves = any(move.answer is not None for each in machines for move in each.moves)
    return bool(machines) and not (has_memory or reads_inputs or says_on_moves)


def _said(runner: Split, at: Sequence[Configuration]) -> list[Fraction]:
    stays = [Move(each.state, (), each.state) for each in at]
    with precision(PRECISIONS[0]):
        values = runner.evaluator.step((), runner.inputs(at, stays, token=0))
        return list(map(as_fraction, runner.evaluator.read(values)))


def to_att(network: Network) -> str:
    """A weight is minus the natural logarithm of a chance."""
    moves, ends = _automaton(network)
    for _, _, symbol, _ in moves:
        if symbol.split() != [symbol]:
            raise InputError(f"the symbol {symbol!r} has a space, which the format cannot hold")
        if symbol in EMPTY_STRING:
            raise InputError(f"the symbol {symbol!r} would be read as the empty string")

    def line(*fields: object, chance: Chance) -> str:
        if chance:
            fields += (f"{math.log(chance.denominator) - math.log(chance.numerator):.9f}",)
        return "\t".join(map(str, fields)) + "\n"

    lines = [line(source, target, s, s, chance=chance) for source, target, s, chance in moves]
    return "".join([*lines, *(line(state, chance=chance) for state, chance in ends.items())])


def to_dot(network: Network) -> str:
    return "\n".join(_dot_lines(_automaton(network))) + "\n"


def _dot_lines(automaton: _Automaton) -> Iterator[str]:
    """In the form that AALpy and LearnLib read. `symbol` is there where a label could mislead."""
    yield "digraph automaton {"
    for state in sorted({0, *(target for _, target, _, _ in automaton.moves)}):
        shape = "doublecircle" if state in automaton.ends else "circle"
        yield f'  s{state} [label="s{state}", shape={shape}];'
    for source, target, symbol, chance in automaton.moves:
        text = symbol.replace("\\", "\\\\").replace('"', '\\"')
        own = f', symbol="{text}"' if set(symbol) & set(",\\&") else ""
        own += f', chance="{chance}"' if chance else ""
        label = text.replace("&", "&amp;")
        yield f'  s{source} -> s{target} [label="{label}"{own}];'
    yield from ('  __start0 [label="", shape=none];', "  __start0 -> s0;", "}")
