"""Strings, each with a class."""

from collections.abc import Iterator, Sequence
from itertools import islice

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cells, shown, text_of, usable
from mdlang.corpus.data import Example, labelled
from mdlang.corpus.kinds.base import Kind
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, gather
from mdlang.interface.symbols import Unscorable, listed, look_up

_UNSURE = {"?", "none", "na"}  # beside yes and no, these make no third class
_MOST_COMPARED = 1_000_000
Labelled = tuple[Sequence[str], str]


class Labels(Kind[Labelled]):
    title = "labelled strings"

    def fits(self, alphabet: Alphabet) -> bool:
        return alphabet.labelled

    def item(self, cells: Cells) -> Labelled:
        if isinstance(cell := usable(self.answer(cells)), tuple):
            raise InputError("a label is text or a number, not a list")
        if (label := shown(cell)) in MISSING or label.lower() in ("nan", "inf", "-inf"):
            mend = "give it one, or remove the row"
            if label:
                mend += f"; if {label} is a class, give that another name"
            raise InputError("this string has no label", mend=mend)
        return self.source(cells), names.whole(text_of(label))

    def meet(self, item: Labelled) -> None:
        symbols, label = item
        gather(self.read, symbols)
        gather(self.said, [label])

    def alphabet(self) -> Alphabet:
        if len({label.lower() if names.truth(label) else label for label in self.said}) < 2:
            mend = "give strings of two classes or more; --labels none reads the strings alone"
            raise InputError(f"every string has the label {listed(self.said)}", mend=mend)
        if not self.read:
            raise InputError("every string is empty", mend="give --column and that of the strings")
        are_truths = names.are_truths(name for name in self.said if name.lower() not in _UNSURE)
        return Alphabet.of_labels(self.read, ("0", "1") if are_truths else self.said)

    def example(self, item: Labelled, alphabet: Alphabet) -> Example:
        symbols, label = item
        name = names.truth(label) if alphabet.targets == "bit" else label
        if name is None or name not in alphabet.class_of:
            mend = f"the labels are {listed(alphabet.classes)}"
            raise Unscorable(f"{label[:40]!r} is not one of the classes", mend=mend)
        return labelled(look_up(symbols, alphabet.token_of), alphabet.class_of[name])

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
        for _, cells, _ in islice(self.columns.strings.table.distinct(), _MOST_COMPARED):
            label = names.whole(shown(self.answer(cells)))
            name = names.truth(label) if alphabet.targets == "bit" else label
            if first.setdefault(string := hash(self.columns.strings.of(cells)), name) != name:
                noisy.add(string)
        if noisy:
            both = "both labels" if len(alphabet.classes) == 2 else "more than one label"
            yield f"strings with {both}, which are kept as noise: {len(noisy):,}"
