"""Names and scales for hidden units, from what they do on inputs that the explanation allows."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from mdlang.circuits.formulas import Formulas, Source, fan_out, network_of
from mdlang.circuits.ranges import Range, common_grain, ranges
from mdlang.circuits.tidying import can_scale
from mdlang.config import tasks
from mdlang.exact import Evaluator, ball
from mdlang.explanation.guesses import Guess
from mdlang.explanation.idioms import idiom_of
from mdlang.explanation.learning import state_name
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Header

_WALK_STEPS = 16
_MOST_EDGES_WATCHED = 200
_FINEST_STEP = 1_000
_MOST_NAMED = 2
_SCRATCH = {
    "linear": "subtotal",
    "relu": "excess",
    "floor": "quotient",
    "step": "flag",
    "mod2": "parity",
    "mod3": "remainder",
    "abs": "distance",
    "square": "squared",
}


class Watched:
    """For each unit, its usual change on each input, and its values in each state of a guess."""

    def __init__(
        self, formulas: Formulas, header: Header, alphabet: Alphabet, guess: Guess | None
    ) -> None:
        self.changes: dict[str, dict[str, float]] = defaultdict(dict)
        self.values: dict[str, dict[Hashable, list[float]]] = defaultdict(lambda: defaultdict(list))
        network = network_of(formulas, header)
        if guess is None or len(network.edges) > _MOST_EDGES_WATCHED:
            return
        evaluator, vectors = Evaluator(network), alphabet.vectors_for(network)
        seen: dict[tuple[str, int], Counter[float]] = defaultdict(Counter)
        for walk in guess.conjecture.walks(_WALK_STEPS):
            state, rows = evaluator.start, []
            for arc in walk:
                values = evaluator.step(state, vectors[arc.token])
                state = evaluator.state(values)
                rows.append([float(ball(value)) for value in values])
                for unit, value in zip(network.units, rows[-1], strict=True):
                    self.values[unit.name][arc.target].append(value)
            # The first steps often set a counter up.
            for arc, (before, now) in list(zip(walk[1:], pairwise(rows), strict=True))[1:]:
                for unit, old, new in zip(network.units, before, now, strict=True):
                    if 1e-6 < abs(new - old) < 1e6 or new == old != 0:
                        seen[unit.name, arc.token][round(new - old, 9)] += 1
        for (name, token), counts in sorted(seen.items()):
            if (change := counts.most_common(1)[0][0]) and sum(vectors[token]) == 1:
                self.changes[name][network.units[vectors[token].index(1)].name] = change


def _counts(formulas: Formulas, name: str) -> bool:
    formula = formulas[name]
    return not formula.product and formula.terms.get(Source(name, True)) == 1


def scales(
    formulas: Formulas, fed: Mapping[str, Range], watched: Watched, every: bool
) -> dict[str, Fraction]:
    """Factors that make counters, or `every` unit, go in whole steps, and mostly upwards."""
    read, factors = fan_out(formulas), {}
    names = [name for name, formula in formulas.items() if can_scale(formula, Fraction(1))]
    names = [name for name in names if every or read[Source(name, True)]]
    known = ranges(formulas, fed) if names else {}
    for name in names:
        formula, grain = formulas[name], known[Source(name)].grain
        if grain is None and _counts(formulas, name):
            grain = common_grain(map(_rational, watched.changes[name].values()))
        factor = 1 / grain if grain and grain.denominator <= _FINEST_STEP else Fraction(1)
        total = sum(map(sum, watched.values[name].values()))
        if can_scale(formula, -factor) and (total < 0 or _mostly_subtracts(formulas, name, total)):
            factor = -factor
        if factor != 1:
            factors[name] = factor
    return factors


def _mostly_subtracts(formulas: Formulas, name: str, total: float) -> bool:
    weights = [weight for source, weight in formulas[name].terms.items() if source.name != name]
    return not total and bool(weights) and max(weights) < 0 and formulas[name].bias <= 0


def _rational(change: float) -> Fraction | None:
    near = Fraction(abs(change)).limit_denominator(100)
    return near if abs(near - abs(change)) < 1e-8 else None


def name_for(name: str, formulas: Formulas, watched: Watched, guess: Guess | None) -> str:
    formula = formulas[name]
    sources = [source for source in formula.terms if source.name != name]
    inputs = [source.name for source in sources if formulas[source.name].role == "input"]
    is_remembered = any(Source(name, True) in each.terms for each in formulas.values())
    if not formula.terms:
        return "started" if is_remembered and formula.is_sum and formula.bias == 1 else "constant"
    if idiom := idiom_of(name, formulas, fan_out(formulas)):
        return {"max": "highest", "min": "lowest", "%": "remainder"}[idiom.operator]
    if _counts(formulas, name) and formula.activation in ("linear", "relu"):
        if guess and guess.kind == "dyck":
            return "depth"
        return _counter_name(watched.changes[name], formula.activation == "relu", bool(guess))
    if len(formula.terms) == len(inputs) == 1:
        return ("last_" if sources[0].recurrent else "from_") + inputs[0]
    if len(formula.terms) == len(sources) == 1 and sources[0].recurrent and formula.is_sum:
        return "earlier"
    if guess and isinstance(guess.settings, tasks.Addition):
        return "carry" if is_remembered and _marked(watched.values[name]) else "column"
    if guess and guess.automaton and is_remembered and (state := _marked(watched.values[name])):
        return f"in_{state}"
    if Source(name, True) in formula.terms and formula.activation in ("mod2", "mod3"):
        return "parity" if formula.activation == "mod2" else "remainder"
    if is_remembered:
        return "carry" if formula.activation == "floor" and not guess else "memory"
    return "product" if formula.product else _SCRATCH.get(formula.activation, "scratch")


def _counter_name(changes: Mapping[str, float], stops_at_zero: bool, was_watched: bool) -> str:
    up = [name for name, change in changes.items() if change > 0]
    down = [name for name, change in changes.items() if change < 0]
    if not changes or max(len(up), len(down)) > _MOST_NAMED:
        return "count" if was_watched else "total"
    if up and down:
        return "_minus_".join(["_plus_".join(up), *down])
    return "_".join([*down, "left"] if down and stops_at_zero else ["count", *up, *down])


def _marked(values: Mapping[Hashable, Sequence[float]]) -> str | None:
    """The one state in which a unit is high, if it is low in all the others."""
    if len(values) < 2:
        return None
    top = max(values, key=lambda state: min(values[state]))
    rest = [value for state, each in values.items() if state != top for value in each]
    return state_name(top) if min(values[top]) - max(rest) > 2 * (max(rest) - min(rest)) else None


def identifier(words: str) -> str:
    """`after +back -low` as `after_back_not_low`."""
    text = re.sub(r"(?<= )[-\N{MINUS SIGN}](?=\w)", "not ", words.replace(" #", " start"))
    parts: Iterable[str] = re.findall(r"\w+", text)
    return "_".join(part for part in parts if f"a{part}".isidentifier())
