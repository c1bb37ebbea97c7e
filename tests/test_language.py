import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from golden_files import assert_golden
from hypothesis import given
from hypothesis import strategies as st
from records import cases, needs_records
from strategies import networks

from mdlang.errors import InputError
from mdlang.language import formatted, from_json, load, parse, to_json, to_text
from mdlang.language.json_case import parse_json
from mdlang.network import Code, Edge, Header, Table, TaskLine, Weight

ADDITION = Path(__file__).parents[1] / "examples" / "addition.mdl"
COUNTER = """\
task counting(pattern = "a^n b^n")

input  start "#"
input  a
input  b
output end    "#" = sigmoid(-15)
output next_a "a" = 7/3 - 3*b
output next_b "b" = step(count)
unit   count      = relu(2*a + prev(count) - 1)
"""
MESSY = (
    """

   #  A comment keeps its own spacing.
FORMAT 1
Code TACL ( Activations=["relu","Linear",] ,costs={relu=4} )#the prior


INPUT x   "x"
input 数="""
    r"""Relu( IN+ -0.50 * PREV( हिंदी ) )  # wide letters
output o"\u0023"=+linear(2 / 4*x+0)#a # inside
# Between two units.
unit हिंदी = 1+PROD(-x,1*数)
unit nothing=prod()
"""
)

symbols = st.lists(st.text(min_size=1, max_size=3), min_size=1, max_size=3, unique=True)
scalars = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)


def tables(values, keys):
    return st.dictionaries(keys, values, max_size=3).map(lambda d: Table(tuple(d.items())))


values = st.recursive(
    scalars | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3).map(tuple) | tables(inner, st.text(max_size=3)),
    max_leaves=5,
)
headers = st.builds(
    Header,
    st.none() | st.builds(TaskLine, st.just("any"), tables(values, st.sampled_from(["n", "true"]))),
    st.sampled_from([None, Code(), Code("tacl", ("relu", "step"), True, (("step", 3),))]),
    st.sampled_from([None, "numeric", "softmax"]),
)


@st.composite
def any_networks(draw):
    return replace(draw(networks(draw(symbols), draw(symbols))), header=draw(headers))


def output_of(expression):
    network = parse(f"input x\ninput y\noutput o = {expression}")
    return network.units[2], network.edges


def test_the_adder_is_read_as_written():
    network = load(ADDITION)
    assert [(u.name, u.activation, u.bias) for u in network.units] == [
        ("i", "linear", None),
        ("j", "square", None),
        ("sum", "linear", None),
        ("carry", "sigmoid", Weight(-1, 16)),
    ]
    assert network.edges == (
        Edge(0, 1),
        Edge(1, 2),
        Edge(1, 3, False, Weight(1, 7)),
        Edge(3, 1, True),
        Edge(3, 2, False, Weight(-1, 4)),
    )
    assert network.header == Header(TaskLine("addition"))


@pytest.mark.parametrize(
    ("number", "weight"),
    [
        ("2/4", Weight(1, 2, 4)),
        ("0.50", Weight(1, 1, 2)),
        ("- .25", Weight(-1, 1, 4)),
        ("1.5e-3", Weight(1, 3, 2000)),
        ("007", Weight(1, 7)),
        ("0", None),
        ("-0.0", None),
    ],
)
def test_a_fraction_is_kept_and_a_decimal_reduced(number, weight):
    assert output_of(number)[0].bias == weight


def test_any_term_may_start_with_a_minus():
    unit, edges = output_of("-x - -2*prev(x) + -y - 1")
    assert [str(edge.weight) for edge in edges] == ["-1", "2", "-1"]
    assert unit.bias == Weight(-1)


def test_products():
    unit, edges = output_of("floor(prod(-x, 2*prev(y)) + 1/4)")
    assert (unit.activation, unit.product, unit.bias) == ("floor", True, Weight(1, 1, 4))
    assert edges == (Edge(0, 2, False, Weight(-1)), Edge(1, 2, True, Weight(1, 2)))
    assert output_of("prod()")[0].product
    assert parse("input x = prod(prev(o), in)\noutput o").edges == (Edge(1, 0, True),)


