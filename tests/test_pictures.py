import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import llvmlite.binding
import pytest
from golden_files import assert_golden
from hypothesis import given
from hypothesis import strategies as st
from strategies import networks

from mdlang import exact
from mdlang.errors import InputError
from mdlang.exports import export
from mdlang.language import load, parse
from mdlang.network import Header
from mdlang.pictures import draw
from mdlang.pictures.plots import figure_bytes, literal, new_figure

ADDITION = load(Path(__file__).parents[1] / "examples" / "addition.mdl")
HOSTILE = [
    "<script>",
    '"',
    "\\",
    "\\N",
    "&amp;",
    "[red]",
    "$x$",
    "=1+1",
    "'''",
    "{0}",
    "%}",
    "\n\x1b",
]
NASTY = parse(
    "".join(f"input i{n} {json.dumps(symbol)}\n" for n, symbol in enumerate(HOSTILE))
    + "output lambda = i0\noutput 数 = prod(i1, -2/3*prev(lambda)) + 1"
)
ONE_HOT = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
tokens = st.lists(st.integers(0, 2), min_size=1, max_size=4)


def texts_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def python_module(network):
    module = {}
    exec(export(network, "python"), module)
    return module


def layer(width):
    """Each hidden unit reads all of them."""
    terms = " + ".join(f"1/{n + 1}*prev(h{n})" for n in range(width))
    return "input x\noutput y = h0\n" + "".join(
        f"unit h{n} = tanh(x + {terms})\n" for n in range(width)
    )


def test_the_adder_in_each_form():
    assert_golden("pictures/addition.dot", draw(ADDITION, "dot").decode())
    assert_golden("pictures/addition.tex", export(ADDITION, "latex"))
    assert {"carry", "sigmoid", "bias -16"} <= set(texts_in(draw(ADDITION, "svg")))
    assert draw(ADDITION, "PNG").startswith(b"\x89PNG")
    llvmlite.binding.parse_assembly(export(ADDITION, "llvm")).verify()


def test_hostile_symbols_stay_text():
    shown = texts_in(draw(NASTY, "svg"))
    assert all(f"i{n} {json.dumps(symbol)}" in shown for n, symbol in enumerate(HOSTILE))
    module = python_module(NASTY)
    assert module["INPUTS"] == tuple(sorted(HOSTILE))
    assert module["run"](["<script>"]) == [{"lambda": 0.5, "数": 0.5}]
    assert "script" not in export(NASTY, "llvm")
    assert_golden("pictures/hostile.tex", export(NASTY, "latex"))


def test_a_plot_label_stays_text():
    figure = new_figure()
    figure.suptitle(literal("$x$ <b>"))
    assert "$x$ <b>" in texts_in(figure_bytes(figure, "svg"))


def test_a_large_network_is_drawn_in_groups():
    network = parse(layer(20))
    assert {"20 units", "400"} <= {text.strip() for text in texts_in(draw(network, "svg"))}
    assert draw(network, "dot").count(b"->") == len(network.edges)


def test_a_network_too_large_even_in_groups_is_refused():
    chain = "".join(f"unit h{n + 1} = h{n}\n" for n in range(200))
    with pytest.raises(InputError, match="too large to draw"):
        draw(parse(f"input h0\noutput y = h200\n{chain}"), "svg")


def test_unknown_forms_are_refused():
    with pytest.raises(InputError, match="svg, png, dot"):
        draw(ADDITION, "jpg")
    with pytest.raises(InputError, match="did you mean latex"):
        export(ADDITION, "tex")


def test_the_python_adder_adds():
    said = python_module(ADDITION)["run"]([(1, 1), (0, 1), (1, 0), (0, 0)])  # 5 + 3
    assert [round(step["1"]) for step in said] == [0, 0, 0, 1]


@given(
    st.sampled_from(["#ab", "y"]).flatmap(
        lambda outputs: networks(
            "#ab", outputs, ["linear", "relu", "sigmoid", "tanh", "abs"], False
        )
    ),
    st.sampled_from([None, "numeric", "softmax"]),
    tokens,
)
def test_python_agrees_with_the_exact_evaluator(network, reading, sequence):
    network = replace(network, header=Header(outputs=reading))
    evaluator, module = exact.Evaluator(network), python_module(network)
    state = evaluator.start
    for token, said in zip(sequence, module["run"]("#ab"[t] for t in sequence), strict=True):
        with exact.precision(256):
            values = evaluator.step(state, ONE_HOT[token])
            state, expected = evaluator.state(values), evaluator.read(values)
        # Normalising jumps where no output is positive.
        if network.reading != "normalised" or any(
            float(values[n]) > 1e-6 for n in network.output_units
        ):
            assert list(said.values()) == pytest.approx(list(map(float, expected)), abs=1e-7)


def test_python_takes_a_sum_that_spans_lines():
    inputs = "".join(f"input x{n}\n" for n in range(3000))
    terms = " + ".join(f"1/{n + 1}*x{n}" for n in range(3000))
    network = parse(f"outputs numeric\n{inputs}output y = {terms} - 8")
    total = sum(Fraction(1, n + 1) for n in range(3000))
    assert python_module(network)["run"]([[1] * 3000]) == [{"y": float(total - 8)}]
