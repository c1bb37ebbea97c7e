"""A `Machine` as lines, with nothing written that the reader would assume."""

from collections.abc import Iterator, Mapping, Sequence

from mdlang.language.clauses import Row
from mdlang.language.equations import linear_text
from mdlang.language.lists import INNER_KEYWORDS, ListWriter
from mdlang.language.machine_reader import default_target
from mdlang.language.words import quoted
from mdlang.machines.machine import (
    END,
    Affine,
    Answer,
    Compare,
    Guard,
    Machine,
    Move,
    Output,
    Peek,
    Symbols,
)


class MachineWriter:
    """`inputs` has the name of each symbol's input. Unless it `accepts`, it writes `say 1`."""

    def __init__(
        self, machine: Machine, lists: ListWriter, inputs: Mapping[str, str], accepts: bool = True
    ) -> None:
        self._machine, self._lists, self._accepts = machine, lists, accepts
        self._taken = {*machine.counters, *machine.stores.values()}
        self._entries = {store: set(machine.entries(store)) for store in machine.stores}
        self._numbers = [
            *machine.counters,
            *(
                quoted(s) if inputs[s].lower() in INNER_KEYWORDS else inputs[s]
                for s in machine.amounts
            ),
        ]
        shown = any(move.odds != 1 or move.symbols == END for move in machine.moves)
        self._shows_odds = machine.moves[0] if machine.predicts and not shown else None

    def rows(self) -> Iterator[Row]:
        machine = self._machine
        yield Row(0, f"machine {machine.name}")
        if machine.counters:
            yield Row(1, f"counter {' '.join(machine.counters)}")
        yield from (Row(1, f"{store} {name}") for store, name in machine.stores.items())
        yield from (Row(1, f"test {name}{self._guard(guard)}") for name, guard in machine.tests)
        for state in machine.states:
            yield Row(1, f"state {state}")
            yield from map(self._output, machine.outputs_in[state])
            yield from map(self._move, machine.moves_from[state])

    def _output(self, output: Output) -> Row:
        guard, answer = self._guard(output.guard), output.answer
        if output.accepts and self._accepts:
            return Row(2, f"accept{guard}" if output.odds == 1 else f"accept {output.odds}{guard}")
        odds = "" if output.odds == 1 else f"odds {output.odds}"
        return Row(2, f"say {self._answer(answer)}{guard}", odds)

    def _move(self, move: Move) -> Row:
        is_end = move.symbols == END and self._machine.predicts
        symbols = "end" if is_end else self._lists.text(move.symbols) or "other"
        assumed = default_target(move.symbols, move.source, self._machine.states[0])
        target = "" if move.target == assumed else move.target
        return Row(2, symbols + self._guard(move.guard), ", ".join(self._actions(move)), target)

    def _actions(self, move: Move) -> Iterator[str]:
        if move.odds not in (None, 1) or move is self._shows_odds:
            yield f"odds {move.odds}"
        for place, form in enumerate(move.update):
            if form != Affine.of(place, self._machine.width):
                yield self._update(place, form)
        for change, take, put in ((move.stack, "pop", "push"), (move.queue, "dequeue", "enqueue")):
            if change.pop:
                yield take
            if change.push:
                named = self._lists.text(change.push, self._taken)
                yield put if change.push == move.symbols else f"{put} {named}"
        if move.answer is not None:
            yield "say" if move.answer == move.symbols else f"say {self._answer(move.answer)}"

    def _update(self, place: int, form: Affine) -> str:
        name = self._machine.counters[place]
        if form.factors[place] != 1:
            return f"{name} = {self._sum(form.factors, form.constant)}"
        gain = [0 if n == place else factor for n, factor in enumerate(form.factors)]
        if max(*gain, form.constant) > 0:
            return f"{name} += {self._sum(gain, form.constant)}"
        return f"{name} -= {self._sum([-factor for factor in gain], -form.constant)}"

    def _answer(self, answer: Answer) -> str:
        if isinstance(answer, Affine):
            return self._sum(answer.factors, answer.constant)
        return self._lists.text(answer, {*self._taken, *filter(str.isdigit, answer)})

    def _guard(self, guard: Guard) -> str:
        tests = [self._peek(t) if isinstance(t, Peek) else self._compare(t) for t in guard]
        return f" if {' and '.join(tests)}" if tests else ""

    def _peek(self, test: Peek) -> str:
        stores = self._machine.stores
        if test.entry:
            never: Symbols = tuple(e for e in test.entry if e not in self._entries[test.store])
            entries = self._lists.text(test.entry, {*self._taken, *never})
            text = f"{'top' if test.store == 'stack' else 'front'} {entries}"
        else:
            text = f"empty {stores[test.store]}" if len(stores) > 1 else "empty"
        return f"not {text}" if test.negated else text

    def _compare(self, test: Compare) -> str:
        (factors, constant), relation = test
        left, right = ([max(0, sign * factor) for factor in factors] for sign in (1, -1))
        if any(left):
            return f"{self._sum(left, 0)} {relation} {self._sum(right, -constant)}"
        return f"{constant} {relation} {self._sum(right, 0)}"

    def _sum(self, factors: Sequence[int], constant: int) -> str:
        return linear_text(zip(factors, self._numbers, strict=True), constant)
