"""Telling the user how a corpus was read, and what else might have been meant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdlang.corpus.formats.base import LineFormat
from mdlang.corpus.formats.labelled import TRUTH
from mdlang.corpus.layout import Layout, is_comment
from mdlang.corpus.lines import Batch
from mdlang.corpus.options import FileOptions
from mdlang.corpus.sources.base import Source
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import HASH, IPA_MARKS, listed
from mdlang.network import BOUNDARY

_SPLITS = {
    "characters": ", a symbol to a character",
    "tokens": ", with spaces between symbols",
    "ipa": ", cut into sounds of the IPA without marks of stress and syllables",
    "dots": ", with dots between symbols",
    "known": "",
}
_COUNTS = {
    "none": "",
    "cell": ", with counts",
    "first": ", with a count first",
    "last": ", with a count last",
}
_LABELS_COMPARED = 1_000_000


class Reading(NamedTuple):
    layout: Layout
    options: FileOptions
    keeps_blanks: bool
    alphabet: Alphabet


def notes_on(
    source: Source,
    reading: Reading,
    form: LineFormat,
    uncounted: Callable[[str], tuple[str, float]],
) -> Iterator[str]:
    layout, name = reading.layout, source.origin.name
    seen: Counter[str] = Counter()
    labels: dict[int, set[str]] = {}
    hints: list[str] = []
    for batch in source.batches():
        if not seen:
            hints += _hints(batch, reading)
        seen["lines"] += len(batch.lines)
        seen["blanks"] += batch.lines.count("")
        if not layout.comments and layout.counts == "none" and layout.format != "labelled":
            continue
        for line, repeats in batch.distinct().items():
            if layout.comments and is_comment(line):
                seen["comments"] += repeats
            elif line:
                try:
                    body, times = uncounted(line)
                    seen["zeros"] += repeats * (not times)
                    if layout.format == "labelled" and len(labels) < _LABELS_COMPARED:
                        symbols, (label,) = form.sides(body)
                        label = TRUTH.get(label.lower(), label)
                        labels.setdefault(hash(tuple(symbols)), set()).add(label)
                except InputError as error:
                    raise error.at(batch.place(line)) from None
    count = seen["lines"] - seen["comments"] - (0 if source.parted else seen["blanks"])
    unit = "items" if source.origin.itemised else "lines"
    yield f"{name}: read {count:,} {unit} as {_summary(reading, form.title)}"
    yield from (f"{name}: {note}" for note in source.notes)
    if seen["zeros"]:
        yield f"{name}: strings left out, since their count is 0: {seen['zeros']:,}"
    if noisy := sum(len(given) > 1 for given in labels.values()):
        both = "both labels" if len(reading.alphabet.classes) == 2 else "more than one label"
        yield f"{name}: strings with {both}, which are kept as noise: {noisy:,}"
    if seen["comments"]:
        yield f"{name}: comments skipped: {seen['comments']:,} (--hash symbol reads them)"
    yield from hints
    if seen["blanks"] and source.parted:
        yield f"{name}: empty strings: {seen['blanks']:,}"
    elif seen["blanks"]:
        kept = reading.keeps_blanks
        done, setting = ("read as the empty string", "empty") if kept else ("skipped", "skip")
        yield f"{name}: blank lines {done}: {seen['blanks']:,} (--blank-lines {setting})"


def _summary(reading: Reading, title: str) -> str:
    layout, alphabet = reading.layout, reading.alphabet
    what = "streams" if layout.format == "strings" and reading.options.stream else title
    what += _SPLITS[layout.split] + _COUNTS[layout.counts]
    if layout.format in ("strings", "labelled", "pairs"):
        what += f"; the symbols are {listed(alphabet.tokens)}"
    if layout.format == "pairs":
        what += f", and the targets {listed(alphabet.classes)}"
    if layout.format == "labelled":
        what += f", and the labels {listed(alphabet.classes)}"
        what += ", of which 1 accepts" * (alphabet.targets == "bit")
    return what + f", with {HASH} for the # in a string" * layout.plain_hash


def _hints(batch: Batch, reading: Reading) -> Iterator[str]:
    layout, options = reading.layout, reading.options
    lines = [line for line in batch.distinct() if not (layout.comments and is_comment(line))]

    def hint(pattern: str, text: str) -> Iterator[str]:
        if line := next(filter(re.compile(pattern).search, lines), None):
            yield f"{batch.place(line)}: {text}"

    if layout.split == "characters" and not options.split:
        yield from hint(IPA_MARKS, "this looks like IPA, which --split ipa cuts into whole sounds")
        if 2 * sum("." in line.partition("\t")[0].strip(". 0123456789") for line in lines) > len(
            lines
        ):
            yield from hint(r".\..", "a dot is a symbol here; --split dots cuts at each")
    is_bare = (layout.format, layout.counts) == ("strings", "none")
    if is_bare and not (options.stream or options.hash or layout.plain_hash):
        yield from hint("^#.*[^#]$", "a final # was added; --stream adds none")
        inner = f"^[^{BOUNDARY}].*(?<= )# |^[^# ]++#[^ ]+$"
        yield from hint(inner, "an inner # is the boundary; --hash symbol makes it a plain symbol")
