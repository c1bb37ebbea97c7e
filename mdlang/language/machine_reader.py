"""The lines of a machine to a `Machine`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lark import Token, Tree

from mdlang import limits
from mdlang.errors import InputError, did_you_mean
from mdlang.language.clauses import FILE_KEYWORDS, MACHINE_KEYWORDS, MOVE, Clause
from mdlang.language.counters import Counters, is_whole
from mdlang.language.equations import placed
from mdlang.language.lines import Line
from mdlang.language.lists import ACTIONS, ListReader
from mdlang.language.syntax import brief, error_at
from mdlang.language.words import alike, quoted, weight_of
from mdlang.machines.expansion import is_bit_row
from mdlang.machines.guards import opposite
from mdlang.machines.machine import (
    END,
    KEEP,
    OTHER,
    Affine,
    Answer,
    Change,
    Compare,
    Guard,
    Machine,
    Move,
    Output,
    Peek,
    Store,
    Symbols,
)
from mdlang.parts import Parts

STORE_OF: dict[str, Store] = {
    **dict.fromkeys(("push", "pop", "top"), "stack"),
    **dict.fromkeys(("enqueue", "dequeue", "front"), "queue"),
}


def names_in(clause: Clause) -> Sequence[Token]:
    """Those that a line of a machine declares."""
    if clause.kind == "test":
        return clause.children[:1]
    if clause.kind in (MOVE, "accept", "say"):
        return ()
    names: list[Token] = clause.children[0]
    if len(names) > 1 and clause.kind != "counter":
        mend = "put `accept` and each move on a line of its own" if clause.kind == "state" else None
        raise error_at(clause.line, names[1], f"a {clause.kind} has one name", mend)
    return names


def default_target(symbols: Symbols, state: str, first_state: str) -> str:
    return first_state if symbols == END else state


def read_fraction(line: Line, number: Token, what: str) -> Fraction:
    if weight := placed(line, number, lambda text: weight_of(text, 1)):
        return weight.value
    raise error_at(line, number, f"{what} cannot be 0", "leave the line out")


class MachineReader:
    """`origins` gains the line of each part, by its `id`, for the errors of the expansion."""

    def __init__(
        self, clauses: Sequence[Clause], bare: Parts, lists: ListReader, origins: dict[int, Line]
    ) -> None:
        self._clauses, self._lists, self._origins = clauses, lists, origins
        self._inputs = bare.inputs
        self._symbol_of = bare.input_symbols
        self._states = dict.fromkeys(self._named("state"))
        self._stores: dict[str, Store] = dict.fromkeys(self._named("stack"), "stack")
        self._stores |= dict.fromkeys(self._named("queue"), "queue")
        self._counters = Counters(self._named("counter"), self._stores, self._symbol_of, clauses)
        self._peeked: list[tuple[Line, Store, Token]] = []
        self._predicts = any(map(_shows_prediction, clauses))

    def _named(self, kind: str) -> list[str]:
        clauses = [clause for clause in self._clauses if clause.kind == kind]
        names = [(clause.line, str(name)) for clause in clauses for name in names_in(clause)]
        most = {"counter": limits.COUNTERS, "stack": 1, "queue": 1}.get(kind, limits.UNITS)
        if len(names) > most:
            limits.require_within(len(names), most, f"{kind}s in a machine", names[most][0].place())
        return [name for _, name in names]

    def read(self) -> Machine:
        moves, outputs, tests, state = [], [], [], None
        for line, kind, children in self._clauses:
            if kind == "state":
                state = str(children[0][0])
            elif kind == "test":
                tests.append((str(children[0]), self._guard(line, children[1])))
                self._origins[id(tests[-1])] = line
            elif kind == MOVE:
                moves.append(self._move(line, state, *children))
                self._origins[id(moves[-1])] = line
            elif kind in ("accept", "say"):
                outputs.append(self._output(line, _required(line, state), children))
                self._origins[id(outputs[-1])] = line
        names = {store: name for name, store in self._stores.items()}
        machine = Machine(
            self._named("machine")[0],
            tuple(self._states),
            tuple(moves),
            self._counters.names,
            names.get("stack"),
            names.get("queue"),
            tuple(outputs),
            tuple(tests),
            self._counters.amounts,
        )
        self._origins[id(machine)] = self._clauses[0].line
        self._check_peeks(machine)
        return machine

    def _check_peeks(self, machine: Machine) -> None:
        """A bare word that is never stored is a slip. One in quotes is taken as meant."""
        entries = {store: set(machine.entries(store)) for store in machine.stores}
        for line, store, word in self._peeked:
            if store in entries and word not in entries[store]:
                known = sorted(entries[store])
                mend = did_you_mean(word, alike(word, known)) if known else "add a move that does"
                raise error_at(line, word, f"no move puts {brief(word)} on the {store}", mend)

    def _output(self, line: Line, state: str, children: Sequence[Any]) -> Output:
        if line.keyword == "accept":
            number, guard = children
            answer: Answer = self._counters.constant(1)
        else:
            said, guard, number = children
            answer = self._answer(line, said)
        odds = read_fraction(line, number, "odds") if number else Fraction(1)
        return Output(state, answer, self._guard(line, guard), odds)

    def _move(
        self,
        line: Line,
        state: str | None,
        words: Sequence[Token],
        guard: Sequence[Tree[Any]] | None,
        actions: Sequence[Tree[Any]] | None,
        target: Token | None,
    ) -> Move:
        symbols, state = self._read_symbols(line, words), _required(line, state)
        if target and target not in self._states:
            near = did_you_mean(target, alike(target, self._states))
            mend = near if near.endswith("?") else f"add a line `state {brief(target)}`, or {near}"
            raise error_at(line, target, f"there is no state {brief(target)}", mend)
        odds = Fraction(1) if self._predicts else None
        changes: dict[Store, Change] = {"stack": KEEP, "queue": KEEP}
        updates: dict[str, Affine] = {}
        answer, done = None, set()
        for action in actions or ():
            children: list[Any] = action.children
            first, *rest = children
            what = {"odds": "odds", "update": str(first)}.get(str(action.data), first.lower())
            if what in done:
                raise error_at(line, first, f"this move has {brief(what)} twice", "keep one")
            done.add(what)
            if action.data == "odds":
                odds = read_fraction(line, first, "odds")
            elif action.data == "update":
                updates[what] = self._counters.new_value(line, *children)
            elif action.data == "say":
                answer = self._answer(line, rest[0]) if rest[0] else _own(line, first, symbols)
            elif action.data == "push":
                entries = self._entries(line, rest[0]) if rest[0] else _own(line, first, symbols)
                changes[STORE_OF[what]] = changes[STORE_OF[what]]._replace(push=entries)
            elif changes[STORE_OF[what]].push:
                message = f"a move takes from its {STORE_OF[what]} before it adds to it"
                raise error_at(line, first, message, f"write {what} first")
            else:
                changes[STORE_OF[what]] = Change(pop=True)
        return Move(
            state,
            symbols,
            str(target or default_target(symbols, state, next(iter(self._states)))),
            odds,
            self._guard(line, guard),
            self._counters.update(updates),
            changes["stack"],
            changes["queue"],
            answer,
        )

    def _read_symbols(self, line: Line, words: Sequence[Token]) -> Symbols:
        if len(words) == 1 and words[0].lower() == "other":
            return OTHER
        symbols: list[str] = []
        for word in words:
            symbols += (listed := self._lists.read(line, [word]))
            for symbol in listed:
                if symbol not in self._inputs and not is_bit_row(symbol, self._inputs):
                    message = f"there is no input for {brief(quoted(symbol))}"
                    raise error_at(line, word, message, self._for_symbol(symbol, word is words[0]))
        return tuple(symbols)

    def _for_symbol(self, symbol: str, is_first: bool) -> str:
        if symbol.lower() in ACTIONS or symbol in self._counters.names:
            return "actions come after a colon, as in: a: odds 4, push"
        if symbol in self._states:
            return f"a move stands under its own state, and ends with the next: a -> {symbol}"
        if symbol.lower() in ("else", "otherwise", "default", "any", "_"):
            return "for the symbols that have no move of their own, write: other"
        if symbol in self._symbol_of:
            return f"a move names the symbol, not its unit: {quoted(self._symbol_of[symbol])}"
        words = [*alike(symbol, self._inputs), *alike(symbol, self._lists.classes), "end", "other"]
        keywords = (*MACHINE_KEYWORDS, *FILE_KEYWORDS) if is_first else ("if",)
        mend = did_you_mean(symbol, [*words, *keywords])
        if mend.endswith("?") and symbol != END[0]:
            return mend
        if not symbol.strip("01") and not self._inputs.keys() & {"#", "0", "1"} and is_first:
            return f"a row of bits has one for each of the {len(self._inputs)} inputs"
        if symbol.isdigit() and not is_first and not self._inputs.keys() & set("0123456789"):
            return f"for a chance, write a colon and then: odds {symbol}"
        return f"list it in `symbols` or `reads`, or {did_you_mean('', self._inputs)}"

    def _entries(self, line: Line, words: Sequence[Token]) -> Symbols:
        for word in words:
            if word in self._stores or word in self._counters.names:
                mend = "name a symbol here, or nothing after push for the symbol that was read"
                raise error_at(line, word, f"{word} is not something that can be stored", mend)
        return self._lists.read(line, words)

    def _guard(self, line: Line, tests: Sequence[Tree[Any]] | None) -> Guard:
        return tuple(self._test(line, test) for test in tests or ())

    def _test(self, line: Line, test: Tree[Any]) -> Compare | Peek:
        children: list[Any] = test.children
        negated = bool(children[0])
        if test.data == "compare":
            _, left, relation, right = children
            compare = Compare(self._counters.difference(line, left, right), relation.value)
            return opposite(compare) if negated else compare
        _, keyword, argument = children
        if test.data == "empty":
            return Peek((), self._store(line, keyword, argument), negated)
        store, entries = STORE_OF[keyword.lower()], self._entries(line, argument)
        self._peeked += [
            (line, store, word) for word in argument if word in entries and word.type == "WORD"
        ]
        return Peek(entries, store, negated)

    def _store(self, line: Line, keyword: Token, name: Token | None) -> Store:
        if name and name not in self._stores:
            mend = f"write: {name} = 0" if name in self._counters.names else "write only: empty"
            raise error_at(line, name, f"{brief(name)} is no stack or queue of this machine", mend)
        if not name and len(self._stores) > 1:
            mend = f"write: empty {next(iter(self._stores))}"
            raise error_at(line, keyword, "this machine has both a stack and a queue", mend)
        return self._stores[name] if name else next(iter(self._stores.values()), "stack")

    def _answer(self, line: Line, answer: Tree[Any]) -> Answer:
        terms: Any = answer.children[0]
        more: Any = answer.children[1:]
        sign, word, times = terms[0]
        is_number = sign or times or is_whole(word) or word in self._counters.names
        if len(terms) == 1 and not is_number:
            return self._lists.read(line, [word, *more])
        if more:
            mend = 'symbols that are digits go in quotes here: say "0" "1"'
            raise error_at(line, more[0], "a machine says one number", mend)
        return self._counters.form(line, terms)


def _shows_prediction(clause: Clause) -> bool:
    if clause.kind != MOVE:
        return False
    words, _, actions, _ = clause.children
    return "end" in map(str.lower, words) or any(each.data == "odds" for each in actions or ())


def _required(line: Line, state: str | None) -> str:
    if state is None:
        mend = "put a line such as `state first` above it"
        raise InputError("this line is under no state", line.place(), mend)
    return state


def _own(line: Line, verb: Any, symbols: Symbols) -> Symbols:
    """With nothing after it, an action is on the symbol that was read."""
    if symbols == OTHER:
        mend = f"write {verb} and a symbol, or list the move's symbols in place of other"
        raise error_at(line, verb, f"a move on other has no one symbol to {verb}", mend)
    return symbols
