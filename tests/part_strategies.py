"""Random machines, families and composed networks for property tests."""

from dataclasses import replace
from fractions import Fraction

from hypothesis import strategies as st
from strategies import weights

from mdlang.machines.machine import (
    HOLDS,
    KEEP,
    OTHER,
    Affine,
    Change,
    Compare,
    Machine,
    Move,
    Output,
    Peek,
)
from mdlang.names import plain_units
from mdlang.network import Header, Unit
from mdlang.parts import INPUT, OUTPUT, Equation, Family, Member, Parts, Term, compose

WHOLE_ACTIVATIONS = ("linear", "relu", "square", "floor", "step", "mod2", "abs")
ALPHABETS = (("a",), ("a", "b"), ("a", "b", "c"), ("(", ")", "0", "1"))
# Keywords, the names that the strategies give to parts, and what must be quoted or escaped.
AWKWARD = (
    *("end", "other", "If", "top", "say", "state", "symbols", "output", "for", "in", "pop", "x"),
    *("m_n0", "m_q0", "m_stack", "group0", "01", "1e3", "1/2", "a b", '"', "\\", "\n", "->", "##"),
    *("\u014b", "a\u02d0", "\u0131f", "\u201c", "\u0663", "_", "start", "zero", "0", "1"),
)
plain_alphabets = st.sampled_from(ALPHABETS)
awkward_alphabets = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5, unique=True)
odds = st.sampled_from([Fraction(1), Fraction(1), Fraction(2), Fraction(9), Fraction(1, 3)])
_small = st.sampled_from([0, 0, 1, 1, -1, 2])
_EXCLUSIVE = (("=", "!="), ("<", ">="), (">", "<="), ("=", ">", "<"))


def sublists(symbols, **sizes):
    return st.lists(st.sampled_from(symbols), unique=True, **({"min_size": 1} | sizes)).map(tuple)


def _paired(symbols, size):
    """One symbol, or one for each of `size`."""
    sizes = st.sampled_from([1, max(1, size)])
    each = st.sampled_from(symbols)
    return sizes.flatmap(lambda n: st.tuples(*[each] * n))


@st.composite
def machines(draw, inputs=("#", "a", "b"), outputs=(), name="m", predicts=False, amounts=()):
    """Well formed. It says only `outputs`, and where it predicts they must hold all `inputs`."""
    states = tuple(f"{name}_q{n}" for n in range(draw(st.integers(1, 4))))
    counters = tuple(f"{name}_n{n}" for n in range(draw(st.integers(0, 2))))
    stores = [store for store in ("stack", "queue") if draw(st.integers(0, 2)) == 2]
    amounts = tuple(amounts) if counters else ()
    entries = [*inputs, "mark"]
    forms = st.builds(
        Affine, st.tuples(*[_small] * len(counters), *[st.just(0)] * len(amounts)), _small
    )
    updates = st.builds(Affine, st.tuples(*[_small] * (len(counters) + len(amounts))), _small)
    steps = [
        st.builds(Affine.of, st.just(n), st.just(len(counters) + len(amounts)), _small) | updates
        for n in range(len(counters))
    ]

    def peeks(size):
        entry = st.just(()) | _paired(entries, size)
        return st.builds(Peek, entry, st.sampled_from(stores), st.booleans())

    def guards(size):
        kinds = [st.builds(Compare, forms, st.sampled_from(list(HOLDS)))] if counters else []
        kinds += [peeks(size)] if stores else []
        return st.lists(st.one_of(kinds), max_size=2).map(tuple) if kinds else st.just(())

    def exclusive_guards(size):
        kind = draw(st.sampled_from(["none", "none", *counters, *stores]))
        if kind == "none":
            return [draw(guards(size))]
        if kind in stores:
            peek = draw(peeks(size))
            tests = [peek, peek._replace(negated=not peek.negated)]
        else:
            form = draw(forms.filter(lambda form: any(form.factors)))
            tests = [Compare(form, relation) for relation in draw(st.sampled_from(_EXCLUSIVE))]
        return [(test, *draw(guards(size))[:1]) for test in tests]

    def change(store, symbols):
        if store not in stores:
            return KEEP
        pushes = st.just(()) | st.just(symbols) | _paired(entries, len(symbols))
        return draw(st.builds(Change, st.booleans(), pushes))

    def answers(size):
        return forms | _paired(outputs, size) if outputs else forms

    moves = []
    for state in states:
        column = {symbol: draw(st.integers(0, 3)) for symbol in draw(st.permutations(inputs))}
        groups = [tuple(s for s in column if column[s] == number) for number in range(3)]
        for symbols in [*filter(None, groups), *([OTHER] if draw(st.booleans()) else [])]:
            moves += [
                Move(
                    state,
                    symbols,
                    draw(st.sampled_from(states)),
                    draw(odds) if predicts else None,
                    guard,
                    draw(st.just(()) | st.tuples(*steps)),
                    change("stack", symbols),
                    change("queue", symbols),
                    draw(answers(len(symbols))) if draw(st.integers(0, 3)) == 3 else None,
                )
                for guard in exclusive_guards(len(symbols))
            ]
    accepts = st.just(Affine((0,) * (len(counters) + len(amounts)), 1))
    said = st.builds(Output, st.sampled_from(states), accepts | answers(1), guards(1), odds)
    tested = draw(st.lists(guards(1), max_size=2))
    return Machine(
        name,
        states,
        tuple(moves),
        counters,
        f"{name}_stack" if "stack" in stores else None,
        f"{name}_queue" if "queue" in stores else None,
        tuple(draw(st.lists(said, max_size=3))),
        tuple((f"{name}_t{n}", guard) for n, guard in enumerate(tested) if guard),
        amounts,
    )


