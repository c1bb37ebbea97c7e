"""Tables as machines, each written in the way that costs the fewest bits."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mdlang.codes.parts import layout
from mdlang.compiler.program import Array
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, OTHER, Affine, Machine, Move, Output, Symbols
from mdlang.names import plain_units
from mdlang.network import Code, Header, Network
from mdlang.parts import Equation, Parts, Term, compose
from mdlang.search.merging.folding import NONE
from mdlang.search.merging.sample import Sample, Table
from mdlang.search.tables.finishing import exceptions

_PARTS = Code.named("parts")
_ACCEPT = Affine((), 1)
_ODDS = np.unique(np.round(1.07 ** np.arange(125)))  # to about 4,000
_SCALES = 2 ** (np.arange(48) / 4)  # what a state's odds may sum to
_SELDOM = 8  # uses of a move


def network(
    alphabet: Alphabet,
    machines: Sequence[Machine],
    rate: Fraction = Fraction(0),
    formula: Sequence[Equation] = (),
) -> Network:
    parts = replace(_parts(alphabet, machines, formula), exceptions=rate)
    return compose(parts, alphabet.stated(Header(code=_PARTS)))


def _parts(
    alphabet: Alphabet, machines: Sequence[Machine], formula: Sequence[Equation] = ()
) -> Parts:
    """`formula` has hidden units and last the output; without it a recogniser's value is output."""
    taken = [name for machine in machines for name in (machine.name, *machine.states)]
    taken += [unit.name for unit, _ in formula[:-1]]
    equations = [*map(Equation, plain_units(alphabet.inputs, alphabet.outputs, 0, taken))]
    if formula:
        (*hidden, (unit, terms)), output = formula, equations[-1].unit
        unit = replace(output, product=unit.product, bias=unit.bias)
        equations[-1:] = [Equation(unit, terms), *hidden]
    elif machines[0].has_value:
        equations[-1] = equations[-1]._replace(terms=(Term(machines[0].name),))
    return Parts(tuple(equations), machines=tuple(machines))


def minimal(moves: Array, labels: Array) -> tuple[Array, Array]:
    """A complete table and its states' labels, without unreached states or two that are alike."""
    block = np.unique(labels, return_inverse=True)[1]
    columns = np.unique(moves[:, 1:], axis=1)
    while True:
        finer = np.unique(np.column_stack([block, block[columns]]), axis=0, return_inverse=True)[1]
        if finer.max() == block.max():
            break
        block = finer.ravel()
    order, number = [0], {block[0]: 0}
    for state in order:
        for target in columns[state].tolist():
            if number.setdefault(block[target], len(order)) == len(order):
                order.append(target)
    renumbered = np.array([number.get(each, 0) for each in block])
    return renumbered[moves[order]], labels[order]


def classifier(alphabet: Alphabet, moves: Array, labels: Array, name: str = "rule") -> Machine:
    """Of a complete table. A state that can never accept may be left out, to be stuck instead."""
    moves, labels = minimal(moves, labels)
    states = [f"{name}_{number}" for number in range(len(moves))]
    by_column = defaultdict(list)
    for token, symbol in enumerate(alphabet.tokens[1:], 1):
        by_column[tuple(moves[:, token].tolist())].append(symbol)
    columns = {tuple(symbols): column for column, symbols in by_column.items()}
    if alphabet.targets == "bit":
        outputs = [Output(states[state], _ACCEPT) for state in np.flatnonzero(labels)]
    else:
        outputs = [Output(s, (alphabet.classes[n],)) for s, n in zip(states, labels, strict=True)]
    is_dead = (labels == 0) & (moves[:, 1:] == np.arange(len(moves))[:, None]).all(axis=1)
    dead = int(is_dead.argmax()) if alphabet.targets == "bit" and is_dead[1:].any() else NONE
    ways = [
        Machine(name, tuple(s for n, s in enumerate(states) if n != gone), way, outputs=(*outputs,))
        for gone, way in _ways(states, columns, dead)
    ]
    if len(ways) == 1:
        return ways[0]
    return min(ways, key=lambda way: layout.written(_parts(alphabet, [way]), _PARTS).length)


def _ways(
    states: Sequence[str], columns: dict[Symbols, tuple[int, ...]], dead: int
) -> Iterator[tuple[int, tuple[Move, ...]]]:
    """With every column, or with `other` for the widest one or for each row's commonest target."""
    rows = range(len(states))

    def moves(others: Sequence[int], gone: int) -> Iterator[Move]:
        for row, state, other in zip(rows, states, others, strict=True):
            if any(column[row] == gone for column in columns.values()):
                other = NONE
            for symbols, column in columns.items():
                if column[row] not in (other, gone):
                    yield Move(state, symbols, states[column[row]])
            if other != NONE:
                yield Move(state, OTHER, states[other])

    yield dead, tuple(moves([NONE] * len(states), dead))
    if len(columns) > 2 or max(map(len, columns)) > 1:
        targets = np.array([*columns.values()]).T
        commonest = tuple(int(np.bincount(row).argmax()) for row in targets)
        for others in dict.fromkeys([columns[max(columns, key=len)], commonest]):
            for gone in dict.fromkeys([NONE, dead]):
                yield gone, tuple(moves(others, gone))


