"""What a machine's counters and stores are for, as its moves show."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from mdlang.explanation.phrases import counted, listed, symbol_in_prose
from mdlang.language.equations import linear_text
from mdlang.machines.machine import END, Affine, Compare, Guard, Machine, Move, Peek, Store, Symbols
from mdlang.parts import Parts

_MOST_LISTED = 8
_MOST_STATES_NAMED = 3
_MOST_EFFECTS = 8
_ORDER = {"stack": "last in, first out", "queue": "first in, first out"}


def roles(parts: Parts) -> dict[str, str]:
    """A few sentences for each counter, stack and queue, by its name."""
    told: dict[str, str] = {}
    read = parts.names_read
    for machine in parts.machines:
        teller = _Teller(machine, read)
        told |= {name: teller.counter(place) for place, name in enumerate(machine.counters)}
        told |= {name: teller.store(store) for store, name in machine.stores.items()}
    return told


def build_of(machine: Machine) -> str:
    """As in "2 states, a counter and a stack"."""
    counters = len(machine.counters)
    memory = [counted(counters, "counter") if counters > 1 else "a counter"] if counters else []
    stores = [f"a {store}" for store in machine.stores]
    return listed([counted(len(machine.states), "state"), *memory, *stores])


def tally_of(machine: Machine, symbols: Sequence[str]) -> str | None:
    """What must hold of the counts of symbols, for a recogniser that only counts them."""
    if len(machine.states) > 1 or machine.stores or machine.amounts or len(machine.outputs) != 1:
        return None
    (output,), width = machine.outputs, machine.width
    if not output.accepts or output.odds < 1 or not output.guard:
        return None
    if any(move.guard or move.answer is not None for move in machine.moves):
        return None
    gains = {}
    for symbol in symbols:
        if not (move := machine.open_move(machine.start, symbol)):
            return None
        gains[symbol] = move.after(machine.start).counters
        if any(form != Affine.of(n, width, form.constant) for n, form in enumerate(move.update)):
            return None

    def compared(test: Compare) -> str:
        weights = {
            symbol: test.form.at(gain) - test.form.constant for symbol, gain in gains.items()
        }
        left, right = (
            [
                (sign * w, f"#{symbol_in_prose(symbol)}")
                for symbol, w in weights.items()
                if sign * w > 0
            ]
            for sign in (1, -1)
        )
        return f"{linear_text(left, 0)} {test.relation} {linear_text(right, -test.form.constant)}"

    return listed(compared(test) for test in output.guard if isinstance(test, Compare))


class _Teller:
    def __init__(self, machine: Machine, read: Collection[str]) -> None:
        self._machine, self._read = machine, read
        self._moves = [single for move in machine.moves for single in move.singles]

    def counter(self, place: int) -> str:
        machine = self._machine

        def tests(guard: Guard) -> bool:
            return any(isinstance(test, Compare) and test.form.factors[place] for test in guard)

        uses = list(self._decisions(tests))
        answers = [*(m.answer for m in machine.moves), *(o.answer for o in machine.outputs)]
        is_said = any(isinstance(answer, Affine) and answer.factors[place] for answer in answers)
        if is_said or machine.counters[place] in self._read:
            uses.append("goes into the output")
        uses += [
            f"is passed on to {name}"
            for n, name in enumerate(machine.counters)
            if n != place
            and any(move.update and move.update[n].factors[place] for move in self._moves)
        ]
        return _told("A counter", self._effects(lambda move: self._change(move, place)), uses)

    def _change(self, move: Move, place: int) -> str:
        if not move.update:
            return ""
        (factors, constant), machine = move.update[place], self._machine
        names = [*machine.counters, *map(symbol_in_prose, machine.amounts)]
        if factors[place] != 1:
            return f"is set to {linear_text(zip(factors, names, strict=True), constant)}"
        gain = [0 if n == place else factor for n, factor in enumerate(factors)]
        if not any(gain) and not constant:
            return ""
        sign = 1 if max(*gain, constant) > 0 else -1
        amount = linear_text(zip((sign * f for f in gain), names, strict=True), sign * constant)
        return f"goes {'up' if sign > 0 else 'down'} by {amount}"

    def store(self, store: Store) -> str:
        def peeks(guard: Guard) -> list[Peek]:
            return [test for test in guard if isinstance(test, Peek) and test.store == store]

        def change(move: Move) -> str:
            pop, push = move.stack if store == "stack" else move.queue
            seen = [test.entry for test in peeks(move.guard) if test.entry and not test.negated]
            taken = "an entry" if not seen else symbol_in_prose(seen[0][0])
            effects = (
                [f"gives up {'the same symbol' if move.symbols in seen else taken}"] if pop else []
            )
            if push:
                effects.append(
                    f"stores {'the symbol' if push == move.symbols else symbol_in_prose(push[0])}"
                )
            return " and ".join(effects)

        uses = list(self._decisions(lambda guard: bool(peeks(guard))))
        return _told(f"A {store} ({_ORDER[store]})", self._effects(change), uses)

    def _effects(self, effect_of: Callable[[Move], str]) -> list[str]:
        """Each effect with its symbols, and with its states where a symbol has other effects."""
        states_of: dict[Symbols, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for move in self._moves:
            states_of[move.symbols][effect_of(move)].append(move.source)
        cases: dict[str, dict[str, list[Symbols]]] = defaultdict(lambda: defaultdict(list))
        for symbols, by_effect in states_of.items():
            for effect in filter(None, by_effect):
                others = {s for other, some in by_effect.items() if other != effect for s in some}
                cases[effect][_where(by_effect[effect], others)].append(symbols)
        effects = [
            f"{effect} "
            + ", and ".join(f"on {self._symbols(read)}{where}" for where, read in places.items())
            for effect, places in cases.items()
        ]
        if len(effects) > _MOST_EFFECTS:
            effects[_MOST_EFFECTS:] = [
                f"changes in {counted(len(effects) - _MOST_EFFECTS, 'more way')}"
            ]
        return effects

    def _decisions(self, tests: Callable[[Guard], bool]) -> Iterator[str]:
        machine = self._machine
        if guarded := [move for move in self._moves if tests(move.guard)]:
            symbols = self._symbols(move.symbols for move in guarded)
            yield (
                f"decides when {symbols} may come"
                if machine.predicts
                else f"decides the move on {symbols}"
            )
        if said := [output for output in machine.outputs if tests(output.guard)]:
            accepts = all(output.accepts for output in said)
            yield "decides whether to accept" if accepts else "decides the answer"
        yield from (f"decides {name}" for name, guard in machine.tests if tests(guard))

    def _symbols(self, each: Iterable[Symbols]) -> str:
        read = dict.fromkeys(each)
        ends = self._machine.predicts and END in read
        words = [
            symbol_in_prose(symbols[0])
            for symbols in read
            if symbols and not (ends and symbols == END)
        ]
        if len(words) > _MOST_LISTED + 1:
            words[_MOST_LISTED:] = [f"{len(words) - _MOST_LISTED} more"]
        if () in read:
            names_some = any(move.symbols for move in self._moves)
            words.append("any other input" if names_some else "any input")
        return listed([*words, "the end"] if ends else words, "or")


def _where(states: Sequence[str], others: Collection[str]) -> str:
    """Of the states in which a symbol has an effect, given those in which it has another."""
    if not others:
        return ""
    if len(set(states)) > _MOST_STATES_NAMED or any(state in others for state in states):
        return " at times"
    return f" in the state {listed(dict.fromkeys(states), 'or')}"


def _told(what: str, effects: Sequence[str], uses: Sequence[str]) -> str:
    does = "; ".join(effects) or "never changes"
    return f"{what} that {does}. " + (
        f"It {'; and it '.join(uses)}." if uses else "Nothing reads it."
    )
