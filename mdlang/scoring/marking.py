"""The share of sequences that a network gets right, beside a baseline, and its first mistakes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mdlang.compiler.readings import wanted_numbers
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.interface.rewriting import Layout
from mdlang.interface.symbols import tag_of
from mdlang.interface.words import rewritten, symbols_of
from mdlang.network import Network
from mdlang.scoring.predicting import number_text
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.questions import TIE
from mdlang.scoring.rewriter import Rewriter
from mdlang.tables import printable

_MOST_MISTAKES = 5
_SHOWN_CHARACTERS = 60
_Judge = Callable[[Corpus], Iterator[Example]]  # gives the examples that it gets wrong


@dataclass(frozen=True)
class Shares:
    training: float
    held_out: float | None

    @property
    def fairest(self) -> float:
        return self.training if self.held_out is None else self.held_out


@dataclass(frozen=True)
class Baseline(Shares):
    name: str


@dataclass(frozen=True)
class Mistake:
    """Where each step has a target, `input` ends at the first step that is wrong."""

    input: str
    said: str
    due: str

    def __str__(self) -> str:
        return printable(f"{self.input or '(empty)'}: said {self.said}, not {self.due}")


@dataclass(frozen=True)
class Accuracy(Shares):
    """Shares of whole sequences. `unscorable` held-out ones have new symbols, and count as wrong.

    `mistakes` are the first on the held-out data or, if there are none, on the training data.
    """

    baseline: Baseline
    mistakes: tuple[Mistake, ...]
    are_mistakes_held_out: bool
    unscorable: float

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        name = self.baseline.name
        for where, own, plain in self.rows:
            yield printable(f"Right on the {where} data: {percent(own)}; {name}: {percent(plain)}")
        if self.unscorable:
            yield f"Counted as wrong, for a symbol or target new to it: {self.unscorable:,.10g}"
        if self.mistakes:
            yield f"First mistakes, {'held out' if self.are_mistakes_held_out else 'in training'}:"
            yield from (f"  {mistake}" for mistake in self.mistakes)

    @property
    def rows(self) -> list[tuple[str, float, float]]:
        """Which data, the network's share and the baseline's."""
        rows = [("training", self.training, self.baseline.training)]
        if self.held_out is not None:
            rows.append(("held-out", self.held_out, self.baseline.fairest))
        return rows


def percent(share: float) -> str:
    """Only all is 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def marked(
    network: Network, training: Corpus, held_out: Corpus | None, unscorable: float = 0
) -> Accuracy | None:
    """None for plain strings, which have no targets."""
    if training.alphabet.predicts:
        return None

    def shares(wrong_in: _Judge) -> tuple[float, float | None]:
        other = _share(wrong_in, held_out, unscorable) if held_out or unscorable else None
        return _share(wrong_in, training, 0), other

    predictor = Predictor(network, training.alphabet)
    first: dict[bool, list[Mistake]] = {False: [], True: []}

    def wrong_in(corpus: Corpus) -> Iterator[Example]:
        own, shown = predictor.on(corpus.alphabet), first[corpus is not training]
        for example in _wrong(own, corpus.examples):
            if len(shown) < _MOST_MISTAKES:
                shown.append(_mistake(own, example))
            yield example

    own = shares(wrong_in)
    baselines = (Baseline(*shares(judge), name) for name, judge in _baselines(training))
    plain = max(baselines, key=lambda baseline: baseline.training)
    return Accuracy(*own, plain, tuple(first[True] or first[False]), bool(first[True]), unscorable)


def share_right(network: Network, corpus: Corpus | None, unscorable: float) -> float:
    return _share(lambda c: _wrong(Predictor(network, c.alphabet), c.examples), corpus, unscorable)


def _share(wrong_in: _Judge, corpus: Corpus | None, unscorable: float) -> float:
    if corpus is None:
        return 0.0
    scored = math.fsum(example.times for example in corpus.examples if _is_scored(example))
    wrong = math.fsum(example.times for example in wrong_in(corpus) if _is_scored(example))
    return (scored - wrong) / (scored + unscorable or 1)


def _is_scored(example: Example) -> bool:
    return example.targets.count(None) < len(example.targets)


