"""A numeric network as a few lines of Python, in whole numbers wherever it can be."""

import ast
import builtins
import keyword
import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from mdlang.circuits.formulas import Formula, Formulas, Source, fan_out, fresh
from mdlang.circuits.ranges import Range, argument, ranges
from mdlang.explanation.idioms import Idiom, idiom_of
from mdlang.language.equations import signed_sum

_OWN_NAMES = ("run", "steps", "symbol", "Fraction", "tanh", "sigmoid", "nearest")
_NEAREST = "def nearest(x):\n    return int((2 * x + 1) // 2)"
_SIGMOID = "def sigmoid(x):\n    return (1 + tanh(x / 2)) / 2"


def program_text(
    formulas: Formulas, fed: Mapping[str, Range], symbols: Mapping[str, str] | None, rounded: bool
) -> tuple[str, bool]:
    """`run(steps)` yields the outputs. With `symbols`, a step is that of an input, not numbers.

    It also gives whether some output that is to be `rounded` needed that.
    """
    writer = _Writer(formulas, fed, rounded)
    return writer.text(symbols), writer.rounds


class _Writer:
    def __init__(self, formulas: Formulas, fed: Mapping[str, Range], rounded: bool) -> None:
        self.rounded = rounded
        self.known = ranges(formulas, fed)
        self.idioms: dict[str, Idiom] = {}
        self.formulas = formulas = self._with_idioms(formulas)
        self.read = fan_out(formulas)
        self.inexact = any(f.activation in ("sigmoid", "tanh") for f in formulas.values())
        self.needs_fractions = self.needs_nearest = self.rounds = False
        self.order = self._order()
        place = {name: n for n, name in enumerate(self.order)}
        # A variable still holds the step before until it is assigned; later readers need a copy.
        self.copied = [
            name
            for name in formulas
            if any(
                Source(name, True) in formula.terms and place.get(name, -1) < place[reader]
                for reader, formula in formulas.items()
            )
        ]
        taken = {*_OWN_NAMES, *keyword.kwlist, "__debug__", "int", "max", "abs", "dict"}
        self.names: dict[Source, str] = {}
        for source in [*map(Source, formulas), *(Source(name, True) for name in self.copied)]:
            wish = unicodedata.normalize(
                "NFKC", f"last_{source.name}" if source.recurrent else source.name
            )
            wish = wish if wish.isidentifier() else "value"
            is_taken = wish in taken or hasattr(builtins, wish)
            self.names[source] = fresh(f"{wish}_" if is_taken else wish, taken)
            taken.add(self.names[source])

    def _with_idioms(self, formulas: Formulas) -> Formulas:
        """The formula of a unit that is an idiom is left only to say what the unit reads."""
        read, rest = fan_out(formulas), dict(formulas)
        for name, formula in formulas.items():
            if idiom := idiom_of(name, formulas, read):
                self.idioms[name] = idiom
                rest[name] = replace(formula, terms={**idiom.first.terms, **idiom.second.terms})
                del rest[idiom.helper]
        return rest

    def _order(self) -> list[str]:
        """A unit that reads `prev(h)` comes before h, where the forward edges let it."""
        computed = {name: f for name, f in self.formulas.items() if f.role != "input"}
        needs = {
            name: [s.name for s in f.terms if not s.recurrent and s.name in computed]
            for name, f in computed.items()
        }
        for name, formula in computed.items():
            for source in formula.terms if formula.role == "unit" else ():
                if source.recurrent and source.name in computed and source.name != name:
                    needs[source.name].append(name)
                    try:
                        TopologicalSorter(needs).prepare()
                    except CycleError:
                        needs[source.name].pop()
        order = TopologicalSorter(needs).static_order()
        return sorted(order, key=lambda name: computed[name].role == "output")

    def text(self, symbols: Mapping[str, str] | None) -> str:
        remembered = [name for name in self.formulas if self.read[Source(name, True)]]
        state = [self.names[Source(name, name in self.copied)] for name in remembered]
        inputs = [name for name, formula in self.formulas.items() if formula.role == "input"]
        step = "symbol" if symbols else ", ".join(self.names[Source(name)] for name in inputs)
        body = [
            f"{self.names[Source(name)]} = int(symbol == {symbols[name]!r})"
            for name in inputs
            if symbols and (self.read[Source(name)] or name in remembered)
        ]
        body += self._body()
        head = [" = ".join([*state, "0"])] if state else []
        lines = [*head, f"for {step} in steps:", *(f"    {line}" for line in body)]
        function = "\n    ".join(["def run(steps):", *lines])
        imports = ["from fractions import Fraction"] if self.needs_fractions else []
        if self.inexact:
            imports.append("from math import tanh")
        has_sigmoid = any(f.activation == "sigmoid" for f in self.formulas.values())
        helpers = [_SIGMOID if has_sigmoid else "", _NEAREST if self.needs_nearest else ""]
        return "\n\n".join(filter(None, ["\n".join(imports), *helpers, function]))

    def _body(self) -> Iterator[str]:
        for name in self.order:
            if self.formulas[name].role == "unit":
                yield f"{self.names[Source(name)]} = {_trimmed(self._unit(name))}"
        outputs = [name for name, formula in self.formulas.items() if formula.role == "output"]
        yield "yield " + ", ".join(_trimmed(self._answer(name)) for name in outputs)
        for name in self.copied:
            yield f"{self.names[Source(name, True)]} = {self.names[Source(name)]}"

    def _unit(self, name: str) -> str:
        if not (idiom := self.idioms.get(name)):
            return self._value(_own_first(self.formulas[name], name))
        first, second = self._value(idiom.first), self._value(idiom.second)
        if idiom.operator == "%":
            return f"{_grouped(first)} % {_grouped(second)}"
        return f"{idiom.operator}({first}, {second})"

    def _answer(self, name: str) -> str:
        formula = self.formulas[name]
        if not self.rounded or self.known[Source(name)].whole:
            return self._unit(name)
        self.rounds = True
        if formula.activation == "linear" and name not in self.idioms:
            half_up = replace(formula, activation="floor", bias=formula.bias + Fraction(1, 2))
            return self._value(half_up)
        self.needs_nearest = True
        return f"nearest({self._unit(name)})"

    def _value(self, formula: Formula) -> str:
        weights = list(formula.terms.values())
        if formula.product:
            weights = [math.prod(weights, start=Fraction(1))]
        below = math.lcm(formula.bias.denominator, *(weight.denominator for weight in weights))
        above = self._whole_sum(formula, [int(w * below) for w in weights], below)
        if formula.activation == "step":
            return f"int({above} > 0)"
        if formula.activation == "floor":
            floored = f"{_grouped(above)} // {below}"
            is_whole = all(self.known[source].whole for source in formula.terms)
            return floored if is_whole else f"int({floored})"
        x = above
        if below > 1 and argument(formula, self.known).whole:
            x = f"{_grouped(above)} // {below}"
        elif below > 1:
            self.needs_fractions |= not self.inexact
            x = f"{_grouped(above)} / {below}" if self.inexact else f"Fraction({above}, {below})"
        return {
            "linear": x,
            "relu": f"max(0, {x})",
            "square": f"{_grouped(x)} ** 2",
            "mod2": f"{_grouped(x)} % 2",
            "mod3": f"{_grouped(x)} % 3",
            "abs": f"abs({x})",
            "sigmoid": f"sigmoid({x})",
            "tanh": f"tanh({x})",
        }[formula.activation]

    def _whole_sum(self, formula: Formula, weights: Sequence[int], below: int) -> str:
        names = [
            self.names.get(source, self.names[Source(source.name)]) for source in formula.terms
        ]
        names = [" * ".join(names)] if formula.product else names
        terms = [
            (1 if weight > 0 else -1, name if abs(weight) == 1 else f"{abs(weight)} * {name}")
            for weight, name in zip(weights, names, strict=True)
        ]
        if bias := int(formula.bias * below):
            terms.append((1 if bias > 0 else -1, str(abs(bias))))
        return signed_sum(sorted(terms, key=lambda term: -term[0]) or [(1, "0")])


def _own_first(formula: Formula, name: str) -> Formula:
    """As in `total = total + x`."""
    terms = sorted(formula.terms.items(), key=lambda term: term[0].name != name)
    return replace(formula, terms=dict(terms))


def _trimmed(expression: str) -> str:
    """Without the brackets that are not needed."""
    return ast.unparse(ast.parse(expression))


def _grouped(text: str) -> str:
    return text if text.isidentifier() or text.isdigit() else f"({text})"
