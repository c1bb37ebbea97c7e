"""The formats of a corpus file's lines: one file each."""

from collections.abc import Iterator
from itertools import repeat

from mdlang.corpus.data import Corpus
from mdlang.corpus.formats import arithmetic, base, bits, labelled, pairs, sequences, strings, words
from mdlang.corpus.options import Format

# A sequence is written in the first that can say it.
FORMATS: dict[Format, type[base.LineFormat]] = {
    "arithmetic": arithmetic.Expressions,
    "strings": strings.Strings,
    "labelled": labelled.Labelled,
    "bits": bits.Bits,
    "pairs": pairs.Pairs,
}


def lines_of(corpus: Corpus, heading: bool = True) -> Iterator[str]:
    """A corpus as the lines of a file. A line is repeated, unless some frequency is a decimal."""
    alphabet = corpus.alphabet
    if sequences.needs_json(alphabet):
        for example in corpus.examples:
            yield from repeat(sequences.line_of(example, alphabet), int(example.times))
        return
    forms: list[type[base.LineFormat]] = [words.Words, *FORMATS.values()]
    fitting = [form for form in forms if form.fits(alphabet)]
    has_decimals = any(example.times % 1 for example in corpus.examples)
    if heading and alphabet.labelled:
        yield labelled.HEADING + "\tcount" * has_decimals
    for example in corpus.examples:
        line = next(filter(None, (form.line(example, alphabet) for form in fitting)))
        if has_decimals:
            yield f"{line}\t{example.times:.15g}"
        else:
            yield from repeat(line, int(example.times))
