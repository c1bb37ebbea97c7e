"""From a table to the network that it stands for, with its true bits."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from mdlang.codes.parts.layout import written
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.canonical import canonical
from mdlang.machines.machine import Machine, Move
from mdlang.machines.minimising import grouped, likeness, minimised
from mdlang.names import plain_units
from mdlang.network import Code
from mdlang.parts import Equation, Parts, Term
from mdlang.search.tables.conversion import Drafter, Table, as_recogniser
from mdlang.search.tables.native import genes
from mdlang.search.tables.odds import Choice, Rounder
from mdlang.search.tables.workshop import Workshop

_MOST_HALVINGS = 40


class Finished(NamedTuple):
    parts: Parts
    model_bits: int
    data_bits: float

    @property
    def total_bits(self) -> float:
        return self.model_bits + self.data_bits


def finished(shop: Workshop, table: Table, code: Code) -> Finished:
    """On the whole corpus, on which the table must have finite bits."""
    shop.weigh(table)
    machine, numbers = Drafter(shop.bench, shop.interface, shop.alphabet).draft()
    rate, kind = Fraction(0), shop.interface.kind
    if kind == genes.STRINGS:
        machine, data = _with_odds(shop, machine, numbers)
    elif kind == genes.NUMBERS:
        data = float(shop.bench["contexts"]["error_bits"])
    else:
        moves = shop.bench["moves"]
        rate, data = exceptions(float(moves["mistakes"]), float(moves["targets"]), shop.alphabet)
    return Finished(*shortest_writing(machine, rate, shop.alphabet, code), data)


def recogniser(shop: Workshop, table: Table) -> Machine:
    """Of a table that was annealed on the accepted strings alone."""
    shop.weigh(table)
    drafter = Drafter(shop.bench, shop.interface, shop.alphabet)
    machine, numbers = drafter.draft()
    ends = shop.bench["moves"]["symbol"][numbers] == len(shop.interface.symbols)
    return minimised(as_recogniser(machine, ends.tolist(), drafter.accept()))


def exceptions(mistakes: float, targets: float, alphabet: Alphabet) -> tuple[Fraction, float]:
    """The best rate of those that are cheap to write, and the data bits with it."""
    if mistakes < 1e-9:
        return Fraction(0), 0.0
    classes = len(alphabet.classes)

    def bits(halvings: int) -> float:
        stray = 0.5**halvings / classes
        right = 1 - (classes - 1) * stray
        return -mistakes * math.log2(stray) - (targets - mistakes) * math.log2(right)

    best = min(range(1, _MOST_HALVINGS), key=lambda n: bits(n) + 2 * n.bit_length())
    return Fraction(1, 2**best), bits(best)


def shortest_writing(
    machine: Machine, rate: Fraction, alphabet: Alphabet, code: Code
) -> tuple[Parts, int]:
    """With a move for each symbol or for sets of them, whichever takes fewer bits."""
    machine = canonical(minimised(machine))
    writings = [machine]
    if len((together := grouped(machine)).moves) < len(machine.moves):
        writings = [*dict.fromkeys([machine, grouped(machine, everywhere=True), together])]
    names = [machine.name, *machine.readable, *machine.stores.values()]
    equations = [*map(Equation, plain_units(alphabet.inputs, alphabet.outputs, 0, names))]
    if alphabet.numeric or machine.has_value:
        value = machine.name if machine.has_value else machine.counters[0]
        equations[-1] = equations[-1]._replace(terms=(Term(value),))
    wholes = [Parts((*equations,), machines=(each,), exceptions=rate) for each in writings]
    priced = [(parts, written(parts, code).length) for parts in wholes]
    return min(reversed(priced), key=lambda pair: pair[1])


def _with_odds(shop: Workshop, machine: Machine, numbers: list[int]) -> tuple[Machine, float]:
    found, contexts = shop.bench["moves"], shop.bench["contexts"]
    rounder, data, odds = Rounder(), 0.0, dict[int, int]()
    kinds = {n: likeness(move) for n, move in zip(numbers, machine.moves, strict=True)}
    for state, size in enumerate(contexts["sizes"].tolist()):
        if size:
            own = slice(found["first"][state], found["stop"][state])
            masses = contexts["mass"][contexts["of_state"][state, :size]].tolist()
            choice = Choice(masses, *(found[n][own].tolist() for n in ("open", "times", "odds")))
            rounded = rounder.rounded(choice.pooled([kinds[n] for n in range(own.start, own.stop)]))
            data += choice.data_bits(rounded)
            odds.update(enumerate(rounded, own.start))
    pairs = zip(machine.moves, numbers, strict=True)
    moves: list[Move] = [replace(move, odds=Fraction(odds[number])) for move, number in pairs]
    return replace(machine, moves=tuple(moves)), data
