import math

import pytest

import mdlang
from mdlang import cli
from mdlang.config.reader import load_task
from mdlang.errors import InputError

EVEN = """format 3
inputs strings
reads a b
machine even
  state yes
    accept
    a -> no
    b
  state no
    a -> yes
    b
output accept = even
"""
NO_BB = """machine apart
  state free
    accept
    a
    b -> after_b
  state after_b
    accept
    a -> free
"""
BOTH = EVEN.replace("output accept = even", NO_BB + "output accept = prod(even, apart)")
PAIRS = """format 3
symbols a b
machine pairs
  state first
    a : odds 3 -> second
    end
  state second
    b -> first
"""
FILES = {
    "plain.att": "0\t1\ta\ta\n0\t0\tb\tb\n1\t0\ta\ta\n1\t1\tb\tb\n0\n",
    "acceptor.att": "\ufeff7 1 a\r\n\r\n7 7 b \r\n7\r\n1 7 a\r\n1 1 b\r\n",
    "weights.att": "0 1 a 0.5\n0 0 b 1\n1 0 a\n1 1 b 2e-1\n0 1.5\n1 Infinity\n",
    "gallery.DOT": """/* parity */ digraph finite_state_machine {
        rankdir=LR; node [shape = doublecircle]; even;
        node [shape = circle]; qi [shape=point]
        qi -> even
        even -> odd -> even [label = "a"];
        { edge [label=b]; even -> even; odd -> "odd" } // loops
    }""",
    "aalpy.dot": """digraph learnedModel {\ns0 [label="s0", shape=doublecircle];\ns1 [label="s1"];
s0 -> s1 [label="a"];\ns0 -> s0 [label="b"];\ns1 -> s0 [label="a"];\ns1 -> s1 [label="b"];
__start0 [shape=none, label=""];\n__start0 -> s0 [label=""];\n}""",
}
FAULTS = [
    ("a.att", "0 1 a a\n0 2 a a\n1\n", 2, "another transition on 'a', on line 1"),
    ("a.att", "0 1 a a\n1 0 a b\n1\n", 2, "reads 'a' and writes 'b'"),
    ("a.att", "0 1 1 1\n1 0 1 2\n1\n", 2, "reads '1' and writes '2'"),
    ("a.att", "0 1 <eps>\n1\n", 1, "reads no symbol"),
    ("a.att", "0 1 a\n0 1\n1\n", 2, "has no symbol"),
    ("a.att", "from to symbol\n0 1 a\n1\n", 1, "neither a transition"),
    ("a.att", "0 1 a\n5\n", 2, "no transition names the state 5"),
    ("a.att", "0 1 a\n", None, "is accepted"),
    ("a.att", "", None, "no transition"),
    ("a.dot", 'digraph {\ni -> p\np -> q [label="a, b"]\np -> p [label=b]\n}', 4, "on line 3"),
    ("a.dot", "digraph {\ni -> p\np -> q\n}", 3, "has no label"),
    ("a.dot", "digraph {\ni -> p\nj -> q\n}", 3, "second start"),
    ("a.dot", "digraph {\np -> p [label=a]\n}", 2, "marks the start"),
    ("a.dot", "digraph {\ni -> p\np -> [label=a]\n}", 3, "not a directed graph"),
    ("a.dot", "digraph {\ni -> p\np -> p [label=a]\n", 3, "not closed"),
    ("a.dot", 'digraph {\ni -> p\np -> p [label="a b"]\n}', 3, "not one symbol"),
    ("a.dot", "digraph " + "{" * 2_000 + "}" * 2_000, None, "nested"),
]


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_a_network_is_proved_or_refuted_against_a_file(tmp_path, name):
    path = saved(tmp_path, name, FILES[name])
    assert mdlang.verify(mdlang.parse(EVEN), path, prove=True).verdict == "proved"
    assert mdlang.verify(mdlang.parse(BOTH), path, bound=5).verdict == "refuted"


@pytest.mark.parametrize(("name", "text", "line", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_faulty_file_gets_its_line(tmp_path, name, text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        load_task(saved(tmp_path, name, text))
    assert caught.value.place.line == line


def test_an_error_gives_the_terminal_no_escape_from_a_file(tmp_path, monkeypatch, capsys):
    dot = saved(tmp_path, "a.dot", 'digraph {i -> "\x1b[2J" -> {p q} [label=a]}')
    monkeypatch.setattr("sys.argv", ["mdlang", "sample", str(dot)])
    monkeypatch.setattr(cli, "guard_streams", lambda: None)
    monkeypatch.setattr("warnings.showwarning", None)
    with pytest.raises(SystemExit):
        cli.main()
    assert "the state \\x1b[2J has another" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["att", "dot"])
@pytest.mark.parametrize("text", [BOTH, PAIRS], ids=["a product", "a predictor"])
def test_a_network_is_proved_against_its_export(tmp_path, form, text):
    network = mdlang.parse(text)
    path = saved(tmp_path, f"own.{form}", mdlang.export(network, form))
    assert mdlang.verify(network, path, prove=True).verdict == "proved"


@pytest.mark.parametrize("form", ["att", "dot"])
def test_odd_symbols_stay_text(tmp_path, form):
    odd = r'"," "x,y" "\"" "\\" "\\n" "&amp;" "];"'
    network = mdlang.parse(
        EVEN.replace("reads a b", f"reads a {odd}").replace("    b", "    other")
    )
    path = saved(tmp_path, f"own.{form}", mdlang.export(network, form))
    assert set(load_task(path).task.alphabet.tokens) == set(network.inputs)


@pytest.mark.parametrize(
    "text",
    [
        PAIRS + "exceptions 1/8",
        PAIRS + "outputs softmax",
        PAIRS + "    say a: odds 5",
        PAIRS + 'output next_b "b" = sigmoid(0)',
        PAIRS.replace("b -> first", "b -> last\n  state last"),
    ],
    ids=["exceptions", "softmax", "say", "activation", "no move"],
)
def test_an_exported_automaton_has_the_chances_of_the_network(text):
    network = mdlang.parse(text)
    rows = [line.split("\t") for line in mdlang.export(network, "att").splitlines()]
    moves = {(row[0], row[2]): (row[1], float(row[4])) for row in rows if len(row) == 5}
    ends = {row[0]: float(row[1]) for row in rows if len(row) == 2}
    strings = ["", "ab", "aa", "abb", "ba"]
    for string, bits in zip(strings, mdlang.surprisal(network, strings), strict=True):
        state, nats = "0", 0
        for symbol in string:
            state, weight = moves.get((state, symbol), (None, math.inf))
            nats += weight
        assert nats + ends.get(state, math.inf) == pytest.approx(bits * math.log(2))


def test_a_file_has_no_true_chances_to_be_far_from(tmp_path):
    verdict = mdlang.verify(mdlang.parse(PAIRS), saved(tmp_path, "a.att", "0 1 a\n1 0 b\n0\n"))
    assert (verdict.verdict, verdict.gap) == ("checked", None) and "gap" not in str(verdict)


def test_weights_are_of_chances_and_memory_is_refused():
    assert mdlang.export(mdlang.parse(PAIRS), "att").splitlines()[0] == "0\t1\ta\ta\t0.287682072"
    counting = EVEN.replace("  state yes", "  counter n\n  state yes")
    with pytest.raises(InputError, match="only finite machines"):
        mdlang.export(mdlang.parse(counting), "dot")
