"""The annealer of machines reckons as the exact evaluator does, and total bits choose."""

import random
from itertools import accumulate, product

import msgspec
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mdlang
from mdlang.codes import model_bits
from mdlang.compiler.tree import prefix_tree
from mdlang.config.reader import resolve
from mdlang.corpus.data import Corpus
from mdlang.parts import compose, parts_of
from mdlang.runs.planning import plan_for
from mdlang.scoring.exact_bits import exact_data_bits
from mdlang.search import epoch, schedule
from mdlang.search.objective import examples_of, weighed
from mdlang.search.state import Cut
from mdlang.search.tables.conversion import fill
from mdlang.search.tables.extraction import extracted
from mdlang.search.tables.finishing import finished
from mdlang.search.tables.interface import interface_of
from mdlang.search.tables.steps import walks_of
from mdlang.search.tables.workshop import Workshop

RNG = random.Random(1)
WORDS = ["".join(RNG.choices("ab", k=RNG.randint(1, 9))) for _ in range(150)]
SIZES = [1 + int(RNG.expovariate(0.35)) for _ in range(150)]
NUMBERS = [RNG.choices(range(-5, 9), k=5) for _ in range(30)]
TASKS = {
    "stream": 'name = "exactly"\nn = 2\n[corpus]\nsize = 300',
    "bits": 'name = "addition"\nbelow = 6',
    "arithmetic": 'name = "arithmetic"\nlengths = [1, 2, 3]\n[corpus]\nsize = 10',
}
DATA = {
    "strings": ([f"{word}c{word[::-1]}" for word in WORDS], {}),
    "labels": (WORDS, {"labels": [word.count("a") > word.count("b") for word in WORDS]}),
    "classes": (WORDS, {"labels": ["xyz"[word.count("a") % 3] for word in WORDS]}),
    "steps": (
        [list(word) for word in WORDS],
        {"targets": [["pqr"[n % 3] for n in accumulate(c == "a" for c in word)] for word in WORDS]},
    ),
    "numbers": (NUMBERS, {"targets": [list(accumulate(row)) for row in NUMBERS]}),
}


@pytest.fixture(scope="module", params=[*DATA, *TASKS])
def plan(request, tmp_path_factory):
    if request.param in DATA:
        data, keys = DATA[request.param]
        return plan_for(resolve(data, **keys), 1)
    path = tmp_path_factory.mktemp("task") / "task.toml"
    path.write_text(f"[task]\n{TASKS[request.param]}\n")
    return plan_for(resolve(path), 1)


def shop_for(plan, _prior=0):
    interface = interface_of(plan.tree)
    return Workshop(interface, plan.tree.alphabet, walks_of(interface, plan.tree))


def searched(problem, candidates, seed=1):
    """The run's own course, in this process."""
    plan = plan_for(problem, seed)
    state, packed = schedule.begin(plan), msgspec.msgpack.encode(plan)
    while state.latest.candidates < candidates:
        outcome = epoch.run_epoch(packed, state.queue[0], Cut(candidates))
        state = schedule.advance(plan, state, outcome, 0)
    best = state.latest.best
    assert all(best.total_bits <= found.total_bits for found in state.latest.front)
    return plan.readable(best, None)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 2**53), st.sampled_from([5.0, 30.0, 200.0]))
def test_a_finished_table_has_the_exact_bits_of_its_network(plan, seed, temperature):
    shop, code = plan.kept(shop_for, 0), plan.priors[plan.tabled].code
    shop.begin(shop.blank(), seed)
    shop.cool(-1, 150, temperature, 1.0)
    table = shop.bench["table"][: shop.bench["words"]].copy()
    assume(shop.weigh(table) < float("inf"))
    parts, model, data = finished(shop, table, code)
    found = plan.found(compose(parts, plan.header(plan.tabled)), model, data)
    network = plan.network_of(found)
    assert model_bits(network, code) == model
    assert exact_data_bits(network, plan.tree) == pytest.approx(data, abs=1e-6)
    assert weighed(plan, network).data_bits == pytest.approx(found.data_bits, abs=1e-4)


def test_the_examples_of_a_tree_are_that_tree(plan):
    def by_prefix(tree):
        paths = {-1: ()}
        for node, parent in enumerate(tree.parents):
            paths[node] = (*paths[parent], tree.tokens[node])
        return {paths[node]: counts for node, counts in enumerate(tree.counts) if counts}

    again = prefix_tree(Corpus(plan.tree.alphabet, tuple(examples_of(plan.tree))))
    assert by_prefix(again) == by_prefix(plan.tree)


def test_a_machine_and_a_free_network_can_each_start_a_table():
    plan = plan_for(resolve(["ab" * n for n in SIZES]), 1)
    shop, top = shop_for(plan), "symbols a b\nmachine m\nstate s\na -> t\nend\nstate t\nb -> s\n"
    network, table = mdlang.parse(top), shop.blank()
    assert fill(table, parts_of(network).machines[0], shop.interface, refuses=False)
    blank = shop.weigh(shop.blank())
    assert shop.weigh(extracted(network, plan.tree, shop)) == shop.weigh(table) < blank - 100


def accepts(network, string):
    return mdlang.score(network, [string]).zero_steps == 0


def test_three_counts_are_found_from_strings_and_hold_far_beyond_them():
    network = searched(resolve(["a" * n + "b" * n + "c" * n for n in SIZES]), 90_000)
    assert len(parts_of(network).machines[0].counters) == 2
    for a, b, c in product((60, 61), repeat=3):
        assert accepts(network, "a" * a + "b" * b + "c" * c) == (a == b == c)


def test_a_stack_is_found_from_strings():
    network, word = searched(resolve(DATA["strings"][0]), 90_000), "abbab" * 20
    assert accepts(network, f"{word}c{word[::-1]}") and not accepts(network, f"{word}c{word}")


def test_a_regular_language_comes_out_as_a_plain_automaton():
    strings = ["a" * n + "b" * m for n, m in zip(SIZES, reversed(SIZES), strict=True)]
    (machine,) = parts_of(searched(resolve(strings), 40_000)).machines
    assert (len(machine.states), machine.counters, machine.stores) == (3, (), {})


@pytest.mark.parametrize("kind", ["labels", "classes", "steps", "numbers"])
def test_the_shortest_network_fits_each_kind_of_target(kind):
    data, keys = DATA[kind]
    assert mdlang.score(searched(resolve(data, **keys), 40_000), data, **keys).accuracy == 1


def test_the_same_data_in_two_formats_gets_the_same_network(tmp_path):
    rows = [(word, int("aba" in word)) for word in WORDS]
    (tmp_path / "a.csv").write_text("word,label\n" + "".join(f"{w},{n}\n" for w, n in rows))
    (tmp_path / "b.jsonl").write_text(
        "".join(f'{{"word": "{w}", "label": {n}}}\n' for w, n in rows)
    )
    first, second = (searched(resolve(tmp_path / name), 20_000) for name in ("a.csv", "b.jsonl"))
    assert first == second


def test_a_run_that_ends_within_its_first_round_has_a_network():
    data, keys = DATA["labels"]
    assert mdlang.score(searched(resolve(data, **keys), 1), data, **keys).data_bits == len(data)


def test_a_counter_counts_up_first():
    network = searched(resolve(["a" * n + "b" * n for n in SIZES]), 6_000)
    assert parts_of(network).machines[0].moves[0].update[0].constant == 1
