"""A network, or a file with its comments, as aligned text."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.cells import cell_len

from mdlang.language.clauses import INDENT, Clause, Row, row_of
from mdlang.language.equations import Equation, Term, expression_text, in_order
from mdlang.language.families import FamilyLine, family_text
from mdlang.language.header import Directive, directive_text, format_of, header_lines
from mdlang.language.linker import Statement
from mdlang.language.parts_writer import statements_of
from mdlang.language.reader import read_document
from mdlang.language.words import quoted
from mdlang.network import ROLES, Network
from mdlang.parts import Composed

# One long name or equation should not push all of its neighbours out.
_WIDEST_HEAD = 40
_WIDEST_COMMENTED = 72


def to_text(network: Network, comments: Iterable[str] = ()) -> str:
    """The network as a .mdl file, under a comment line for each line of `comments`."""
    remarks = [f"# {line}".rstrip() for text in comments for line in text.splitlines() or [""]]
    version = 3 if isinstance(network, Composed) else format_of(network.header)
    top = [*remarks, *([f"format {version}"] if version > 1 else []), *header_lines(network.header)]
    if isinstance(network, Composed):
        return _laid_out([*top, *statements_of(network.parts, network.header)])
    return _laid_out([*top, "", *equations_of(network)])


def formatted(text: str, file: str = "<text>") -> str:
    """A file tidied, with its comments and the order of its lines and terms kept."""
    statements = read_document(text, file).statements
    return _laid_out([row_of(item) if isinstance(item, Clause) else item for item in statements])


def equations_of(network: Network) -> list[Equation]:
    """With edges in the order of summation."""
    equations = []
    for unit, edges in zip(network.units, network.incoming, strict=True):
        terms = [Term(e.weight, network.units[e.source].name, e.recurrent) for e in edges]
        equations.append(in_order(unit, terms))
    return equations


def _laid_out(statements: Sequence[Statement | Row]) -> str:
    blocks = [list(block) for is_filled, block in groupby(statements, bool) if is_filled]
    return "\n".join("".join(f"{line}\n" for line in _block(block)) for block in blocks)


def _block(statements: Sequence[Statement | Row]) -> list[str]:
    """Lines with no blank one between them, which are aligned with each other."""
    equations = iter(_aligned([item for item in statements if isinstance(item, Equation)]))
    clauses = iter(_indented([item for item in statements if isinstance(item, Row)]))
    rows = []
    for item, below in zip(statements, _depths_below(statements), strict=True):
        if isinstance(item, Equation):
            rows.append((next(equations), item.comment))
        elif isinstance(item, Directive):
            rows.append((directive_text(item.line.keyword, item.word, item.settings), item.comment))
        elif isinstance(item, Row):
            rows.append((next(clauses), item.comment))
        elif isinstance(item, FamilyLine):
            rows.append((family_text(item), item.equation.comment))
        elif isinstance(item, str):
            rows.append((INDENT * below + item, ""))
    width = _width((text for text, comment in rows if comment), _WIDEST_COMMENTED)
    if not any(isinstance(item, Equation | Directive) for item in statements):
        width = 0  # the lines of machines and families differ too much in length
    return [f"{_padded(text, width)}  {comment}" if comment else text for text, comment in rows]


def _depths_below(statements: Sequence[Statement | Row]) -> list[int]:
    """A comment line is indented as the next other line is."""
    depths = [0]
    for item in reversed(statements):
        own = item.depth if isinstance(item, Row) else 0
        depths.append(depths[-1] if isinstance(item, str) else own)
    return depths[:0:-1]


def _indented(rows: Sequence[Row]) -> list[str]:
    """The lines under one state are aligned with each other."""
    lines = []
    for depth, group in groupby(rows, lambda row: row.depth):
        cells = [(f"{r.head}:" if r.actions else r.head, r.actions, r.target) for r in group]
        width = _width((head for head, *rest in cells if any(rest)), _WIDEST_HEAD)
        for head, actions, target in cells:
            rest = f"{actions} -> {target}".lstrip() if target else actions
            lines.append(f"{INDENT * depth}{_padded(head, width)} {rest}".rstrip())
    return lines


def _aligned(equations: Sequence[Equation]) -> list[str]:
    """Where no input has an expression, the inputs are a list that is aligned by itself."""
    rows = [(equation.unit, expression_text(equation)) for equation in equations]
    is_list = not any(right for unit, right in rows if unit.role == "input")
    shown = [unit for unit, _ in rows if unit.symbol not in (None, unit.name)]
    name_width = {
        role: _width(
            (unit.name for unit in shown if unit.role == role or not is_list), _WIDEST_HEAD
        )
        for role in ROLES
    }
    heads = [
        unit.name
        if unit.symbol is None or unit.symbol == unit.name
        else f"{_padded(unit.name, name_width[unit.role])} {quoted(unit.symbol)}"
        for unit, right in rows
    ]
    width = _width((h for h, (_, right) in zip(heads, rows, strict=True) if right), _WIDEST_HEAD)
    return [
        f"{unit.role:6} {_padded(head, width)} = {right}" if right else f"{unit.role:6} {head}"
        for head, (unit, right) in zip(heads, rows, strict=True)
    ]


def _width(texts: Iterable[str], widest: int) -> int:
    return max((width for width in map(cell_len, texts) if width <= widest), default=0)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
