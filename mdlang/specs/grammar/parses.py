"""A grammar read from left to right: the state is every parse so far, with its chance."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import TypeAlias, cast

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.specs.grammar.chances import Grammar
from mdlang.specs.grammar.rules import Row, Symbol
from mdlang.specs.task import StateTooLargeError, Step, Task

# Each row that may be still due, the next symbol first, with its chance given the words so far.
Due: TypeAlias = frozenset[tuple[Row, Fraction]]
Onward: TypeAlias = dict[int, dict[Row, Fraction]]  # by the next token

END = 0
_MOST_PARSES = 5_000
_MOST_OPENINGS = 100_000


class Parses(Task):
    """Gives true chances for any grammar. Only a bounded check or a finite one can cover it."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.alphabet = grammar, grammar.rules.alphabet
        self.start = frozenset([((END, grammar.start, END), Fraction(1))])
        self._empty: dict[Symbol, Fraction] = defaultdict(Fraction)
        self._openings: dict[Symbol, Onward] = {
            token: {token: {(): Fraction(1)}} for token in range(len(self.alphabet.tokens))
        }
        self._firsts: dict[Symbol, dict[int, Fraction]] = {}
        self.work = 0
        for name, ways in grammar.chances.items():
            self._openings[name] = self.onward(ways)
            for row, chance in ways:
                for symbol in row:
                    chance *= self._empty[symbol]
                self._empty[name] += chance
            if self.work > _MOST_OPENINGS:
                rule = grammar.rules.written(name)
                raise StateTooLargeError(f"the rule {rule} blows up: it begins in too many ways")
        for symbol, onward in self._openings.items():
            self._firsts[symbol] = {token: total(rests) for token, rests in onward.items()}

    def onward(self, due: Iterable[tuple[Row, Fraction]]) -> Onward:
        """What is due after each token, with the chance of both."""
        found: Onward = defaultdict(lambda: defaultdict(Fraction))
        for row, chance in due:
            for done, symbol in enumerate(row, 1):
                for token, rests in self._openings[symbol].items():
                    for rest, share in rests.items():
                        found[token][rest + row[done:]] += chance * share
                        self.work += 1 + (len(rest) + len(row)) // 16
                    if len(found[token]) > _MOST_PARSES:
                        raise StateTooLargeError(
                            f"the grammar blows up at {self.grammar.rules.spelt((symbol,))}: "
                            f"a sentence can begin with over {_MOST_PARSES:,} parses"
                        )
                if not (chance := chance * self._empty[symbol]):
                    break
        return dict(sorted(found.items()))

    def steps(self, state: Hashable) -> list[Step]:
        return [
            Step(token, after := normalised(rests), self._expected(after))
            for token, rests in self.onward(cast(Due, state)).items()
            if token != END or state == self.start
        ]

    def _expected(self, due: Due) -> dict[int, Fraction]:
        chances: dict[int, Fraction] = defaultdict(Fraction)
        for row, chance in due:
            for symbol in row:
                for token, share in self._firsts[symbol].items():
                    chances[token] += chance * share
                if not (chance := chance * self._empty[symbol]):
                    break
        return dict(sorted(chances.items()))

    def size_of(self, state: Hashable) -> int:
        return sum(len(row) + 8 for row, _ in cast(Due, state))

    def outline(self, state: Hashable) -> Hashable:
        return frozenset(row for row, _ in cast(Due, state))

    def written(self, outline: Hashable) -> str:
        rows = sorted(self.grammar.rules.spelt(row) for row in cast(frozenset[Row], outline))
        return "before " + " | ".join(rows)

    def sample(self, size: int, seed: int) -> Corpus:
        most, what = limits.CORPUS_STEPS, "steps in a sampled corpus"
        limits.require_within(
            round(min(size, 2 * most) * (1 + self.grammar.mean_words)), most, what
        )
        rng, examples, steps = random.Random(str(seed)), [], 0
        for _ in range(size):
            words: list[int] = []
            due: list[Symbol] = [self.grammar.start]
            while due:
                if isinstance(symbol := due.pop(), int):
                    words.append(symbol)
                    limits.require_within(steps := steps + 1, most, what)
                else:
                    due += reversed(self._draw(symbol, rng))
            examples.append(Example((END, *words), (*words, END)))
        return Corpus(self.alphabet, tuple(examples))

    def _draw(self, name: str, rng: random.Random) -> Row:
        left = rng.random()
        for row, chance in self.grammar.chances[name]:
            if (left := left - chance) < 0:
                return row
        return row


def total(rows: dict[Row, Fraction]) -> Fraction:
    return sum(rows.values(), Fraction(0))


def normalised(rows: dict[Row, Fraction]) -> Due:
    whole = total(rows)
    return frozenset((row, chance / whole) for row, chance in rows.items())
