"""A string, a tab, and its label."""

import re
from collections.abc import Iterable

from mdlang.corpus.data import Example, labelled
from mdlang.corpus.formats.base import LineFormat, Sides
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.interface.symbols import listed, look_up

HEADING = "string\tlabel"
_YES = "1 +1 + true t yes y accept accepted positive pos grammatical good"
_NO = "0 -1 - \N{MINUS SIGN} * false f no n reject rejected negative neg ungrammatical bad"
TRUTH = dict.fromkeys(_YES.split(), "1") | dict.fromkeys(_NO.split(), "0")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "?"}


def are_truths(labels: Iterable[str]) -> bool:
    """Whether these say yes and no, in any spelling. -1, 0 and 1 are three classes."""
    words = {label.lower() for label in labels}
    return set(map(TRUTH.get, words)) == {"0", "1"} and not words >= {"0", "-1"}


class Labelled(LineFormat):
    title = "labelled strings"

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.labelled

    def sides(self, line: str) -> Sides:
        string, _, label = (part.strip() for part in line.partition("\t"))
        if not label or "\t" in label or label.lower() in ("nan", "inf", "-inf"):
            raise InputError("this string has no label", mend="give each string one label")
        return self.symbols(string), [re.sub(r"(?<=\d)\.0+$", "", label)]

    def alphabet(self, first_line: str, read: set[str], predicted: set[str]) -> Alphabet:
        if len({label.lower() for label in predicted}) < 2:
            mend = "give strings of two classes or more; --labels none reads the strings alone"
            raise InputError(f"every string has the label {listed(predicted)}", mend=mend)
        if not read:
            raise InputError("every string is empty", mend="give --column and that of the strings")
        given = {label for label in predicted if label.lower() not in _MISSING}
        return Alphabet.of_labels(read, ("0", "1") if are_truths(given) else predicted)

    def example(self, line: str, alphabet: Alphabet) -> Example:
        symbols, (label,) = self.sides(line)
        name = TRUTH.get(label.lower()) if alphabet.targets == "bit" else label
        if name not in alphabet.class_of:
            mend = f"the labels are {listed(alphabet.classes)}"
            raise InputError(f"{label[:40]!r} is not one of the classes", mend=mend)
        return labelled(look_up(symbols, alphabet.token_of), alphabet.class_of[name])

    @staticmethod
    def line(example: Example, alphabet: Alphabet) -> str:
        return f"{spell(example.tokens, alphabet)}\t{alphabet.classes[example.targets[-1] or 0]}"
