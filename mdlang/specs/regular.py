"""The strings that a regular expression matches in full.

Python's own parser reads the pattern, so it means what it means to `re.fullmatch`. automata-lib
makes the smallest deterministic automaton of it.
"""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.symbols import listed
from mdlang.network import BOUNDARY
from mdlang.specs.automaton import Entry, automaton
from mdlang.specs.machine_task import MachineTask

_MOST_CHARACTERS = 10_000
_MOST_PLACES = 4_000
_MOST_WORK = 400_000  # places visited, in all the sets of them that determinising makes
_DIGITS = "0123456789"
_NOT_REGULAR = {
    "GROUPREF": "a backreference",
    "GROUPREF_EXISTS": "a conditional group",
    "ASSERT": "a lookahead or lookbehind",
    "ASSERT_NOT": "a lookahead or lookbehind",
    "FAILURE": "a lookahead or lookbehind",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
    "AT": r"\b, or an anchor that is not at an end",
}


def regular(pattern: str, symbols: Sequence[str], stop: Fraction | None) -> MachineTask:
    """Each legal symbol is as likely as the others, and so is ending unless it has `stop`."""
    limits.require_within(len(pattern), _MOST_CHARACTERS, "characters in a pattern")
    try:
        with warnings.catch_warnings(action="error", category=FutureWarning):
            tree = _parser.parse(unicodedata.normalize("NFC", pattern))
        letters = _letters(tree, symbols)
        smallest = DFA.from_nfa(_Places(tree, letters).automaton())
    except FutureWarning as doubt:
        mend = "put a backslash before a [, or a doubled - & ~ or |, inside a set"
        raise InputError(f"the pattern could be read in two ways: {doubt}", mend=mend) from None
    except (re.error, OverflowError, ValueError) as error:
        raise InputError(f"cannot read the pattern: {error}") from None
    except RecursionError:
        raise InputError("the pattern is nested too deeply") from None
    if smallest.isempty():
        raise InputError("the pattern matches no string of its symbols")
    if len(smallest.states) > limits.TASK_STATES:
        raise _blown_up()
    # Each state is named for the first string that reaches it, which reads well in a proof.
    names, rows = {smallest.initial_state: BOUNDARY}, list[list[Entry]]()
    for state in (order := [smallest.initial_state]):
        ways = sorted(smallest.transitions[state].items())
        for letter, target in ways:
            if target not in names:
                name = names[state] + letter
                names[target] = name if len(name) < 12 else f"state {len(names)}"
                order.append(target)
            rows.append([names[state], letter, names[target]])
    if not rows:
        raise InputError("the pattern matches only the empty string")
    return automaton(rows, [names[s] for s in smallest.final_states], None, letters, stop)


def _blown_up() -> InputError:
    return InputError(
        f"the pattern blows up: its automaton is too large (at most {limits.TASK_STATES:,} states)",
        mend="lower its counts: (a|b)*a(a|b){n} needs 2^(n+1) states",
    )


def _letters(tree: Any, symbols: Sequence[str]) -> list[str]:
    letters: set[str] = set()
    for letter in [unicodedata.normalize("NFC", s) for s in symbols] or _named(tree):
        if len(letter) != 1 or letter.isspace() or letter == BOUNDARY:
            raise InputError(
                f"{letter!r} cannot be a symbol of a pattern",
                mend="a symbol is one character, not # or a space; for words, use a grammar",
            )
        letters.add(letter)
        limits.require_within(len(letters), limits.SYMBOLS, "symbols")
    if not letters:
        raise InputError("the pattern names no symbol", mend='list them: symbols = "ab"')
    return sorted(letters)


def _named(part: Any) -> Iterator[str]:
    """The characters that a parsed pattern spells out."""
    match part:
        case (_parser.LITERAL | _parser.NOT_LITERAL) as kind, code if _is_operator(kind):
            yield chr(code)
        case _parser.RANGE as kind, (low, high) if _is_operator(kind):
            yield from map(chr, range(low, high + 1))
        case _parser.CATEGORY as kind, _parser.CATEGORY_DIGIT if _is_operator(kind):
            yield from _DIGITS
        case list() | tuple() | _parser.SubPattern():
            for item in part:
                yield from _named(item)


