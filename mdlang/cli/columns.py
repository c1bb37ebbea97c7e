"""Plain tables that are never wrapped or cut."""

from collections.abc import Iterable, Sequence

from mdlang.tables import printable


def figure(number: float | None, spec: str) -> str:
    return "" if number is None else format(number, spec)


def print_columns(rows: Iterable[Sequence[str]]) -> None:
    """The first column is set to the left, and the rest to the right."""
    table = [list(map(printable, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        print("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip())
