"""Shaded tables: a network's weights, and what it says along an example."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from mdlang.corpus.data import Corpus, Example
from mdlang.exact import Evaluator, ball
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Edge, Network
from mdlang.verifier.verdict import one_word

_MOST_ROWS = 60
_MOST_COLUMNS = 48
_EXAMPLE_STEPS = 14
_EXAMPLES_CONSIDERED = 500
_MOST_CLASSES = 30
_MOST_UNITS = 24
_BIAS = "always"


class Cell(NamedTuple):
    """`shade` is from -1 to 1. A `marked` cell is what really came."""

    text: str = ""
    shade: float = 0
    marked: bool = False


class Grid(NamedTuple):
    """A row without cells is a heading."""

    caption: str
    corner: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


def weight_grids(network: Network) -> Iterator[Grid]:
    """Every weight is in one of them, but for the least connected units of a huge network."""
    units = network.units
    hearing: dict[tuple[str, str], float] = {}
    recalling: dict[tuple[str, str], float] = {}
    saying: dict[tuple[str, str], float] = {}

    def source(edge: Edge) -> str:
        unit = units[edge.source]
        name = one_word(unit.symbol) if unit.symbol else unit.name
        return f"prev({name})" if edge.recurrent else name

    for place in network.output_units:
        if bias := units[place].bias:
            saying[f"({_BIAS})", one_word(units[place].symbol or "")] = float(bias)
    for edge in network.edges:
        target = units[edge.target]
        if target.symbol:
            saying[source(edge), one_word(target.symbol)] = float(edge.weight)
        else:
            table = hearing if units[edge.source].symbol else recalling
            table[target.name, source(edge)] = float(edge.weight)
    for unit in units:
        if unit.bias and not unit.symbol:
            hearing[unit.name, f"({_BIAS})"] = float(unit.bias)
    inputs, outputs = (list(map(one_word, each)) for each in (network.inputs, network.outputs))
    hidden = [unit.name for unit in units if not unit.symbol]
    for caption, corner, table, rows, columns in (
        ("What each input adds to a hidden unit", "unit", hearing, hidden, inputs),
        ("What hidden units add to each other", "to", recalling, hidden, hidden),
        ("What each unit or input adds to an output", "from", saying, hidden + inputs, outputs),
    ):
        if table:
            yield _weights(caption, corner, table, rows, columns)


def _weights(
    caption: str,
    corner: str,
    table: Mapping[tuple[str, str], float],
    row_order: Sequence[str],
    column_order: Sequence[str],
) -> Grid:
    def kept(side: int, order: Sequence[str], most: int) -> list[str]:
        used = dict(Counter(key[side] for key in table).most_common(most))
        return [name for name in dict.fromkeys([*order, *used]) if name in used]

    def cell(weight: float | None) -> Cell:
        return Cell() if weight is None else Cell(number(weight), math.tanh(weight / 4))

    rows, columns = kept(0, row_order, _MOST_ROWS), kept(1, column_order, _MOST_COLUMNS)
    cells = [(row, [cell(table.get((row, column))) for column in columns]) for row in rows]
    shown = sum(bool(each.text) for _, row in cells for each in row)
    caption += f" ({shown:,} of {len(table):,} weights)" * (shown < len(table))
    return Grid(caption, corner, columns, cells)


def number(value: float) -> str:
    """In a few characters."""
    if abs(value) < 1e5 and (abs(value) >= 10 or value == round(value)):
        return f"{round(value):d}"
    if not abs(value) < 10:
        return f"{value:.0e}"
    return f"{value:.1f}" if abs(value) >= 0.95 else f"{value:.2f}".replace("0.", ".")


def along_an_example(network: Network, corpus: Corpus) -> Grid:
    """A column for each step. The network's values are exact."""
    alphabet, evaluator = corpus.alphabet, Evaluator(network)
    tokens, targets, _ = max(corpus.examples[:_EXAMPLES_CONSIDERED], key=_merit)
    tokens, targets = tokens[:_EXAMPLE_STEPS], targets[:_EXAMPLE_STEPS]
    vectors, state = alphabet.vectors_for(network), evaluator.start
    said, held = [], []
    for token in tokens:
        values = evaluator.step(state, [fmpq(x.numerator, x.denominator) for x in vectors[token]])
        state = evaluator.state(values)
        said.append([float(ball(value)) for value in evaluator.read(values)])
        held.append([float(ball(value)) for value in values])
    rows = list((_numbers if alphabet.numeric else _chances)(said, targets, alphabet))
    hidden = [place for place, unit in enumerate(network.units) if not unit.symbol][:_MOST_UNITS]
    rows += [("hidden units", [])] * bool(hidden)
    for place in hidden:
        series = [values[place] for values in held]
        top = max([1, *filter(math.isfinite, map(abs, series))])
        cells = [Cell(number(x), x / top if math.isfinite(x) else 0) for x in series]
        rows.append((network.units[place].name, cells))
    return Grid("", "after reading", [one_word(alphabet.tokens[t]) for t in tokens], rows)


def _merit(example: Example) -> tuple[bool, bool, int, int]:
    """The longest example that fits, with the most kinds of token; for a recogniser, a yes."""
    tokens = example.tokens
    is_no = example.targets[0] is None and not example.targets[-1]
    return len(tokens) <= _EXAMPLE_STEPS, not is_no, len(set(tokens[:_EXAMPLE_STEPS])), len(tokens)


def _chances(
    said: Sequence[Sequence[float]], targets: Sequence[int | None], alphabet: Alphabet
) -> Iterator[tuple[str, list[Cell]]]:
    def need(answer: int) -> tuple[bool, float]:
        return answer in targets, max(step[answer] for step in said)

    yield "% chance that next is" if alphabet.predicts else "% chance that the answer is", []
    names = list(map(one_word, alphabet.classes))
    if alphabet.predicts:
        names[0] = "# (the end)"
    elif alphabet.labelled and alphabet.targets == "bit":
        names = ["reject", "accept"]
    for answer in sorted(sorted(range(len(names)), key=need)[-_MOST_CLASSES:]):
        yield (
            names[answer],
            [
                _chance(step[answer], target == answer)
                for step, target in zip(said, targets, strict=True)
            ],
        )


def _chance(chance: float, came: bool) -> Cell:
    if not chance >= 0.005:
        return Cell("<1" * came, 0, came)
    return Cell(f"{100 * chance:.0f}", -math.sqrt(chance), came)


def _numbers(
    said: Sequence[Sequence[float]], targets: Sequence[int | None], alphabet: Alphabet
) -> Iterator[tuple[str, list[Cell]]]:
    places = alphabet.decimals + 2
    for output, name in enumerate(alphabet.outputs[:_MOST_CLASSES]):
        yield (
            f"{one_word(name)}: the network",
            [Cell(f"{round(step[output], places) + 0:.12g}") for step in said],
        )
        due = ("" if t is None else alphabet.target_name(t).split(",")[output] for t in targets)
        yield f"{one_word(name)}: the data", [Cell(text.replace("null", "")) for text in due]
