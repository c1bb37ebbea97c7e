"""Sums of a machine's counters, as its guards, updates and answers write them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from lark import Token

from mdlang.errors import did_you_mean
from mdlang.language.clauses import MOVE, Clause
from mdlang.language.lines import Line
from mdlang.language.lists import read_symbol
from mdlang.language.syntax import brief, error_at
from mdlang.machines.machine import Affine

Form: TypeAlias = Sequence[Sequence[Any]]  # for each term its sign, a word, and a word after *


def is_whole(word: str) -> bool:
    return word.isascii() and word.isdigit()


class Counters:
    """`symbol_of` has each input's symbol by its name. `amounts` are those that moves add up."""

    def __init__(
        self,
        names: Sequence[str],
        stores: Collection[str],
        symbol_of: Mapping[str, str],
        clauses: Iterable[Clause],
    ) -> None:
        self.names, self._stores, self._symbol_of = tuple(names), stores, symbol_of
        self.amounts = tuple(sorted(set(self._amounts_read(clauses))))
        self.width = len(self.names) + len(self.amounts)

    def _amounts_read(self, clauses: Iterable[Clause]) -> Iterator[str]:
        for line, kind, children in clauses:
            actions = children[2] if kind == MOVE else None
            updates = [action.children[2] for action in actions or () if action.data == "update"]
            for word in (second or first for terms in updates for _, first, second in terms):
                if word.type == "STRING":
                    yield read_symbol(line, word)
                elif word in self._symbol_of:
                    yield self._symbol_of[word]

    def constant(self, number: int) -> Affine:
        return Affine((0,) * self.width, number)

    def difference(self, line: Line, left: Form, right: Form) -> Affine:
        return _plus(self.form(line, left), -1, self.form(line, right))

    def new_value(self, line: Line, counter: Token, assign: str, terms: Form) -> Affine:
        old = Affine.of(self._counter(line, counter), self.width)
        form = self.form(line, terms, with_inputs=True)
        return form if assign == "=" else _plus(old, -1 if assign == "-=" else 1, form)

    def update(self, new_values: dict[str, Affine]) -> tuple[Affine, ...]:
        """A form for each counter, or none where all stay as they are."""
        idle = {name: Affine.of(place, self.width) for place, name in enumerate(self.names)}
        return () if idle | new_values == idle else tuple((idle | new_values).values())

    def form(self, line: Line, terms: Form, with_inputs: bool = False) -> Affine:
        factors, constant = [0] * self.width, 0
        for sign, first, second in terms:
            size = -1 if sign == "-" else 1
            if is_whole(first):
                size *= int(first)
            elif second:
                mend = "write a whole number and then a counter, as in 2*n"
                raise error_at(line, first, "counters cannot be multiplied with each other", mend)
            if is_whole(first) and not second:
                constant += size
            else:
                factors[self._place(line, second or first, with_inputs)] += size
        return Affine(tuple(factors), constant)

    def _place(self, line: Line, word: Token, with_inputs: bool) -> int:
        symbol = read_symbol(line, word) if word.type == "STRING" else self._symbol_of.get(word)
        if symbol is None:
            return self._counter(line, word)
        if not with_inputs:
            mend = "add the input to a counter, and use that"
            raise error_at(line, word, "only a counter's new value can read an input", mend)
        return len(self.names) + self.amounts.index(symbol)

    def _counter(self, line: Line, word: Token) -> int:
        if word not in self.names:
            mend = did_you_mean(word, self.names)
            if word in self._stores:
                mend = "test a stack or a queue as in: if top a, if front a, or if empty"
            elif not mend.endswith("?"):
                mend = f"add this line under the `machine` line: counter {brief(word)}"
            raise error_at(line, word, f"this machine has no counter {brief(word)}", mend)
        return self.names.index(word)


def _plus(first: Affine, times: int, second: Affine) -> Affine:
    factors = tuple(a + times * b for a, b in zip(first.factors, second.factors, strict=True))
    return Affine(factors, first.constant + times * second.constant)
