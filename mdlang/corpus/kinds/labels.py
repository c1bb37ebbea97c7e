"""Strings, each with a class."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cells, shown, text_of, usable
from mdlang.corpus.data import Example, labelled
from mdlang.corpus.kinds.base import Kind, gather
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import Unscorable, listed, look_up

_UNSURE = {"?", "none", "na"}  # beside yes and no, these make no third class
_MOST_COMPARED = 1_000_000


class Labelled(NamedTuple):
    symbols: Sequence[str]
    label: str


class Labels(Kind[Labelled]):
    title = "labelled strings"

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.labelled

    @cached_property
    def _labels(self) -> set[str]:
        return set()

    def _label(self, cells: Cells) -> str:
        if isinstance(cell := usable(self.answer(cells)), tuple):
            raise InputError("a label is text or a number, not a list")
        if (label := shown(cell)) in MISSING or label.lower() in ("nan", "inf", "-inf"):
            mend = "give it one, or remove the row"
            if label:
                mend += f"; if {label} is a class, give that another name"
            raise InputError("this string has no label", mend=mend)
        return names.whole(text_of(label))

    def item(self, cells: Cells) -> Labelled:
        return Labelled(self.source(cells), self._label(cells))

    def meet(self, item: Labelled) -> None:
        gather(self.read, item.symbols)
        gather(self._labels, [item.label])

    def alphabet(self) -> Alphabet:
        if len({label.lower() for label in self._labels}) < 2:
            mend = "give strings of two classes or more; --labels none reads the strings alone"
            raise InputError(f"every string has the label {listed(self._labels)}", mend=mend)
        if not self.read:
            raise InputError("every string is empty", mend="give --column and that of the strings")
        are_truths = names.are_truths(name for name in self._labels if name.lower() not in _UNSURE)
        spelt: dict[str, str] = {}
        for label in () if are_truths else sorted(self._labels):
            # Short ones, such as Bb and bb, may be meant to differ.
            if (other := spelt.setdefault(names.alike(label), label)) != label and len(label) > 2:
                message = f"the labels {other!r} and {label!r} could be one class, or two"
                raise InputError(message, mend="spell them alike, or give one another name")
        return Alphabet.of_labels(self.read, ("0", "1") if are_truths else self._labels)

    def example(self, item: Labelled, alphabet: Alphabet) -> Example:
        name = names.truth(item.label) if alphabet.targets == "bit" else item.label
        if name is None or name not in alphabet.class_of:
            mend = f"the labels are {listed(alphabet.classes)}"
            raise Unscorable(f"{item.label[:40]!r} is not one of the classes", mend=mend)
        return labelled(look_up(item.symbols, alphabet.token_of), alphabet.class_of[name])

    def summary(self, alphabet: Alphabet) -> str:
        accepts = ", of which 1 accepts" if alphabet.targets == "bit" else ""
        return (
            f"{self.title}{self.cut}; the symbols are {listed(alphabet.tokens)}, "
            f"and the labels {listed(alphabet.classes)}{accepts}"
        )

    def notes(self, alphabet: Alphabet) -> Iterator[str]:
        yield from self.cut.notes
        first: dict[int, str | None] = {}
        noisy = set()
        for _, (_, cells, _) in zip(
            range(_MOST_COMPARED), self.layout.table.distinct(), strict=False
        ):
            string, label = hash(self.strings.of(cells)), names.whole(shown(self.answer(cells)))
            name = names.truth(label) if alphabet.targets == "bit" else label
            if first.setdefault(string, name) != name:
                noisy.add(string)
        if noisy:
            both = "both labels" if len(alphabet.classes) == 2 else "more than one label"
            yield f"strings with {both}, which are kept as noise: {len(noisy):,}"