def with_machine(machine, inputs, outputs, header=None):
    """The machine alone. If it has a value, the hidden unit `value` reads that."""
    units = plain_units(inputs, outputs, 0, [*machine.readable, "value"])
    value = [Equation(Unit("value"), (Term(machine.name),))] if machine.has_value else []
    return compose(Parts((*map(Equation, units), *value), machines=(machine,)), header)


def _terms(sources, only_recurrent=()):
    """With no repeats. What may lie later in the order of computation is read a step late."""
    now = st.tuples(st.sampled_from(sources), st.booleans())
    late = st.tuples(st.sampled_from(only_recurrent or sources), st.just(True))
    edges = st.lists(st.tuples(now | late, weights), max_size=3, unique_by=lambda edge: edge[0])
    return edges.map(lambda drawn: tuple(Term(s, w, recurrent) for (s, recurrent), w in drawn))


@st.composite
def composed_networks(draw, alphabets=plain_alphabets, activations=WHOLE_ACTIVATIONS):
    """Predictors, recognisers and rewriters, with any mixture of parts and at least one."""
    symbols = tuple(draw(alphabets))
    inputs = ("#", *sorted(symbols))
    outputs, header = draw(
        st.sampled_from(
            [
                (inputs, Header()),
                (("accept",), Header(inputs="strings")),
                (inputs[1:], Header(inputs="words", lag=1)),
            ]
        )
    )
    amounts = draw(st.just(()) | sublists(inputs, max_size=2))
    predicts = st.booleans() if outputs == inputs else st.just(False)
    built = tuple(
        draw(machines(inputs, outputs, name, draw(predicts), amounts))
        for name in ("m", "k")[: draw(st.integers(0, 2))]
    )
    lists = draw(st.lists(sublists(symbols), min_size=0 if built else 1, max_size=2))
    classes = tuple((f"group{n}", members) for n, members in enumerate(lists))
    names = [name for machine in built for name in machine.readable]
    others = [*names, "m_stack", "m_queue", "k_stack", "k_queue", "m", "k", *dict(classes), "seen"]
    units = plain_units(inputs, outputs, draw(st.integers(0, 2)), others)
    listed = st.sampled_from([inputs[1:], *lists]) | sublists(inputs)
    sources = [*(unit.name for unit in units[: len(inputs)]), *names, Member(INPUT, draw(listed))]
    late = [*(unit.name for unit in units), Member(OUTPUT, draw(sublists(outputs)))]

    def family(name, first, readable):
        partner = st.tuples(*[st.sampled_from(inputs)] * len(first))
        own = (first, *draw(st.lists(partner, max_size=1)))
        turns = [Member(INPUT, n) for n in range(len(own)) if set(own[n]) <= set(inputs)]
        before = [*late, Member(name, 0)]
        return Family(
            name,
            own,
            draw(_terms(readable + turns + turns, before)),
            draw(st.sampled_from(("linear", *activations))),
            draw(st.integers(0, 3)) == 3,
            draw(st.none() | weights),
            **({"scale": draw(weights)} if name == OUTPUT and draw(st.booleans()) else {}),
        )

    families = []
    if draw(st.booleans()):
        families.append(family("seen", first := draw(listed), sources))
        sources += [Member("seen", first), Member("seen", draw(sublists(first)))]
    equations = [Equation(unit) for unit in units[: len(inputs)]]
    for unit in reversed(units[len(inputs) :]):  # the hidden units first
        if unit.role == OUTPUT and draw(st.booleans()):
            equations.append(Equation(unit))
            continue
        varied = replace(
            unit,
            activation=draw(st.sampled_from(("linear", *activations))),
            product=unit.role == "unit" and draw(st.integers(0, 3)) == 3,
            bias=draw(st.none() | weights),
        )
        equations.append(Equation(varied, draw(_terms(sources, late))))
        sources += [unit.name] if unit.role == "unit" else []
    values = tuple(Term(machine.name) for machine in built if machine.has_value)
    equations += [Equation(Unit("values"), values)] if values else []
    families += [
        family(OUTPUT, draw(sublists(outputs)), sources) for _ in range(draw(st.integers(0, 2)))
    ]
    exceptions = draw(st.sampled_from([Fraction(0), Fraction(0), Fraction(1, 64), Fraction(1, 5)]))
    return compose(Parts(tuple(equations), classes, tuple(families), built, exceptions), header)