def filled(table: Table) -> Array:
    """Moves that no string takes are copied from a column that agrees, or else from their row."""
    groups: list[Array] = []
    group_of = np.zeros(table.moves.shape[1], int)
    for token in np.argsort(-table.uses.sum(axis=0)[1:], kind="stable") + 1:
        column = table.moves[:, token]
        agree = (((g == column) | (g == NONE) | (column == NONE)).all() for g in groups)
        group_of[token] = place = next((n for n, same in enumerate(agree) if same), len(groups))
        groups[place : place + 1] = [np.maximum.reduce([column, *groups[place : place + 1]])]
    moves = np.array(groups).T[:, group_of]
    for state, (row, uses) in enumerate(zip(moves, table.uses, strict=True)):
        weights = np.bincount(np.maximum(table.moves[state], 0), uses)
        row[row == NONE] = weights.argmax() if uses.any() else state
    return moves


def labeller(sample: Sample, moves: Array, labels: Array) -> Network:
    """Of a complete table, with the exceptions that the labels then need."""
    machine = classifier(sample.alphabet, moves, labels)
    return network(sample.alphabet, [machine], rate_of_exceptions(sample, moves, labels))


def rate_of_exceptions(sample: Sample, moves: Array, labels: Array) -> Fraction:
    counts = sample.counted(moves)[0][:, sample.first_scored :]
    right = counts[np.arange(len(counts)), labels].sum()
    return exceptions(counts.sum() - right, counts.sum(), sample.alphabet)[0]


def predictor(alphabet: Alphabet, table: Table) -> Network:
    """Where some move was seldom taken, others were likely never seen, so there are exceptions.

    Their rate is Good and Turing's: the share of the steps whose move was taken only once.
    """
    states, odds = [f"q{n}" for n in range(len(table.moves))], _odds(table.counts)
    moves = []
    for state, token in np.argwhere(odds).tolist():
        symbols, target = (alphabet.tokens[token],), max(table.moves[state, token], 0)
        odd = Fraction(int(odds[state, token]))
        moves.append(Move(states[state], symbols if token else END, states[target], odd))
    taken, rate = table.counts[table.counts > 0], Fraction(0)
    if taken.min() <= _SELDOM:
        rate = exceptions(max((taken == 1).sum(), 0.25), taken.sum(), alphabet)[0]
    return network(alphabet, [Machine("grammar", tuple(states), tuple(moves))], rate)


def _odds(counts: Array) -> Array:
    """Whole odds that balance their fit against their price, which falls as they are reused."""
    rows, columns = np.nonzero(counts)
    seen, totals = counts[rows, columns], counts.sum(axis=1)
    distinct, kind = np.unique(np.column_stack([seen, totals[rows]]), axis=0, return_inverse=True)
    times, total = distinct[:, :1], distinct[:, 1:]
    spelling = 2 * np.log2(_ODDS) + 1
    prices, odds = spelling, np.zeros(counts.shape)
    for _ in range(3):
        least = np.full(len(counts), np.inf)
        for scale in _SCALES:
            fit = total * _ODDS / scale / math.log(2) - times * np.log2(_ODDS)
            chosen = (fit + prices).argmin(axis=1)[kind.ravel()]
            sums = np.bincount(rows, _ODDS[chosen], len(counts))
            each = prices[chosen] - seen * np.log2(_ODDS[chosen] / sums[rows])
            bits = np.bincount(rows, each, len(counts))
            is_better = (bits < least)[rows]
            odds[rows[is_better], columns[is_better]] = _ODDS[chosen[is_better]]
            least = np.minimum(least, bits)
        uses = np.bincount(np.searchsorted(_ODDS, odds[rows, columns]), minlength=len(_ODDS))
        prices = np.log2(len(rows) + 4) - np.log2(np.maximum(uses - 0.5, 0) + 4 * 2**-spelling)
    return odds


def written(sample: Sample, table: Table) -> Network:
    if sample.labelled:
        return labeller(sample, filled(table), table.counts.argmax(axis=1))
    return predictor(sample.alphabet, table)


def table_of(machine: Machine, alphabet: Alphabet) -> Array:
    """The moves of a machine without guards, and a last state in which it is stuck."""
    numbers = {state: number for number, state in enumerate(machine.states)}
    moves = np.full((len(numbers) + 1, len(alphabet.tokens)), len(numbers))
    for move in sorted(machine.moves, key=lambda move: move.symbols != OTHER):
        tokens = [alphabet.token_of[symbol] for symbol in move.symbols] or slice(None)
        moves[numbers[move.source], tokens] = numbers[move.target]
    return moves


def labels_of(machine: Machine) -> Array:
    """Whether a recogniser accepts in each state of `table_of`."""
    return np.array([*(bool(machine.outputs_in[state]) for state in machine.states), False])
