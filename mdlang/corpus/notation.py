"""Cells of text that hold several things: a list of steps, or a word's pronunciations."""

import re
from decimal import Decimal

from mdlang import limits
from mdlang.corpus.cells import Cell, Cells, shown
from mdlang.corpus.columns import Columns
from mdlang.corpus.options import FileOptions, Format
from mdlang.corpus.readers.records import decoded
from mdlang.errors import InputError

_NUMBER = r"(?<!\d)[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,3})?(?![-+.\d])"
_STEP = re.compile(rf"""{_NUMBER}|null|None|'[^']*+'|"(?:[^"\\]|\\.)*+"|[][(){{}}]""")
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")
NUMBERS = re.compile(rf"c?[\[({{\s]*+(?:(?:{_NUMBER}|null|None)(?:[][(){{}},;\s]++|$))++")
_BRACKETED = re.compile(r"/[^/]++/|\[[^][]++\]")
_SEVERAL = re.compile(rf"({_BRACKETED.pattern})((?:[,;~\s]|or)*+({_BRACKETED.pattern}))++")


def _is_list(text: str) -> bool:
    return text[0] == "[" and not _STEP.sub("", _NUMPY.sub(r"\1", text)).strip(", ")


def _list_of(text: str) -> Cell:
    """As JSON, Python, NumPy or R writes it, or with no brackets around it."""
    lists: list[list[Cell]] = [[]]
    for step in _STEP.findall(_NUMPY.sub(r"\1", text)):
        if step in "[({":
            limits.require_within(len(lists), limits.NESTING, "levels of nesting")
            lists.append([])
        elif step in "])}" and len(lists) > 1:
            lists[-2].append(tuple(lists.pop()))
        elif step[0] in "'\"":
            lists[-1].append(step[1:-1] if step[0] == "'" else decoded(step, None))
        elif step in ("null", "None"):
            lists[-1].append(None)
        elif step not in "])}":
            lists[-1].append(int(step) if re.fullmatch(r"[-+]?\d{1,100}", step) else Decimal(step))
    if len(lists) > 1:
        raise InputError("a bracket is not closed")
    return lists[0][0] if len(lists[0]) == 1 and text[0] in "c[({" else tuple(lists[0])


def with_lists(columns: Columns, stated: Format | None, options: FileOptions) -> Columns:
    """Under a flag a list needs no brackets, and `1,2 3,4` is two steps of two numbers."""
    strings, targets = columns.strings, columns.targets
    if strings.has_lists or options.split or stated in ("bits", "arithmetic"):
        return columns
    letters = strings.letters
    could_be_lists = "[" in letters and letters & set(",'\"") and not letters <= set("[](){}, ")
    is_listed = could_be_lists and strings.all(_is_list)
    are_numbers = targets and all(
        column.all(lambda text: text[0] in "c[({" and NUMBERS.fullmatch(text))
        for column in (strings, targets)
    )
    if not (is_listed or are_numbers or stated == "sequences"):
        return columns
    listed = [strings]
    if targets and targets.all(lambda text: _is_list(text) or NUMBERS.fullmatch(text)):
        listed.append(targets)
    has_channels = " " in letters and not strings.find(lambda text: ", " in text)

    def read(cells: Cells) -> list[Cells]:
        row = list(cells)
        for column in listed:
            if text := shown(column.of(cells)):
                if not _is_list(text) and not NUMBERS.fullmatch(text):
                    raise InputError(f"{text[:40]!r} is not a list of numbers")
                if has_channels and text[0] not in "c[({":
                    text = re.sub(r"\S*,\S*", r"[\g<0>]", text).join("[]")
                is_last_step = column is targets and re.fullmatch(_NUMBER, shown(row[column.at]))
                row[column.at] = Decimal(is_last_step[0]) if is_last_step else _list_of(text)
        return [tuple(row)]

    return columns.of(strings.table.each(read))


def with_pronunciations(columns: Columns, options: FileOptions) -> Columns:
    """A cell such as `/tə/, /tu/` gives a row for each. No comma or slash is a sound of IPA."""
    column, is_ipa = columns.targets or columns.strings, options.split == "ipa"

    def parts(text: str) -> list[str]:
        if _SEVERAL.fullmatch(text) and (is_ipa or (text[0] == "/" and "//" not in text)):
            return _BRACKETED.findall(text)
        found = list(filter(None, map(str.strip, re.split(r"[,;/]|~ ", text))))
        return found if is_ipa and len(found) > 1 else []

    if not (is_ipa or "/" in column.letters) or not column.find(parts):
        return columns
    return columns.changed(column, parts, "each pronunciation in a cell is a row")
