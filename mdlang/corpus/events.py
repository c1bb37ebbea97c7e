"""An event log, which has a row for each step, as a table with a row for each sequence."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from operator import itemgetter
from unicodedata import normalize

from msgspec import structs

from mdlang import limits
from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cell, Cells, shown, usable
from mdlang.corpus.columns import Chooser, flag
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_DATED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_ORDERS = names.TIMES | {"seq", "order"}


def grouped(
    table: Table, options: FileOptions, known: Alphabet | None
) -> tuple[Table, FileOptions]:
    """Any other table is returned as it is. Events at the same time keep the order of the rows."""
    if options.said("group") == "none" or len(table.columns) < 2:
        return table, options
    chooser = Chooser(table, options, known)
    if not (cases := chooser.asked("group") or _evident_cases(chooser)):
        return table, options
    events, labels, targets, times = map(chooser.asked, ("column", "labels", "targets", "order"))
    labels = labels or chooser.role("labels", names.LABELS)
    targets = targets or chooser.role("targets", names.TARGETS)
    if options.order is None:
        times = chooser.take(_times(chooser), "order", {"--order none": ""})
    chooser.free = [column for column in chooser.free if not column.all(_DATED.match)]
    events = events or chooser.take(chooser.named(names.EVENTS), "column") or chooser.strings()
    # With targets, a column of numbers is a channel. Else its numbers are names of events.
    channels = [column for column in (events, targets) if column and column.all(_NUMBER.fullmatch)]
    traces: dict[str, tuple[int, Cell, list[tuple[Decimal, Cell, Cell]]]] = {}

    def step(cells: Cells, column: Column) -> Cell:
        text = _filled(column, cells)
        return Decimal(text) if targets and column in channels else text

    def read(cells: Cells) -> tuple[str, Cell, tuple[Decimal, Cell, Cell]]:
        case = names.whole(normalize("NFKC", _filled(cases, cells)))
        label = labels.of(cells) if labels else None
        if case in traces and label != traces[case][1]:
            mend = "give each sequence one label, or give --labels none"
            raise InputError(f"{case[:40]!r} had another label before", mend=mend)
        time = _time(_filled(times, cells)) if times else Decimal()
        return case, label, (time, step(cells, events), step(cells, targets) if targets else None)

    for count, ((line, _, _), (case, label, event)) in enumerate(table.map(read, in_order=True)):
        limits.require_within(count, limits.CORPUS_STEPS, "events")
        traces.setdefault(case, (line, label, []))[2].append(event)
    heading = ("id", "string", *(["label"] if labels else ["target"] if targets else []))
    rows = []
    for case, (line, label, trace) in traces.items():
        _, steps, wanted = zip(*sorted(trace, key=itemgetter(0)), strict=True)
        rows.append((line, (case, steps, label if labels else wanted)[: len(heading)], 1))
    note = f"a sequence of {events} for each {cases}, in the order of {times or 'the rows'}"
    whole = Table(table.origin, rows.__iter__, heading, (*table.notes, note), is_typed=True)
    return whole, structs.replace(options, column=None, labels=None, targets=None, counts="none")


def _times(chooser: Chooser) -> list[Column]:
    """Those of dates, and those of figures that are named as times are."""
    named = [c for c in chooser.free if re.search(r"(?i)timestamp|[ _]time$", c.name)]
    named += chooser.named(_ORDERS)
    figures = [column for column in named if column.mostly(re.compile(r"-?\d").match)]
    return [column for column in chooser.free if column in figures or column.all(_DATED.match)]


def _evident_cases(chooser: Chooser) -> Column | None:
    """Names for both cases and events settle it. With one of them, recurring values raise doubt."""
    cases, events, times = chooser.named(names.CASES), chooser.named(names.EVENTS), _times(chooser)
    strings = [c for c in chooser.named(names.STRINGS) if c not in times or not events]
    if len(cases) == 1 and events and not strings and cases[0].repeats:
        return chooser.take(cases, "group")
    free = [column for column in chooser.free if column not in times]
    if times and not strings:
        events = events or [column for column in free if not column.is_numeric][-1:]
    if events and not strings and events[0].repeats:
        others = [events[0], *chooser.named(names.LABELS | names.COUNTS)]
        cases = cases or [column for column in free if column not in others]
    elif not any(column.recurs() for column in strings or chooser.words()):
        return None
    if readings := {flag("group", c): "a sequence for each" for c in cases[:8] if c.repeats}:
        readings["--group none"] = "a string a row"
        raise ambiguous("this could be a log, with a row for each event", None, readings)
    return None


def _filled(column: Column, cells: Cells) -> str:
    if (text := shown(usable(column.of(cells)))) in MISSING:
        raise InputError(f"this row has nothing in the column {column}", mend="fill it in")
    return text


def _time(text: str) -> Decimal:
    if _NUMBER.fullmatch(number := text.replace(",", ".")):
        return Decimal(number)
    if clock := _CLOCK.fullmatch(number):
        hours, minutes, seconds = map(Decimal, clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    try:
        moment = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        mend = "write it as 2024-03-01 14:05, or give --order none if the rows are in order"
        raise InputError(f"the time {text[:40]!r} cannot be put in order", mend=mend) from None
    return Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
