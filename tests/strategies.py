"""Random networks for property tests."""

from dataclasses import replace

from hypothesis import strategies as st

from mdlang.names import plain_units
from mdlang.network import ACTIVATIONS, Edge, Network, Weight

weights = st.builds(Weight, st.sampled_from([1, -1]), st.integers(1, 9), st.integers(1, 5))


@st.composite
def networks(draw, inputs="#ab", outputs="#ab", activations=ACTIVATIONS, products=True):
    units = [
        replace(
            unit,
            activation=draw(st.sampled_from(activations)),
            product=products and draw(st.integers(0, 4)) == 4,
            bias=draw(st.none() | weights),
        )
        for unit in plain_units(inputs, outputs, draw(st.integers(0, 4)))
    ]
    rank = draw(st.permutations(range(len(units))))
    ends = st.integers(0, len(units) - 1)
    keys = draw(st.lists(st.tuples(ends, ends, st.booleans()), max_size=16, unique=True))
    edges = [
        Edge(source, target, recurrent, draw(weights))
        for source, target, recurrent in keys
        if recurrent or rank[source] < rank[target]
    ]
    return Network.build(units, edges)