def _wrong(predictor: Predictor, examples: Sequence[Example]) -> Iterator[Example]:
    alphabet = predictor.alphabet
    if alphabet.feed == "rewriting":
        rewriter = Rewriter(predictor)
        pairs = [rewriter.layout.pair(tokens, targets) for tokens, targets, _ in examples]
        marks = zip(examples, pairs, rewriter.rewrite(pairs), strict=True)
        yield from (example for example, pair, found in marks if found.result != pair.result)
        return
    for part, scored, answers in predictor.scored_answers(examples):
        ends = np.cumsum([len(example.tokens) for example in part])
        owners = np.searchsorted(ends, scored.rows, side="right")
        wrong = np.unique(owners[~answers.right(scored.targets)]).tolist()
        if alphabet.feed == "words":  # other pieces may spell the same word
            said = np.split(answers.likeliest(), np.searchsorted(owners, range(1, len(part))))
            sure = [n for n in wrong if TIE not in said[n]]
            words = ((n, _word(said[n].tolist(), alphabet)) for n in sure)
            right = {n for n, word in words if word == _word(part[n].targets, alphabet)}
            wrong = [n for n in wrong if n not in right]
        yield from (part[n] for n in wrong)


def _word(classes: Sequence[int | None], alphabet: Alphabet) -> list[str]:
    return symbols_of(alphabet.classes[n] for n in classes if n is not None)


def _mistake(predictor: Predictor, example: Example) -> Mistake:
    if predictor.alphabet.feed == "rewriting":
        rewriter = Rewriter(predictor)
        layout, pair = rewriter.layout, rewriter.layout.pair(example.tokens, example.targets)
        results = next(rewriter.rewrite([pair])).result, pair.result
        given = f"{layout.word_text(pair)} {';'.join(pair.tags)}".rstrip()
        return Mistake(
            _clipped(given), *(_clipped(layout.result_text(r)) or "nothing" for r in results)
        )
    alphabet, answers = predictor.alphabet, predictor.answers([example.tokens])
    if alphabet.feed == "words":
        spelt = answers.read().argmax(axis=1).tolist(), [n or 0 for n in example.targets]
        words = (_clipped(rewritten(classes, alphabet)) for classes in spelt)
        return Mistake(_clipped(spell(example.tokens, alphabet)), *words)
    steps = np.array([step for step, target in enumerate(example.targets) if target is not None])
    targets = np.array([target for target in example.targets if target is not None])
    at = int(answers[steps].right(targets).argmin())
    wrong = answers[steps[at : at + 1]]
    if alphabet.numeric:
        said = number_text(wrong.read()[0].tolist())
    else:
        said = "a tie" if (number := wrong.likeliest()[0]) == TIE else alphabet.classes[number]
    given = _clipped(spell(example.tokens[: steps[at] + 1], alphabet))
    return Mistake(given, said, alphabet.target_name(int(targets[at])))


def _clipped(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"...{text[-_SHOWN_CHARACTERS:]}"


def _baselines(training: Corpus) -> Iterator[tuple[str, _Judge]]:
    """Of two that do equally well, the first is told."""
    alphabet, scored = training.alphabet, ScoredSteps.of(training.examples)
    targets, places = np.unique(scored.targets, return_inverse=True)
    commonest = int(targets[np.bincount(places, scored.times).argmax()])

    def always(corpus: Corpus) -> Iterator[Example]:
        other, same = corpus.alphabet, {None, commonest}
        if other.answers:  # another corpus numbers its answers in another way
            every = wanted_numbers(np.arange(len(other.answers)), other)
            is_same = (every == wanted_numbers(np.array([commonest]), alphabet)) | np.isnan(every)
            same = {None, *np.flatnonzero(is_same.all(axis=1)).tolist()}
        return (example for example in corpus.examples if not same.issuperset(example.targets))

    def unchanged(corpus: Corpus) -> Iterator[Example]:
        for example in corpus.examples:
            tokens = example.tokens[: len(example.tokens) - alphabet.added_steps]
            word = [symbol for token in tokens if not tag_of(symbol := alphabet.tokens[token])]
            if word != _word(example.targets, alphabet):
                yield example

    def unchanged_pairs(corpus: Corpus) -> Iterator[Example]:
        layout = Layout(alphabet)
        pairs = ((each, layout.pair(each.tokens, each.targets)) for each in corpus.examples)
        return (example for example, pair in pairs if pair.source != pair.result)

    if alphabet.feed == "rewriting":
        yield "the input unchanged", unchanged_pairs
        return
    if alphabet.feed in ("symbols", "words") and not alphabet.numeric:
        yield "the input unchanged", unchanged
    yield f"always {alphabet.target_name(commonest)}", always
