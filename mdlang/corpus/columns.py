"""Which columns of a table hold what: by a flag, or else by name, or else by what is left."""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from mdlang.corpus import names
from mdlang.corpus.cells import Cells, shown
from mdlang.corpus.names import folded
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError, did_you_mean
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import split_known

_TAGS = re.compile(r"[A-Z0-9][A-Z0-9;.,()+/_ -]*")
_NOT_WORDS = names.LABELS | names.TARGETS | names.COUNTS | names.OTHERS
_SOURCES = {"string", "word", "input", "source", "x"}
_RARER = 10
_OWN_NAMES = {"", "string", "input", "label", "target", "count"}


class Columns(NamedTuple):
    """A table has labels or targets, and never both."""

    strings: Column
    labels: Column | None
    targets: Column | None
    tags: Column | None
    counts: Column | None

    @property
    def answers(self) -> Column | None:
        return self.labels or self.targets

    def of(self, table: Table) -> "Columns":
        return Columns._make(column and table.columns[column.at] for column in self)

    def changed(self, column: Column, change: Callable[[str], list[str]], note: str) -> "Columns":
        """With a row for each text that `change` makes of a cell. If it makes none, that stays."""

        def rows(cells: Cells) -> list[Cells]:
            before, after = cells[: column.at], cells[column.at + 1 :]
            return [(*before, new, *after) for new in change(shown(column.of(cells)))] or [cells]

        return self.of(column.table.each(rows, note))

    def notes(self) -> list[str]:
        return [] if self.strings.table.is_log else uses(self.strings.table, **self._asdict())


def uses(table: Table, **roles: Column | None) -> list[str]:
    """A note on which column holds what, unless that goes without saying."""
    used = [f"{role} in {column}" for role, column in roles.items() if column]
    unused = ", ".join([str(c) for c in table.columns if c not in roles.values()][:12])
    if not unused and (len(table.columns) < 2 or not table.heading):
        return []
    return [f"columns: {', '.join(used)}" + (f"; not used: {unused}" if unused else "")]


def flag(key: str, column: Column) -> str:
    is_unique = column.name and column.table.heading.count(column.name) == 1
    return f"--{key} {shlex.quote(column.name) if is_unique else column.at + 1}"


def are_forms(words: Column, others: Column) -> bool:
    """Whether most rows have a word and another form of it."""
    table = words.table
    akin = table.count(lambda row: names.are_akin(shown(words.of(row)), shown(others.of(row))))
    return 2 * akin > table.count(bool)


def spellings(column: Column, options: FileOptions, known: Alphabet | None) -> dict[str, str]:
    """What each event or label stands for, where `close` and `CLOSE` are to be one."""
    rows, own = column.values, (*known.tokens, *known.classes) if known else ()
    usual = {names.alike(name): name for name in own}
    for name in sorted(rows, key=lambda name: (-rows[name], name.swapcase())):
        other = usual.setdefault(names.alike(name), name)
        # Those of one letter, as a and A or Bb and bb, are meant to differ, unless one is rare.
        is_slip = len(set(names.alike(name))) > 1 or _RARER * rows[name] <= rows[other]
        if other != name and is_slip and not (options.name_case or known):
            readings = {"--name-case ignore": "one", "--name-case keep": "two"}
            message = f"{other[:40]!r} and {name[:40]!r} could be one name, or two"
            raise ambiguous(message, column.find(name.__eq__), readings)
    merged = rows.keys() - {*own, *usual.values()} if options.name_case == "ignore" else ()
    return {name: usual[names.alike(name)] for name in merged}


def likeness_to_labels(column: Column) -> tuple[bool, bool, int]:
    return names.are_truths(column.values), bool(column.values), -len(column.values)


