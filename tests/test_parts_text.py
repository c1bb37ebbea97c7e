"""Format 3: the text of classes, families and machines."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from part_strategies import awkward_alphabets, composed_networks, plain_alphabets

import mdlang
from mdlang.language import formatted, load, parse, to_text
from mdlang.machines.machine import END, OTHER, Affine, Change, Compare, Move, Output, Peek
from mdlang.network import Weight
from mdlang.parts import INPUT, OUTPUT, Composed, Family, Member, Term

EXAMPLES = Path(__file__).parents[1] / "examples"
MACHINES = sorted(EXAMPLES.glob("machines/*.mdl"))
MESSY = """\
SYMBOLS a  b "("   # the alphabet
Class both=a b

MACHINE m   # counts
COUNTER n k
Stack pending
STATE first
# the usual case
both IF n>-1 AND NOT TOP "(":ODDS 0.5,n+=2 * k-1,PUSH->second # goes on
"(" : Push
  state second
        symbols
 end if Empty
output [ x ]+=- 2*Prod(start,prev(y)) FOR y IN b a,x in both # swaps
"""
TIDY = """\
symbols a b "("  # the alphabet
class both = a b

machine m  # counts
  counter n k
  stack pending
  state first
    # the usual case
    both if n > -1 and not top "(": odds 0.5, n += 2*k - 1, push -> second  # goes on
    "(":                            push
  state second
    symbols
    end if empty
output[x] += -2*prod(start, prev(y)) for y in b a, x in both  # swaps
"""


@settings(max_examples=30)
@given(composed_networks(plain_alphabets | awkward_alphabets))
def test_written_parts_read_back_and_are_tidy(network):
    text = to_text(network)
    assert parse(text) == network, text
    assert formatted(text) == text


def test_lines_mean_what_they_say():
    parts = parse(MESSY).parts
    (machine,), one = parts.machines, Fraction(1)
    guard = (Compare(Affine((1, 0), 1), ">"), Peek(("(",), negated=True))
    update = (Affine((1, 2), -1), Affine((0, 1)))
    assert machine.moves == (
        Move("first", ("a", "b"), "second", one / 2, guard, update, Change(push=("a", "b"))),
        Move("first", ("(",), "first", one, stack=Change(push=("(",))),
        Move("second", ("(", "a", "b"), "second", one),
        Move("second", END, "first", one, (Peek(),)),
    )
    terms = (Term("start"), Term(Member(INPUT, 1), recurrent=True))
    lists = (("a", "b"), ("b", "a"))
    assert parts.families == (Family(OUTPUT, lists, terms, product=True, scale=Weight(-1, 2)),)


def test_a_bare_number_is_said_as_a_value_and_a_quoted_one_as_a_symbol():
    text = 'symbols 0 1\nmachine m\nstate q\naccept 1/2\n0: say 1\nother: say "1"\nunit h = m'
    (machine,) = parse(text).parts.machines
    assert machine.outputs == (Output("q", Affine((), 1), odds=Fraction(1, 2)),)
    assert machine.moves == (
        Move("q", ("0",), "q", answer=Affine((), 1)),
        Move("q", OTHER, "q", answer=("1",)),
    )


def test_fmt_keeps_comments_and_order():
    assert formatted(MESSY) == TIDY


@pytest.mark.parametrize(
    ("text", "inputs", "outputs"),
    [
        ("symbols b a", "#ab", "#ab"),
        ("reads j i\nwrites z", "ji", "z"),
        ("inputs strings\nreads a b\nwrites y z", "#ab", "yz"),
        ("inputs words\nsymbols a b\nwrites z", "#ab", "abz"),
        ('symbols a\noutput stop "#" = a', "#a", "#a"),
    ],
)
def test_listed_symbols_are_plain_inputs_and_outputs(text, inputs, outputs):
    network = parse(text)
    assert (network.inputs, network.outputs) == (tuple(inputs), tuple(outputs))
    assert not isinstance(network, Composed)


def test_a_written_name_wins_over_an_implied_one():
    network = parse("symbols a\nmachine m\nstate start\na\nend")
    assert network.parts.inputs == {"#": "start_", "a": "a"}


def test_the_new_keywords_stay_free_as_names_of_units():
    names = ["for", "if", "symbols", "machine", "state", "class", "other", "reads"]
    text = "".join(f"input {name}\n" for name in names) + f"output end = {' + '.join(names)}"
    assert len(parse(text).edges) == len(names)


def test_only_a_recogniser_of_format_3_must_say_that_it_is_one():
    assert parse("input a\ninput b\noutput accept = a").header.inputs is None
    each_step = parse("reads x\nmachine m\nstate q\nsay 1\n0\noutput y = m")
    assert parse(to_text(each_step)) == each_step


def test_a_machine_that_nothing_uses_is_pointed_out(tmp_path):
    (tmp_path / "idle.mdl").write_text("symbols a\nmachine m\nstate q\na")
    with pytest.warns(UserWarning, match="m predicts nothing"):
        load(tmp_path / "idle.mdl")


@pytest.mark.parametrize("path", MACHINES, ids=lambda path: path.stem)
def test_the_examples_are_tidy_and_say_who_wrote_them(path):
    text = path.read_text()
    assert formatted(text) == text and "Written by hand." in text
    assert parse(to_text(load(path))) == load(path)


def test_dyck_2_and_devoicing_are_short():
    assert len((EXAMPLES / "machines" / "dyck_2.mdl").read_text().splitlines()) <= 12
    score = mdlang.score(load(EXAMPLES / "machines" / "devoicing.mdl"), EXAMPLES / "devoicing.toml")
    assert score.model_bits <= 150 and score.data_bits == 0
