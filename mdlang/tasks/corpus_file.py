"""Reading a corpus file in bounded memory, and writing lines that read back the same."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path

from mdlang import limits
from mdlang.errors import InputError, Place
from mdlang.network import BOUNDARY
from mdlang.tasks import arithmetic, inputs
from mdlang.tasks.corpus import Alphabet, Corpus, Example, require_visible
from mdlang.tasks.layout import ONE_LABEL, UNSCORED, Layout, bit_rows, counted, work_out
from mdlang.tasks.lines import Batch, batches_of
from mdlang.tasks.settings import CorpusSettings

_MOST_DIGITS = 12
_FORMATS = {
    "strings": "strings",
    "pairs": "input and target pairs",
    "bits": "rows of bits, the last being the target",
    "arithmetic": "arithmetic expressions",
}
_SPLITS = {
    "characters": ", a symbol to a character",
    "tokens": ", with spaces between symbols",
    "known": "",
}


class CorpusFile:
    """`known` is the alphabet of the task or network, if any; without one, the file gives it."""

    def __init__(self, path: Path, settings: CorpusSettings, known: Alphabet | None) -> None:
        self.path = path
        self.settings = settings
        self.known = known

    @cached_property
    def layout(self) -> Layout:
        lines = next(filter(None, map(Batch.places, batches_of(self.path))), None)
        if not lines:
            raise InputError("the corpus is empty", Place(str(self.path)))
        layout = work_out(lines, self.settings, self.known)
        if self.known and not _fits(layout, self.known):
            message = f"the network or task does not read {_FORMATS[layout.format]}"
            raise InputError(message, Place(str(self.path)), "change [corpus] format")
        return layout

    @cached_property
    def alphabet(self) -> Alphabet:
        if self.known:
            return self.known
        if self.layout.format == "arithmetic":
            return arithmetic.alphabet_with("numeric")
        if self.layout.format == "bits":
            line = next(line for batch in batches_of(self.path) for line in batch.lines if line)
            width = max(1, len(bit_rows(self.uncounted(line)[0])) - 1)
            limits.require_within(width, inputs.MOST_CHANNELS, "channels", Place(str(self.path)))
            names = {1: ("x", "y"), 2: ("x", "y", "sum")}.get(width)
            *channels, output = names or (*(f"x{n + 1}" for n in range(width)), "y")
            return Alphabet.of_bits(tuple(channels), output)
        return self._gather_symbols()

    def _gather_symbols(self) -> Alphabet:
        read: set[str] = set()
        predicted: set[str] = set()
        is_pairs = self.layout.format == "pairs"
        for batch in batches_of(self.path):
            spaced = self.layout.split == "tokens"
            pieces = " ".join(batch.lines).split() if spaced else "".join(batch.lines)
            if not is_pairs and (read | {BOUNDARY}).issuperset(pieces):
                continue
            for line in filter(None, batch.distinct()):
                try:
                    body = self.uncounted(line)[0]
                    sides = self._pair(body) if is_pairs else (self._string(body), ())
                    for seen, symbols in zip((read, predicted), sides, strict=True):
                        if not seen.issuperset(symbols):
                            require_visible(symbols)
                            seen.update(symbols)
                            limits.require_within(len(seen), limits.SYMBOLS, "symbols")
                except InputError as error:
                    raise error.at(batch.place(line)) from None
        predicted.discard(UNSCORED)
        alphabet = Alphabet.one_hot(read, predicted) if is_pairs else Alphabet.of_language(read)
        if len(alphabet.outputs) < 2:
            message = "there is nothing to predict: every target is the same symbol"
            raise InputError(message, Place(str(self.path)))
        return alphabet

    def parsed(self) -> Iterator[tuple[Batch, dict[str, Example]]]:
        """Each batch of lines, and the example that each distinct line of it stands for."""
        self.alphabet  # noqa: B018 (its errors are of the whole file, and not of one line)
        keeps_blanks = self.settings.blank_lines == "empty" and self.layout.format == "strings"
        for batch in batches_of(self.path):
            examples = {}
            for line in batch.distinct():
                try:
                    if line or keeps_blanks:
                        body, times = self.uncounted(line)
                        examples[line] = Example(*self._steps(body), times)
                except InputError as error:
                    raise error.at(batch.place(line)) from None
            yield batch, examples

    def batches(self) -> Iterator[Corpus]:
        """The corpus in parts, with equal lines merged inside each."""
        strings, last = 0, None
        for batch, examples in self.parsed():
            repeats = batch.distinct()
            if filled := next(filter(None, reversed(batch.lines)), None):
                last = batch.place(filled)
            kept = tuple(
                Example(tokens, targets, times * repeats[line])
                for line, (tokens, targets, times) in examples.items()
                if tokens and times
            )
            if kept:
                strings += sum(example.times for example in kept)
                yield Corpus(self.alphabet, kept)
        if not strings:
            raise InputError("the corpus has no step to score", Place(str(self.path)))
        if last and "total" in last.text.lower():
            body, times = self.uncounted(last.text)
            if body != last.text and 2 * times == strings:
                raise InputError("this line is the total of the others", last, "remove it")

    def require_holdable(self) -> None:
        """Refuse a file that is too large for memory, far sooner than parsing it would."""
        seen: set[str] = set()
        size = 0
        for batch in batches_of(self.path):
            fresh = set(batch.lines) - seen
            seen |= fresh
            size += sum(map(len, fresh))
            what = "characters in distinct lines to hold in memory"
            limits.require_within(size, limits.HELD_CHARACTERS, what, Place(str(self.path)))

    def describe(self) -> Iterator[str]:
        """How the file was read."""
        lines = blanks = unseen = 0
        unended = None
        for batch in batches_of(self.path):
            lines += len(batch.lines)
            blanks += batch.lines.count("")
            if self.layout.counts != "none":
                numbers = (counted(line, self.layout.counts) for line in batch.distinct())
                unseen += sum(not any(map(int, found.number)) for found in numbers if found)
            if batch.first == 1:
                begun = (line for line in batch.lines if line.startswith(BOUNDARY))
                unended = next((batch.place(s) for s in begun if not s.endswith(BOUNDARY)), None)
        form, split, counts = self.layout
        what = "streams" if form == "strings" and self.settings.stream else _FORMATS[form]
        what += _SPLITS[split] + ("" if counts == "none" else f", with a count {counts}")
        if form in ("strings", "pairs"):
            what += f"; the symbols are {inputs.listed(self.alphabet.tokens)}"
        if form == "pairs":
            what += f", and the targets {inputs.listed(self.alphabet.classes)}"
        yield f"{self.path}: read {lines - blanks:,} lines as {what}"
        if unseen:
            yield f"{self.path}: strings left out, since their count is 0: {unseen:,}"
        if unended and (form, counts) == ("strings", "none") and not self.settings.stream:
            yield f"{unended}: a final # was added; [corpus] stream = true adds none"
        if blanks:
            kept = self.settings.blank_lines == "empty" and form == "strings"
            done = "read as the empty string" if kept else "skipped"
            setting = f'[corpus] blank_lines = "{"empty" if kept else "skip"}"'
            yield f"{self.path}: blank lines {done}: {blanks:,} ({setting})"

    def uncounted(self, line: str) -> tuple[str, int]:
        found = counted(line, self.layout.counts)
        if found is None:
            if self.layout.counts != "none" and re.search(r"\t|[ ,;][-+]?\d[\d.,]*$", line):
                raise InputError("this line's count is not a whole number")
            return line, 1
        limits.require_within(len(found.number), _MOST_DIGITS, "digits in a count")
        thousands = {",": r"[\t ,;]\d+$", " ": r"\t\d+$"}.get(found.separator)
        if thousands and re.search(thousands, found.body):
            message = f"this line's count has {found.separator!r} in it"
            raise InputError(message, mend="write digits only")
        return found.body, int(found.number)

    def _steps(self, body: str) -> tuple[tuple[int, ...], tuple[int | None, ...]]:
        alphabet = self.alphabet
        if self.layout.format == "strings":
            symbols = inputs.look_up(self._string(body), alphabet.token_of)
            whole = (0, *symbols) if self.settings.stream else (0, *symbols, 0)
            return whole[:-1], whole[1:]
        if self.layout.format == "arithmetic":
            return _expression(body)[:2]
        wanted: Sequence[str]
        if self.layout.format == "bits":
            *rows, wanted = bit_rows(body)
            if len(rows) != len(alphabet.inputs):
                columns = " ".join((*alphabet.inputs, *alphabet.outputs))
                raise InputError(f"expected a row of 0s and 1s for each of: {columns}")
            tokens = inputs.read_channels(rows, alphabet)
        else:
            given, wanted = self._pair(body)
            tokens = inputs.look_up(given, alphabet.token_of)
        if len(wanted) not in (1, len(tokens)):
            mend = f"give one target for the last step, or one for each ({UNSCORED} for none)"
            raise InputError(
                f"the input has {len(tokens)} symbols, and the target {len(wanted)}",
                mend=f"{mend}; {ONE_LABEL}" if self.layout.split == "characters" else mend,
            )
        if set(wanted) == {UNSCORED}:
            raise InputError("this line has no target to score")
        scored = iter(inputs.look_up((s for s in wanted if s != UNSCORED), alphabet.class_of))
        padded = [UNSCORED] * (len(tokens) - len(wanted)) + list(wanted)
        return tokens, tuple(None if symbol == UNSCORED else next(scored) for symbol in padded)

    def _string(self, body: str) -> Sequence[str]:
        if "\t" in body and self.settings.split != "tokens":
            mend = 'use spaces between symbols, or set [corpus] counts, format or split = "tokens"'
            raise InputError("this line has a second column", mend=mend)
        return self._symbols(inputs.strip_boundaries(body, bool(self.settings.stream)))

    def _pair(self, body: str) -> tuple[Sequence[str], Sequence[str]]:
        columns = [column.strip() for column in body.split("\t")]
        if len(columns) != 2:
            raise InputError("expected an input, a tab and a target")
        given, wanted = self._symbols(columns[0]), columns[1]
        if self.known:
            return given, inputs.split_known(wanted, {UNSCORED: 0, **self.known.class_of})
        return given, self._symbols(wanted)

    def _symbols(self, text: str) -> Sequence[str]:
        if self.layout.split == "known":
            return inputs.split_known(text, self.alphabet.token_of)
        if self.layout.split == "tokens":
            return text.split()
        if self.settings.split is None and len(text.split()) > 1:
            mend = 'mend it, or in a task file set [corpus] split = "tokens" or "characters"'
            raise InputError("this line has a space, unlike those before it", mend=mend)
        return inputs.characters(text)


def _fits(layout: Layout, alphabet: Alphabet) -> bool:
    if (layout.format == "arithmetic") != (alphabet.reading == "numeric"):
        return False
    return {"strings": alphabet.predicts, "bits": alphabet.channels}.get(layout.format, True)


def _expression(body: str) -> Example:
    text, *rest = re.split(r"[=\t]", body, maxsplit=1)
    if rest and not re.fullmatch(rf"-?[0-9]{{1,{_MOST_DIGITS}}}", rest[0].strip()):
        raise InputError("the value is not a whole number", mend="write (5 - 7) = -2")
    return arithmetic.example_of(arithmetic.read_expression(text), int(rest[0]) if rest else None)


def lines_of(corpus: Corpus) -> Iterator[str]:
    """A corpus as the lines of a file."""
    for example in corpus.examples:
        yield from repeat(_line_of(example, corpus.alphabet), example.times)


def _line_of(example: Example, alphabet: Alphabet) -> str:
    tokens, targets, _ = example
    if alphabet.reading == "numeric":
        return f"{inputs.spell(tokens, alphabet)} = {targets[-1]}"
    if alphabet.predicts and tokens[1:] == targets[:-1] and alphabet.tokens[tokens[0]] == BOUNDARY:
        return inputs.spell((*tokens, targets[-1] or 0), alphabet)
    wanted = (UNSCORED if target is None else alphabet.classes[target] for target in targets)
    if alphabet.channels:
        return f"{inputs.spell(tokens, alphabet)} {inputs.joined(wanted, alphabet.classes)}"
    # Both columns are split in one way when they are read back.
    symbols = (*alphabet.tokens, *alphabet.classes)
    given = (alphabet.tokens[token] for token in tokens)
    return f"{inputs.joined(given, symbols)}\t{inputs.joined(wanted, symbols)}"
