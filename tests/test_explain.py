import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import bench_explain
import pytest
import soundness
from hypothesis import given, settings
from strategies import networks
from typer.testing import CliRunner

from mdlang.cli import app
from mdlang.config.problem import Problem
from mdlang.config.reader import load_task, resolve
from mdlang.explanation import explain
from mdlang.explanation.automata import acceptor
from mdlang.explanation.behaviour import Behaviour
from mdlang.explanation.guesses import automaton_guess
from mdlang.explanation.numeric import program_of
from mdlang.explanation.patterns import counting_patterns
from mdlang.explanation.regular.regex import regex_of
from mdlang.interface.feeds import alphabet_for
from mdlang.language import load, parse
from mdlang.network import Header
from mdlang.verifier import verify
from mdlang.verifier.deadline import Deadline

RIGHT = Path(__file__).parents[1] / "tools" / "right_networks"
AN_BN = re.sub("task .*", "", (RIGHT / "an_bn.mdl").read_text("utf-8"))
RECOGNISER = 'inputs strings\ninput start "#"\ninput a\ninput b\n'


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("name", "kind", "form"),
    [
        ("addition", "automaton", 2),
        ("exactly_1", "automaton", 2),
        ("an_b2n", "counting", "a^n b^2n"),
        ("dyck_1", "dyck", "()"),
    ],
)
def test_a_right_network_is_explained_as_its_language(name, kind, form):
    network = load(RIGHT / f"{name}.mdl")
    found = explain(bench_explain.bare(network))
    assert (found.kind, found.verdict, found.states or found.pattern) == (kind, "proved", form)
    assert bench_explain.same_language(resolve(None, network).task, bench_explain.task_of(found))


def test_a_counter_that_saturates_holds_up_to_a_number():
    clipped = "unit count = raw - over\nunit raw = a - b + prev(count)\nunit over = relu(raw - 24)"
    found = explain(parse(re.sub("unit .*", clipped, AN_BN)))
    assert (found.kind, found.verdict, found.up_to) == ("counting", "refuted", 24)
    assert found.answer == "The network generates a^n b^n up to n = 24."
    assert found.counterexample.input == ("#", *"a" * 25, *"b" * 24)


def test_a_leak_refutes_the_pattern_and_a_looser_tolerance_is_told():
    leaky = parse(AN_BN.replace("sigmoid(-15)", "1/70"))
    found = explain(leaky)
    assert (found.pattern, found.verdict) == ("a^n b^n", "refuted")
    assert re.search("with a tolerance of 0.02, (proved|checked)", str(found))


def test_a_fault_at_the_very_first_step_is_no_hint_for_the_learner():
    network = load(RIGHT / "exactly_1.mdl")
    behaviour = Behaviour(network, alphabet_for(network), Deadline.after_work(10**6), 10**4)
    assert regex_of(acceptor(automaton_guess(behaviour, 0.005, [(0,)]).automaton)) == "0*10*"


def test_recognisers():
    odd = explain(parse(RECOGNISER + "output accept = mod2(b + prev(accept))"))
    assert (odd.verdict, odd.states, odd.task["recognise"]) == ("proved", 2, True)
    assert bench_explain.contradiction(odd.simplified, odd, 0) is None
    balanced = """output accept = 1 - step_depth - fell
    unit depth = a - b + prev(depth)
    unit step_depth = step(depth)
    unit below = step(-depth)
    unit fell = step(below + prev(fell))"""
    found = explain(parse(RECOGNISER + balanced))
    assert (found.kind, found.pattern, found.verdict) == ("dyck", "ab", "proved")


def test_where_nothing_fits_it_says_so_and_writes_no_task(tmp_path):
    file = tmp_path / "majority.mdl"
    file.write_text(RECOGNISER + "output accept = step(lead)\nunit lead = a - b + prev(lead)")
    found = json.loads(run("explain", file, "--time", 0.3, "--json", "-o", tmp_path / "task.toml"))
    assert (found["kind"], found["verdict"]) == ("none", "unknown")
    assert not (tmp_path / "task.toml").exists()


def test_the_written_task_reads_its_corpus_as_before(tmp_path):
    net, pairs, task = (tmp_path / name for name in ("net.mdl", "pairs.txt", "task.toml"))
    net.write_text("input a\ninput b\noutput x = prev(a)\noutput y = 1 - prev(a)")
    pairs.write_text("aab\tyxx\nba\tyy\nab\tyx\n")
    run("explain", net, pairs, "--out", task)
    assert load_task(task).task_line.name == "transducer"
    assert load_task(task).corpus == resolve(pairs, load(net)).corpus


