"""The kinds of file that hold a corpus. Each gives a `Table`, and says nothing of its meaning."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mdlang.corpus.options import FileOptions, ambiguous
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
    return _of_special_kind(text, options) or read_delimited(text, options)


def _of_special_kind(text: Text, options: FileOptions) -> Table | None:
    """By `--format`, or else by the end of the name, or else by how the file begins."""
    lines = islice(replace(text, longest=DOCUMENT_CHARACTERS).filled(), TOP_ROWS)
    top, form, place = [s[:100_000] for _, s in lines], options.format, Place(text.origin.name)
    if not top and options.blank_lines == "skip":
        raise InputError("the corpus is empty", place)
    if not top or form == "csv":
        return None
    if form in ("abbadingo", "pautomac"):
        return published.read_contest(text, form)
    if form == "json" or (text.ending in (".json", ".jsonl", ".ndjson") and form != "dictionary"):
        return read_json(text)
    is_marked = text.ending == ".dict" or top[0].startswith(";;;")
    if form == "dictionary" or (is_marked and form in (None, "pairs")):
        return published.read_dictionary(text, options)
    if text.ending in (".csv", ".tsv") or form == "strings":
        return None
    if _JSON_START.match("\n".join(top[:20])):
        return read_json(text)
    if form is None and options.column is None and published.is_dictionary(top):
        readings = {"--format dictionary": "the sounds alone", "--format strings": "whole lines"}
        raise ambiguous("this looks like a pronouncing dictionary", place, readings)
    contest = published.contest_of(top) if form in (None, "labelled") else None
    return published.read_contest(text, contest) if contest else None
