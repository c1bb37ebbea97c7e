"""The plain units of a machine. Stored bits rest on this rule, so what it computes never changes.

A state is a unit that is 1 while the machine is in it, and a move one that is 1 on the step that
takes it. A counter is a running sum. A store is a whole number whose last digit is next out.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

from mdlang.circuits.circuit import ONE, Circuit, Number, Source, Sum, added
from mdlang.errors import InputError, PartError, did_you_mean
from mdlang.interface.quoting import quoted
from mdlang.machines.machine import (
    HOLDS,
    OTHER,
    Affine,
    Answer,
    Change,
    Compare,
    Guard,
    Machine,
    Move,
    Peek,
    Store,
)
from mdlang.names import word_for
from mdlang.network import BOUNDARY


def is_bit_row(symbol: str, inputs: Sequence[str] | Mapping[str, str]) -> bool:
    """Whether a symbol that no input has spells a bit for each input, as `01` does for two."""
    return symbol not in inputs and len(symbol) == len(inputs) and not symbol.strip("01")


def expand(
    machine: Machine, circuit: Circuit, inputs: Mapping[str, str], outputs: Mapping[str, str]
) -> None:
    """Add a machine's units. `inputs` and `outputs` have the name of each symbol's unit."""
    _Expansion(machine, circuit, inputs, outputs).build()


class _Expansion:
    """Guards are worked out twice: `before` a step, to take moves, and after it, to predict."""

    def __init__(
        self,
        machine: Machine,
        circuit: Circuit,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
    ) -> None:
        self._machine, self._circuit, self._inputs, self._outputs = (
            machine,
            circuit,
            inputs,
            outputs,
        )
        self._digits = {
            store: {entry: digit for digit, entry in enumerate(machine.entries(store), 1)}
            for store in machine.stores
        }
        self._taken: list[tuple[Move, Source]] = []
        self._symbol, self._above = cache(self._new_symbol), cache(self._new_above)
        self._rest, self._past = cache(self._new_rest), cache(self._new_past)
        self._open = cache(self._new_open)

    def build(self) -> None:
        machine, circuit = self._machine, self._circuit
        with PartError.about(machine):
            for name in (*machine.readable, *machine.stores.values()):
                circuit.define(name, {})
            unread = self._begin()
        for state in machine.states:
            was_there = added((1, Source(state, True)), (state == machine.states[0], unread))
            self._leave(state, was_there)
            self._predict(state)
        with PartError.about(machine):
            for place in range(len(machine.counters)):
                self._count(place)
            for store in machine.stores:
                self._store(store)
        for output in machine.outputs:
            with PartError.about(output):
                self._say(output.answer, self._open(output.state, output.guard), output.odds)
        for test in machine.tests:
            with PartError.about(test):
                circuit.feed(test[0], self._all(f"{test[0]}_holds", self._tests(test[1], False)))

    def _begin(self) -> Sum:
        """1 at the first step, unless that is a #, which only starts the machine."""
        circuit, name = self._circuit, self._machine.name
        begun = circuit.add(f"{name}_begun", {ONE: 1})
        first = added((1, ONE), (-1, Source(begun.name, True)))
        if BOUNDARY not in self._inputs:
            return first
        unread = circuit.add(f"{name}_at_once", added((1, first), (-1, self._input("#"))), "relu")
        circuit.feed(self._machine.states[0], added((1, first), (-1, unread)))
        return {unread: 1}

    def _leave(self, state: str, was_there: Sum) -> None:
        unmoved = dict(was_there)
        for written in sorted(self._machine.moves_from[state], key=lambda move: not move.symbols):
            with PartError.about(written):
                for move in written.singles if written.is_paired else [written]:
                    read = added(*((1, self._symbol(symbol)) for symbol in move.symbols))
                    needs = [was_there, read] if move.symbols else [unmoved]
                    needs += self._tests(move.guard, before=True)
                    wish = f"{state}_on_{word_for(move.symbols[0]) if move.symbols else 'other'}"
                    taken = self._circuit.add(wish, _conjunction(needs), "relu")
                    if move.symbols:
                        unmoved[taken] = -1
                    self._taken.append((move, taken))
                    self._circuit.feed(move.target, {taken: 1})
                    if move.answer is not None:
                        self._say(move.answer, {taken: 1}, 1)

    def _predict(self, state: str) -> None:
        for written in self._machine.moves_from[state]:
            with PartError.about(written):
                for move in written.singles if written.odds else ():
                    assert move.odds
                    is_open = self._open(state, move.guard)
                    if move.symbols == OTHER:
                        self._predict_others(state, is_open, move.odds)
                    else:
                        self._say(move.symbols, is_open, move.odds)

    def _predict_others(self, state: str, is_open: Sum, odds: Number) -> None:
        for symbol in self._outputs:
            own = self._machine.table.get((state, (symbol,)), ())
            if symbol != BOUNDARY and all(move.guard for move in own):
                left = added((1, is_open), *((-1, self._open(state, move.guard)) for move in own))
                if own:
                    left = {self._circuit.add(f"{state}_lacks_{word_for(symbol)}", left, "relu"): 1}
                self._say((symbol,), left, odds)

    def _say(self, answer: Answer, when: Sum, odds: Number) -> None:
        circuit, name = self._circuit, self._machine.name
        if not isinstance(answer, Affine):
            if answer[0] not in self._outputs:
                mend = did_you_mean(answer[0], self._outputs)
                raise InputError(f"there is no output for {quoted(answer[0])}", mend=mend)
            circuit.feed(self._outputs[answer[0]], when, odds)
        elif any(answer.factors):
            circuit.feed(name, {circuit.multiply(f"{name}_says", when, self._form(answer)): odds})
        else:
            circuit.feed(name, when, odds * answer.constant)

    def _count(self, place: int) -> None:
        """Moves that add the same multiple of the counters share one product."""
        circuit, name = self._circuit, self._machine.counters[place]
        gates: dict[tuple[int, ...], Sum] = defaultdict(dict)
        circuit.feed(name, {Source(name, True): 1})
        for move, taken in self._taken:
            if move.update:
                factors, constant = move.update[place]
                circuit.feed(name, added((constant, taken)))
                gates[tuple(f - (n == place) for n, f in enumerate(factors))][taken] = 1
        for gain, gate in gates.items():
            if any(gain):
                amount = self._form(Affine(gain), before=True)
                circuit.feed(name, {circuit.multiply(f"{name}_gain", gate, amount): 1})

    def _store(self, store: Store) -> None:
        circuit, name, digits = self._circuit, self._machine.stores[store], self._digits[store]
        changes: list[tuple[Change, Source]] = [
            (move.stack if store == "stack" else move.queue, taken) for move, taken in self._taken
        ]
        pops: Sum = {taken: 1 for change, taken in changes if change.pop}
        pushed: Sum = {taken: digits[change.push[0]] for change, taken in changes if change.push}
        pushes: Sum = dict.fromkeys(pushed, 1)
        largest = self._base(store) - 1

        def popped(number: str) -> Sum:
            loss = added((1, self._rest(number, store, True)), (-1, Source(number, True)))
            return {Source(number, True): 1, circuit.multiply(f"{number}_pop", pops, loss): 1}

        def grow(number: str, kept: Sum, digit: Sum) -> None:
            shift = circuit.multiply(f"{number}_shift", pushes, kept)
            circuit.feed(number, added((1, kept), (largest, shift), (1, digit)))

        if store == "stack":
            grow(name, popped(name), pushed)
            return
        # The span has the largest digit in each of the queue's places: one more is the next place.
        span = circuit.add(f"{name}_span", {}).name
        kept = popped(span)
        grow(span, kept, added((largest, pushes)))
        placed = circuit.multiply(f"{name}_last", pushed, added((1, kept), (1, ONE)))
        circuit.feed(name, added((1, popped(name)), (1, placed)))

    def _base(self, store: Store) -> int:
        """A power of 2, which float64 divides by exactly."""
        return 1 << max(1, len(self._digits[store]).bit_length())

    def _new_rest(self, number: str, store: Store, before: bool) -> Source:
        shifted: Sum = {Source(number, before): Fraction(1, self._base(store))}
        return self._circuit.add(f"{number}_{'had' if before else 'has'}_under", shifted, "floor")

    def _new_past(self, store: Store, digit: int, before: bool) -> Source:
        """1 where the digit that is next out is above this one."""
        name = self._machine.stores[store]
        rest = self._rest(name, store, before)
        last = added((1, Source(name, before)), (-self._base(store), rest), (-digit, ONE))
        return self._circuit.add(f"{name}_{'was' if before else 'is'}_past_{digit}", last, "step")

    def _new_above(self, form: Affine, before: bool) -> Source:
        leading = next((n for n, f in enumerate(form.factors) if f), None)
        name = self._machine.name if leading is None else self._machine.counters[leading]
        side = "under" if leading is not None and form.factors[leading] < 0 else "over"
        wish = f"{name}_{'was' if before else 'is'}_{side}"
        return self._circuit.add(wish, self._form(form, before), "step")

    def _form(self, form: Affine, before: bool = False) -> Sum:
        sources = [Source(counter, before) for counter in self._machine.counters]
        sources += map(self._input, self._machine.amounts)
        return added(*zip(form.factors, sources, strict=False), (form.constant, ONE))

    def _tests(self, guard: Guard, before: bool) -> list[Sum]:
        return [
            self._peek(test, before) if isinstance(test, Peek) else self._compare(test, before)
            for test in guard
        ]

    def _compare(self, test: Compare, before: bool) -> Sum:
        under, at, over = (int(HOLDS[test.relation](sign, 0)) for sign in (-1, 0, 1))
        negated = Affine(tuple(-factor for factor in test.form.factors), -test.form.constant)
        sides = ((over - at, test.form), (under - at, negated))
        return added((at, ONE), *((jump, self._above(f, before)) for jump, f in sides if jump))

    def _peek(self, test: Peek, before: bool) -> Sum:
        digit = self._digits[test.store].get(test.entry[0]) if test.entry else 0
        is_next: Sum = {}
        if digit is not None:
            reaches = self._past(test.store, digit - 1, before) if digit else ONE
            is_next = added((1, reaches), (-1, self._past(test.store, digit, before)))
        return added((1, ONE), (-1, is_next)) if test.negated else is_next

    def _new_open(self, state: str, guard: Guard) -> Sum:
        return self._all(f"{state}_open", [{Source(state): 1}, *self._tests(guard, before=False)])

    def _all(self, wish: str, needs: Sequence[Sum]) -> Sum:
        return (
            needs[0]
            if len(needs) == 1
            else {self._circuit.add(wish, _conjunction(needs), "relu"): 1}
        )

    def _input(self, symbol: str) -> Source:
        if symbol not in self._inputs:
            mend = did_you_mean(symbol, self._inputs)
            raise InputError(f"there is no input for {quoted(symbol)}", mend=mend)
        return Source(self._inputs[symbol])

    def _new_symbol(self, symbol: str) -> Source:
        if not is_bit_row(symbol, self._inputs):
            return self._input(symbol)
        bits = [
            {Source(name): 1} if bit == "1" else added((1, ONE), (-1, Source(name)))
            for name, bit in zip(self._inputs.values(), symbol, strict=True)
        ]
        return self._circuit.add(f"reads_{symbol}", _conjunction(bits), "relu")


def _conjunction(needs: Sequence[Mapping[Source, Number]]) -> Sum:
    """1 where each of these is 1, and at most 0 where some is 0."""
    return added(*((1, need) for need in needs), (1 - len(needs), ONE))
