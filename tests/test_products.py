import random
import re

import pytest
from test_merging import best_of, plan_of

import mdlang
from mdlang.scoring.size_principle import string_saving
from mdlang.search.objective import weighed
from mdlang.search.products import proposer
from mdlang.search.products.chains import Mutations, fits
from mdlang.search.products.weighing import Scales


def drawn(is_in, symbols, lengths, counts, seed=0):
    """So many strings that are rejected, and so many that are accepted."""
    rng, left, labels = random.Random(seed), list(counts), {}
    while any(left):
        string = "".join(rng.choices(symbols, k=rng.randint(*lengths)))
        if left[label := int(bool(is_in(string)))] and string not in labels:
            left[label] -= 1
            labels[string] = label
    return [*map(list, labels)], [*labels.values()]


LANGUAGES = {
    "a tier": lambda s: not re.search("a[^abc]*b", s),
    "two subsequences": lambda s: re.search("a.*b.*a", s) and not re.search("c.*d.*d", s),
    "a factor and a count": lambda s: "ab" in s or s.count("c") % 3 == 1,
}


@pytest.mark.parametrize("is_in", LANGUAGES.values(), ids=LANGUAGES)
def test_a_combination_is_found_that_is_right_on_longer_strings(is_in):
    network = best_of("products", plan_of(*drawn(is_in, "abcdefgh", (5, 20), (250, 250))), 2)
    strings, labels = drawn(is_in, "abcdefgh", (21, 35), (200, 200), seed=1)
    assert mdlang.score(network, strings, labels=labels).accuracy == 1


def test_a_factor_is_found_from_ten_strings_that_have_it():
    def is_in(string):
        return "abc" in string

    network = best_of("products", plan_of(*drawn(is_in, "abcdefgh", (5, 15), (490, 10))), 1)
    strings, labels = drawn(is_in, "abcdefgh", (5, 30), (200, 200), seed=1)
    assert mdlang.score(network, strings, labels=labels).accuracy == 1


def test_the_networks_of_any_chains_agree_with_the_native_passes():
    rng = random.Random(0)
    strings, _ = drawn(lambda s: s < "c", "abcd", (3, 14), (60, 60))
    plan, checked, saved = plan_of(strings, [0, 1] * 60), 0, 0
    scales = Scales(plan.labels, plan.tails, 5)
    mutations = Mutations(rng, 5, scales.strings)
    while checked < 40:
        chains = ()
        for _ in range(rng.randint(1, 12)):
            chains = changed if fits(changed := mutations.changed(chains)) else chains
        # Labels that the chains can give: a random function of what each accepts.
        answers = scales.answers(chains)
        says = {cell: rng.randrange(2) for cell in sorted(set(answers))}
        labels = [says[cell] for cell in answers]
        if not 10 < sum(labels) < 110:
            continue
        own = plan_of([[" abcd"[token] for token in each] for each in scales.strings], labels)
        tails = own.tails._replace(bigram_saving=0)
        own_scales = Scales(own.labels, tails, 5)
        weight = own_scales.weigh(chains)
        for network in proposer.networks(own, own_scales, chains):
            checked += 1
            accuracy = mdlang.score(
                network, [*own_strings(own)], labels=[*own.labels.values()]
            ).accuracy
            assert round((1 - accuracy) * 120) == weight.errors
            if not weight.errors:
                assert weighed(own, network).data_bits <= 0
                saving = string_saving(network, tails, own.tree.alphabet)
                assert saving == pytest.approx(own_scales.saving(chains), abs=1e-3)
                saved += saving > 0
    assert saved


def own_strings(plan):
    return ([plan.tree.alphabet.tokens[token] for token in string] for string in plan.labels)
