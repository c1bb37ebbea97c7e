"""Working out how a corpus's lines are laid out. Where two readings fit, a setting must choose."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast, get_args

from mdlang.corpus.counts import Counts, counted
from mdlang.corpus.find_counts import Lines, find_counts
from mdlang.corpus.formats.bits import bit_rows
from mdlang.corpus.formats.labelled import are_truths
from mdlang.corpus.formats.pairs import UNSCORED
from mdlang.corpus.options import FileOptions, Format, Split
from mdlang.corpus.sources.base import Source
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS
from mdlang.interface.symbols import HASH, all_characters, characters, strip_boundaries
from mdlang.network import BOUNDARY

_VALUED = re.compile(r"[^=]*=\s*-?[0-9]+")


class Layout(NamedTuple):
    """`split` is `known` where the symbols of a network or task settle it."""

    format: Format
    split: Split | Literal["known"]
    counts: Counts
    plain_hash: bool = False
    comments: bool = False


def is_comment(line: str) -> bool:
    """In a file that has comments: any line with a # before it and a space in it."""
    return line[:1] == BOUNDARY and " " in line


def work_out(lines: Lines, source: Source, options: FileOptions, known: Alphabet | None) -> Layout:
    """The layout that these lines of a source show, as far as the settings leave it open."""
    form = cast(Format, options.format) if options.format in get_args(Format) else None
    comments = False
    if source.parted:
        form = source.format or form or _evident_format(lines, known)
        counts: Counts = "cell" if source.counted else "none"
    else:
        _refuse_other_files(lines, options)
        if comments := _has_comments(lines, options, known):
            lines = {line: place for line, place in lines.items() if not is_comment(line)}
        form = form or _evident_format(lines, known)
        counts = _counts(lines, form, options, known)
    decimals = options.counts is not None
    bodies = {
        found.body if (found := counted(line, counts, decimals)) else line: place
        for line, place in lines.items()
    }
    form = form or _tabbed_format(bodies)
    plain_hash = form == "strings" and _is_hash_plain(bodies, options, known)
    split = source.split or options.split
    if split or known or form not in ("strings", "labelled", "pairs"):
        return Layout(form, split or "known", counts, plain_hash, comments)
    inputs = {body.split("\t")[0].strip(): place for body, place in bodies.items()}
    if form != "labelled" and not plain_hash:
        inputs = {strip_boundaries(text): place for text, place in inputs.items()}
    split = _split(inputs)
    if split == "characters" and source.parted and _are_dotted(inputs):
        split = "dots"
    elif form == "strings" and not source.parted:
        _refuse_hidden_columns(bodies)
    elif form == "pairs" and split == "characters" and not (options.format or source.parted):
        _refuse_other_columns(bodies, bool(options.resize))
    return Layout(form, split, counts, plain_hash, comments)


def _refuse_other_files(lines: Lines, options: FileOptions) -> None:
    for line, place in lines.items():
        if line.lower() in ("[task]", "[corpus]"):
            mend = "give it as the task, with a name that ends in .toml"
            raise InputError("this looks like a task file, and not a corpus", place, mend)
        if line.startswith("```") and not options.split:
            mend = "remove it, or give --split characters"
            raise InputError("this looks like a Markdown fence", place, mend)


def _has_comments(lines: Lines, options: FileOptions, known: Alphabet | None) -> bool:
    """Whether the lines that begin with # hold words that are no symbols of the others."""
    marked = [line for line in lines if line[0] == BOUNDARY]
    others = [line for line in lines if line[0] != BOUNDARY]
    remarks = [line for line in marked if is_comment(line) and line[-1] != BOUNDARY]
    if options.hash == "symbol" or not others or not remarks or not all(map(is_comment, marked)):
        return False
    symbols = {word for line in others for word in line.split()} | set(
        known.tokens if known else ()
    )
    words = [word for line in remarks for word in line.lstrip(BOUNDARY).split()]
    foreign = [word for word in words if word not in symbols and len(characters(word)) > 1]
    return not any("\t" in line for line in remarks) and 2 * len(foreign) >= len(words)


def _counts(
    lines: Lines, form: Format | None, options: FileOptions, known: Alphabet | None
) -> Counts:
    stated = str(options.counts).lower()
    if options.counts is not None and stated in ("none", "first", "last"):
        return cast(Counts, stated)
    if options.counts is not None and known is None:  # a plain list may be held out beside a table
        place = Place(next(iter(lines.values())).file)
        mend = "give --counts first, --counts last or --counts none"
        raise InputError(f"there is no column {options.counts!r}", place, mend)
    return find_counts(lines, known) if form in (None, "strings") else "none"


def _evident_format(lines: Lines, known: Alphabet | None) -> Format | None:
    if known is None:
        if all(map(_VALUED.fullmatch, lines)) and any("(" in line for line in lines):
            return "arithmetic"
        return "bits" if _are_bits(lines) else None
    if known.feed == "expression":
        return "arithmetic"
    if known.feed == "bits" and any(re.fullmatch(r"[01_\s,;]+", line) for line in lines):
        return "bits"
    return "labelled" if known.labelled else "strings" if known.predicts else "pairs"


