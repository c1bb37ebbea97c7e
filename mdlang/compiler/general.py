"""A scorer compiled once for a task, which takes each candidate network as a `Program`.

Lanes are nodes of the prefix tree. It is specialised to the number of outputs, how they are read,
and the allowed activations.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mdlang.compiler import demands
from mdlang.compiler import program as ops
from mdlang.compiler.blocks import FORECAST, HEAD, ROUND
from mdlang.compiler.llvm import (
    FLOAT,
    FLOATS,
    INT,
    INTS,
    LANES,
    Function,
    MachineCode,
    Value,
    Variable,
)
from mdlang.compiler.lowering import LOWER, exponent, log2, softmax_masses
from mdlang.compiler.memory import field_of
from mdlang.network import ACTIVATIONS, Activation, Reading

_PROGRAM = ops.layout(ops.Program)
_VECTOR_BYTES = 8 * LANES
_MOST_OUTPUTS_SELECTED = 8
_SAME_BITS = 1e-6
_Cost = Callable[[Value], Value]  # from the address of a round


def compile_scorer(
    outputs: int, reading: Reading, allowed: Sequence[Activation], judged: bool = False
) -> MachineCode:
    """One that is `judged` also holds each node to the demands of a task."""
    return MachineCode(_Scorer(outputs, reading, allowed).emit(judged), "score", optimise=True)


class _Scorer:
    def __init__(self, outputs: int, reading: Reading, allowed: Sequence[Activation]) -> None:
        self.outputs = outputs
        self.reading = reading
        self.allowed = allowed
        self.code = Function("score", ["program"])
        self.values = self.field("values").load(INT)
        self.zeros = self.code.constant(FLOATS, 0.0)
        self.floored = Variable(self.zeros)

    def field(self, name: str) -> Value:
        return field_of(self.code.arguments[0], _PROGRAM, name)

    def emit(self, judged: bool) -> str:
        code, zero = self.code, self.code.constant(INT, 0)
        tail, blocks, block_bytes, heads, rounds, forecasts = (
            self.field(name).load(INT)
            for name in ("tail", "blocks", "block_bytes", "heads", "rounds", "forecasts")
        )
        budget = self.field("budget").load(FLOAT)
        has_core = (tail > 1).as_number()
        bits = Variable(code.constant(FLOAT, 0.0))
        self.field("blocks_passed").store(zero)
        with code.loop(zero, blocks) as block:
            head = heads + block * HEAD.itemsize
            here = self.values + (block + 1) * block_bytes
            parents = head.load(INTS)
            with code.loop(zero, field_of(head, HEAD, "passes").load(INT) * has_core):
                self.interpret(zero, here, parents)
            self.interpret(tail, here, parents)
            outputs = self.read(here)
            costs_of = _COST[self.reading](self, outputs)
            if judged:
                bits.set(bits.get() + self.judge(outputs, block))
            first, stop = (field_of(head, HEAD, end).load(INT) for end in ("first", "stop"))
            with code.loop(first, stop, len(costs_of)) as turn:
                for extra, cost_of in enumerate(costs_of):
                    scored = rounds + (turn + extra) * ROUND.itemsize
                    times = _lanes(scored, "times")
                    costs = cost_of(scored) * times
                    bits.set(bits.get() + (times > 0.0).select(costs, 0.0).total())
            spent, floor, slope, offset = (
                field_of(forecasts + block * FORECAST.itemsize, FORECAST, name)
                for name in ("spent", "floor", "slope", "offset")
            )
            spent.store(bits.get())
            code.leave_unless(bits.get() + floor.load(FLOAT) <= budget)
            code.leave_unless(bits.get() * slope.load(FLOAT) + offset.load(FLOAT) <= budget)
            with code.when(block.equals(self.field("stale_block").load(INT))):
                change = bits.get() - self.field("stale_bits").load(FLOAT)
                code.leave_unless(change * change > _SAME_BITS**2)
            self.field("blocks_passed").store(block + 1)
        self.field("bits").store(bits.get())
        self.field("floored").store(self.floored.get().total())
        return code.finish()

    def interpret(self, first: Value, here: Value, parents: Value) -> None:
        """Run instructions from `first` to the next STOP."""
        code = self.code
        counter, total = Variable(first * 8), Variable(self.zeros)

        def current(column: Value) -> Value:
            return (here + column).load(FLOATS)

        def previous(column: Value) -> Value:
            return (self.values + column).gather(parents)

        def activate(name: Activation) -> Callable[[Value, Value], Value]:
            def finish(column: Value, bias: Value) -> Value:
                (here + column).store(LOWER[name](total.get() + bias))
                return self.zeros

            return finish

        effects: dict[int, Callable[[Value, Value], Value]] = {
            ops.ADD: lambda column, weight: total.get() + current(column) * weight,
            ops.ADD_PREVIOUS: lambda column, weight: total.get() + previous(column) * weight,
            ops.MULTIPLY: lambda column, weight: total.get() * (current(column) * weight),
            ops.MULTIPLY_PREVIOUS: lambda column, weight: total.get() * (previous(column) * weight),
        } | {ops.ACTIVATE + ACTIVATIONS.index(name): activate(name) for name in self.allowed}
        labels: dict[int, Any] = {operation: code.label("operation") for operation in effects}
        stop = code.label("stop")

        # Each operation has a dispatch of its own, which the processor predicts apart.
        def dispatch() -> None:
            code.switch((self.field("operation") + counter.get()).load(INT), labels, stop)

        dispatch()
        for operation, effect in effects.items():
            code.place(labels[operation])
            column = (self.field("column") + counter.get()).load(INT) * _VECTOR_BYTES
            total.set(effect(column, (self.field("weight") + counter.get()).load(FLOAT).spread()))
            counter.set(counter.get() + 8)
            dispatch()
        code.place(stop)

    def read(self, here: Value) -> list[Value]:
        return [
            (here + (self.field("outputs") + 8 * n).load(INT) * _VECTOR_BYTES).load(FLOATS)
            for n in range(self.outputs)
        ]

    def judge(self, outputs: list[Value], block: Value) -> Value:
        """The bits that a block's faults cost."""
        rows = demands.rows(self.outputs)
        table = self.field("demands").load(INT) + block * (rows * _VECTOR_BYTES)
        legal = [(table + row * _VECTOR_BYTES).load(FLOATS) for row in range(rows)]
        tolerance = self.field("tolerance").load(FLOAT).spread()
        faults = (demands.FAULTS[self.reading](outputs, legal, tolerance) > 0.0).select(
            self.zeros + 1.0, 0.0
        )
        self.floored.set(self.floored.get() + faults)
        return faults.total() * self.field("fault_bits").load(FLOAT)

    def binary(self, outputs: list[Value]) -> _Cost:
        one = (outputs[0] > 1.0).select(1.0, LOWER["relu"](outputs[0]))
        return lambda scored: self.surprisal(
            (_lanes(scored, "targets") > 0.0).select(one, one * -1.0 + 1.0), _lanes(scored, "times")
        )

    def shares(self, masses: list[Value]) -> _Cost:
        total = sum(masses[1:], masses[0])
        mass_of = self.lookup(masses)
        return lambda scored: self.surprisal(
            total.equals(0.0).select(1 / self.outputs, mass_of(_lanes(scored, "targets")) / total),
            _lanes(scored, "times"),
        )

    def lookup(self, masses: list[Value]) -> Callable[[Value], Value]:
        """Pick each lane's target: by selects among a few, or else by a gather."""

        def by_selects(targets: Value) -> Value:
            mass = masses[0]
            for number, other in enumerate(masses[1:], start=1):
                mass = targets.equals(float(number)).select(other, mass)
            return mass

        if len(masses) <= _MOST_OUTPUTS_SELECTED:
            return by_selects
        table = self.code.scratch(len(masses))
        for number, mass in enumerate(masses):
            (table + number * _VECTOR_BYTES).store(mass)
        lanes = self.code.constant(INTS, [8 * lane for lane in range(LANES)])
        return lambda targets: table.gather(targets.truncate() * _VECTOR_BYTES + lanes)

    def surprisal(self, chance: Value, times: Value) -> Value:
        least = self.field("least_chance").load(FLOAT).spread()
        under = chance < least
        self.floored.set(self.floored.get() + under.select(times, 0.0))
        chance = under.select(least, chance)
        return (chance > 0.0).select(log2(chance) * -1.0, math.inf)


def _lanes(scored: Value, field: str) -> Value:
    return field_of(scored, ROUND, field).load(FLOATS)


def _error_bits(output: Value, scored: Value) -> Value:
    """E(error), and a sign bit unless it is 0."""
    error = abs((output * _lanes(scored, "scales") + 0.5).floor() - _lanes(scored, "targets"))
    bits = error.equals(0.0).select(1.0, exponent(error) * 2.0 + 4.0)
    return (error < math.inf).select(bits, math.inf)


# What gives the bits of each round of a target, from a block's outputs.
_COST: dict[Reading, Callable[[_Scorer, list[Value]], list[_Cost]]] = {
    "normalised": lambda scorer, outputs: [scorer.shares([*map(LOWER["relu"], outputs)])],
    "softmax": lambda scorer, outputs: [scorer.shares(softmax_masses(outputs))],
    "binary": lambda scorer, outputs: [scorer.binary(outputs)],
    "numeric": lambda _, outputs: [partial(_error_bits, output) for output in outputs],
}
