"""A network's machines in an exported Python module: their tables, and what runs them."""

from collections.abc import Iterator
from fractions import Fraction

from mdlang.language.equations import linear_text
from mdlang.machines.expansion import is_bit_row
from mdlang.machines.machine import Affine, Answer, Compare, Guard, Machine, Move, Output, Peek
from mdlang.parts import Parts
from mdlang.parts.split import added_to

RUNNER = '''def move(symbols, target, odds=0, guard=None, sets=None, says=None):
    """With no symbols, it is taken where no other move is open. `says` adds to a name in `told`."""
    return symbols, target, odds, guard, sets, says


def open_move(moves, symbol, memory):
    opened = [each for each in moves if not each[3] or each[3](memory)]
    own = (each for each in opened if symbol in each[0])
    return next(own, None) or next((each for each in opened if not each[0]), None)


def step_machine(machine, prev, inputs, now, told):
    """Its state, counters and stores go into `now`, and what it tells the units into `told`."""
    lit = {symbol: x for symbol, x in zip(INPUTS, inputs) if x and symbol in machine["hears"]}
    if set(lit.values()) - {1} or (len(lit) > 1 and not machine["reads_bits"]):
        raise ValueError(f"a machine reads one symbol at a step, not {inputs}")
    symbol = "".join(str(int(x)) for x in inputs) if machine["reads_bits"] else "".join(lit)
    states, where = machine["states"], machine["name"] + " state"
    memory = {name: prev[name] for name in machine["memory"]}
    state, said = prev[where] or next(iter(states)), []
    if prev[where] or symbol != "#":  # a # at the very first step only starts it
        taken = open_move(states.get(state, ()), symbol, memory)
        _, state, _, _, sets, says = taken or move((), "(stuck)")
        memory |= sets(memory, dict(zip(INPUTS, inputs))) if sets else {}
        said = [says(memory)] if says else []
    now |= {where: state, **memory}
    told |= {state: 1, **memory}
    told |= {name: int(guard(memory)) for name, guard in machine["tests"].items()}
    said += [says(memory) for guard, says in machine["answers"].get(state, ()) if guard(memory)]
    for output in OUTPUTS if machine["predicts"] else ():
        ahead = open_move(states.get(state, ()), output, memory)
        if ahead and (ahead[0] or output != "#"):
            said.append(("added to " + output, ahead[2]))
    for name, amount in said:
        told[name] = told.get(name, 0) + amount'''
STEP = [
    "told = {}",
    "for machine in MACHINES:",
    "    step_machine(machine, prev, inputs, now, told)",
]


def start_of(parts: Parts) -> dict[str, object]:
    """The top of a stack is its last entry, and the front of a queue its first."""
    start: dict[str, object] = {}
    for machine in parts.machines:
        start[f"{machine.name} state"] = None
        start |= dict.fromkeys(machine.counters, 0) | dict.fromkeys(machine.stores.values(), ())
    return start


def tables(parts: Parts) -> str:
    lines = (line for machine in parts.machines for line in _Table(machine, parts).lines())
    return "\n".join(["MACHINES = [", *(f"    {line}" for line in lines), "]"])


class _Table:
    """In its functions, `m` has the counters and stores by name, and `x` the inputs by symbol."""

    def __init__(self, machine: Machine, parts: Parts) -> None:
        self._machine, self._inputs = machine, parts.inputs

    def lines(self) -> Iterator[str]:
        machine = self._machine
        read = {symbol for move in machine.moves for symbol in move.symbols}
        reads_bits = any(is_bit_row(symbol, self._inputs) for symbol in read)
        hears = [symbol for symbol in self._inputs if reads_bits or symbol in {*read, "#"}]
        tests = (f"{name!a}: {self._guard(guard)}" for name, guard in machine.tests)
        yield "{"
        yield f'    "name": {machine.name!a},'
        yield f'    "hears": {hears!a},'
        yield f'    "reads_bits": {reads_bits},'
        yield f'    "predicts": {machine.predicts},'
        yield f'    "memory": {[*machine.counters, *machine.stores.values()]!a},'
        yield f'    "tests": {{{", ".join(tests)}}},'
        yield '    "states": {'
        for state, moves in machine.moves_from.items():
            yield f"        {state!a}: ["
            for written in moves:
                for move in written.singles if written.is_paired else [written]:
                    yield f"            {self._move(move)},"
            yield "        ],"
        yield "    },"
        yield '    "answers": {'
        for state, outputs in machine.outputs_in.items():
            if outputs:
                yield f"        {state!a}: [{', '.join(map(self._output, outputs))}],"
        yield "    },"
        yield "},"

    def _move(self, move: Move) -> str:
        given = [ascii(move.symbols), ascii(move.target)]
        if move.odds:
            given.append(f"odds={_number(move.odds)}")
        if move.guard:
            given.append(f"guard={self._guard(move.guard)}")
        if sets := ", ".join(self._changes(move)):
            given.append(f"sets=lambda m, x: {{{sets}}}")
        if move.answer is not None:
            given.append(f"says={self._says(move.answer, Fraction(1))}")
        return f"move({', '.join(given)})"

    def _changes(self, move: Move) -> Iterator[str]:
        machine = self._machine
        for place, form in enumerate(move.update):
            if form != Affine.of(place, machine.width):
                yield f"{machine.counters[place]!a}: {self._form(form)}"
        stores = ((machine.stack, move.stack, "[:-1]"), (machine.queue, move.queue, "[1:]"))
        for name, (pop, push), rest in stores:
            if pop or push:
                yield f"{name!a}: m[{name!a}]{rest if pop else ''}{f' + {push!a}' if push else ''}"

    def _output(self, output: Output) -> str:
        return f"({self._guard(output.guard)}, {self._says(output.answer, output.odds)})"

    def _says(self, answer: Answer, odds: Fraction) -> str:
        if not isinstance(answer, Affine):
            return f"lambda m: ({added_to(answer[0])!a}, {_number(odds)})"
        value = self._form(answer) if odds == 1 else f"{_number(odds)} * ({self._form(answer)})"
        return f"lambda m: ({self._machine.name!a}, {value})"

    def _guard(self, guard: Guard) -> str:
        return f"lambda m: {' and '.join(map(self._test, guard)) or True}"

    def _test(self, test: Compare | Peek) -> str:
        if isinstance(test, Compare):
            return f"{self._form(test.form)} {'==' if test.relation == '=' else test.relation} 0"
        end = "[-1:]" if test.store == "stack" else "[:1]"
        relation = "!=" if test.negated else "=="
        return f"m[{self._machine.stores[test.store]!a}]{end} {relation} {test.entry!a}"

    def _form(self, form: Affine) -> str:
        names = [
            *(f"m[{name!a}]" for name in self._machine.counters),
            *(f"x[{symbol!a}]" for symbol in self._machine.amounts),
        ]
        return linear_text(zip(form.factors, names, strict=True), form.constant, times=" * ")


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else repr(value)
