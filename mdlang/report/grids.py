"""Shaded tables: a network's weights, and what it says along an example."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mdlang.analysis.tracing import machine_texts
from mdlang.corpus.data import Corpus, Example
from mdlang.exact import ZERO, ball
from mdlang.interface.alphabet import Alphabet
from mdlang.network import ROLES, Network, Unit
from mdlang.parts import named
from mdlang.parts.split import Split, split
from mdlang.tables import printable
from mdlang.verifier.verdict import one_word

_MOST_ROWS = 60
_MOST_COLUMNS = 48
_EXAMPLE_STEPS = 14
_EXAMPLES_CONSIDERED = 500
_MOST_CLASSES = 30
_MOST_UNITS = 24
_BIAS = "(always)"
_HEARING = "What each input adds to a hidden unit"
_PASSING = "What hidden units add to each other"
_SAYING = "What each unit or input adds to an output"
_LATE = ", a step later"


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
    tables: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)

    def name(unit: Unit) -> str:
        return one_word(unit.symbol) if unit.symbol else unit.name

    for edge in network.edges:
        source, target = units[edge.source], units[edge.target]
        late = _LATE if edge.recurrent else ""
        if target.symbol:
            tables[_SAYING + late][name(source), name(target)] = float(edge.weight)
        else:
            caption = _HEARING if source.symbol else _PASSING
            tables[caption + late][name(target), name(source)] = float(edge.weight)
    for unit in units:
        if unit.bias:
            key = (_BIAS, name(unit)) if unit.symbol else (name(unit), _BIAS)
            tables[_SAYING if unit.symbol else _HEARING][key] = float(unit.bias)
    inputs, outputs, hidden = ([name(u) for u in units if u.role == role] for role in ROLES)
    for caption, corner, rows, columns in (
        (_HEARING, "to", hidden, inputs),
        (_PASSING, "to", hidden, hidden),
        (_SAYING, "from", hidden + inputs, outputs),
    ):
        for title in (caption, caption + _LATE):
            if title in tables:
                yield _weights(title, corner, tables[title], rows, columns)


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
    if shown < len(table):
        caption += f" ({shown:,} of {len(table):,} weights)"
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
    alphabet = corpus.alphabet
    tokens, targets, _ = max(corpus.examples[:_EXAMPLES_CONSIDERED], key=_merit)
    tokens, targets = tokens[:_EXAMPLE_STEPS], targets[:_EXAMPLE_STEPS]
    runner = split(network, alphabet.vectors_for(network))
    said, held = zip(*_run(runner, tokens), strict=True)
    rows = list((_numbers if alphabet.numeric else _chances)(said, targets, alphabet))
    if runner.machines:
        rows.append(("machines" if len(runner.machines) > 1 else "the machine", []))
        texts = machine_texts(runner, tokens).items()
        rows += [(name, [Cell(printable(text)) for text in column]) for name, column in texts]
    hidden = [name for name in named(network)[network.output_units.stop :] if name in held[0]]
    counters = [name for machine in runner.machines for name in machine.counters]
    units = [name for name in hidden if name not in counters][:_MOST_UNITS]
    rows += [_shaded(name, [values[name] for values in held]) for name in counters]
    if units:
        rows.append(("hidden units", []))
    rows += [_shaded(name, [values[name] for values in held]) for name in units]
    return Grid("", "after reading", [one_word(alphabet.tokens[t]) for t in tokens], rows)


def _run(runner: Split, tokens: Sequence[int]) -> Iterator[tuple[list[float], dict[str, float]]]:
    """At each step, what the network says, and its counters and live hidden units by name."""
    evaluator, configurations = runner.evaluator, None
    state = evaluator.start
    for token in tokens:
        configurations, inputs = runner.step(configurations, token)
        values = evaluator.step(state, inputs)
        state = evaluator.state(values)
        held = {
            unit.name: float(ball(value))
            for unit, value in zip(runner.free.units, values, strict=True)
            if unit.role == "unit" and unit.name in runner.wanted
        }
        for machine, at in zip(runner.machines, configurations or (), strict=True):
            held |= zip(machine.counters, map(_as_float, at.counters), strict=True)
        yield [float(ball(value)) for value in evaluator.read(values)], held


def _as_float(count: int) -> float:
    return float(ball(ZERO + count))


def _shaded(name: str, series: Sequence[float]) -> tuple[str, list[Cell]]:
    top = max([1, *filter(math.isfinite, map(abs, series))])
    return name, [Cell(number(x), x / top if math.isfinite(x) else 0) for x in series]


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
    elif alphabet.recognises:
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
        return Cell("<1" if came else "", 0, came)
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
