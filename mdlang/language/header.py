"""Header lines: `format`, `task`, `code`, `inputs` and `outputs`."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple, cast

from lark import Token, Tree

from mdlang import limits
from mdlang.codes import check_code, code_line
from mdlang.errors import InputError
from mdlang.language.equations import placed
from mdlang.language.lines import Line
from mdlang.language.syntax import brief, error_at, parts_of
from mdlang.language.words import Choice, check_letters, one_of, quoted, unquoted
from mdlang.network import (
    ACTIVATIONS,
    CODES,
    INPUTS,
    MOST_LAG,
    STATED_READINGS,
    Activation,
    Code,
    Header,
    Setting,
    Table,
    TaskLine,
)

_INPUT_KEYS = {"words": ("lag",), "rewriting": ("lag", "from", "spaced")}
FORMATS = ("1", "2", "3")
_FORMAT_OF_CODE = {"compact": 2, "parts": 3}


class Directive(NamedTuple):
    """`KEYWORD WORD(key = value, ...)`."""

    line: Line
    word: str
    settings: Table
    comment: str

    def error(self, message: str, about: str, mend: str | None = None) -> InputError:
        """An error with its caret under the word that it is about."""
        after_keyword = self.line.text.lower().find(self.line.keyword) + len(self.line.keyword)
        found = self.line.text.lower().find(about.lower(), after_keyword)
        return InputError(message, self.line.place(found + 1 or None), mend)

    def choose(self, word: str, choices: Collection[Choice], what: str) -> Choice:
        try:
            return one_of(word, choices, what)
        except InputError as error:
            raise self.error(error.message, word, error.mend) from None

    def texts(self, key: str) -> tuple[str, ...]:
        value = dict(self.settings.entries).get(key)
        if not isinstance(value, tuple) or not all(isinstance(item, str) for item in value):
            raise self.error(f'{key} must be a list of texts: {key} = ["...", "..."]', key)
        return cast(tuple[str, ...], value)


def read_directive(line: Line) -> Directive:
    _, word, settings, comment = parts_of(line, "header_line")
    if word and word.type == "NAME":
        placed(line, word, check_letters)
    table = _table(line, settings, fold_case=True) if settings else Table()
    return Directive(line, (word or "").lower(), table, (comment or "").rstrip())


def _table(line: Line, tree: Tree[Token], fold_case: bool = False) -> Table:
    entries: dict[str, Setting] = {}
    for setting in cast(list[Tree[Token]], tree.children):
        token, value = cast(tuple[Token, Tree[Token]], setting.children)
        if token.type == "NAME":
            placed(line, token, check_letters)
        key = placed(line, token, unquoted) if token.type == "STRING" else str(token)
        key = key.lower() if fold_case else key
        if key in entries:
            raise error_at(line, token, f"{brief(key)} is given twice")
        entries[key] = _value(line, value)
    return Table(tuple(entries.items()))


def _value(line: Line, tree: Tree[Token]) -> Setting:
    if tree.data == "settings":
        return _table(line, tree)
    if tree.data == "array":
        return tuple(_value(line, item) for item in cast(list[Tree[Token]], tree.children))
    token = cast(Token, tree.children[-1])
    if token.type == "STRING":
        return placed(line, token, unquoted)
    if token.type == "NAME":
        placed(line, token, check_letters)
        if token.lower() not in ("true", "false"):
            raise error_at(line, token, "text goes in quotes", f'write "{brief(token)}"')
        return token.lower() == "true"
    sign = -1 if tree.children[0] == "-" else 1
    if token.isdigit():
        return sign * int(token)
    if "/" in token or not math.isfinite(float(token)):
        raise error_at(line, token, "a setting is a whole number or a decimal, such as 0.25")
    return sign * float(token)


def check_version(directive: Directive) -> None:
    if directive.word not in FORMATS or directive.settings.entries:
        name = brief(f"{directive.line.keyword} {directive.word}".strip())
        mend = f"this version of mdlang reads {directive.line.keyword} 1 to {FORMATS[-1]}"
        raise directive.error(f"cannot read {name}", directive.word, mend)


def by_keyword(directives: Iterable[Directive]) -> dict[str, Directive]:
    found: dict[str, Directive] = {}
    for directive in directives:
        line = directive.line
        if first := found.get(line.keyword):
            mend = f"the first is on line {first.line.number}"
            raise InputError(f"a second {line.keyword} line", line.place(1), mend)
        found[line.keyword] = directive
    return found


def read_header(directives: Iterable[Directive]) -> Header:
    found, header = by_keyword(directives), Header()
    if version := found.get("format"):
        check_version(version)
    if task := found.get("task"):
        if not task.word.isidentifier():
            raise task.error("the task has no name", task.word, "write, say: task addition")
        header = replace(header, task=TaskLine(task.word, task.settings))
    if code := found.get("code"):
        header = replace(header, code=_code(code))
    if outputs := found.get("outputs"):
        if outputs.settings.entries:
            raise outputs.error("outputs takes no settings", "(")
        header = replace(header, outputs=outputs.choose(outputs.word, STATED_READINGS, "reading"))
    return _with_inputs(header, found["inputs"]) if "inputs" in found else header


def _with_inputs(header: Header, directive: Directive) -> Header:
    if (kind := directive.word) not in INPUTS:
        mend = f"choose from: {', '.join(INPUTS)}; a unit's line starts with input, not inputs"
        raise directive.error(f"inputs cannot be {brief(kind)}", kind, mend)
    settings = dict(directive.settings.entries)
    if settings and kind not in _INPUT_KEYS:
        raise directive.error(f"inputs {kind} takes no settings", "(")
    for key in settings:
        directive.choose(key, _INPUT_KEYS[kind], "key")
    side, spaced = settings.get("from", "left"), settings.get("spaced", False)
    if not isinstance(side, str) or side.lower() not in ("left", "right"):
        raise directive.error('a word is read from = "left" or from = "right"', "from")
    if not isinstance(spaced, bool):
        raise directive.error("spaced must be true or false", "spaced")
    lag = settings.get("lag", 0)
    if type(lag) is not int or not 0 <= lag <= MOST_LAG:
        raise directive.error(f"the lag must be 0 to {MOST_LAG} steps", "lag")
    if header.outputs == "numeric" and kind in ("strings", "words", "rewriting"):
        message = f"{kind} {'has' if kind == 'rewriting' else 'have'} symbols as outputs"
        raise directive.error(message, kind, "write inputs symbols")
    return replace(header, inputs=kind, lag=lag, backwards=side.lower() == "right", spaced=spaced)


def _code(directive: Directive) -> Code:
    name = directive.choose(directive.word, CODES, "code")
    settings = dict(directive.settings.entries)
    for key in settings:
        directive.choose(key, ("activations", "products", "costs", "classes"), "key")
    base = Code.named(name)
    allowed = directive.texts("activations") if "activations" in settings else base.activations
    activations = tuple(directive.choose(word, ACTIVATIONS, "activation") for word in allowed)
    products, table = settings.get("products", base.products), settings.get("costs", Table())
    if not isinstance(products, bool):
        raise directive.error("products must be true or false", "products")
    if not isinstance(table, Table) or any(type(bits) is not int for _, bits in table.entries):
        raise directive.error("costs must be whole bits, as in costs = {sigmoid = 4}", "costs")
    costs: list[tuple[Activation, int]] = [
        (directive.choose(word, ACTIVATIONS, "activation"), cast(int, bits))
        for word, bits in table.entries
    ]
    if len(dict(costs)) < len(costs):
        raise directive.error("an activation has two costs", "costs")
    classes = settings.get("classes", Table())
    if not isinstance(classes, Table):
        raise directive.error('write classes as in classes = {back = ["a", "o"]}', "classes")
    lists = directive._replace(settings=classes)
    members = tuple((key, lists.texts(key)) for key, _ in classes.entries[: limits.CLASSES + 1])
    try:
        code = Code(name, activations, products, tuple(costs), members)
        check_code(code)
    except InputError as error:
        raise error.at(directive.line.place()) from None
    return code


def format_of(header: Header) -> int:
    """The oldest format that can say it."""
    for_code = _FORMAT_OF_CODE.get(header.code.name, 1) if header.code else 1
    return max(for_code, 3 if header.inputs == "rewriting" else 2 if header.inputs else 1)


def header_lines(header: Header) -> list[str]:
    lines = [directive_text("task", header.task.name, header.task.settings)] if header.task else []
    if header.code:
        lines.append(code_line(header.code))
    if header.inputs:
        side = "right" if header.backwards else ""
        settings: dict[str, Setting] = {"lag": header.lag, "from": side, "spaced": header.spaced}
        stated = Table(tuple((key, value) for key, value in settings.items() if value))
        lines.append(directive_text("inputs", header.inputs, stated))
    if header.outputs:
        lines.append(f"outputs {header.outputs}")
    return lines


def directive_text(keyword: str, word: str, settings: Table) -> str:
    head = f"{keyword} {word}".strip()
    return f"{head}({_entries_text(settings)})" if settings.entries else head


def _entries_text(table: Table) -> str:
    return ", ".join(f"{_key_text(key)} = {_value_text(value)}" for key, value in table.entries)


def _key_text(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_]\w{0,40}", key, re.ASCII) else quoted(key)


def _value_text(value: Setting) -> str:
    if isinstance(value, Table):
        return "{" + _entries_text(value) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_value_text, value)) + "]"
    return quoted(value) if isinstance(value, str) else repr(value).lower()
