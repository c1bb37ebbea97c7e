"""The network that computes a machine: a task's, under --until-proved, or one that was induced.

Nothing here is learned. The result is scored and judged like any other network.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from mdlang.network import Code, Header, Network, Reading
from mdlang.search.automata.automaton import Automaton, to_network
from mdlang.search.automata.circuit import ONE, Circuit, Sum, Term, added
from mdlang.search.automata.levels import LEVELS
from mdlang.search.automata.logic import Logic, State, Transition, UnwritableError
from mdlang.search.machines.counters import Counters, Feature, Form, Tally, features
from mdlang.search.machines.stacks import above_zero, stack_tops
from mdlang.specs.machine_task import MachineTask, Way
from mdlang.specs.task import Task

_MOST_STATES, _MOST_TRANSITIONS = 150, 1_500
_VISITS, _ENTRIES_TOLD_APART = 2_000, 3
_TIMES = 500  # how often each state is supposed to occur, which sets the precision of its chances


def built(task: Task, code: Code, reading: Reading) -> Network | None:
    """None for a task that is no machine, or is too large, or that the code cannot express."""
    with suppress(UnwritableError):
        if isinstance(task, MachineTask):
            has_memory = task.machine.counters or task.machine.stack
            return (_with_memory if has_memory else _finite)(task, code, reading)
    return None


def _counts(task: Task, expected: Mapping[int, Fraction]) -> dict[int, float]:
    """A legal target must get more than the tolerance, however rare it is."""
    return {target: _TIMES * max(float(p), 4 * task.tolerance) for target, p in expected.items()}


def _finite(machine: MachineTask, code: Code, reading: Reading) -> Network | None:
    """A state is the machine's, with what is due on entering it."""
    states: list[tuple[object, Mapping[int, Fraction]]] = [(machine.start, {})]
    moves = []
    for state, _ in states:
        ways = {step.token: (step.state, step.expected) for step in machine.steps(state)}
        for way in ways.values():
            states += [way] * (way not in states)
        moves.append({token: states.index(way) for token, way in ways.items()})
        if len(states) > _MOST_STATES or sum(map(len, moves)) > _MOST_TRANSITIONS:
            return None
    automaton = Automaton(moves, [_counts(machine, expected) for _, expected in states])
    return to_network(automaton, machine.alphabet, code, reading)


def _with_memory(machine: MachineTask, code: Code, reading: Reading) -> Network:
    """A state's factors are the control, the top of the stack, and each test of a counter."""
    counters, circuit = Counters(machine), Circuit(machine.alphabet)
    tests = counters.tests()
    moves, due = _explored(machine, tests)
    logic = Logic(circuit, list(moves), code)
    logic.define(0)
    changes = {step: way.move.stack for step, way in moves.items()}
    if entries := machine.machine.entries("stack"):
        pushes = {
            entry: logic.signal([step for step, (_, push) in changes.items() if push == (entry,)])
            for entry in entries
        }
        pop = logic.signal([step for step, change in changes.items() if change.pop])
        replaces = any(map(all, changes.values()))
        for entry, terms in stack_tops(circuit, code, pushes, pop, replaces).items():
            circuit.nodes[logic.units[1][entry].unit].terms = terms
    for test, units in zip(tests, logic.units[2:], strict=True):
        for term in units.values():
            circuit.nodes[term.unit].terms = above_zero(
                circuit, code, _sum(test, logic, moves, code)
            )
    if machine.alphabet.numeric:
        circuit.nodes[circuit.outputs[0]].terms = _sum(counters.value(), logic, moves, code)
    else:
        levels, outputs = LEVELS[reading], len(circuit.outputs)
        said = {state: levels.of(_counts(machine, each), outputs) for state, each in due.items()}
        logic.say(said, levels.clipped)
    return circuit.network(Header.of(None, code, reading))


def _explored(
    machine: MachineTask, tests: list[Form]
) -> tuple[dict[Transition, Way], dict[State, Mapping[int, Fraction]]]:
    """The steps that occur near the start, and what is due in each state."""
    moves: dict[Transition, Way] = {}
    due: dict[State, Mapping[int, Fraction]] = {}
    start: State = (None,) * (2 + len(tests))
    waiting, seen = [(machine.start, start, [test.constant for test in tests])], set()
    for at, state, values in islice(waiting, _VISITS):
        steps = {step.token: step for step in machine.steps(at)}
        for move in machine.open_ways(at):
            after = move.move.after(at)
            read = features(machine, move)
            sums = [v + _gain(test.tally, read) for v, test in zip(values, tests, strict=True)]
            control = None if after.state == machine.start.state else after.state
            top = after.stack[-1] if after.stack else None
            target = (control, top, *(value > 0 or None for value in sums))
            moves[Transition(state, move.token, target)] = move
            if steps[move.token].expected:
                due[target] = steps[move.token].expected
            if (outline := (control, after.stack[-_ENTRIES_TOLD_APART:], *sums)) not in seen:
                seen.add(outline)
                waiting.append((after, target, sums))
        if len(moves) > _MOST_TRANSITIONS:
            raise UnwritableError
    return moves, due


def _gain(tally: Tally, read: Mapping[Feature, int]) -> int:
    return sum(weight * read.get(feature, 0) for feature, weight in tally)


def _sum(form: Form, logic: Logic, moves: Mapping[Transition, Way], code: Code) -> Sum:
    circuit, vectors = logic.circuit, logic.circuit.alphabet.vectors

    def gain(control: str, channel: int) -> Sum | Term:
        if not control:
            return Term(channel)
        steps = [step for step, move in moves.items() if move.move.source == control]
        if all(vector[channel] in (0, 1) for vector in vectors):
            return logic.signal([step for step in steps if vectors[step.token][channel]])
        if not code.products:
            raise UnwritableError
        return circuit.add({circuit.add(logic.signal(steps)): 1, Term(channel): 1}, product=True)

    total = circuit.add({})
    gains = [(weight, gain(*feature)) for feature, weight in form.tally]
    circuit.nodes[total.unit].terms = added((1, Term(total.unit, True)), *gains)
    return added((1, total), (form.constant, ONE))
