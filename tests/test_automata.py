"""The plain networks of automata compute them."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang.exact import Evaluator
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Code
from mdlang.search.automata.automaton import Automaton, minimal, to_network
from mdlang.specs.finite import Addition

ALPHABETS = [Alphabet.of_language("ab"), Addition(2).alphabet]


@st.composite
def automata(draw):
    alphabet, size = draw(st.sampled_from(ALPHABETS)), draw(st.integers(1, 6))
    tokens, states = st.sampled_from(range(len(alphabet.tokens))), st.integers(0, size - 1)
    targets = st.sets(st.sampled_from(range(len(alphabet.classes))), min_size=1)
    moves = [draw(st.dictionaries(tokens, states, min_size=1)) for _ in range(size)]
    for state in range(1, size):
        moves[state - 1][draw(tokens)] = state
    return alphabet, Automaton(moves, [dict.fromkeys(draw(targets), 99) for _ in moves])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(automata(), st.sampled_from(["relu", "step"]))
def test_a_network_gives_its_automatons_chances_on_every_input(case, gate):
    alphabet, machine = case
    network = to_network(machine, alphabet, Code("paper", ("linear", gate)), alphabet.readings[0])
    evaluator = Evaluator(network)
    reached = [(0, evaluator.start)]
    for state, memory in reached:
        for token, target in machine.moves[state].items():
            values = evaluator.step(memory, alphabet.vectors[token])
            due = machine.counts[target]
            chances = [Fraction(n in due, len(due)) for n in range(len(alphabet.classes))]
            assert [Fraction(str(said)) for said in evaluator.read(values)] == chances
            if (after := (target, evaluator.state(values))) not in reached:
                reached.append(after)
        assert len(reached) < 500


def test_a_code_with_no_gate_has_no_network():
    machine, code = Automaton([{0: 0}], [{1: 1}]), Code("paper", ("linear", "sigmoid"))
    assert to_network(machine, ALPHABETS[0], code, "normalised") is None


def test_states_with_one_future_become_one():
    ring = Automaton([{0: 1}, {0: 2}, {0: 3}, {0: 4}, {0: 1}], [{}, {0: 1}, {1: 1}, {0: 1}, {1: 1}])
    assert minimal(ring).moves == [{0: 1}, {0: 2}, {0: 1}]
