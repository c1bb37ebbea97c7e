"""Cells of text that hold several things: a list of steps, or a word's pronunciations."""

import re

from mdlang.corpus.cells import Cell, Cells, shown
from mdlang.corpus.columns import Columns
from mdlang.corpus.options import FileOptions, Format
from mdlang.corpus.readers.records import cell_of, decoded
from mdlang.corpus.table import Table

_LIST = re.compile(r"""\[[\[\s]*+(-?\.?\d|["']|null|None)[^=]*\]|\[\]""")
_STEP = r"(?:-?\d++(?:\.\d*+)?(?:e[-+]?\d++)?|null|None)"
NUMBERS = re.compile(rf"[\[(\s]*+(?:{_STEP}(?:[\[\](),\s]++|$))++")
_PRONUNCIATIONS = re.compile(r"(/[^/]++/|\[[^][]++\])(\s*+[,;~]\s*+(/[^/]++/|\[[^][]++\]))++")


def with_lists(columns: Columns, stated: Format | None, options: FileOptions) -> Columns:
    """A list is as JSON, Python or NumPy writes it. Under a flag it needs no brackets."""
    strings, targets = columns.strings, columns.targets
    if strings.has_lists or options.split or stated in ("bits", "arithmetic"):
        return columns
    is_listed = {"[", ","} <= strings.letters and strings.all(_LIST.fullmatch)
    are_numbers = targets and all(
        column.letters & set(", ") and column.all(lambda s: s[0] in "[(" and NUMBERS.fullmatch(s))
        for column in (strings, targets)
    )
    if not (is_listed or are_numbers or stated == "sequences"):
        return columns
    places = {strings.at}
    if targets and (targets.all(NUMBERS.fullmatch) or targets.all(_LIST.fullmatch)):
        places.add(targets.at)
    has_channels = " " in strings.letters and not strings.find(lambda text: ", " in text)

    def listed(cell: Cell, at: int) -> Cell:
        if at not in places or not isinstance(cell, str) or not cell:
            return cell
        if not NUMBERS.fullmatch(cell):
            return cell_of(decoded(cell if '"' in cell else cell.replace("'", '"'), None))
        if cell[0] not in "[(" and (at == strings.at or not re.fullmatch(_STEP, cell)):
            cell = "[" + (re.sub(r"\S*,\S*", r"[\g<0>]", cell) if has_channels else cell) + "]"
        text = cell.replace("(", "[").replace(")", "]").replace("None", "null")
        text = re.sub(r"\.(?!\d)|,\s*(?=\])", "", text)
        return cell_of(decoded(re.sub(r"(?<=[\d\]l])\s+(?=[-\d\[n])", ",", text), None))

    table = strings.table.each(lambda row: [tuple(map(listed, row, range(len(row))))])
    return _moved(columns, table)


def with_pronunciations(columns: Columns, options: FileOptions) -> Columns:
    """A cell such as `/tə/, /tu/` gives a row for each. In the IPA, no comma is a sound."""
    column = columns.targets or columns.strings

    def are_several(text: str) -> bool:
        if options.split == "ipa":
            return bool(re.search("[,;~] ", text) or _PRONUNCIATIONS.fullmatch(text))
        return text[:1] == "/" and bool(_PRONUNCIATIONS.fullmatch(text))

    def rows(cells: Cells) -> list[Cells]:
        if not are_several(text := shown(column.of(cells))):
            return [cells]
        before, after = cells[: column.at], cells[column.at + 1 :]
        return [(*before, each.strip(), *after) for each in re.split("[,;~]", text)]

    if not column.letters & set(",;~") or not column.find(are_several):
        return columns
    return _moved(columns, column.table.each(rows, "each pronunciation in a cell is a row"))


def _moved(columns: Columns, table: Table) -> Columns:
    return Columns._make(column and table.columns[column.at] for column in columns)
