"""What is built from a task's machine is right: in few plain units, or as a machine."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang import parse, verify
from mdlang.building.lean import lean_network
from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.problem import Problem
from mdlang.exact import Evaluator
from mdlang.network import Code
from mdlang.runs.planning import plan_for
from mdlang.search.steering.written import Writing
from mdlang.specs.transducer import transducer
from mdlang.verifier.referee import Referee

RICH = Code.named("compact")
NESTED = "S -> NP 'runs'\nNP -> 'dog' RC\nRC -> 'that' NP 'sees' [0.3] |"


@st.composite
def transducers(draw):
    channels, size = draw(st.sampled_from([0, 2])), draw(st.integers(1, 5))
    tokens = st.sampled_from(["00", "01", "10", "11"] if channels else "abc")
    rows = [
        (state, token, draw(st.integers(0, size - 1)), draw(st.integers(0, 1)))
        for state in range(size)
        for token in sorted(draw(st.sets(tokens, min_size=1)))
    ]
    return transducer(rows, channels, ())


@settings(max_examples=60, deadline=None, derandomize=True)
@given(transducers(), st.sampled_from(["relu", "step"]))
def test_lean_units_give_a_machine_s_answers_on_every_input(task, gate):
    evaluator = Evaluator(lean_network(task, Code("paper", ("linear", gate)), "binary"))
    reached = [(task.start, evaluator.start)]
    for state, memory in reached:
        for step in task.steps(state):
            values = evaluator.step(memory, task.alphabet.vectors[step.token])
            assert evaluator.read(values)[next(iter(step.expected))] == 1
            if (after := (step.state, evaluator.state(values))) not in reached:
                reached.append(after)
        assert len(reached) < 500


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (tasks.Counting("a^n b^n c^n d^n"), Code()),
        (tasks.Counting("a^n b a^2n", least=0), RICH),
        (tasks.Dyck(), Code()),
        (tasks.Dyck(), RICH),
        (tasks.Regex("(ab|c)*d", recognise=True), Code()),
        (tasks.Addition(), Code()),
    ],
)
def test_lean_units_are_proved(settings, code):
    task = settings.build()
    network = lean_network(task, code, task.alphabet.readings[0])
    assert Referee(task).prove(network).verdict == "proved"


def test_a_code_that_lacks_gates_or_products_has_no_lean_units():
    task = tasks.Arithmetic().build()
    assert Referee(task).refute(lean_network(task, RICH, "numeric")) is None
    assert lean_network(task, Code(), "numeric") is None
    gateless = Code("paper", ("linear", "sigmoid"))
    assert lean_network(tasks.Previous().build(), gateless, "binary") is None


def written(problem):
    island = Writing(plan_for(problem, 1, "proved"), None, None)
    island.leave(set())
    return parse(island.findings.leader.found.text)


@pytest.mark.parametrize(
    "settings",
    [
        tasks.Counting("a^n b a^2n", least=0),
        tasks.Dyck(recognise=True),
        tasks.Between(1, 2),
        tasks.Addition(4),
        tasks.Arithmetic((1, 3)),
        tasks.Grammar(NESTED),
    ],
    ids=lambda settings: type(settings).__name__,
)
def test_a_task_s_machine_is_written_and_proved(settings):
    problem = Problem(settings, CorpusSettings(size=20))
    network = written(problem)
    assert len(network.parts.machines) == 1
    assert Referee(problem.task).prove(network).verdict == "proved"


def test_odds_come_from_the_corpus_and_not_from_the_task(tmp_path):
    (tmp_path / "strings.txt").write_text("b\n" * 100 + "aaaaaaab\n" * 100)
    problem = Problem(tasks.Regex("a*b"), CorpusSettings(file=str(tmp_path / "strings.txt")))
    odds = {move.symbols: move.odds for move in written(problem).parts.machines[0].moves}
    assert Fraction(3) <= odds["a",] / odds["b",] <= Fraction(4)


def test_a_noisy_corpus_gets_a_rate_of_exceptions_that_the_proof_bears():
    problem = Problem(tasks.Regex("(ab)*c"), CorpusSettings(size=100, noise=0.05))
    network = written(problem)
    assert network.parts.exceptions and verify(network, problem, prove=True).verdict == "proved"
