"""The prefix tree against its definition."""

from hypothesis import given
from hypothesis import strategies as st

from mdlang.compiler.tree import ROOT, prefix_tree
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet

steps = st.tuples(st.integers(0, 2), st.sampled_from([None, 0, 1, -5, 10**12]))
examples = st.builds(
    lambda pairs, times: Example(tuple(a for a, _ in pairs), tuple(b for _, b in pairs), times),
    st.lists(steps, max_size=5),
    st.integers(1, 3),
)


@given(st.lists(examples, max_size=12))
def test_each_prefix_is_one_node_and_the_busiest_come_first(corpus):
    visits, counts = {}, {}
    for tokens, targets, times in corpus:
        for end, target in enumerate(targets, 1):
            visits[tokens[:end]] = visits.get(tokens[:end], 0) + times
            seen = counts.setdefault(tokens[:end], {})
            if target is not None:
                seen[target] = seen.get(target, 0) + times
    order = sorted(visits, key=lambda prefix: (-visits[prefix], len(prefix)))
    tree = prefix_tree(Corpus(Alphabet.of_language("ab"), tuple(corpus)))
    assert tree.tokens == [prefix[-1] for prefix in order]
    assert tree.parents == [order.index(p[:-1]) if p[:-1] else ROOT for p in order]
    assert repr(tree.counts) == repr([counts[prefix] for prefix in order])
