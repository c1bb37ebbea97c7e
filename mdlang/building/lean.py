"""Few plain units for a task's machine, for the codes that price plain units.

Unlike a machine's expansion, they need be right only on valid inputs, and are found by sampling
those. So the result is a candidate, to be scored and judged like any other network.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from mdlang.building.counters import Counters, Feature, Form, Tally, features
from mdlang.building.layouts import layouts
from mdlang.building.levels import LEVELS, weight_bits
from mdlang.building.logic import Logic, State, Transition, UnwritableError
from mdlang.building.stacks import above_zero, stack_tops
from mdlang.circuits.circuit import ONE, Source, Sum, added
from mdlang.circuits.formulas import alive, network_of
from mdlang.circuits.sharing import shortened
from mdlang.codes import model_bits
from mdlang.network import Code, Header, Network, Reading
from mdlang.specs.machine_task import MachineTask, Way
from mdlang.specs.task import Task

_MOST_STATES, _MOST_TRANSITIONS = 150, 1_500
_VISITS, _ENTRIES_TOLD_APART = 2_000, 3
_WIRING_BITS = 10  # about what an edge costs, besides its weight
_SHORTENED = 2  # layouts
_TIMES = 500  # how often each state is supposed to occur, which sets the precision of its chances


def lean_network(task: Task, code: Code, reading: Reading) -> Network | None:
    """None for a task that is no machine, or is too large, or that the code cannot express."""
    with suppress(UnwritableError):
        if isinstance(task, MachineTask):
            has_memory = task.machine.counters or task.machine.stack
            return (_with_memory if has_memory else _finite)(task, code, reading)
    return None


def _counts(task: Task, expected: Mapping[int, Fraction]) -> dict[int, float]:
    """A legal target must get more than the tolerance, however rare it is."""
    return {target: _TIMES * max(float(p), 4 * task.tolerance) for target, p in expected.items()}


def _finite(task: MachineTask, code: Code, reading: Reading) -> Network | None:
    """A state is the machine's, with what is due on entering it."""
    states: list[tuple[object, Mapping[int, Fraction]]] = [(task.start, {})]
    moves = []
    for state, _ in states:
        ways = {step.token: (step.state, step.expected) for step in task.steps(state)}
        for way in ways.values():
            if way not in states:
                states.append(way)
        moves.append({token: states.index(way) for token, way in ways.items()})
        if len(states) > _MOST_STATES or sum(map(len, moves)) > _MOST_TRANSITIONS:
            return None
    levels, outputs = LEVELS[reading], len(task.alphabet.outputs)
    said = {n: levels.of(_counts(task, due), outputs) for n, (_, due) in enumerate(states) if due}
    logics = []
    for layout in layouts(moves):
        transitions = [
            Transition(layout[source], token, layout[target])
            for source, row in enumerate(moves)
            for token, target in row.items()
        ]
        with suppress(UnwritableError):
            logic = Logic(task.alphabet, transitions, code)
            for factor in range(len(layout[0])):
                logic.define(factor)
            logic.say({layout[state]: level for state, level in said.items()}, levels.clipped)
            logics.append(logic)
    networks = (_network(logic, code, reading) for logic in sorted(logics, key=_size)[:_SHORTENED])
    return min(networks, key=lambda network: model_bits(network, code), default=None)


def _size(logic: Logic) -> int:
    """A forecast of the edges that will be left: a sum of one term is only a name."""
    sizes = (len(f.terms) + bool(f.bias) for f in alive(logic.circuit.formulas).values())
    return sum(size for size in sizes if size > 1)


def _network(logic: Logic, code: Code, reading: Reading) -> Network:
    formulas = shortened(logic.circuit.formulas, lambda weight: _WIRING_BITS + weight_bits(weight))
    return network_of(formulas, logic.alphabet.stated(Header.of(None, code, reading)))


def _with_memory(task: MachineTask, code: Code, reading: Reading) -> Network:
    """A state's factors are the control, the top of the stack, and each test of a counter."""
    counters = Counters(task)
    tests = counters.tests()
    moves, due = _explored(task, tests)
    logic = Logic(task.alphabet, list(moves), code)
    circuit = logic.circuit
    logic.define(0)
    changes = {step: way.move.stack for step, way in moves.items()}
    if entries := task.machine.entries("stack"):
        pushes = {
            entry: logic.signal([step for step, (_, push) in changes.items() if push == (entry,)])
            for entry in entries
        }
        pop = logic.signal([step for step, change in changes.items() if change.pop])
        replaces = any(map(all, changes.values()))
        for entry, terms in stack_tops(circuit, code, pushes, pop, replaces).items():
            circuit.feed(logic.units[1][entry].name, terms)
    for test, units in zip(tests, logic.units[2:], strict=True):
        for term in units.values():
            circuit.feed(term.name, above_zero(circuit, code, _sum(test, logic, moves, code)))
    if task.alphabet.numeric:
        circuit.feed(logic.outputs[0], _sum(counters.value(), logic, moves, code))
    else:
        levels, outputs = LEVELS[reading], len(logic.outputs)
        said = {state: levels.of(_counts(task, each), outputs) for state, each in due.items()}
        logic.say(said, levels.clipped)
    return _network(logic, code, reading)


def _explored(
    task: MachineTask, tests: list[Form]
) -> tuple[dict[Transition, Way], dict[State, Mapping[int, Fraction]]]:
    """The steps that occur near the start, and what is due in each state."""
    moves: dict[Transition, Way] = {}
    due: dict[State, Mapping[int, Fraction]] = {}
    start: State = (None,) * (2 + len(tests))
    waiting, seen = [(task.start, start, [test.constant for test in tests])], set()
    for at, state, values in islice(waiting, _VISITS):
        steps = {step.token: step for step in task.steps(at)}
        for way in task.open_ways(at):
            after = way.move.after(at)
            read = features(task, way)
            sums = [v + _gain(test.tally, read) for v, test in zip(values, tests, strict=True)]
            control = None if after.state == task.start.state else after.state
            top = after.stack[-1] if after.stack else None
            target = (control, top, *(value > 0 or None for value in sums))
            moves[Transition(state, way.token, target)] = way
            if steps[way.token].expected:
                due[target] = steps[way.token].expected
            if (outline := (control, after.stack[-_ENTRIES_TOLD_APART:], *sums)) not in seen:
                seen.add(outline)
                waiting.append((after, target, sums))
        if len(moves) > _MOST_TRANSITIONS:
            raise UnwritableError
    return moves, due


def _gain(tally: Tally, read: Mapping[Feature, int]) -> int:
    return sum(weight * read.get(feature, 0) for feature, weight in tally)


def _sum(form: Form, logic: Logic, moves: Mapping[Transition, Way], code: Code) -> Sum:
    circuit, vectors = logic.circuit, logic.alphabet.vectors

    def gain(control: str, channel: int) -> Sum | Source:
        if not control:
            return logic.inputs[channel]
        steps = [step for step, way in moves.items() if way.move.source == control]
        if all(vector[channel] in (0, 1) for vector in vectors):
            return logic.signal([step for step in steps if vectors[step.token][channel]])
        if not code.products:
            raise UnwritableError
        return circuit.add(
            "h", {circuit.add("h", logic.signal(steps)): 1, logic.inputs[channel]: 1}, product=True
        )

    total = circuit.add("h", {})
    gains = [(weight, gain(*feature)) for feature, weight in form.tally]
    circuit.feed(total.name, added((1, Source(total.name, True)), *gains))
    return added((1, total), (form.constant, ONE))
