"""An event log, which has a row for each step, as a table with a row for each sequence."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from operator import itemgetter
from unicodedata import normalize

from mdlang import limits
from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cell, Cells, shown, tokens_of, usable
from mdlang.corpus.columns import Chooser, Columns, flag, spellings, uses
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_DATED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_ORDERS = names.TIMES | {"seq", "order"}


def grouped(
    table: Table, options: FileOptions, known: Alphabet | None, needs_answers: bool
) -> Columns | None:
    """None for any other table. Events at the same time keep the order of the rows."""
    if options.said("group") == "none" or len(table.columns) < 2:
        return None
    chooser = Chooser(table, options, known)
    if not (cases := chooser.asked("group") or _evident_cases(chooser)):
        return None
    events, labels, targets, times = map(chooser.asked, ("column", "labels", "targets", "order"))
    if not (labels or targets or options.format == "strings"):
        labels = chooser.role("labels", names.LABELS)
        targets = None if labels else chooser.role("targets", names.TARGETS)
    if needs_answers and not (labels or targets):
        raise InputError("no column holds the answers", mend="name it with --labels or --targets")
    if options.order is None:
        times = chooser.take(_times(chooser), "order", {"--order none": ""})
    chooser.free = [column for column in chooser.free if not column.all(_DATED.match)]
    events = events or chooser.take(chooser.named(names.EVENTS), "column") or chooser.strings()
    # With targets, a column of numbers is a channel. Else its numbers are names of events.
    channels = [column for column in (events, targets) if column and column.all(_NUMBER.fullmatch)]
    usual = {column: spellings(column, options, known) for column in (events, targets) if column}
    traces: dict[str, tuple[int, Cell, list[tuple[Decimal, Cell, Cell]]]] = {}

    def step(cells: Cells, column: Column) -> Cell:
        text = _filled(column, cells)
        (name,) = tokens_of((usual[column].get(text, text),))
        return Decimal(name) if targets and column in channels else name

    def read(cells: Cells) -> tuple[str, Cell, tuple[Decimal, Cell, Cell]]:
        case = names.whole(normalize("NFKC", _filled(cases, cells)))
        label = labels.of(cells) if labels else None
        if case in traces and names.alike(shown(label)) != names.alike(shown(traces[case][1])):
            mend = "give each sequence one label, or give --labels none"
            raise InputError(f"{case[:40]!r} had another label before", mend=mend)
        time = _time(_filled(times, cells)) if times else Decimal()
        return case, label, (time, step(cells, events), step(cells, targets) if targets else None)

    for count, ((line, _, _), (case, label, event)) in enumerate(table.map(read, in_order=True)):
        limits.require_within(count, limits.CORPUS_STEPS, "events")
        traces.setdefault(case, (line, label, []))[2].append(event)
    roles = {"cases": cases, "events": events, "labels": labels, "targets": targets}
    heading = tuple(column.name or role for role, column in roles.items() if column)[:3]
    rows = []
    for case, (line, label, trace) in traces.items():
        _, steps, wanted = zip(*sorted(trace, key=itemgetter(0)), strict=True)
        rows.append((line, (case, steps, label if labels else wanted)[: len(heading)], 1))
    order = f"the events of a case are in the order of {times or 'the rows'}"
    notes = (*table.notes, *uses(table, **roles, times=times), order)
    log = Table(table.origin, rows.__iter__, heading, notes, is_typed=True, is_log=True).columns
    return Columns(log[1], labels and log[2], None if labels else targets and log[2], None, None)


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
