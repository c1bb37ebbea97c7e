import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlang
from mdlang.config.reader import resolve
from mdlang.runs.planning import plan_for
from mdlang.search.merging import estimates, writing
from mdlang.search.merging.merger import Merger, Style
from mdlang.search.merging.refining import Survey, completed
from mdlang.search.merging.sample import Sample
from mdlang.search.objective import weighed
from mdlang.search.proposals import PROPOSERS, Round


def plan_of(strings, labels=None):
    return plan_for(resolve(strings, **({"labels": labels} if labels else {})), seed=1)


def best_of(name, plan, rounds):
    """Rounds of one proposer, by themselves."""
    best = None
    for number in range(rounds):
        own = best and plan.network_of(best)
        proposals = PROPOSERS[name].propose(plan, Round(number, random.Random(number), own, own))
        for found in (weighed(plan, network) for network in proposals if network):
            best = found if found and found.beats(best) else best
    return plan.network_of(best)


def result_of(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def random_labels(states, count, classes=2, seed=0):
    rng = random.Random(seed)
    moves = [{symbol: rng.randrange(states) for symbol in "ab"} for _ in range(states)]
    says = [rng.randrange(classes) for _ in moves]
    strings, labels = [], []
    for _ in range(count):
        strings.append(rng.choices("ab", k=rng.randint(1, 14)))
        state = 0
        for symbol in strings[-1]:
            state = moves[state][symbol]
        labels.append(says[state])
    return strings, labels


@pytest.mark.parametrize("classes", [2, 3])
def test_a_random_automaton_of_more_states_than_are_annealed_is_learned(classes):
    strings, labels = random_labels(80, 8_000, classes)
    network = best_of("merging", plan_of(strings[1_000:], labels[1_000:]), rounds=1)
    assert len(network.parts.machines[0].states) > 40
    assert mdlang.score(network, strings[:1_000], labels=labels[:1_000]).accuracy >= 0.99


def test_wrong_labels_become_exceptions():
    strings, labels = random_labels(16, 3_000)
    noisy = [label ^ (place % 20 == 0) for place, label in enumerate(labels)]
    network = best_of("merging", plan_of(strings, noisy), rounds=4)
    assert 1 / 16 <= network.parts.exceptions <= 1 / 8
    assert mdlang.score(network, strings, labels=labels).accuracy >= 0.995


def test_chances_are_learned_and_a_move_that_was_never_seen_has_one():
    rng = random.Random(0)
    moves = [[(s, rng.randrange(40)) for s in rng.sample("abcdef", 3)] for _ in range(40)]
    strings, true_bits = [], 0.0
    for _ in range(4_000):
        string, state = [], 0
        while (choice := rng.randrange(4)) < 3:
            symbol, state = moves[state][choice]
            string.append(symbol)
        strings.append(string)
        true_bits += 2 * (len(string) + 1)
    network = best_of("merging", plan_of(strings), rounds=1)
    assert mdlang.score(network, strings).data_bits < 1.02 * true_bits
    assert mdlang.score(network, [*map(list, ("abcdef", "ffffff"))]).zero_steps == 0


labelled_strings = st.dictionaries(
    st.text("abc", min_size=1, max_size=6), st.integers(0, 1), min_size=2, max_size=30
).filter(lambda labels: len(set(labels.values())) == 2)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(labelled_strings, st.integers(1, 8))
def test_strict_merging_keeps_every_label_and_its_counts_are_those_of_a_walk(labels, window):
    plan = plan_of([*map(list, labels)], [*labels.values()])
    sample = Sample(plan.tree)
    table = result_of(Merger(sample).merged(Style(1e-9, window, 20, -10)))
    assert estimates.wrong_share(table) == 0
    recounted = Survey(sample, completed(table)).table
    assert all((ours == theirs).all() for ours, theirs in zip(table, recounted, strict=True))
    assert weighed(plan, writing.written(sample, table)).data_bits <= 0


def test_a_table_is_read_back_from_its_machine():
    alphabet, rng = (
        plan_of([*map(list, ("abcd", "a"))], [0, 1]).tree.alphabet,
        np.random.default_rng(0),
    )
    for _ in range(30):
        moves, labels = rng.integers(4, size=(4, 5)), np.array([0, 1, rng.integers(2), 0])
        moves[3], moves[:, 4], moves[0, 1] = 3, moves[:, 3], 1
        machine = writing.classifier(alphabet, moves, labels)
        accepts = writing.labels_of(machine)
        theirs, ours = writing.table_of(machine, alphabet), moves
        for string in rng.integers(1, 5, size=(20, 4)):
            first = second = 0
            for token in string:
                first, second = ours[first, token], theirs[second, token]
                assert labels[first] == accepts[second]


def test_a_running_sum_that_shows_only_at_the_end_is_found_from_the_accepted_strings():
    rng, strings, labels = random.Random(0), [], []
    for number in range(400):
        digits = rng.choices(range(3), k=rng.randint(1, 6))
        said = (sum(digits) + (number % 8 == 0)) % 3
        strings.append([*map(str, digits), "=", str(said)])
        labels.append(int(number % 8 != 0))
    network = best_of("accepted strings", plan_of(strings, labels), rounds=2)
    assert (
        mdlang.score(
            network, [*map(list, ("1222121121=0", "1222121121=1"))], labels=[1, 0]
        ).accuracy
        == 1
    )
