"""From the annealer's bench to a `Machine`, and from a `Machine` to a table."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import (
    END,
    KEEP,
    Affine,
    Answer,
    Change,
    Compare,
    Guard,
    Machine,
    Move,
    Output,
    Peek,
    Relation,
    Symbols,
)
from mdlang.names import word_for
from mdlang.search.tables.interface import Interface
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import COUNTERS, MIRRORED, NEGATIVE, POSITIVE, ZERO

Table: TypeAlias = NDArray[np.int64]
RELATION_OF: dict[int, Relation] = {
    ZERO: "=",
    POSITIVE: ">",
    NEGATIVE: "<",
    ZERO | POSITIVE: ">=",
    ZERO | NEGATIVE: "<=",
    POSITIVE | NEGATIVE: "!=",
}
_COUNTER_NAMES = ("n", "m", "k", "count", "tally", "balance")


class Draft(NamedTuple):
    """A machine with no odds yet, and the bench's number for each of its moves."""

    machine: Machine
    numbers: list[int]


class Drafter:
    """Reads the table that a bench weighed last."""

    def __init__(self, bench: np.void, interface: Interface, alphabet: Alphabet) -> None:
        self._interface, self._alphabet, self._moves = interface, alphabet, bench["moves"]
        self._table = bench["table"][: bench["words"]]
        used = int(bench["living"]["memories"])
        self._counters = [k for k in range(COUNTERS) if used >> k & 1]
        self._width = len(self._counters) + len(interface.amounts)
        self._has_store, self._is_queue = bool(used >> COUNTERS), bool(self._table[-1])
        self._signs = [self._sign(k, bench["scratch"]["if_negated"][k]) for k in range(COUNTERS)]

    def _sign(self, k: int, if_negated: float) -> int:
        """-1 for a counter that is cheaper negated or, if it is all one, would first count down."""
        if self._interface.kind == genes.NUMBERS and not k:
            return 1
        if not math.isclose(if_negated, 1):
            return -1 if if_negated > 1 else 1
        found, symbols = self._moves, len(self._interface.symbols)
        words = found["word"][: found["count"]][found["symbol"][: found["count"]] < symbols]
        constants = (_constant(int(action), k) for action in self._table[words])
        return -1 if next(filter(None, constants), 0) < 0 else 1

    def draft(self) -> Draft:
        interface, found = self._interface, self._moves
        listed = {name: found[name][: found["count"]].tolist() for name in _MOVE_FIELDS}
        order, names, taken = [0], {0: "first"}, Counter[str]()
        moves, numbers, outputs = [], [], []
        for state in order:
            own = range(found["first"][state], found["stop"][state])
            for number in own:
                symbol, word, guard, answer = (listed[name][number] for name in _MOVE_FIELDS)
                is_end = symbol == len(interface.symbols)
                symbols, action = (
                    (END, 0) if is_end else (interface.symbols[symbol], self._table[word])
                )
                if (target := int(action) & genes.TARGET) == genes.DEAD:
                    continue
                if target not in names:
                    wish = f"after_{word_for(symbols[0]) if symbols else 'other'}"
                    taken[wish] += 1
                    names[target] = wish if taken[wish] == 1 else f"{wish}_{taken[wish]}"
                    order.append(target)
                said = self._answer(answer) if interface.kind == genes.ANSWERS else None
                change = Change(
                    bool(action & genes.POP), _entry(symbols) if action & genes.PUSH else ()
                )
                stack, queue = (KEEP, change) if self._is_queue else (change, KEEP)
                update, tests = self._update(int(action), symbol), self._guard(guard)
                moves.append(
                    Move(
                        names[state],
                        symbols,
                        names[target],
                        None,
                        tests,
                        update,
                        stack,
                        queue,
                        said,
                    )
                )
                numbers.append(number)
            if interface.kind == genes.LABELS and (said := self._answer(found["says"][state])):
                outputs.append(
                    Output(names[state], said, self._guard(int(found["says_if"][state])))
                )
        symbols_used = {*self._alphabet.inputs, *self._alphabet.outputs}
        counters = [name for name in _COUNTER_NAMES if name not in symbols_used]
        if interface.kind == genes.NUMBERS:
            counters.insert(0, "total")
        machine = Machine(
            "grammar" if interface.kind == genes.STRINGS else "rule",
            tuple(names.values()),
            tuple(moves),
            tuple([*counters, "n1", "n2", "n3"][: len(self._counters)]),
            "pending" if self._has_store and not self._is_queue else None,
            "pending" if self._has_store and self._is_queue else None,
            tuple(outputs),
            amounts=tuple(self._alphabet.inputs[place] for place in interface.amounts),
        )
        return Draft(machine, numbers)

    def accept(self) -> Affine:
        return Affine((0,) * self._width, 1)

    def _answer(self, number: int) -> Answer | None:
        if self._alphabet.targets == "bit":
            return self.accept() if number else None
        return (self._alphabet.classes[number],)

    def _guard(self, guard: int) -> Guard:
        tests: list[Compare | Peek] = [
            Compare(Affine.of(place, self._width), self._relation(signs, k))
            for place, k in enumerate(self._counters)
            if (signs := guard >> genes.SIGN_BITS * k & genes.ANY_SIGN) != genes.ANY_SIGN
        ]
        if peek := guard >> genes.PEEK_SHIFT:
            entry = (peek & genes.PEEK) - 1
            symbols = _entry(self._interface.symbols[entry - 1]) if entry else ()
            tests.append(
                Peek(symbols, "queue" if self._is_queue else "stack", peek >= genes.NEGATED)
            )
        return tuple(tests)

    def _relation(self, signs: int, k: int) -> Relation:
        return RELATION_OF[signs if self._signs[k] > 0 else MIRRORED[signs]]

    def _update(self, action: int, symbol: int) -> tuple[Affine, ...]:
        if not action >> genes.OPERATION_BITS:
            return ()
        forms = []
        for place, k in enumerate(self._counters):
            operation = action >> genes.OPERATION_BITS * (k + 1) & genes.OPERATION
            factors = [0] * self._width
            factors[place] = int(not operation & genes.RESET)
            source = operation >> genes.SOURCE_SHIFT & genes.SOURCE
            sign = -self._signs[k] if operation & genes.SUBTRACT else self._signs[k]
            if source >= genes.FIRST_AMOUNT:
                is_idle = symbol in self._interface.bare
                factors[len(self._counters) + source - genes.FIRST_AMOUNT] = 0 if is_idle else sign
            elif source and (other := (k + source) % COUNTERS) in self._counters:
                factors[self._counters.index(other)] = sign * self._signs[other]
            forms.append(Affine(tuple(factors), self._signs[k] * _constant(action, k)))
        is_kept = all(form == Affine.of(n, self._width) for n, form in enumerate(forms))
        return () if is_kept else tuple(forms)