def test_the_written_task_verifies_and_keeps_the_corpus_and_symbols_stay_text(tmp_path):
    first, second, never = (json.dumps(s) for s in ('<b>"', "\\N&amp;", "\u202e'''"))
    (tmp_path / "net.mdl").write_text(
        f'input start "#"\ninput a {first}\ninput b {second}\ninput c {never}\n'
        f'output end "#" = 3*b\noutput x {first} = start + b\noutput y {second} = a\n'
        f"output z {never}"
    )
    (tmp_path / "words.txt").write_text('<b>" \\N&amp;\n<b>" \\N&amp; <b>" \\N&amp;\n')
    (tmp_path / "out").mkdir()
    task, picture = tmp_path / "out" / "task.toml", tmp_path / "states.svg"
    given = tmp_path / "net.mdl", tmp_path / "words.txt"
    found = json.loads(run("explain", *given, "--json", "--out", task, "--draw", picture))
    assert (found["kind"], found["verdict"], found["states"]) == ("automaton", "proved", 3)
    assert found["automaton"]["accept"] == {"q2": 0.75}
    assert verify(load(given[0]), task, prove=True).verdict == "proved"
    assert len(load_task(task).corpus.examples) == 2
    assert "&lt;b&gt;&quot;" in picture.read_text()
    assert "\\N&amp;amp;" in picture.read_text()


@pytest.mark.parametrize(
    ("text", "least", "exponents"),
    [
        ("a^n b^m c^(n+m)", 1, lambda n, m: (n, m, n + m)),
        ("a^2n b^3n c", 0, lambda n, m: (2 * n, 3 * n, 1)),
        ("a^n b^(m+2) c^n", 0, lambda n, m: (n, m + 2, n)),
        ("a^n b^(2n+1) c^n", 3, lambda n, m: (n, 2 * n + 1, n)),
    ],
)
def test_a_pattern_is_read_off_its_strings(text, least, exponents):
    counts = {exponents(*pair) for pair in product(range(least, least + 6), repeat=2)}
    strings = [(1,) * a + (2,) * b + (3,) * c for a, b, c in sorted(counts, key=sum)]
    assert counting_patterns(strings, "#abc")[0][:2] == (text, least)


def test_a_numeric_network_is_a_program_in_whole_numbers():
    found = explain(parse("outputs numeric\ninput x = 1/2*prev(x) + in\noutput y = 0"))
    assert found.program.endswith("yield 0")
    text = "outputs numeric\ninput x\noutput y = 3*h1 - 3*prev(h1) + 3*h2\nunit h1 = 1/3*x\n"
    found = explain(parse(text + "unit h2 = 1/3*x + prev(h2)"))
    assert (found.kind, found.verdict) == ("program", "checked")
    assert "/" not in found.program
    scope = {}
    exec(found.program, scope)
    assert list(scope["run"]([5, -2, 10])) == [10, -4, 25]


@pytest.mark.parametrize(
    ("units", "line"),
    [
        ("output y = prev(y) + h1\nunit h1 = relu(x - prev(y))", "highest = max(highest, x)"),
        ("output y = x - h1\nunit h1 = relu(x - 3)", "yield min(x, 3)"),
        ("output y = x + 1 - 5*h1\nunit h1 = floor(1/5*x + 1/5)", "yield (x + 1) % 5"),
    ],
)
def test_a_program_is_written_as_a_programmer_would(units, line):
    found = explain(parse(f"outputs numeric\ninput x\n{units}"))
    assert found.verdict == "checked"
    assert line in map(str.strip, found.program.splitlines())


@settings(max_examples=25)
@given(networks(("for", "int"), "z", ("linear", "relu", "floor", "step", "mod3", "abs")))
def test_a_program_says_what_its_network_says(network):
    network = replace(network, header=Header(outputs="numeric"))
    program = program_of(network, Problem(), Deadline.after_work(10**6))
    assert program.bound and not program.parts_on, program.text


@pytest.mark.parametrize("seed", [3, 20])
def test_no_run_contradicts_the_explanation_of_a_mutant(seed):
    network = bench_explain.bare(soundness.mutant(seed))
    assert bench_explain.contradiction(network, explain(network, seconds=1), seed) is None


@pytest.mark.parametrize(
    ("output", "what"), [("1/31", "nothing"), ("start", "only the empty string")]
)
def test_a_recogniser_of_no_symbols_is_explained(output, what):
    found = explain(parse(f"{RECOGNISER}output accept = {output}"))
    assert (found.answer, found.verdict) == (f"The network accepts {what}.", "proved")


def test_a_fraction_that_squares_itself_is_not_followed_for_ever():
    squares = "unit h = square(g - 1/10)\nunit g = square(2/3*prev(h))"
    network = parse(f"outputs numeric\ninput x\noutput y = x + h\n{squares}")
    assert program_of(network, resolve(None, network), Deadline.after_work(10**5)).bound == 3
