"""What makes a machine well formed: above all, that no two moves can be open at once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, product

from mdlang import limits
from mdlang.errors import InputError, PartError, did_you_mean
from mdlang.interface.quoting import quoted
from mdlang.machines.machine import HOLDS, Affine, Compare, Guard, Machine, Move, Peek, Symbols

_VERBS = {"stack": "push, pop, top and empty", "queue": "enqueue, dequeue and front"}


def check_machine(machine: Machine) -> None:
    """Raises a `PartError` about the move, the output or the test that is at fault."""
    if not machine.states:
        raise PartError(machine, f"{machine.name} has no state", "add a line such as: state only")
    states, singles = set(machine.states), 0
    for move in machine.moves:
        with PartError.about(move):
            singles += len(move.symbols) or 1
            limits.require_within(singles, limits.EDGES, "moves of one symbol")
            _check_move(machine, move, states)
    for output in machine.outputs:
        with PartError.about(output):
            _check_guard(machine, output.guard, 1)
            if isinstance(output.answer, Affine):
                _require_counters(machine, output.answer)
            else:
                _require_paired(output.answer, 1)
    for test in machine.tests:
        with PartError.about(test):
            if not test[1]:
                raise InputError(f"the test {test[0]} has no guard")
            _check_guard(machine, test[1], 1)
    _require_deterministic(machine)


def _check_move(machine: Machine, move: Move, states: set[str]) -> None:
    if move.target not in states:
        mend = did_you_mean(move.target, machine.states[:200])
        raise InputError(f"there is no state {move.target}", mend=mend)
    if len(set(move.symbols)) < len(move.symbols):
        raise InputError("a symbol is repeated in this move", mend="write it once")
    if (move.odds is not None) != machine.predicts:
        raise InputError("either all of a machine's moves have odds, or none")
    _check_guard(machine, move.guard, len(move.symbols))
    for store, change in (("stack", move.stack), ("queue", move.queue)):
        if any(change):
            _require_store(machine, store)
    for paired in move.lists():
        _require_paired(paired, len(move.symbols))
    if move.answer == ():
        raise InputError("a move on other has no one symbol to say")
    if isinstance(move.answer, Affine):
        _require_counters(machine, move.answer)


def _check_guard(machine: Machine, guard: Guard, symbols: int) -> None:
    limits.require_within(len(guard), limits.GUARD_TESTS, "tests in a guard")
    for test in guard:
        if isinstance(test, Peek):
            _require_store(machine, test.store)
            _require_paired(test.entry, symbols)
        else:
            _require_counters(machine, test.form)


def _require_store(machine: Machine, store: str) -> None:
    if store not in machine.stores:
        mend = f"add this line under `machine {machine.name}`: {store} pending"
        raise InputError(f"{_VERBS[store]} need a {store}, and {machine.name} has none", mend=mend)


def _require_counters(machine: Machine, form: Affine) -> None:
    if any(form.factors[len(machine.counters) :]):
        mend = "add the input to a counter, and use that"
        raise InputError("only a counter's new value can read an input", mend=mend)


def _require_paired(paired: Symbols, symbols: int) -> None:
    if len(paired) > 1 and len(paired) != symbols:
        raise InputError(
            f"{len(paired)} symbols cannot be paired with {symbols or 'other'}",
            mend="name one symbol a line, or one for each symbol of the move, in the same order",
        )


def _require_deterministic(machine: Machine) -> None:
    written = {id(single): move for move in machine.moves for single in move.singles}
    for (state, symbols), moves in machine.table.items():
        if len(moves) == 1:
            continue
        by_top: dict[Symbols | None, list[Move]] = defaultdict(list)
        for move in moves:
            by_top[_top(move.guard)].append(move)
        loose = by_top.pop(None, [])
        for group in [loose, *by_top.values()]:
            with PartError.about(written[id(moves[-1])]):
                limits.require_within(len(group), limits.GUARDED_MOVES, "moves on one symbol")
            rivals = () if group is loose else product(loose, group)
            for pair in [*combinations(group, 2), *rivals]:
                if not exclusive(pair[0].guard, pair[1].guard):
                    later = max(pair, key=lambda move: [*map(id, moves)].index(id(move)))
                    what = quoted(symbols[0]) if symbols else "other"
                    raise PartError(
                        written[id(later)],
                        f"two moves on {what} can be open at once in the state {state}",
                        "give them guards that exclude each other, as in `if n = 0` and `if n > 0`",
                    )


def _top(guard: Guard) -> Symbols | None:
    peeks = (test for test in guard if isinstance(test, Peek) and test.store == "stack")
    return next((test.entry for test in peeks if not test.negated), None)


def exclusive(first: Guard, second: Guard) -> bool:
    """Whether some two of their tests contradict each other."""
    return any(_contradict(one, other) for one in first for other in second)


def _contradict(one: Compare | Peek, other: Compare | Peek) -> bool:
    if isinstance(one, Peek) and isinstance(other, Peek):
        if one.store != other.store or (one.negated and other.negated):
            return False
        return (one.entry == other.entry) == (one.negated != other.negated)
    if isinstance(one, Peek) or isinstance(other, Peek):
        return False
    (line, step), (other_line, other_step) = (_line(test.form.factors) for test in (one, other))
    if line != other_line or not step:
        return False
    # Both test multiples of one number. It is enough to try it round each test's threshold, and
    # halfway between whole numbers too, since a counter may add up inputs that are fractions.
    scale = 2 * abs(step * other_step)
    thresholds = (-scale * one.form.constant // step, -scale * other.form.constant // other_step)
    return not any(
        HOLDS[one.relation](step * x + scale * one.form.constant, 0)
        and HOLDS[other.relation](other_step * x + scale * other.form.constant, 0)
        for threshold in thresholds
        for x in (threshold - 1, threshold, threshold + 1)
    )


def _line(factors: Sequence[int]) -> tuple[tuple[int, ...], int]:
    """The factors in lowest terms with the first one positive, and what they were divided by."""
    step = math.gcd(*factors) * (-1 if next(filter(None, factors), 0) < 0 else 1)
    return tuple(factor // (step or 1) for factor in factors), step