def test_header_values():
    text = 'task t(a = -1, b = 0.5, c = TRUE, d = ["#", []], e = {x = {"y z" = 1, 0 = 2}})\n'
    inner = Table((("x", Table((("y z", 1), ("0", 2)))),))
    entries = (("a", -1), ("b", 0.5), ("c", True), ("d", ("#", ())), ("e", inner))
    assert parse(text + "input x\noutput o").header.task == TaskLine("t", Table(entries))


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n\u00a0").replace("(", " ( ").rstrip(),
        lambda text: re.sub("task|input|output|unit|relu|prev", lambda m: m[0].upper(), text),
        lambda text: "\n".join(reversed(text.splitlines())),
    ],
)
def test_how_a_file_is_typed_does_not_change_the_network(retyped):
    assert parse(retyped(COUNTER)) == parse(COUNTER)


def test_tidy_files_are_left_alone():
    assert to_text(parse(COUNTER)) == formatted(COUNTER) == COUNTER
    assert formatted(ADDITION.read_text()) == ADDITION.read_text()


def test_formatting_keeps_comments_and_order():
    tidy = formatted(MESSY)
    assert_golden("language/formatted.mdl", tidy)
    assert formatted(tidy) == tidy
    assert parse(tidy) == parse(MESSY)


@given(any_networks(), st.text(max_size=8))
def test_text_and_json_keep_the_network(network, comment):
    text = to_text(network, [comment])
    assert parse(text) == network
    assert formatted(text) == text
    assert parse_json(json.dumps(to_json(network))) == network


@needs_records
def test_every_record_imports_and_exports_as_it_is():
    def order(edge):
        return edge["from"], edge["to"], edge["recurrent"]

    for case in cases().values():
        exported = to_json(parse(to_text(from_json(case))))
        assert exported["edges"] == sorted(case["edges"], key=order)
        assert all(exported[key] == case[key] for key in ("inputs", "outputs", "units"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"recurrent": true', '"recurent": true', "unknown field `recurent`"),
        ('"recurrent": true', '"recurrent": false', "forward cycle"),
        ('"to": 3', '"to": 4', "does not exist"),
        ('"to": 3', '"to": 3, "to": 2', "given twice"),
        ('"square"', '"sqare"', "did you mean square"),
        ('"id": 3', '"id": 4', "ids must be"),
        ("[1, 7, 1]", "[1, 7, 0]", ">= 1"),
        ("[1, 7, 1]", f"[1, 7, {'9' * 401}]", "too many digits"),
        ("[1, 7, 1]", f"[1, 7, {'9' * 5000}]", "too many digits"),
        ("[1, 7, 1]", "[" * 100_000, "nested too deeply"),
        ("[1, 7, 1]", "[1, 7, 1,]", r"net\.json:1:\d+: not JSON"),
        ('"carry"', '"a b"', "cannot be part of a name"),
        ('"carry"', '"prev"', "reserved"),
        (', "carry"', "", "one name for each unit"),
        ("task addition", "input z", "in `header`"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_json(json.dumps(to_json(load(ADDITION))).replace(old, new), "net.json")


def test_json_words_may_be_in_any_letter_case():
    text = json.dumps(to_json(parse("input x\noutput y = relu(prod(x))")))
    assert parse_json(text.replace("relu", "ReLU").replace("product", "PRODUCT")) == parse_json(
        text
    )


def test_a_case_is_picked_from_a_list_by_name():
    adder, counter = load(ADDITION), parse(COUNTER)
    text = json.dumps([{"name": "adder", **to_json(adder)}, {"name": "count", **to_json(counter)}])
    assert parse_json(text, name="count") == counter
    with pytest.raises(InputError, match="--name adder"):
        parse_json(text)
    with pytest.raises(InputError, match="did you mean adder"):
        parse_json(text, name="ader")
