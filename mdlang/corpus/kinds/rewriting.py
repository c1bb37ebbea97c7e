"""An input and its result: a target for each step or for the last, or a word that is rewritten."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mdlang.corpus import names
from mdlang.corpus.cells import Cells, text_of
from mdlang.corpus.cutting import Cut, cut_of
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.corpus.layout import FEW_LABELS
from mdlang.errors import InputError
from mdlang.interface.alignment import UNSCORED, Alignment, are_resized
from mdlang.interface.alphabet import NOTHING, Alphabet, gather
from mdlang.interface.rewriting import UNSEEN, Layout, Pair, alphabet_of, as_typed
from mdlang.interface.symbols import all_characters, characters, listed
from mdlang.interface.words import symbols_of


@dataclass(eq=False)
class Rewriting(Kind[Pair]):
    title = "input and target pairs"
    _pairs: list[Pair] = field(default_factory=list)
    _new_tags: set[str] = field(default_factory=set)

    def fits(self, alphabet: Alphabet) -> bool:
        return not alphabet.numeric and not alphabet.labelled

    @cached_property
    def result_cut(self) -> Cut:
        """Results are cut in their own way. Beside spaced symbols, a label is one symbol."""
        answers, known = self.columns.answers, None
        assert answers
        if self.known and self.known.feed == "rewriting" and not self.options.split:
            if self.known.spaced:
                return Cut("tokens", {})
            said = dict.fromkeys(as_typed(Layout(self.known).said), 0)
            return Cut("characters", {}) if all_characters(said) else Cut(None, said)
        if self.known:
            known = dict.fromkeys([UNSCORED, *symbols_of(self.known.classes)], 0)
        is_spaced = self.cut.split == "tokens" or self.columns.strings.has_lists
        if is_spaced and not known and not self.options.split:
            distinct = len(answers.values) or math.inf
            least = FEW_LABELS if self.options.format is None else 0
            are_words = answers.mostly(lambda text: " " not in text and len(characters(text)) > 1)
            are_many = distinct > max(least, 3 / 4 * answers.values.total())
            if not (are_words and are_many) or names.are_truths(answers.values):
                return Cut("tokens", {})
        return cut_of(answers, self.options, known)

    @property
    def is_spaced(self) -> bool:
        answers = self.columns.answers
        return self.result_cut.split in ("tokens", "dots") or bool(answers and answers.has_lists)

    @cached_property
    def is_free(self) -> bool:
        """Whether each network aligns the pairs in its own way."""
        if self.known:
            return self.known.feed == "rewriting"
        resizes = self.options.resize
        return self.may_be_free and (are_resized(self._pairs) if resizes is None else resizes)

    @cached_property
    def _layout(self) -> Layout:
        plain = [pair.plain() for pair in self._pairs if pair.is_allowed]  # others fail by line
        return Layout(self.known or alphabet_of(plain, self.is_spaced))

    def source(self, cells: Cells) -> Sequence[str]:
        cell = self.columns.strings.of(cells)
        if self.known and self.is_free and not self.options.split and not isinstance(cell, tuple):
            return self._layout.cut(text_of(cell))
        return super().source(cells)

    def item(self, cells: Cells) -> Pair:
        if (answer := self.answer(cells)) is None:
            raise InputError("this input has no target", mend="give an input, a tab and a target")
        result = self.result_cut(str(answer) if type(answer) is int else answer)
        return Pair(tuple(self.source(cells)), tuple(result), self.tags(cells))

    def meet(self, item: Pair) -> None:
        gather(self.read, item.fed)
        gather(self.said, item.result)
        self._pairs.append(item)

    @cached_property
    def alignment(self) -> Alignment:
        if self.known:
            is_words = self.known.feed == "words"
            return Alignment(self.known.lag, is_words and NOTHING in self.known.outputs)
        resizes = self.options.resize
        if resizes is None and {self.cut.split, self.result_cut.split} == {"characters", "tokens"}:
            # Letters and sounds are not one to one, so another length is no slip.
            resizes = any(len(pair.source) != len(pair.result) for pair in self._pairs) or None
        return Alignment.chosen(self._pairs, self.options.lag, resizes)

    def alphabet(self) -> Alphabet:
        return self._layout.alphabet if self.is_free else self.alignment.alphabet(self._pairs)

    def example(self, item: Pair, alphabet: Alphabet) -> Example:
        if self.is_free:
            self._new_tags.update(set(item.tags) - self._layout.tags)
            return Example(*self._layout.steps(self._layout.known(item.plain())))
        return Example(*self.alignment.steps(item, alphabet))

    def summary(self, alphabet: Alphabet) -> str:
        title = "lemmas, forms and tags" if self.columns.tags else self.title
        other = f"{self.result_cut}," if self.result_cut.split not in (self.cut.split, None) else ""
        sides: Iterable[Sequence[str]] = alphabet.tokens, alphabet.classes
        if self.is_free:
            sides = (sorted(side - {UNSEEN}) for side in (self._layout.letters, self._layout.said))
        read, said = map(listed, sides)
        return f"{title}{self.cut}; the symbols are {read}, and the targets{other} {said}"

    def notes(self, alphabet: Alphabet) -> Iterator[str]:
        yield from dict.fromkeys((*self.cut.notes, *self.result_cut.notes))
        if self.is_free:
            yield from self._remarks()
            return
        if self.alignment.resizes and not self.known:
            yield (
                "words change their length, so each symbol and a final # are "
                f"answered by some symbols, or by {NOTHING} for none"
            )
        if alphabet.lag and not self.known and not isinstance(self.options.lag, int):
            yield (
                f"outputs wait for {alphabet.lag} more of the input, which codes "
                "the targets in fewer bits (--lag 0 does not wait)"
            )

    def _remarks(self) -> Iterator[str]:
        distinct = set(self._pairs)
        results = Counter((pair.source, frozenset(pair.tags)) for pair in distinct)
        if varying := sum(count > 1 for count in results.values()):
            yield f"words with more than one result, which is taken for variation: {varying:,}"
        if empty := sum(not set(pair.result) - {NOTHING} for pair in distinct):
            yield f"words whose result is empty: {empty:,}"
        if self.columns.tags and (bare := sum(not pair.tags for pair in distinct)):
            yield f"words with no tags: {bare:,}"
        if self._new_tags:
            yield f"tags that are new, and so ignored: {listed(sorted(self._new_tags))}"
