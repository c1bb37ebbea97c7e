"""Which columns of a table hold what: by a flag, or else by name, or else by what is left."""

import re
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdlang.corpus import names
from mdlang.corpus.names import folded
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError, did_you_mean
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import split_known

_TAGS = re.compile(r"[A-Z0-9][A-Z0-9;.,()+/_ -]*")
_NOT_WORDS = names.LABELS | names.COUNTS | names.OTHERS
_SOURCES = {"string", "word", "input", "source", "x"}
_OWN_NAMES = {"", "string", "input", "label", "target", "count"}


class Columns(NamedTuple):
    """A table has labels or targets, and never both."""

    strings: Column
    labels: Column | None
    targets: Column | None
    tags: Column | None
    counts: Column | None

    def notes(self) -> list[str]:
        every = self.strings.table.columns
        used = [f"{role} in {column}" for role, column in self._asdict().items() if column]
        unused = ", ".join([str(column) for column in every if column not in self][:12])
        if not unused and (len(every) < 2 or not self.strings.table.heading):
            return []
        return [f"columns: {', '.join(used)}" + (f"; not used: {unused}" if unused else "")]


def flag(key: str, column: Column) -> str:
    is_unique = column.name and column.table.heading.count(column.name) == 1
    return f"--{key} {shlex.quote(column.name) if is_unique else column.at + 1}"


def choose(chooser: "Chooser", form: Format | None, needs_answers: bool) -> Columns:
    """`form` is what a flag, the task or the network says."""
    options = chooser.options
    strings, labels, targets, counts = map(chooser.asked, ("column", "labels", "targets", "counts"))
    tags = chooser.tags() if form == "inflections" else None
    if not counts and len(chooser.free) > (not strings):
        counts = chooser.named("counts", names.is_count)
    is_paired = form in ("pairs", "inflections", "sequences")
    if options.format != "strings" and not labels and not targets:
        others = [c for c in chooser.words() if folded(c.name) not in names.TARGETS]
        if form not in ("pairs", "inflections"):
            labels = chooser.named("labels", lambda name: folded(name) in names.LABELS)
        if not labels and (strings or others):
            targets = chooser.named("targets", lambda name: folded(name) in names.TARGETS)
        sides = [column for column in others if folded(column.name) in names.SIDES]
        if not is_paired or len(sides) == 2:
            is_named = any(folded(column.name) in names.STRINGS for column in others)
            others = [] if is_named or (options.targets and not is_paired) else sides
        if not (strings or labels or targets) and len(others) == 2:
            others.sort(key=lambda column: folded(column.name) not in _SOURCES)
            strings, targets = (chooser.take([column], "") for column in others)
    strings = strings or chooser.strings()
    if needs_answers and not labels and not targets:
        if form == "labelled":
            labels = chooser.last("labels")
        elif is_paired:
            targets = chooser.last("targets")
        elif not counts and options.counts is None:
            chooser.require_no_counts()
    return Columns(strings, labels, None if labels else targets, tags, counts)


class Chooser:
    """Each column is taken once."""

    def __init__(self, table: Table, options: FileOptions, known: Alphabet | None) -> None:
        self.table, self.options, self.known = table, options, known
        self.free = [c for c in table.columns if c.name or c.is_filled] or table.columns[:1]

    def asked(self, key: str) -> Column | None:
        every, name = self.table.columns, str(getattr(self.options, key))
        if key in self.table.beside:
            return self.take([column for column in every if column.name == key][-1:], key)
        if name.lower() == "none":
            return None
        numbered = {str(c.at + 1): [c] for c in every} | {"first": every[:1], "last": every[-1:]}
        found = (
            [column for column in every if column.name == name]
            or [column for column in every if folded(column.name) == folded(name) != ""]
            or numbered.get(name.lower(), [])
        )
        if not found:
            if self.known and {folded(column.name) for column in every} <= _OWN_NAMES:
                return None  # a plain list may be held out beside a table
            choices = (column.name or str(column.at + 1) for column in every)
            raise InputError(f"there is no column {name!r}", mend=did_you_mean(name, choices))
        if found[0] not in self.free:
            raise InputError(f"the column {name!r} is empty, or is given twice")
        return self.take(found, key)

    def named(self, key: str, fits: Callable[[str], bool]) -> Column | None:
        if self.options.said(key) == "none":
            return None
        found = [column for column in self.free if fits(column.name)]
        return self.take(found, key, {f"--{key} none": ""})

    def words(self) -> list[Column]:
        """Those that could hold strings. Numbers with no name, under a heading, are an index."""
        return [
            column
            for column in self.free
            if folded(column.name) not in _NOT_WORDS
            and (column.name or not self.table.heading or not column.is_numeric)
        ]

    def strings(self) -> Column:
        words, known = self.words(), self.known
        for group in ({"string"}, names.STRINGS, names.SPELLINGS, names.EVENTS):
            if found := [column for column in words if folded(column.name) in group]:
                break
        else:
            found = [c for c in words if folded(c.name) not in names.TARGETS and not c.is_numeric]
        found = found or words or self.free
        if known and len(found) > 1:
            found = [column for column in found if _is_spelt_in(column, known)] or found
        if not (strings := self.take(found, "column", _as_pairs(found, words))):
            raise InputError("no column is left to hold the strings")
        return strings

    def tags(self) -> Column | None:
        named = [column for column in self.free if folded(column.name) in names.TAGS]
        found = named or sorted(self.free, key=lambda c: c.count(_TAGS.fullmatch))[1:][-1:]
        if not found:
            raise InputError("no column holds the tags", mend="give a lemma, its form, and tags")
        return self.take(found, "")

    def last(self, key: str) -> Column:
        if not (column := self.take(self.free, key)):
            raise InputError(f"no column holds the {key}")
        return column

    def require_no_counts(self) -> None:
        """One column of numbers beside the strings, under a name that says nothing."""
        if len(self.free) != 1 or folded(self.free[0].name) in {"", *names.ROLES}:
            return
        if self.free[0].is_numeric:
            readings = {flag(key, self.free[0]): key for key in ("counts", "labels")}
            message = "the numbers beside the strings could be counts, or not"
            raise ambiguous(message, None, readings | {"--counts none": "the strings alone"})

    def take(
        self, found: Sequence[Column], key: str, more: dict[str, str] | None = None
    ) -> Column | None:
        if len(found) > 1:
            readings = {flag(key, column): "" for column in found[:8]} | (more or {})
            what = "strings" if key == "column" else key
            raise ambiguous(f"{len(found)} columns could hold the {what}", None, readings)
        self.free = [column for column in self.free if column not in found]
        return found[0] if found else None


def _as_pairs(found: Sequence[Column], words: Sequence[Column]) -> dict[str, str]:
    if len(found) == len(words) == 2 and found[0].name != found[1].name:
        form = "sequences" if all(column.has_lists for column in found) else "pairs"
        return {f"--format {form}": "the first as input and the second as target"}
    return {}


def _is_spelt_in(column: Column, known: Alphabet) -> bool:
    return column.mostly(lambda text: set(split_known(text, known.token_of)) <= set(known.token_of))
