"""Reading a corpus file in bounded memory."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.corpus.formats import FORMATS
from mdlang.corpus.formats.base import LineFormat
from mdlang.corpus.layout import Layout, counted, work_out
from mdlang.corpus.lines import Batch, batches_of
from mdlang.corpus.options import FileOptions
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet, require_visible
from mdlang.interface.symbols import listed
from mdlang.network import BOUNDARY

_SPLITS = {
    "characters": ", a symbol to a character",
    "tokens": ", with spaces between symbols",
    "known": "",
}


class CorpusFile:
    """`known` is the alphabet of the task or network, if any; without one, the file gives it."""

    def __init__(self, path: Path, settings: FileOptions, known: Alphabet | None) -> None:
        self.path = path
        self.settings = settings
        self.known = known
        self._zero_counts: int | None = None  # known once the whole file was parsed

    @cached_property
    def layout(self) -> Layout:
        lines = next(filter(None, map(Batch.places, batches_of(self.path))), None)
        if not lines:
            raise InputError("the corpus is empty", Place(str(self.path)))
        layout = work_out(lines, self.settings, self.known)
        if self.known and not FORMATS[layout.format].fits(self.known):
            message = f"the network or task does not read {FORMATS[layout.format].title}"
            raise InputError(message, Place(str(self.path)), "change [corpus] format")
        return layout

    @cached_property
    def _format(self) -> LineFormat:
        return FORMATS[self.layout.format](self.settings, self.layout.split, self.known)

    @cached_property
    def alphabet(self) -> Alphabet:
        if self.known:
            return self.known
        form, first = self._format, ""
        read: set[str] = set()
        predicted: set[str] = set()
        for batch in batches_of(self.path):
            spaced = self.layout.split == "tokens"
            pieces = " ".join(batch.lines).split() if spaced else "".join(batch.lines)
            if self.layout.format == "strings" and (read | {BOUNDARY}).issuperset(pieces):
                continue
            for line in filter(None, batch.distinct()):
                try:
                    body = self.uncounted(line)[0]
                    first = first or body
                    for seen, symbols in zip((read, predicted), form.sides(body), strict=True):
                        if not seen.issuperset(symbols):
                            require_visible(symbols)
                            seen.update(symbols)
                            limits.require_within(len(seen), limits.SYMBOLS, "symbols")
                except InputError as error:
                    raise error.at(batch.place(line)) from None
        try:
            alphabet = form.alphabet(first, read, predicted)
            if len(alphabet.classes) < 2 and not alphabet.numeric:
                raise InputError("there is nothing to predict: every target is the same symbol")
        except InputError as error:
            raise error.at(Place(str(self.path))) from None
        return alphabet

    def parsed(self) -> Iterator[tuple[Batch, dict[str, Example]]]:
        """Each batch of lines, and the example that each distinct line of it stands for."""
        alphabet, zero_counts = self.alphabet, 0
        keeps_blanks = self.settings.blank_lines == "empty" and self.layout.format == "strings"
        for batch in batches_of(self.path):
            examples = {}
            for line in batch.distinct():
                try:
                    if line or keeps_blanks:
                        body, times = self.uncounted(line)
                        examples[line] = Example(*self._format.example(body, alphabet)[:2], times)
                        zero_counts += not times
                except InputError as error:
                    raise error.at(batch.place(line)) from None
            yield batch, examples
        self._zero_counts = zero_counts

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
        lines = blanks = 0
        unended = None
        for batch in batches_of(self.path):
            lines += len(batch.lines)
            blanks += batch.lines.count("")
            if batch.first == 1:
                begun = (line for line in batch.lines if line.startswith(BOUNDARY))
                unended = next((batch.place(s) for s in begun if not s.endswith(BOUNDARY)), None)
        form, split, counts = self.layout
        what = "streams" if form == "strings" and self.settings.stream else self._format.title
        what += _SPLITS[split] + ("" if counts == "none" else f", with a count {counts}")
        if form in ("strings", "pairs"):
            what += f"; the symbols are {listed(self.alphabet.tokens)}"
        if form == "pairs":
            what += f", and the targets {listed(self.alphabet.classes)}"
        yield f"{self.path}: read {lines - blanks:,} lines as {what}"
        if counts != "none" and self._zero_counts is None:
            deque(self.parsed(), maxlen=0)
        if self._zero_counts:
            yield f"{self.path}: strings left out, since their count is 0: {self._zero_counts:,}"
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
        limits.require_within(len(found.number), limits.DIGITS, "digits in a count")
        thousands = {",": r"[\t ,;]\d+$", " ": r"\t\d+$"}.get(found.separator)
        if thousands and re.search(thousands, found.body):
            message = f"this line's count has {found.separator!r} in it"
            raise InputError(message, mend="write digits only")
        return found.body, int(found.number)