_MOVE_FIELDS = ("symbol", "word", "guard", "answer")


def _constant(action: int, k: int) -> int:
    return ((action >> genes.OPERATION_BITS * (k + 1)) + 128 & genes.CONSTANT) - 128


def _entry(symbols: Symbols) -> Symbols:
    return symbols or ("else",)


def as_recogniser(machine: Machine, ends: Sequence[bool], accept: Affine) -> Machine:
    """It accepts where it had a move on the end. `ends` says which moves those are."""
    pairs = [*zip(machine.moves, ends, strict=True)]
    return Machine(
        "rule",
        machine.states,
        tuple(move for move, is_end in pairs if not is_end),
        machine.counters,
        machine.stack,
        machine.queue,
        tuple(Output(m.source, accept, m.guard, Fraction(1)) for m, is_end in pairs if is_end),
    )


def fill(table: Table, machine: Machine, interface: Interface, refuses: bool) -> bool:
    """Write as much of a machine into a blank table as that can say. False if it is too large.

    If it `refuses`, a move that is missing or not open leads to the dead state.
    """
    if len(machine.states) > genes.DEAD or len(machine.counters) > COUNTERS:
        return False
    cells = table[:-1].reshape(genes.STATES, -1, genes.CELL)
    table[-1], numbers = bool(machine.queue), {name: n for n, name in enumerate(machine.states)}
    for state, number in numbers.items():
        for symbol, symbols in enumerate(interface.symbols):
            moves = machine.table.get((state, symbols)) or machine.table.get((state, ()), ())
            actions = [_action(move, numbers[move.target], machine) for move in moves[:2]]
            if refuses and len(moves) < 2:
                actions.append(genes.DEAD)
            split, holds = _split(moves[0].guard, interface) if moves else (0, False)
            if len(actions) == 2 and split:
                cells[number, symbol, :3] = *(actions[::-1] if holds else actions), split
            elif actions:
                cells[number, symbol, :2] = actions[0]
    return True


def _action(move: Move, target: int, machine: Machine) -> int:
    change = move.queue if machine.queue else move.stack
    action = target | (genes.POP if change.pop else 0) | (genes.PUSH if change.push else 0)
    for k, (factors, constant) in enumerate(move.update):
        operation = constant & genes.CONSTANT | (0 if factors[k] else genes.RESET)
        if added := [place for place, factor in enumerate(factors) if factor and place != k]:
            amount = added[0] - len(machine.counters)
            source = genes.FIRST_AMOUNT + amount if amount >= 0 else (added[0] - k) % COUNTERS
            if amount < genes.AMOUNTS:
                operation |= source << genes.SOURCE_SHIFT
                operation |= genes.SUBTRACT if factors[added[0]] < 0 else 0
        action |= operation << genes.OPERATION_BITS * (k + 1)
    return action


def _split(guard: Guard, interface: Interface) -> tuple[int, bool]:
    """The split that is nearest to a guard's first test, and whether the test is that it holds."""
    match guard:
        case (Peek(entry, _, negated), *_) if not entry or entry in interface.symbols:
            return genes.ON_TOP + (interface.symbols.index(entry) + 1 if entry else 0), not negated
        case (Compare(form, relation), *_) if any(form.factors):
            k = next(place for place, factor in enumerate(form.factors) if factor)
            if relation in (">", "<="):
                return genes.IS_POSITIVE + k, relation == ">"
            if relation in ("<", ">="):
                return genes.IS_NEGATIVE + k, relation == "<"
            return genes.IS_ZERO + k, relation == "="
    return 0, False
