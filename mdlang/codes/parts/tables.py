"""A machine, as a table with a row for each state and a column for each set of symbols."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from mdlang import limits
from mdlang.codes.parts.actions import Actions
from mdlang.codes.parts.restarts import RESTARTS, with_restarts, without_restarts
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import Urn, one_of, padded
from mdlang.codes.parts.values import Values, ordered
from mdlang.machines.expansion import is_bit_row
from mdlang.machines.guards import opposite
from mdlang.machines.machine import END, OTHER, OWN, Affine, Guard, Machine, Move, Symbols
from mdlang.parts import Parts

BLANK = Machine("", ("",), ())
# The weights of having one more of each, and of not: memory is dear, so that a regular language
# is shortest as a plain automaton. A queue can stand in for any other memory, and little can be
# proved of it, so it is dearest by far.
COUNTER, STACK, QUEUE, RARE = (1, 7), (1, 63), (1, 2**56 - 1), (1, 31)
FURTHER_COUNTER = (1, 511)
MEMORY_A_STATE = 3  # each memory divides the chance of each state after the first by this
STAYS, NEW, AS_BEFORE, ANY = range(4)  # a move's target; as before is as last in its column
TARGET_KINDS = (4, 4, 4, 4)
OTHERWISE, ANOTHER = 1, 2  # what follows a guarded move in its cell, if anything does
SEQUELS = (5, 2, 1)
_MOST_CHANNELS = 12
_NO_MOVE = Move("", (), "")


class Table:
    """Describes one machine. `fresh` gives a name that nothing else has."""

    def __init__(
        self, tape: Tape, values: Values, bare: Parts, fresh: Callable[[str], str]
    ) -> None:
        self._tape, self._values, self._bare, self._fresh = tape, values, bare, fresh
        self._states: list[str] = []  # as the bits number them: in the order of first mention
        self._given_states: list[str] = []
        self._numbers: dict[str, int] = {}
        self._renamed: dict[str, str] = {}
        self._kinds, self._last = Urn(tape, TARGET_KINDS), dict[Symbols, int]()
        self._sequels, self._is_alike = Urn(tape, SEQUELS), Urn(tape)

    def describe(self, given: Machine) -> tuple[Machine, dict[str, str]]:
        """The machine with plain names, and those by the given ones that units may read."""
        whole = replace(given, moves=tuple(m.on(ordered(m.symbols)) for m in given.moves))
        given = without_restarts(whole)
        tape, machine = self._tape, self._memory(given)
        entries = self._entries(given) if machine.stores else []
        actions = Actions(tape, machine, entries, ordered([*self._bare.outputs]))
        predicts = tape.flag(given.predicts)
        answers = tape.flag(any(m.answer is not None for m in given.moves), *self._odds(predicts))
        says = tape.flag(given.outputs, *self._odds(predicts))
        tape.note("counts", f"{given.name}: its counters and stores, and what it gives")
        cells = defaultdict(list)
        for move in given.moves:
            cells[move.source, move.symbols].append(move)
        columns = self._columns({symbols for _, symbols in cells})
        tape.note("wiring", f"{given.name}: the symbols that it reads")
        has_move = Urn(tape)
        moves, outputs, row = list[Move](), [], 0
        self._number(given.states[0])
        while row < len(self._states) or self._has_unreached(given):
            limits.require_within((row + 1) * len(columns), limits.MACHINE_CELLS, "table cells")
            for _ in range(len(machine.counters) + len(machine.stores) if row else 0):
                tape.uniform(0, MEMORY_A_STATE)
            state, source = self._given_states[row], self._states[row]
            for symbols in columns:
                cell = cells.get((state, symbols), ())
                if has_move.flag(cell):
                    moves += self._cell(cell, row, symbols, actions, predicts, answers)
                    limits.require_within(len(moves), limits.EDGES, "moves")
            if says:
                said = tuple(each._replace(state="") for each in given.outputs_in.get(state, ()))
                said = tuple(each._replace(guard=self._guard(each.guard)) for each in said)
                outputs += [each._replace(state=source) for each in actions.said(said)]
            tape.note("wiring", f"{state}: the rest of its row")
            row += 1
        count = tape.unary(len(given.tests), limits.UNITS, "tests", *RARE)
        tests = tuple(
            (self._fresh("test"), actions.guard(self._guard(guard)))
            for _, guard in padded(given.tests, count, ("", ()))
        )
        tape.note("wiring", f"{given.name}: its tests")
        machine = replace(
            machine, states=(*self._states,), moves=(*moves,), outputs=(*outputs,), tests=tests
        )
        restarting = with_restarts(machine)
        if restarting is not machine:
            machine = restarting if tape.flag(given is not whole, *RESTARTS) else machine
            tape.note("wiring", f"{given.name}: whether a failed attempt may begin the next")
        old = [given.name, *given.counters, *(name for name, _ in given.tests), *self._given_states]
        new = [machine.name, *machine.counters, *(name for name, _ in tests), *self._states]
        return machine, dict(zip(old, new, strict=False))

    @staticmethod
    def _odds(predicts: bool) -> tuple[int, int]:
        return RARE if predicts else (1, 1)

    def _memory(self, given: Machine) -> Machine:
        tape, fresh = self._tape, self._fresh
        if count := int(tape.flag(given.counters, *COUNTER)):
            further = len(given.counters) - 1
            count += tape.unary(further, limits.COUNTERS - 1, "counters", *FURTHER_COUNTER)
        stack = fresh("stack") if tape.flag(given.stack, *STACK) else None
        queue = fresh("queue") if tape.flag(given.queue, *QUEUE) else None
        inputs = [*self._bare.inputs]
        amounts = tape.unary(len(given.amounts), len(inputs), "amounts", 1, 7) if count else 0
        read = tuple(one_of(tape, name, inputs) for name in padded(given.amounts, amounts, ""))
        counters = tuple(fresh("count") for _ in range(count))
        return Machine(fresh("machine"), (), (), counters, stack, queue, amounts=read)

    def _entries(self, given: Machine) -> list[str]:
        """Every symbol that is read, and then the names that only a store holds."""
        symbols = ordered([*self._bare.inputs])
        guards = [*(each.guard for each in given.outputs), *(guard for _, guard in given.tests)]
        moves = [*given.moves, *(Move("", (), "", guard=guard) for guard in guards)]
        listed = (each for move in moves for each in replace(move, answer=None).lists())
        names = sorted({entry for each in listed for entry in each} - set(symbols))
        count = self._tape.unary(len(names), limits.SYMBOLS, "entries of a store", 1, 3)
        plain = [f"{'x' * (1 + max(map(len, symbols)))}{n + 1:04}" for n in range(count)]
        self._renamed = dict(zip(names, plain, strict=False))
        return [*symbols, *plain]

    def _columns(self, given: set[Symbols]) -> list[Symbols]:
        """Sets of several symbols, which are cheaper if they do not overlap, then single ones."""
        tape, values, inputs = self._tape, self._values, self._bare.inputs
        among = ordered([*inputs])
        reads_rows = any(symbol not in inputs for symbols in given for symbol in symbols)
        if len(inputs) <= _MOST_CHANNELS and tape.flag(reads_rows, *RARE):
            rows = map("".join, product("01", repeat=len(inputs)))
            among = tuple(row for row in rows if is_bit_row(row, inputs))
        sets = sorted(symbols for symbols in given if len(symbols) > 1)
        count = tape.count(len(sets), limits.MACHINE_CELLS, "sets of symbols")
        columns, overlaps, used = [], Urn(tape), set[str]()
        for symbols in padded(sets, count, ()):
            is_apart = not (used and overlaps.flag(used.intersection(symbols)))
            left = [symbol for symbol in among if symbol not in used] if is_apart else among
            columns.append(values.symbols(symbols, left))
            used.update(columns[-1])
        alone, singles = (Urn(tape), Urn(tape)), {s[0] for s in given if len(s) == 1}
        if not singles <= set(among):
            raise tape.refuse("a machine reads rows of too many bits")
        columns += [(s,) for s in among if alone[s in used].flag(s in singles)]
        return [*columns, OTHER] if tape.flag(OTHER in given, 1, 3) else columns

    def _number(self, given: str) -> int:
        limits.require_within(len(self._states) + 1, limits.UNITS, "states")
        self._numbers[given] = len(self._states)
        self._given_states.append(given)
        self._states.append(self._fresh("state"))
        return len(self._states) - 1

    def _has_unreached(self, given: Machine) -> bool:
        left = next((state for state in given.states if state not in self._numbers), "")
        return self._tape.flag(left, *RARE) and self._number(left) > 0

    def _plain(self, entries: Symbols) -> Symbols:
        return tuple(self._renamed.get(entry, entry) for entry in entries)

    def _guard(self, guard: Guard) -> Guard:
        return replace(_NO_MOVE, guard=guard).with_lists(self._plain).guard

    def _cell(
        self,
        given: Sequence[Move],
        row: int,
        symbols: Symbols,
        actions: Actions,
        predicts: bool,
        says: bool,
    ) -> list[Move]:
        """A move whose guard is the opposite of the one before is cheap, and ends the cell."""
        tape, moves, sequel = self._tape, list[Move](), ANOTHER
        general = [self._general(move) for move in given]
        while sequel:
            limits.require_within(len(moves), limits.EDGES, "moves")
            old = general[len(moves)] if given else _NO_MOVE
            guard = actions.guard(old.guard) if sequel == ANOTHER else _opposite(moves[-1].guard)
            if sequel == OTHERWISE and self._is_alike.flag(
                given and _effect(old) == _effect(general[len(moves) - 1])
            ):
                move = replace(moves[-1], guard=guard)
            else:
                target, update = self._target(old.target, row, symbols), actions.update(old.update)
                stack, queue = actions.changes((old.stack, old.queue))
                answer = actions.answer(old.answer) if says else None
                source = self._states[row]
                move = Move(source, symbols, target, None, guard, update, stack, queue, answer)
            tape.note("wiring", f"{old.source}: a move on {' '.join(symbols) or 'other'}")
            if predicts:
                move = replace(move, odds=actions.odds(old.odds or Fraction(1)))
                tape.note("weights", f"{old.source}: odds {old.odds}")
            moves.append(move)
            if sequel == OTHERWISE or not guard:
                break
            rest = [each.guard for each in general[len(moves) :]]
            sequel = OTHERWISE if rest == [_opposite(old.guard)] else ANOTHER if rest else 0
            sequel = self._sequels.choose(sequel)
        return [
            move.with_lists(lambda listed: symbols if listed == OWN else listed)
            if move.guard or move.stack.push or move.queue.push or move.answer == OWN
            else move
            for move in moves
        ]

    def _general(self, move: Move) -> Move:
        """With `OWN` for its own symbols, plain names for other entries, and no idle update."""
        if not (move.guard or move.update or move.answer or move.stack.push or move.queue.push):
            return move
        symbols, answer = move.symbols, move.answer
        if answer and not isinstance(answer, Affine):
            answer = OWN if answer == symbols else answer
        is_kept = all(form == Affine.of(n, len(form.factors)) for n, form in enumerate(move.update))
        move = move.with_lists(lambda each: OWN if each and each == symbols else self._plain(each))
        return replace(move, update=() if is_kept else move.update, answer=answer)

    def _target(self, given: str, row: int, symbols: Symbols) -> str:
        number, before = self._numbers.get(given), self._last.get(symbols, 0)
        if symbols == END and self._tape.flag(number == 0, *RARE[::-1]):
            return self._states[0]
        kind = {before: AS_BEFORE, row: STAYS, None: NEW}.get(number, ANY)
        kind = self._kinds.choose(kind)
        if kind == NEW:
            number = self._number(given)
        elif kind == ANY:
            number = self._tape.uniform(number or 0, len(self._states))
        else:
            number = row if kind == STAYS else before
        self._last[symbols] = number
        return self._states[number]


def _opposite(guard: Guard) -> Guard:
    """Of a single test. For others it is no guard, which the decoder then refuses."""
    return (opposite(guard[0]),) if len(guard) == 1 else ()


def _effect(move: Move) -> Move:
    return replace(move, guard=(), odds=None)