def _tabbed_format(lines: Lines) -> Format:
    """Labels such as yes and no, or one on the empty string, cannot be a target for each step."""
    if not any("\t" in line for line in lines):
        return "strings"
    inputs, _, targets = zip(*(line.partition("\t") for line in lines), strict=True)
    are_words = not all_characters(targets) and not any(" " in text.strip() for text in inputs)
    is_labelled = "" in inputs or (are_words and are_truths(map(str.strip, targets)))
    return "labelled" if is_labelled else "pairs"


def _are_bits(lines: Lines) -> bool:
    """Mostly rows of bits of one length, so that a stray line is reported and not made a token."""
    widths = [
        len(rows[0])
        for rows in map(bit_rows, lines)
        if 2 <= len(rows) <= MOST_CHANNELS + 1
        and len(set(map(len, rows))) == 1
        and not "".join(rows).strip("01")
    ]
    return 2 * len(widths) >= len(lines) and max(widths, default=0) > 1


def _is_hash_plain(lines: Lines, options: FileOptions, known: Alphabet | None) -> bool:
    if options.hash:
        return options.hash == "symbol"
    if known:
        are_bounded = all(len(line) > 1 and line[0] == line[-1] == BOUNDARY for line in lines)
        return HASH in known.token_of and not are_bounded
    inside = any(BOUNDARY in line.split()[1:-1] or _is_inside(line) for line in lines)
    at_one_end = [place for line, place in lines.items() if _is_at_one_end(line)]
    if inside and at_one_end and not options.stream and any(s[:1] != BOUNDARY for s in lines):
        mend = "give --hash symbol, or --hash boundary"
        raise InputError("# could be an ordinary symbol, or a string's end", at_one_end[0], mend)
    return False


def _is_inside(line: str) -> bool:
    return " " not in line and BOUNDARY in line[1:-1]


def _is_at_one_end(line: str) -> bool:
    symbols: Sequence[str] = line.split() if " " in line else line
    return line == BOUNDARY or (
        bool(line) and (symbols[0] == BOUNDARY) != (symbols[-1] == BOUNDARY)
    )


def _split(texts: Lines) -> Split:
    spaced = [text for text in texts if len(text.split()) > 1]
    if not spaced:
        return "characters"
    words = {word for text in spaced for word in text.split()}
    solid = [t for t in texts if t not in words and len(t.split()) == 1 and len(characters(t)) > 1]
    if solid and (all_characters(words) or 4 * len(solid) > len(spaced)):
        rare = min(solid, spaced, key=len)[0]
        message = "some lines have spaces between symbols, and some do not"
        raise InputError(
            message, texts[rare], "mend it, or give --split tokens or --split characters"
        )
    return "tokens"


def _are_dotted(texts: Lines) -> bool:
    """Whether dots part the sounds. Between longer pieces they may mark syllables."""
    dotted = [text for text in texts if "." in text.strip(".")]
    if 2 * len(dotted) <= len(texts):
        return False
    pieces = [piece for text in texts for piece in text.split(".")]
    if 2 * sum(len(characters(piece)) == 1 for piece in pieces) <= len(pieces):
        mend = "give --split dots, --split characters, or --split ipa to drop them"
        raise InputError("the dots could part the symbols, or be symbols", texts[dotted[0]], mend)
    return True


def _refuse_hidden_columns(lines: Lines) -> None:
    for mark in ",;":
        amounts = {line.replace(f" {mark} ", " ").count(mark) for line in lines}
        if len(lines) > 1 and len(amounts) == 1 and amounts != {0}:
            mend = "give --format csv for columns, or else --split characters or --split tokens"
            message = f"{mark!r} is in every line, and could be a symbol or part columns"
            raise InputError(message, next(iter(lines.values())), mend)


def _refuse_other_columns(lines: Lines, resizes: bool) -> None:
    """Beside `cat N`, the target of `big ADJ` is hardly one for each letter."""
    columns = ((line.partition("\t"), place) for line, place in lines.items())
    pairs = [(given.strip(), wanted.strip(), place) for (given, _, wanted), place in columns]
    labelled = any(len(characters(a)) > 1 == len(characters(b)) for a, b, _ in pairs)
    are_words = resizes or 2 * len({wanted for _, wanted, _ in pairs}) > max(len(pairs), 20)
    for _, wanted, place in pairs:
        if "\t" in wanted:
            raise InputError("there are several columns", place, "give --column and its number")
        if " " in wanted:
            mend = "give --column 2 for the sounds, or --column 1 for the spellings"
            raise InputError("these could be spellings and their sounds", place, mend)
        if labelled and not are_words and len(characters(wanted)) > 1 and UNSCORED not in wanted:
            mend = "give --format labelled for labels, or --format pairs"
            raise InputError("this could be one label, or a target for each step", place, mend)
