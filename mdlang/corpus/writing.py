"""A corpus as the lines of a file, which read back as the same corpus."""

import json
from collections.abc import Iterable, Iterator
from itertools import repeat

from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alignment import UNSCORED
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.interface.rewriting import Layout
from mdlang.interface.symbols import joined, tag_of
from mdlang.interface.words import symbols_of


def lines_of(corpus: Corpus, heading: bool = True) -> Iterator[str]:
    """A line is repeated, unless some frequency is a decimal."""
    alphabet = corpus.alphabet
    has_decimals = any(example.times % 1 for example in corpus.examples)
    if heading and alphabet.labelled:
        yield "string\tlabel\tcount" if has_decimals else "string\tlabel"
    for example in corpus.examples:
        line = line_of(example, alphabet)
        yield from (
            [f"{line}\t{example.times:.15g}"] if has_decimals else repeat(line, int(example.times))
        )


def line_of(example: Example, alphabet: Alphabet) -> str:
    tokens, targets, _ = example
    if alphabet.feed == "rewriting":
        layout = Layout(alphabet)
        pair = layout.pair(tokens, targets)
        cells = [layout.word_text(pair), layout.result_text(pair.result), ";".join(pair.tags)]
        return "\t".join(cells if layout.tags else cells[:2])
    given = [alphabet.tokens[token] for token in tokens]
    wanted = [None if target is None else alphabet.target_name(target) for target in targets]
    said = [name or UNSCORED for name in wanted]
    if alphabet.feed == "numbers" or alphabet.answers:
        inputs, outputs = _json(given, alphabet.feed == "numbers"), _json(wanted, alphabet.numeric)
        return f'{{"input": [{inputs}], "target": [{outputs}]}}'
    if alphabet.feed == "expression":
        return f"{spell(tokens, alphabet)} = {targets[-1]}"
    if alphabet.feed == "bits":
        return f"{spell(tokens, alphabet)} {''.join(said)}"
    if alphabet.labelled:
        return f"{spell(tokens, alphabet)}\t{said[-1]}"
    if alphabet.predicts and tokens[1:] == targets[:-1] and tokens[0] == 0:
        return spell((*tokens, targets[-1] or 0), alphabet)
    letters, tags = [symbol for symbol in alphabet.tokens if not tag_of(symbol)], []
    among = [*letters, *symbols_of(alphabet.classes)]
    if alphabet.feed == "words":
        given, said = given[: len(given) - alphabet.added_steps], symbols_of(said[alphabet.lag :])
        tags = list(filter(None, map(tag_of, given)))
    line = "\t".join(joined(side, among) for side in (given[len(tags) :], said))
    return f"{line}\t{';'.join(tags)}" if tags else line


def _json(names: Iterable[str | None], are_numbers: bool) -> str:
    def written(name: str | None) -> str:
        if name is None or not are_numbers:
            return json.dumps(name, ensure_ascii=False)
        return f"[{name.replace(',', ', ')}]" if "," in name else name

    return ", ".join(map(written, names))
