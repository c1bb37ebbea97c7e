"""Small random changes to a network's machines. Some keep what it computes, and some do not."""

import random
from dataclasses import replace
from fractions import Fraction

from mdlang.machines.guards import opposite
from mdlang.machines.machine import HOLDS, KEEP, Affine, Change, Compare, Guard, Machine, Move, Peek
from mdlang.network import Network
from mdlang.parts import compose, parts_of

# Large constants make the mutants that are wrong only on long inputs.
CONSTANTS = (-2, -1, -1, 0, 1, 1, 2, 3, -7, -40, -300, -5_000)
ODDS = (Fraction(1, 400), Fraction(1, 3), Fraction(5), Fraction(150), Fraction(900))


def mutated(network: Network, rng: random.Random) -> Network:
    """Raises an InputError where the result is no machine."""
    parts = parts_of(network)
    machines = list(parts.machines)
    place = rng.randrange(len(machines))
    machines[place] = _machine(machines[place], rng)
    return compose(replace(parts, machines=tuple(machines)), network.header)


def _machine(machine: Machine, rng: random.Random) -> Machine:
    moves, outputs = list(machine.moves), list(machine.outputs)
    move = moves.pop(rng.randrange(len(moves)))
    match rng.randrange(10):
        case 0:
            pass
        case 1:  # a copy of a state, which one move enters
            copy = f"copy_{len(machine.states)}"
            moves += [replace(m, source=copy) for m in machine.moves_from[move.target]]
            outputs += [o._replace(state=copy) for o in machine.outputs_in[move.target]]
            moves.append(replace(move, target=copy))
            machine = replace(machine, states=(*machine.states, copy))
        case 2 | 3:  # the move is changed only where one more test holds
            test = _test(machine, rng)
            moves.append(replace(move, guard=(*move.guard, opposite(test))))
            moves.append(replace(_move(machine, move, rng), guard=(*move.guard, test)))
        case 4 if not machine.amounts:
            return _with_counter(machine, rng)
        case 5 if outputs:
            output = outputs.pop(rng.randrange(len(outputs)))
            outputs.append(output._replace(guard=_guard(machine, output.guard, rng)))
            moves.append(move)
        case 6:
            moves += [move, replace(move, source=rng.choice(machine.states))]
        case _:
            moves.append(_move(machine, move, rng))
    return replace(machine, moves=tuple(moves), outputs=tuple(outputs))


def _move(machine: Machine, move: Move, rng: random.Random) -> Move:
    match rng.randrange(6):
        case 0 if move.odds:
            return replace(move, odds=rng.choice(ODDS))
        case 1 | 2 if machine.counters:
            update = list(move.update or _kept(machine))
            place = rng.randrange(len(update))
            update[place] = _form(update[place], len(update), rng)
            return replace(move, update=tuple(update))
        case 3 if machine.stores:
            store = rng.choice(list(machine.stores))
            pushed = rng.choice([(), *((entry,) for entry in machine.entries(store))])
            change = rng.choice([KEEP, Change(rng.random() < 0.5, pushed)])
            return replace(move, stack=change) if store == "stack" else replace(move, queue=change)
        case 4:
            return replace(move, guard=_guard(machine, move.guard, rng))
    return replace(move, target=rng.choice(machine.states))


def _kept(machine: Machine) -> tuple[Affine, ...]:
    return tuple(Affine.of(place, machine.width) for place in range(len(machine.counters)))


def _form(form: Affine, counters: int, rng: random.Random) -> Affine:
    if rng.random() < 0.6:
        return form._replace(constant=form.constant + rng.choice(CONSTANTS[:8]))
    factors = list(form.factors)
    factors[rng.randrange(counters)] = rng.choice((0, 0, 1, 1, -1, 2))
    return form._replace(factors=tuple(factors))


def _test(machine: Machine, rng: random.Random) -> Compare | Peek:
    if machine.counters and (not machine.stores or rng.random() < 0.5):
        form = Affine.of(rng.randrange(len(machine.counters)), machine.width, rng.choice(CONSTANTS))
        return Compare(form, rng.choice(list(HOLDS)))
    store = rng.choice(list(machine.stores)) if machine.stores else "stack"
    entry = rng.choice([(), *((entry,) for entry in machine.entries(store))])
    return Peek(entry, store, negated=rng.random() < 0.5)


def _guard(machine: Machine, guard: Guard, rng: random.Random) -> Guard:
    kept = tuple(test for test in guard if rng.random() < 0.5)
    return (*kept, _test(machine, rng)) if rng.random() < 0.7 else kept


def _with_counter(machine: Machine, rng: random.Random) -> Machine:
    """It counts some of the moves, and one move is open only up to some count."""
    width = machine.width + 1
    counted = rng.sample(range(len(machine.moves)), min(len(machine.moves), rng.randint(1, 3)))
    moves = [
        replace(
            move,
            update=(
                *(move.update or _kept(machine)),
                Affine.of(width - 1, width, int(n in counted)),
            ),
        )
        for n, move in enumerate(machine.moves)
    ]
    if rng.random() < 0.7:
        place, limit = rng.randrange(len(moves)), Affine.of(width - 1, width, rng.choice(CONSTANTS))
        test = Compare(limit, rng.choice(list(HOLDS)))
        moves[place] = replace(moves[place], guard=(*moves[place].guard, test))
    return replace(machine, moves=tuple(moves), counters=(*machine.counters, f"count_{width}"))
