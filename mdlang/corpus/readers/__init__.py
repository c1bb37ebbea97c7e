"""The kinds of file that hold a corpus. Each gives a `Table`, and says nothing of its meaning."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mdlang.corpus.options import FileKind, FileOptions, ambiguous
from mdlang.corpus.readers import published
from mdlang.corpus.readers.delimited import read_delimited
from mdlang.corpus.readers.heading import TOP_ROWS
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.readers.records import DOCUMENT_CHARACTERS, read_json
from mdlang.corpus.readers.workbook import WORKBOOKS, read_workbook
from mdlang.corpus.table import Table
from mdlang.errors import InputError, Place

__all__ = ["WORKBOOKS", "read_table"]
# A quote tells JSON from a string of brackets.
_JSON_START = re.compile(r'[\[{][\s\[{]*+"')
_NOT_READ = (".xls", ".ods", ".numbers", ".doc", ".docx", ".zip")


def read_table(path: Path, options: FileOptions) -> Table:
    if os.path.isdir(path):  # noqa: PTH112 (no raise)
        return published.read_flare(path, options.encoding)
    if path.suffix.lower() in WORKBOOKS:
        return read_workbook(path, options)
    text = Text(path, options.encoding)
    if path.suffix.lower() in _NOT_READ:
        message = f"{path.suffix} files are not read"
        raise InputError(message, Place(text.origin.name), "save it as .csv or .xlsx")
    match _kind_of(text, options):
        case "json":
            return read_json(text)
        case "abbadingo" | "pautomac" as contest:
            return published.read_contest(text, contest)
        case "dictionary":
            return published.read_dictionary(text, options)
    return read_delimited(text, options)


def _kind_of(text: Text, options: FileOptions) -> FileKind | None:
    """By `--format`, or else by the end of the name, or else by how the file begins."""
    lines = islice(replace(text, longest=DOCUMENT_CHARACTERS).filled(), TOP_ROWS)
    top, form = [line[:100_000] for _, line in lines], options.format
    if not top and options.blank_lines == "skip":
        raise InputError("the corpus is empty", Place(text.origin.name))
    if not top or form == "csv":
        return None
    if form in ("json", "dictionary", "abbadingo", "pautomac"):
        return form
    if text.ending in (".json", ".jsonl", ".ndjson"):
        return "json"
    if (text.ending == ".dict" or top[0].startswith(";;;")) and form in (None, "pairs"):
        return "dictionary"
    if text.ending in (".csv", ".tsv") or form == "strings":
        return None
    if _JSON_START.match("\n".join(top[:20])):
        return "json"
    if form is None and options.column is None and published.is_dictionary(top):
        readings = {"--format dictionary": "the sounds alone", "--format strings": "whole lines"}
        raise ambiguous(
            "this looks like a pronouncing dictionary", Place(text.origin.name), readings
        )
    return published.contest_of(top) if form in (None, "labelled") else None
