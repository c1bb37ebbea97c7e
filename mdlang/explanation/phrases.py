"""Lists, counts and symbols in English."""

from collections.abc import Iterable

from mdlang.interface.quoting import quoted


def listed(words: Iterable[str], joint: str = "and") -> str:
    *first, last = [*words] or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def symbol_in_prose(symbol: str) -> str:
    """Quoted where it could be taken for the sentence's own punctuation."""
    return symbol if f"_{symbol}".isidentifier() else quoted(symbol)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
