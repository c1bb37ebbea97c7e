"""An account of each hidden unit that needs no knowledge of networks."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from mdlang.circuits.formulas import Formulas, network_of
from mdlang.circuits.tidying import can_scale
from mdlang.config.problem import Problem
from mdlang.explanation.phrases import counted
from mdlang.explanation.words.ablation import Ablation, Word
from mdlang.explanation.words.harmony import harmony_of
from mdlang.explanation.words.measuring import LONGEST_MEMORY, Experiments, Measures
from mdlang.explanation.words.wording import Wording
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import read_input, spell
from mdlang.network import Header
from mdlang.scoring.running import Runner

MOST_UNITS = 64
_LONGEST_WORD = 60
_LEAST_WORDS, _MOST_WORDS = 500, 2_000
_FORBIDDING_RATIO = 10


@dataclass(frozen=True)
class MinimalPair:
    """`gap_without` is how many bits worse `bad` is when the unit is held at its mean."""

    good: str
    bad: str
    good_bits: float
    bad_bits: float
    gap_without: float

    def __str__(self) -> str:
        return (
            f"{self.good} ({self.good_bits:.1f} bits) against *{self.bad} ({self.bad_bits:.1f}); "
            f"without this unit the gap of {self.bad_bits - self.good_bits:.1f} "
            f"is {round(self.gap_without, 1) + 0:.1f}"
        )


@dataclass(frozen=True)
class UnitAccount:
    """`favours` and `forbids` give the factor on a symbol's chance, from the unit low to high.

    Half of a change outlasts `memory` other symbols; the test stops at 10. `bits_saved` is over
    the corpus, and None without one. `lines` say all this in words.
    """

    name: str
    summary: str
    is_harmony: bool
    raised_by: tuple[str, ...]
    lowered_by: tuple[str, ...]
    memory: int
    favours: dict[str, float]
    forbids: dict[str, float]
    bits_saved_a_word: float
    bits_saved: float | None
    pair: MinimalPair | None
    lines: dict[str, str]


class NamedAccount(NamedTuple):
    """`wish` is words for a name. The account is of the unit `negated`, if that is set."""

    wish: str
    negated: bool
    account: UnitAccount


def accounts(
    formulas: Formulas,
    units: Sequence[str],
    header: Header,
    problem: Problem,
    alphabet: Alphabet,
    steps: int,
    signed: bool = True,
) -> list[NamedAccount]:
    """Those that save most come first. About `steps` steps are run.

    With `signed`, a unit may be described as its negation, to which the caller then changes it.
    """
    units = sorted(units, key=lambda name: formulas[name].is_sum)[:MOST_UNITS]
    if not units or not steps:
        return []
    each = steps // (2 * len(units))
    count = min(max(each // 4, _LEAST_WORDS), _MOST_WORDS)
    pool, total = _sample(formulas, header, problem, alphabet, count)
    taken = bisect_left(list(accumulate(len(word) + 1 for word in pool)), each) + 1
    experiments = Experiments(
        Ablation(formulas, header, alphabet.tokens, units), pool[:taken], pool
    )
    features = problem.features.values(alphabet.tokens) if problem.features else {}
    spelt = [] if problem.is_log else [alphabet.tokens[token] for word in pool for token in word]
    wording, told = Wording(alphabet.tokens, features, spelt), []
    for number, name in enumerate(units):
        measures = experiments.measure(number)
        # A unit reads best if what moves it most raises it.
        negated = signed and measures.falls_most and can_scale(formulas[name], Fraction(-1))
        teller = _Teller(measures.negated() if negated else measures, alphabet, wording)
        wish, account = teller.account(name, total)
        told.append(NamedAccount(wish, negated, account))
    return sorted(told, key=lambda each: -each.account.bits_saved_a_word)


def has_own_corpus(problem: Problem) -> bool:
    return bool(problem.data or problem.corpus_settings.file)


def _sample(
    formulas: Formulas, header: Header, problem: Problem, alphabet: Alphabet, count: int
) -> tuple[list[Word], float | None]:
    """Words of the corpus, and how many it has; without one, words that the network makes up."""
    total: float | None = None
    if problem.task or has_own_corpus(problem):
        examples = problem.corpus.examples
        weights = [example.times for example in examples]
        inputs = [e.tokens for e in random.Random(0).choices(examples, weights, k=count)]
        total = sum(weights)
    else:
        drawn = Runner(network_of(formulas, header)).draw(_LEAST_WORDS, "", 0, _LONGEST_WORD // 2)
        inputs = [read_input(each.text, alphabet) for each in drawn]
    return [tokens[1 : _LONGEST_WORD + 1] for tokens in inputs], total


class _Teller:
    def __init__(self, measures: Measures, alphabet: Alphabet, wording: Wording) -> None:
        self.measures, self.alphabet, self.wording = measures, alphabet, wording
        self.sound, self.word = wording.sound, wording.word
        self.start, self.end = f"the start of a {self.word}", f"the end of the {self.word}"
        self.up, self.down, self.more, self.less = (
            [alphabet.tokens[token] for token in sorted(tokens)]
            for tokens in (
                measures.raising,
                measures.lowering,
                measures.favoured,
                measures.disfavoured,
            )
        )

    def account(self, name: str, words: float | None) -> tuple[str, UnitAccount]:
        measures, symbols, pair = self.measures, self.alphabet.tokens, None
        if found := measures.pair:
            good, bad = (spell(word, self.alphabet) for word in (found.good, found.bad))
            pair = MinimalPair(good, bad, found.good_bits, found.bad_bits, found.gap_without)
        saved = None if words is None else measures.bits_a_word * words
        lines = dict(self._lines(saved)) | ({"minimal pair": str(pair)} if pair else {})
        wish, summary = self._gist()
        return wish, UnitAccount(
            name,
            summary,
            wish == "harmony",
            tuple(symbols[token] for token in measures.raising),
            tuple(symbols[token] for token in measures.lowering),
            measures.memory,
            {symbols[token]: measures.ratios[token] for token in measures.favoured},
            {symbols[token]: measures.ratios[token] for token in measures.disfavoured},
            measures.bits_a_word,
            saved,
            pair,
            lines,
        )

    def _gist(self) -> tuple[str, str]:
        """A name and a sentence."""
        listed = self.wording.roughly
        if harmony := harmony_of(self.measures, self.alphabet.tokens, self.wording):
            return "harmony", harmony
        cause, more, less = self.up, self.more, self.less
        if self.measures.falls_most and self.down:
            cause, more, less = self.down, self.less, self.more
        if not (more or less):
            return "", f"It has no marked effect of its own on the next {self.sound}."
        effect = (
            f"expect {listed(more, self.end)}"
            if more
            else f"do not expect {listed(less, self.end)}"
        )
        if more and less:
            effect += f" rather than {listed(less, self.end)}"
        if self.measures.positions:
            wish, where = _places(self.measures, self.sound)
            return wish, f"It tracks the place in the {self.word}: {where}, {effect}."
        if not cause:
            return "", f"No one {self.sound} moves it. Where it is high, {effect}."
        wish = ("not after " if self.measures.falls_most else "after ") + " ".join(
            self.wording.short(cause)
        )
        delay = self.measures.is_late + self.measures.acts_late
        when = ("After", f"One {self.sound} on from", f"Two {self.sound}s on from")[delay]
        when = "For a while after" if self.measures.memory > 1 else when
        return wish, f"{when} {listed(cause, self.start)}, {effect}."

    def _lines(self, saved: float | None) -> Iterator[tuple[str, str]]:
        measures, listed = self.measures, self.wording.listed
        late = ", a step later" if measures.is_late else ""
        for label, symbols in (("raised by", self.up), ("lowered by", self.down)):
            if symbols:
                yield label, listed(symbols, self.start, "and") + late
        if measures.positions:
            yield "acts", f"{_places(measures, self.sound)[1]}, whichever {self.sound}s came before"
        else:
            yield "remembers", _memory_text(measures.memory, self.sound)
        rare = [t for t in measures.disfavoured if measures.ratios[t] * _FORBIDDING_RATIO <= 1]
        for label, tokens in (
            ("when high, favours", measures.favoured),
            (
                "when high, disfavours",
                [token for token in measures.disfavoured if token not in rare],
            ),
            ("when high, all but forbids", rare),
        ):
            if tokens:
                symbols = [self.alphabet.tokens[token] for token in sorted(tokens)]
                factors = sorted(max(r := measures.ratios[token], 1 / r) for token in tokens)
                ends = " to ".join(dict.fromkeys(map(_factor, (factors[0], factors[-1]))))
                way = "more" if tokens is measures.favoured else "less"
                yield label, f"{listed(symbols, self.end, 'and')} ({ends} times {way} likely)"
        in_all = "" if saved is None else f", about {float(f'{saved:.2g}'):,.0f} in all"
        yield "saves", f"{measures.bits_a_word:.2f} bits a {self.word}{in_all}"


def _places(measures: Measures, sound: str) -> tuple[str, str]:
    """A name, and the places at which a unit that tracks position is high and acts."""
    first, highs = 1 + measures.acts_late, measures.positions
    places = [place for place, is_high in enumerate(highs, first) if is_high]
    if len(highs) > 3 and all(one != other for one, other in pairwise(highs)):
        start = places[0]
        name = "odd places" if start % 2 else "even places"
        return name, f"at {sound}s {start}, {start + 2}, {start + 4} and so on"
    if highs == sorted(highs):
        return "late", f"from {sound} {places[0]} on"
    name = "early" if highs == sorted(highs, reverse=True) else "place"
    return name, f"at {sound}{'s' if len(places) > 1 else ''} {', '.join(map(str, places))}"


def _factor(factor: float) -> str:
    return f"{float(f'{factor:.2g}'):,g}" if factor < 1000 else "over 1,000"


def _memory_text(memory: int, sound: str) -> str:
    if memory >= LONGEST_MEMORY:
        return f"across {LONGEST_MEMORY} or more other {sound}s"
    return f"across {counted(memory, f'other {sound}')}" if memory else f"one {sound} only"