class Chooser:
    """Each column is taken once."""

    def __init__(self, table: Table, options: FileOptions, known: Alphabet | None) -> None:
        self.table, self.options, self.known = table, options, known
        self.free = [c for c in table.columns if c.name or c.is_filled] or table.columns[:1]

    def choose(self, form: Format | None, needs_answers: bool) -> Columns:
        """`form` is what a flag, the task or the network says."""
        options, is_paired = self.options, form in ("pairs", "inflections", "sequences")
        strings, labels, targets = map(self.asked, ("column", "labels", "targets"))
        counts = self.asked("counts")
        tags = self._tags() if form == "inflections" else None
        if not counts and options.counts is None and len(self.free) > (not strings):
            found = [column for column in self.free if names.is_count(column.name)]
            counts = self.take(found, "counts", {"--counts none": ""})
        if options.format != "strings" and not labels and not targets:
            labels = None if form in ("pairs", "inflections") else self.role("labels", names.LABELS)
            if not labels and (strings or self.words()):
                targets = self.role("targets", names.TARGETS)
        if not (strings or labels or targets) and needs_answers and form == "labelled":
            if len(self.words()) == len(self.free) == 2 and not self.named(names.ROLES):
                labels = self.take([max(self.free[::-1], key=likeness_to_labels)], "")
        elif not (strings or labels or targets) and options.format != "strings":
            strings, targets = self._sides(is_paired)
        strings = strings or self.strings()
        if needs_answers and not labels and not targets:
            if form == "labelled" or is_paired:
                key = "labels" if form == "labelled" else "targets"
                if not (last := self.take(self.free, key)):
                    raise InputError(f"no column holds the {key}")
                labels, targets = (None, last) if is_paired else (last, None)
            elif not counts and options.counts is None and options.targets is None:
                self._require_no_answers(strings)
        return Columns(strings, labels, None if labels else targets, tags, counts)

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

    def named(self, group: Collection[str]) -> list[Column]:
        return [column for column in self.free if folded(column.name) in group]

    def role(self, key: str, group: Collection[str]) -> Column | None:
        found = [] if self.options.said(key) == "none" else self.named(group)
        return self.take(found, key, {f"--{key} none": ""})

    def words(self) -> list[Column]:
        """Those that could hold strings. Numbers with no name, under a heading, are an index."""
        others = (column for column in self.free if folded(column.name) not in _NOT_WORDS)
        return [c for c in others if c.name or not self.table.heading or not c.is_numeric]

    def _sides(self, is_paired: bool) -> tuple[Column | None, Column | None]:
        """Two columns that a flag, their names or their words show to be words and results."""
        words, sides = self.words(), self.named(names.SIDES)
        if not is_paired and (self.named(names.STRINGS) or self.options.targets):
            return None, None
        if len(sides) == 2 or len(words) != 2 or not (is_paired or are_forms(*words)):
            words = sides
        if len(words) != 2 or (not is_paired and self.named(names.SPELLINGS)):
            return None, None
        words.sort(key=lambda column: folded(column.name) not in _SOURCES)
        return self.take(words[:1], ""), self.take(words[1:], "")

    def strings(self) -> Column:
        words, known = self.words(), self.known
        groups = ({"string"}, names.STRINGS, names.SPELLINGS, names.EVENTS)
        named = next(filter(None, map(self.named, groups)), [])
        texts = [column for column in named or words if not column.is_numeric]
        are_digits = all(column.is_numeric for column in self.free)
        found = texts or named or (are_digits and words) or self.named(names.TARGETS) or self.free
        if known and len(found) > 1:
            found = [column for column in found if _is_spelt_in(column, known)] or found
        both = {}
        if len(found) == len(words) == 2 and found[0].name != found[1].name:
            form = "sequences" if all(column.has_lists for column in found) else "pairs"
            form = "labelled" if found[1].recurs() and not found[0].recurs() else form
            both[f"--format {form}"] = "the first as input and the second as its answer"
        if not (strings := self.take(found, "column", both)):
            raise InputError("no column is left to hold the strings")
        return strings

    def _tags(self) -> Column | None:
        likeliest = sorted(self.free, key=lambda column: column.count(_TAGS.fullmatch))[1:][-1:]
        if not (found := self.named(names.TAGS) or likeliest):
            raise InputError("no column holds the tags", mend="give a lemma, its form, and tags")
        return self.take(found, "")

    def _require_no_answers(self, strings: Column) -> None:
        """Numbers beside the strings, under a name that says nothing, may be meant to be used."""
        if len(self.free) != 1 or folded(self.free[0].name) in {"", *names.ROLES} - {"token"}:
            return
        (other,) = self.free
        listed = strings.has_lists and other.has_lists and other.letters & set("0123456789")
        if keys := ("targets",) if listed else ("counts", "labels") if other.is_numeric else ():
            readings = {flag(key, other): key for key in keys}
            message = f"the numbers beside the strings could be {keys[0]}, or not"
            raise ambiguous(message, None, readings | {f"--{keys[0]} none": "the strings alone"})

    def take(
        self, found: Sequence[Column], key: str, more: dict[str, str] | None = None
    ) -> Column | None:
        if len(found) > 1:
            readings = {flag(key, column): "" for column in found[:8]} | (more or {})
            what = "strings" if key == "column" else key
            raise ambiguous(f"{len(found)} columns could hold the {what}", None, readings)
        self.free = [column for column in self.free if column not in found]
        return found[0] if found else None


def _is_spelt_in(column: Column, known: Alphabet) -> bool:
    return column.mostly(lambda text: set(split_known(text, known.token_of)) <= set(known.token_of))
