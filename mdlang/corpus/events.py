"""An event log, which has a row for each step, as a table with a row for each sequence."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from operator import itemgetter
from unicodedata import normalize

from msgspec import structs

from mdlang import limits
from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cell, shown, usable
from mdlang.corpus.columns import Chooser, flag
from mdlang.corpus.names import folded
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")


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
    labels = labels or chooser.named("labels", lambda name: folded(name) in names.LABELS)
    targets = targets or chooser.named("targets", lambda name: folded(name) in names.TARGETS)
    times = times or chooser.named("order", names.is_time)
    events = events or chooser.take(_named(chooser, names.EVENTS), "column") or chooser.strings()
    traces: dict[str, tuple[int, Cell, list[tuple[Decimal, str, str]]]] = {}
    for count, (line, cells, _) in enumerate(table.read()):
        try:
            limits.require_within(count, limits.CORPUS_STEPS, "events")
            case, event = (_required(column, column.of(cells)) for column in (cases, events))
            label = labels.of(cells) if labels else None
            _, first_label, trace = traces.setdefault(normalize("NFKC", case), (line, label, []))
            if label != first_label:
                mend = "give each sequence one label, or give --labels none"
                raise InputError(f"{case[:40]!r} had another label before", mend=mend)
            time = _time(_required(times, times.of(cells))) if times else Decimal()
            trace.append((time, event, _required(targets, targets.of(cells)) if targets else ""))
        except InputError as error:
            raise error.at(table.origin.place(line, cells)) from None
    heading = ("id", "string", *(["label"] if labels else ["target"] if targets else []))
    # With targets, a column of numbers is a channel. Else its numbers are names of events.
    as_step: list[Callable[[str], Cell]] = [
        Decimal if targets and c and c.all(_NUMBER.fullmatch) else str for c in (events, targets)
    ]
    rows = []
    for case, (line, label, trace) in traces.items():
        _, *sides = zip(*sorted(trace, key=itemgetter(0)), strict=True)
        steps, wanted = (tuple(map(*side)) for side in zip(as_step, sides, strict=True))
        rows.append((line, (case, steps, label if labels else wanted)[: len(heading)], 1))
    note = f"a sequence of {events} for each {cases}, in the order of {times or 'the rows'}"
    whole = Table(table.origin, lambda: rows, heading, (*table.notes, note), is_typed=True)
    return whole, structs.replace(options, column=None, labels=None, targets=None, counts="none")


def _evident_cases(chooser: Chooser) -> Column | None:
    """Names for both cases and events settle it. With one of them, recurring values raise doubt."""
    cases, events = _named(chooser, names.CASES), _named(chooser, names.EVENTS)
    strings = _named(chooser, names.STRINGS)
    if len(cases) == 1 and events and not strings and _repeats(cases[0]):
        return chooser.take(cases, "group")
    times = [column for column in chooser.free if names.is_time(column.name)]
    if times and not strings:
        events = events or [column for column in chooser.words() if not column.is_numeric][-1:]
    if events and not strings and _repeats(events[0]):
        others = [*times, *events, *_named(chooser, names.LABELS | names.COUNTS)]
        cases = cases or [column for column in chooser.free if column not in others]
    elif not any(column.recurs() for column in strings or chooser.words()):
        return None
    if readings := {flag("group", c): "a sequence for each" for c in cases[:8] if _repeats(c)}:
        readings["--group none"] = "a string a row"
        raise ambiguous("this could be a log, with a row for each event", None, readings)
    return None


def _named(chooser: Chooser, group: frozenset[str]) -> list[Column]:
    return [column for column in chooser.free if folded(column.name) in group]


def _repeats(column: Column) -> bool:
    return len(set(column.texts())) < column.count()


def _required(column: Column, cell: Cell) -> str:
    if (text := shown(usable(cell))) in MISSING:
        raise InputError(f"this row has nothing in the column {column}", mend="fill it in")
    return text


def _time(text: str) -> Decimal:
    try:
        if (number := Decimal(text)).is_finite():
            return number
    except InvalidOperation:
        pass
    try:
        moment = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        mend = "write it as 2024-03-01 14:05, or give --order none if the rows are in order"
        raise InputError(f"the time {text[:40]!r} cannot be put in order", mend=mend) from None
    return Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