def _is_operator(kind: object) -> bool:
    return isinstance(kind, type(_parser.LITERAL))  # operators equal plain integers


class _Bounded(NFA):
    """Stops the subset construction, which has no limit of its own, before it blows up."""

    work: list[int]

    def _iterate_through_symbol_path_pairs(self, current_states: Set[Any]) -> Any:
        for letter, states in super()._iterate_through_symbol_path_pairs(current_states):
            self.work[0] += 10 + len(states) + len(current_states)
            if self.work[0] > _MOST_WORK:
                raise _blown_up()
            yield letter, states


class _Places:
    """Glushkov's automaton: a state for each place in the pattern that reads a character."""

    def __init__(self, tree: Any, letters: Sequence[str]) -> None:
        self._letters, self._tree = letters, tree
        self._reads: list[list[str]] = [[]]
        self._follow: dict[int, set[int]] = defaultdict(set)
        self._work = 0
        self._last = self._row(tree, {0}, tree.state.flags, True, True)

    def automaton(self) -> NFA:
        moves: dict[int, dict[str, set[int]]] = {place: {} for place in range(len(self._reads))}
        for place, following in self._follow.items():
            for other in following:
                self._spend(len(self._reads[other]))
                for letter in self._reads[other]:
                    moves[place].setdefault(letter, set()).add(other)
        found = _Bounded(
            states=set(moves),
            input_symbols=set(self._letters),
            transitions=moves,
            initial_state=0,
            final_states=self._last,
        )
        object.__setattr__(found, "work", [self._work])
        return found

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK or len(self._reads) > _MOST_PLACES:
            raise _blown_up()

    def _row(self, row: Any, before: set[int], flags: int, first: bool, last: bool) -> set[int]:
        """The places at which a row of items can end. It may be `first` or `last` in the whole."""
        for n, item in enumerate(row):
            before = self._item(item, before, flags, first and not n, last and n == len(row) - 1)
        return before

    def _item(self, item: Any, before: set[int], flags: int, first: bool, last: bool) -> set[int]:
        self._spend(1 + len(before))
        match item[0].name, item[1]:
            case "BRANCH", (_, rows):
                return set().union(*(self._row(row, before, flags, first, last) for row in rows))
            case "SUBPATTERN", (_, added, removed, row):
                inner = _compiler._combine_flags(flags, added, removed)  # (?a:) clears (?u)
                return self._row(row, before, inner, first, last)
            case "MAX_REPEAT" | "MIN_REPEAT", (least, most, row):
                return self._repeat(row, before, flags, least, most)
            case "AT", at if (first and "BEGINNING" in at.name) or (last and "END" in at.name):
                return before
            case name, _ if name in _NOT_REGULAR:
                raise InputError(f"a pattern cannot have {_NOT_REGULAR[name]}")
        self._spend(20 + len(self._letters))
        matches = _compiler.compile(_parser.SubPattern(_parser.State(), [item]), flags).fullmatch
        self._reads.append([letter for letter in self._letters if matches(letter)])
        if item[0].name == "LITERAL" and not self._reads[-1]:
            raise InputError(f"the pattern has {chr(item[1])!r}, which is not among its symbols")
        if not self._reads[-1]:
            message = f"a set in the pattern matches none of its symbols, {listed(self._letters)}"
            raise InputError(message, mend='list all that may occur, as in symbols = "abc"')
        for place in before:
            self._follow[place].add(len(self._reads) - 1)
        return {len(self._reads) - 1}

    def _repeat(self, row: Any, before: set[int], flags: int, least: int, most: int) -> set[int]:
        endless = most == _parser.MAXREPEAT
        ends = set(before) if not least else set()
        for done in range(1, 1 + (least if endless else most)):
            self._spend(1)
            before = self._row(row, before, flags, False, False)
            ends |= before if done >= least else set()
        if endless:
            # A place that reads nothing stands for the loop's entry, and is then short-circuited.
            entry = len(self._reads)
            self._reads.append([])
            ends |= self._row(row, {entry}, flags, False, False) - {entry}
            for place in ends:
                self._spend(len(self._follow[entry]))
                self._follow[place] |= self._follow[entry]
        return ends
