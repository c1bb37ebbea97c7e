"""Drawings, traces, exports, `simplify` and the report, on networks that are written with parts."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from part_strategies import awkward_alphabets, composed_networks
from test_report import report
from typer.testing import CliRunner

import mdlang
from mdlang.cli import app
from mdlang.config.reader import resolve
from mdlang.exact import Evaluator
from mdlang.interface.feeds import alphabet_for
from mdlang.parts import Composed, named

MACHINES = Path(__file__).parents[1] / "examples" / "machines"
DYCK, BLOCKS = (mdlang.load(MACHINES / f"{name}.mdl") for name in ("dyck_2", "an_bn_cn_dn"))
STEPS = st.lists(st.integers(0, 5), min_size=1, max_size=7)


def helpers(network):
    return {unit.name for unit in network.units} - set(named(network))


def exact_run(network, steps):
    """The tokens, and what the plain units say after each."""
    vectors = alphabet_for(network).vectors_for(network)
    tokens, evaluator = [step % len(vectors) for step in steps], Evaluator(network)
    state, said = evaluator.start, []
    for token in tokens:
        values = evaluator.step(state, vectors[token])
        state = evaluator.state(values)
        said.append(evaluator.read(values))
    return tokens, said


def large_automaton(states, symbols="abcdef"):
    rng, lines = random.Random(0), [f"symbols {' '.join(symbols)}", "machine big"]
    for state in range(states):
        targets = [(state + 1) % states, *rng.choices(range(states), k=len(symbols) - 1)]
        moves = (
            f"{s}: odds {rng.randint(1, 900)} -> q{t}"
            for s, t in zip(symbols, targets, strict=True)
        )
        lines += [f"state q{state}", *moves, "end: odds 300"]
    return mdlang.parse("\n".join(lines))


@settings(max_examples=25)
@given(composed_networks(), STEPS)
def test_the_python_module_and_the_simpler_form_say_what_the_units_do(network, steps):
    tokens, said = exact_run(network, steps)
    assert exact_run(mdlang.simplify(network), steps)[1] == said
    vectors = alphabet_for(network).vectors_for(network)
    module = {}
    exec(mdlang.export(network, "python"), module)
    values = module["START"]
    for token, expected in zip(tokens, said, strict=True):
        values = module["advance"](values, vectors[token])
        got = module["read"]([values[name] for name in module["OUTPUT_UNITS"]])
        assert [*got.values()] == pytest.approx([float(chance) for chance in expected])


@settings(max_examples=12)
@given(composed_networks(awkward_alphabets))
def test_no_drawing_or_formula_shows_a_helper_unit(network):
    for text in (mdlang.draw(network, "dot").decode(), mdlang.export(network, "latex")):
        assert helpers(network).isdisjoint(re.findall(r"\w+", text.replace(r"\_", "_")))


def test_a_machine_is_a_state_diagram_and_a_family_one_node():
    svg = mdlang.draw(BLOCKS).decode()
    assert all(
        text in svg for text in ("machine blocks", ">in_a<", "b if n &gt; 0", "end if n = 0")
    )
    dot = mdlang.draw(mdlang.load(MACHINES / "devoicing.mdl"), "dot").decode()
    assert dot.count("fillcolor") == 6
    assert "output[voiceless] +=" in dot


def test_a_trace_has_states_and_stores_by_name():
    found = mdlang.trace(DYCK, "([])]")
    assert found.machines == {
        "state": ("any",) * 5 + ("(stuck)",),
        "pending": ("", "(", "( [", "(", "", ""),
    }
    assert set(found.units) == set(named(DYCK)) - {"any", "pending"}
    assert (
        mdlang.trace(DYCK, "(" * 20, units="pending").machines["pending"][-1].startswith("(+8) (")
    )
    assert set(mdlang.trace(DYCK, "()", units="expansion").units) >= helpers(DYCK)
    assert mdlang.trace(BLOCKS, "aab", units="in_a,n").values.tolist() == [
        [0, 0],
        [1, 1],
        [1, 2],
        [0, 1],
    ]
    asked = ["trace", str(MACHINES / "an_bn_cn_dn.mdl"), "ab", "--units", "blocks", "--csv"]
    rows = CliRunner().invoke(app, asked).stdout.splitlines()
    assert (rows[0], rows[-1]) == ("step,token,state,n,m", "3,b,in_b,0.0,1.0")


def test_a_probe_reads_the_named_units():
    found = mdlang.probe(BLOCKS, "phase", units="hidden")
    assert found.score == 1
    assert {unit.name for unit in found.units} == {"n", "m", *BLOCKS.parts.machines[0].states}


def test_simplify_merges_states_and_moves_and_drops_what_nothing_reads():
    network = mdlang.parse(
        """symbols a b
        unit idle = prev(a)
        machine m
          state one
            a -> two
            b -> two
            end
          state two
            a b -> one
            end
          state lost
            a"""
    )
    assert mdlang.simplify(network) == mdlang.parse("symbols a b\nmachine m\nstate one\na b\nend")


def test_json_is_plain_and_the_python_stack_is_exact_at_depth():
    assert len(json.loads(mdlang.export(DYCK, "json"))["units"]) == len(DYCK.units)
    text, module = mdlang.export(DYCK, "python"), {}
    exec(text, module)
    assert helpers(DYCK).isdisjoint(re.findall(r"\w+", text))
    assert module["run"]("#[" + "(" * 300 + ")" * 300)[-1]["]"] == float(Fraction(8, 10))
    with pytest.raises(ValueError, match="one symbol at a step"):
        module["run"]([(0, 1, 1, 0, 0)])


def test_an_untouched_module_gives_back_its_machine():
    pytest.importorskip("torch")
    assert isinstance(mdlang.to_torch(DYCK).to_network(), Composed)


def test_the_report_shows_a_machine_in_its_own_names(monkeypatch):
    monkeypatch.setattr("mdlang.report.page._SECONDS", 60)
    page = report(DYCK, resolve(None, DYCK))
    texts = [text.strip() for text in page.texts]
    assert {"The network generates well-nested brackets () [].", "pending", "any"} <= set(texts)
    assert helpers(DYCK).isdisjoint(re.findall(r"\w+", " ".join(texts)))


def test_a_large_automaton_is_proved_and_shown_in_part(monkeypatch, tmp_path):
    monkeypatch.setattr("mdlang.report.page._SECONDS", 60)
    network = large_automaton(80)
    (tmp_path / "strings.txt").write_text("abc\nfed\nfade\n")
    texts = " ".join(report(network, resolve(tmp_path / "strings.txt")).texts)
    assert "generates every string of its symbols, with chances from 80 states" in texts
    assert "and 16 more states" in texts
    assert "more states" in mdlang.draw(network).decode()
    assert "q79" in mdlang.draw(network, "dot").decode()
