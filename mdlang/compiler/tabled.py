"""One network as tables, and a kernel that reads them: its size does not grow with the network."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from mdlang.compiler.arithmetic import Arithmetic, Constants, Held, Total
from mdlang.compiler.kernel import ARGUMENTS, VECTOR_BYTES, Style
from mdlang.compiler.llvm import (
    FLOAT,
    FLOATS,
    INT,
    Function,
    MachineCode,
    Value,
    Variable,
    chosen_processor,
)
from mdlang.compiler.memory import aligned_zeros, field_of
from mdlang.compiler.schedule import Kind, Schedule, as_float

# Cells are given by their offsets in bytes, and a table by the addresses of its two ends.
_EDGE = np.dtype([("cell", "i8"), ("weight", "f8")])
_OPERATION = np.dtype(
    [(name, "i8") for name in ("kind", "cell", "edges", "edges_end")]
    + [(name, "f8") for name in Constants._fields]
)
_COPY = np.dtype([("cell", "i8"), ("to", "i8"), ("scale", "f8")])
_TABLES = {"operations": _OPERATION, "remembered": _COPY, "inputs": _COPY, "kept": _COPY}
_HEAD = np.dtype([(name + end, "i8") for name in _TABLES for end in ("", "_end")])
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * (len(ARGUMENTS) + 2))


class Tabled:
    """Called as a folded kernel is."""

    def __init__(self, schedule: Schedule, style: Style) -> None:
        operations = schedule.operations
        kinds = tuple(sorted({operation.kind for operation in operations}))
        self._code = _compiled(kinds, style, chosen_processor())
        cell = _cell_bytes(style)
        self._numbers = len(schedule.scales) * cell // 8
        self._edges = np.zeros(schedule.edges, _EDGE)
        self._edges["cell"] = [source * cell for op in operations for source in op.sources]
        self._edges["weight"] = [as_float(weight) for op in operations for weight in op.weights]
        counts = np.cumsum([0, *(len(op.sources) for op in operations)])
        ends = (self._edges.ctypes.data + counts * _EDGE.itemsize).tolist()
        checked = style.checks != "none"
        rows = {
            "operations": [
                (kinds.index(op.kind), op.unit * cell, *ends[n : n + 2], *Constants.of(op))
                for n, op in enumerate(operations)
            ],
            "remembered": [
                (unit * cell, (schedule.units + n) * cell, 1)
                for n, unit in enumerate(schedule.remembered)
            ],
            "inputs": [(0, (schedule.first_input + n) * cell, 1) for n in range(schedule.inputs)],
            "kept": [
                (unit * cell, 0, schedule.scales[unit] or 1 if checked else 1)
                for unit in schedule.keep
            ],
        }
        self._tables = [np.array(rows[name], record) for name, record in _TABLES.items()]
        spans = [(table.ctypes.data, table.ctypes.data + table.nbytes) for table in self._tables]
        self._head = np.array(spans, np.int64)

    def __call__(self, *arguments: int) -> None:
        cells = aligned_zeros((self._numbers,))
        _SIGNATURE(self._code.address)(*arguments, self._head.ctypes.data, cells.ctypes.data)


def _cell_bytes(style: Style) -> int:
    """A value, and beside it its radius."""
    return VECTOR_BYTES * (1 + (style.checks in ("rigorous", "signed")))


@lru_cache(64)
def _compiled(kinds: tuple[Kind, ...], style: Style, _processor: str | None) -> MachineCode:
    return MachineCode(_Kernel(style).emit(kinds), "run", optimise=True)


class _Kernel:
    def __init__(self, style: Style) -> None:
        self.style = style
        self.code = Function("run", [*ARGUMENTS, "head", "cells"])
        *_, self.head, self.cells = self.code.arguments
        self.sums = Arithmetic(self.code, style.checks)
        self.parts = range(1 + self.sums.has_radii)

    def span(self, name: str) -> tuple[Value, Value]:
        first, end = (field_of(self.head, _HEAD, name + end).load(INT) for end in ("", "_end"))
        return first, end

    @contextmanager
    def copies(self, name: str, place: Variable) -> Iterator[tuple[Value, Value]]:
        """Each record of a table, with the address of a vector that `place` runs through."""
        with self.code.loop(*self.span(name), _COPY.itemsize) as record:
            yield record, place.get()
            place.set(place.get() + VECTOR_BYTES)

    def cell(self, record: Value, kind: np.dtype[np.void], field: str = "cell") -> Value:
        return self.cells + field_of(record, kind, field).load(INT)

    def held(self, cell: Value) -> Held:
        radius = (cell + VECTOR_BYTES).load(FLOATS) if self.sums.has_radii else self.sums.zero
        return Held(cell.load(FLOATS), radius)

    def emit(self, kinds: tuple[Kind, ...]) -> str:
        code, doubt, checked = self.code, self.sums.doubt, self.style.checks != "none"
        steps, inputs, goes_on, state, values, stride, *_ = code.arguments
        fed = Variable(inputs)
        with code.loop(code.constant(INT, 0), steps) as step:
            kept, place = (goes_on + step * VECTOR_BYTES).load(FLOATS) > 0.0, Variable(state)
            for part in self.parts:
                with self.copies("remembered", place) as (record, slot):
                    cell = self.cell(record, _COPY, "to") + part * VECTOR_BYTES
                    cell.store(kept.select(slot.load(FLOATS), 0.0))
            if checked:
                doubt.set(kept.select(place.get().load(FLOATS), 0.0))
            with self.copies("inputs", fed) as (record, slot):
                self.cell(record, _COPY, "to").store(slot.load(FLOATS))
            with code.loop(*self.span("operations"), _OPERATION.itemsize) as operation:
                labels, done = (
                    {n: code.label("kind") for n in range(len(kinds))},
                    code.label("done"),
                )
                code.switch(field_of(operation, _OPERATION, "kind").load(INT), labels, done)
                for kind, label in zip(kinds, labels.values(), strict=True):
                    code.place(label)
                    self.operate(kind, operation)
                    code.jump(done)
                code.place(done)
            place.set(state)
            for part in self.parts:
                with self.copies("remembered", place) as (record, slot):
                    slot.store(self.held(self.cell(record, _COPY))[part])
            if checked:
                place.get().store(doubt.get())
            self.keep(Variable(values + step * stride))
        return code.finish()

    def operate(self, kind: Kind, operation: Value) -> None:
        running = list(map(Variable, self.sums.begin(kind)))
        first, end = (field_of(operation, _OPERATION, n).load(INT) for n in ("edges", "edges_end"))
        with self.code.loop(first, end, _EDGE.itemsize) as edge:
            weight = field_of(edge, _EDGE, "weight").load(FLOAT).spread()
            total = Total(*(part.get() for part in running))
            total = self.sums.add(kind, total, self.held(self.cell(edge, _EDGE)), weight)
            for part, value in zip(running, total, strict=True):
                part.set(value)
        constants = (
            field_of(operation, _OPERATION, name).load(FLOAT).spread() for name in Constants._fields
        )
        held = self.sums.finish(kind, Total(*(part.get() for part in running)), *constants)
        for place in self.parts:
            (self.cell(operation, _OPERATION) + place * VECTOR_BYTES).store(held[place])

    def keep(self, place: Variable) -> None:
        doubt = self.sums.doubt.get()
        radii = Variable(doubt)
        with self.copies("kept", place) as (record, slot):
            value, radius = self.held(self.cell(record, _COPY))
            slot.store(value / field_of(record, _COPY, "scale").load(FLOAT).spread())
            radii.set(radii.get() + abs(radius))
        if self.style.each:
            with self.copies("kept", place) as (record, slot):
                slot.store(doubt + abs(self.held(self.cell(record, _COPY)).radius))
        elif self.style.checks != "none":
            place.get().store(radii.get())
