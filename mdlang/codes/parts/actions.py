"""What a move looks at and does: guards, updates, changes to the stores, answers and odds."""

from collections.abc import Sequence
from fractions import Fraction

from mdlang import limits
from mdlang.codes.bits import check_digits
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import USUAL, Memo, Naturals, one_of, padded
from mdlang.machines.machine import (
    KEEP,
    OWN,
    Affine,
    Answer,
    Change,
    Compare,
    Guard,
    Machine,
    Output,
    Peek,
    Relation,
    Symbols,
)

RELATIONS: dict[Relation, int] = {"=": 5, ">": 5, "!=": 2, "<": 2, ">=": 1, "<=": 1}
ODDS_SEEDS = {Fraction(1): 24, Fraction(2): 8, Fraction(3): 6, Fraction(4): 4, Fraction(1, 2): 4}
NOVEL_ODDS = 12
ANOTHER_TEST = (1, 3)
_ENTRY_KINDS = (2, 3, 3, 1)  # none, the move's own, one, or one for each symbol
_UPDATE_KINDS = (6, 7, 1, 2)  # keep, add a constant, set to a constant, or any form
Changes = tuple[Change, Change]


class Actions:
    """`machine` tells which counters and stores there are, and `entries` what a store may hold."""

    def __init__(
        self, tape: Tape, machine: Machine, entries: Sequence[str], outputs: Sequence[str]
    ) -> None:
        self._tape, self._machine, self._entries, self._outputs = tape, machine, entries, outputs
        self._guards = Memo[Guard](tape, {(): USUAL})
        self._tests = Memo[Compare | Peek](tape, {})
        self._updates = Memo[tuple[Affine, ...]](tape, {(): USUAL})
        self._changes = Memo[Changes](tape, {(KEEP, KEEP): USUAL})
        self._answers = Memo[Answer | None](tape, {None: USUAL})
        self._said = Memo[tuple[Output, ...]](tape, {(): USUAL})
        self._odds = Memo(tape, ODDS_SEEDS, NOVEL_ODDS)
        self._numerators, self._denominators = Naturals(tape), Naturals(tape)

    def guard(self, guard: Guard) -> Guard:
        machine = self._machine
        if not machine.counters and any(isinstance(test, Compare) for test in guard):
            raise self._tape.refuse("a guard compares numbers alone")
        return self._guards.code(guard, self._guard) if machine.counters or machine.stores else ()

    def _guard(self, guard: Guard) -> Guard:
        more = self._tape.unary(len(guard) - 1, limits.GUARD_TESTS - 1, "tests", *ANOTHER_TEST)
        return tuple(self._tests.code(test, self.test) for test in padded(guard, more + 1, Peek()))

    def test(self, test: Compare | Peek) -> Compare | Peek:
        tape, machine = self._tape, self._machine
        kinds = len(machine.stores), len(machine.counters)
        if not tape.flag(isinstance(test, Peek), *kinds):
            test = test if isinstance(test, Compare) else Compare(Affine(()), "=")
            relations = [*RELATIONS]
            choice = tape.choose(relations.index(test.relation), [*RELATIONS.values()])
            return Compare(self._form(test.form), relations[choice])
        test = test if isinstance(test, Peek) else Peek()
        store = one_of(tape, test.store, [*machine.stores])
        return Peek(self._symbols(test.entry, self._entries), store, tape.flag(test.negated, 1, 3))

    def _form(self, form: Affine) -> Affine:
        """Of the counters alone."""
        tape, count, width = self._tape, len(self._machine.counters), self._machine.width
        alone = [Affine.of(place, width) for place in range(count)]
        if alone and tape.flag(form in alone, 7, 1):
            return one_of(tape, form, alone)
        factors = [tape.integer(factor) for factor in padded(form.factors, count, 0)]
        return Affine(tuple(padded(factors, width, 0)), tape.integer(form.constant))

    def _symbols(self, symbols: Symbols, among: Sequence[str]) -> Symbols:
        tape = self._tape
        kind = 1 if symbols == OWN else (0, 2, 3)[min(len(symbols), 2)]
        kind = tape.choose(kind, _ENTRY_KINDS)
        if kind < 2:
            return OWN if kind else ()
        count = 1 if kind == 2 else 2 + tape.count(len(symbols) - 2, limits.UNITS, "symbols")
        return tuple(one_of(tape, symbol, among) for symbol in padded(symbols, count, ""))

    def update(self, update: tuple[Affine, ...]) -> tuple[Affine, ...]:
        return self._updates.code(update, self._update) if self._machine.counters else ()

    def _update(self, update: tuple[Affine, ...]) -> tuple[Affine, ...]:
        forms = padded(update, len(self._machine.counters), Affine(()))
        return tuple(self.new_value(form, place) for place, form in enumerate(forms))

    def new_value(self, form: Affine, place: int) -> Affine:
        tape, width = self._tape, self._machine.width
        kept = Affine.of(place, width)
        kind = int(form != kept) if form.factors == kept.factors else 2 + any(form.factors)
        match tape.choose(kind, _UPDATE_KINDS):
            case 0:
                return kept
            case 1:
                return Affine.of(place, width, tape.nonzero(form.constant))
            case 2:
                return Affine((0,) * width, tape.integer(form.constant))
        pairs = zip(padded(form.factors, width, 0), kept.factors, strict=True)
        factors = tuple(own + tape.integer(factor - own) for factor, own in pairs)
        return Affine(factors, tape.integer(form.constant))

    def changes(self, changes: Changes) -> Changes:
        return self._changes.code(changes, self._both) if self._machine.stores else (KEEP, KEEP)

    def _both(self, changes: Changes) -> Changes:
        stack, queue = changes
        stack = self.change(stack) if self._machine.stack else KEEP
        return stack, self.change(queue) if self._machine.queue else KEEP

    def change(self, change: Change) -> Change:
        return Change(self._tape.flag(change.pop), self._symbols(change.push, self._entries))

    def answer(self, answer: Answer | None) -> Answer | None:
        return self._answers.code(answer, self._answer)

    def _answer(self, answer: Answer | None) -> Answer:
        tape, accept = self._tape, Affine((0,) * self._machine.width, 1)
        kind = int(answer != accept) if isinstance(answer, Affine) else 2
        match tape.choose(kind, (1, 1, 2)):
            case 0:
                return accept
            case 1:
                return self._form(answer if isinstance(answer, Affine) else accept)
        symbols = () if answer is None or isinstance(answer, Affine) else answer
        if not (symbols := self._symbols(symbols, self._outputs)):
            raise tape.refuse("an answer is empty")
        return symbols

    def said(self, outputs: tuple[Output, ...]) -> tuple[Output, ...]:
        """A state's outputs, with no state in them."""
        return self._said.code(outputs, self._each_said)

    def _each_said(self, outputs: tuple[Output, ...]) -> tuple[Output, ...]:
        count = 1 + self._tape.count(len(outputs) - 1, limits.UNITS, "answers of a state")
        said = []
        for _, given, guard, odds in padded(outputs, count, Output("", OWN)):
            if (answer := self.answer(given)) is None or answer == OWN:
                raise self._tape.refuse("a state says nothing")
            said.append(Output("", answer, self.guard(guard), self.odds(odds)))
        return tuple(said)

    def odds(self, odds: Fraction) -> Fraction:
        return self._odds.code(odds, self._fraction)

    def _fraction(self, odds: Fraction) -> Fraction:
        if odds <= 0:
            raise self._tape.refuse("odds are above 0")
        halves = self._numerators.code(odds.numerator), self._denominators.code(odds.denominator)
        check_digits(*halves)
        return Fraction(*halves)
