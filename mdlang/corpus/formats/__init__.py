"""The formats of a corpus file's lines: one file each."""

from collections.abc import Iterator
from itertools import repeat

from mdlang.corpus.data import Corpus
from mdlang.corpus.formats import arithmetic, base, bits, pairs, strings
from mdlang.corpus.options import Format

# A sequence is written in the first that can say it.
FORMATS: dict[Format, type[base.LineFormat]] = {
    "arithmetic": arithmetic.Expressions,
    "strings": strings.Strings,
    "bits": bits.Bits,
    "pairs": pairs.Pairs,
}


def lines_of(corpus: Corpus) -> Iterator[str]:
    """A corpus as the lines of a file."""
    fitting = [form for form in FORMATS.values() if form.fits(corpus.alphabet)]
    for example in corpus.examples:
        lines = (form.line(example, corpus.alphabet) for form in fitting)
        yield from repeat(next(filter(None, lines)), example.times)
