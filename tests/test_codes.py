import contextlib
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from records import cases, needs_records
from strategies import networks

from mdlang import limits
from mdlang.codes import (
    activation_bits,
    check_code,
    code_line,
    decode,
    encode,
    fields,
    integer_bits,
    itemised,
    model_bits,
    widened,
)
from mdlang.codes.bits import integer
from mdlang.errors import InputError
from mdlang.language import from_json, load, parse, to_text
from mdlang.language.bit_file import parse_bit_file, to_bit_file
from mdlang.network import ACTIVATIONS, CODES, OPEN_CODES, Code, Header, Weight

ADDITION = load(Path(__file__).parents[1] / "examples" / "addition.mdl")
PAPER, TACL = Code(), Code("tacl", ACTIVATIONS[:6])
full_codes = st.builds(
    Code,
    st.sampled_from(CODES),
    st.just(ACTIVATIONS),
    st.just(True),
    st.sampled_from([(), (("linear", 1), ("sigmoid", 4))]),
)


def test_integers():
    assert [integer(n) for n in range(5)] == ["0", "101", "11010", "11011", "1110100"]
    assert all(integer_bits(n) == len(integer(n)) for n in range(300))


def test_the_adder():
    assert (model_bits(ADDITION, PAPER), model_bits(ADDITION, TACL)) == (134, 126)
    assert sum(itemised(ADDITION, PAPER).values()) == 134


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (PAPER, "11010 00 01 11010 0 101 1 0 11011 11010 101 101 0 1 101 101"),
        (
            replace(PAPER, products=True, costs=(("relu", 2),)),
            "11010 00 1 01 11 1 11010 0 101 1 0 11011 11010 101 101 0 1 101 101",
        ),
        (TACL, "11010 101 1 1 0 11011 11010 1 000 0 00 0 1 001 110 1 101 101"),
        (
            Code.named("compact"),
            "11010 0 0 100 0 01 1 100 0 1 00 0 0 0 0 0 0 100 0 0 100" + "0" * 14,
        ),
    ],
)
def test_bits_worked_out_from_the_definitions(code, words):
    network = parse("input x\noutput y = relu(1 - 3/2*prev(x))")
    assert encode(network, code) == words.replace(" ", "")


@needs_records
def test_every_record_has_its_published_model_bits():
    assert len(cases()) == 84
    for case in cases().values():
        code = Code("tacl", tuple(case["allowed_activations"]))
        assert model_bits(from_json(case), code) == case["model_bits"], case["name"]


@given(networks(), full_codes, st.booleans())
def test_text_to_bits_and_back_keeps_the_network(network, code, by_field):
    text = to_text(replace(network, header=Header(code=code)))
    assert to_text(parse_bit_file(to_bit_file(parse(text), code, by_field))) == text


@given(networks(), st.sampled_from(CODES))
def test_the_narrowest_code_decodes_too(network, name):
    code = widened(Code(name, (network.units[0].activation,)), network)
    try:
        bits = encode(network, code)
    except InputError as error:
        assume("ambiguous" not in error.message)
        raise
    assert decode(bits, "#ab", "#ab", code) == replace(network, header=Header(code=code))


@given(networks(), full_codes, st.sampled_from(ACTIVATIONS))
def test_activation_bits_are_what_a_change_of_activation_costs(network, code, activation):
    assume(code.name not in OPEN_CODES)  # which list only the units that are not linear sums
    first, *others = network.units
    changed = replace(network, units=(replace(first, activation=activation), *others))
    expected = sum(activation_bits(code, unit.activation) for unit in changed.units)
    assert itemised(changed, code)["activations"] == expected


@given(networks(), full_codes, st.text("01", min_size=1, max_size=20), st.integers(0))
def test_no_code_word_is_a_prefix_of_another(network, code, more, cut):
    bits = encode(network, code)
    with pytest.raises(InputError, match="left over"):
        decode(bits + more, "#ab", "#ab", code)
    with pytest.raises(InputError):
        decode(bits[: cut % len(bits)], "#ab", "#ab", code)


@pytest.mark.parametrize("code", [Code("paper", ("linear",)), Code("tacl", ("linear",))])
def test_every_short_string_is_refused_or_is_the_one_code_of_its_network(code):
    words = []
    for length in range(1, 14):
        for number in range(2**length):
            bits = integer(2) + f"{number:0{length}b}"
            with contextlib.suppress(InputError):
                assert encode(decode(bits, "x", "y", code), code) == bits
                words.append(bits)
    assert len(words) > 1
    assert not any(longer.startswith(word) for word, longer in combinations(words, 2))


@given(networks(), full_codes)
def test_a_flipped_bit_is_refused_or_gives_another_canonical_code(network, code):
    bits = encode(network, code)
    for place in range(0, len(bits), 7):
        flipped = bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]
        with contextlib.suppress(InputError):
            assert encode(decode(flipped, "#ab", "#ab", code), code) == flipped


@pytest.mark.parametrize(
    ("code", "fields", "message"),
    [
        (PAPER, "1110010", "leading zero"),
        (PAPER, "101 00 0", "fewer units"),
        (PAPER, "11010 00 00 101 0 11010", "does not exist"),
        (PAPER, "11010 00 00 101 0 101 0 1 0 101", "denominator of 0"),
        (PAPER, "11010 00 00 11010 0 101 1 1101101 0 101 0 1101101", "out of order"),
        (PAPER, "11010 00 00 11010 0 101 0 1101101 101 0 0 1101101", "forward cycle"),
        (PAPER, integer(2**80), "too many units"),
        (PAPER, "11010 00 00" + integer(2**80), "too many connections"),
        (PAPER, "11010 00 00 101 0 0 0 1 101" + integer(10**limits.WEIGHT_DIGITS), "digits"),
        (PAPER, "11012", "only the digits"),
        (TACL, "11010" + integer(2**80), "too many edges"),
        (TACL, "11010 0 1 111 0", "no allowed activation"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_no_encoder_writes_is_refused(code, fields, message):
    with pytest.raises(InputError, match=message):
        decode(fields.replace(" ", ""), "x", "y", code)


def test_an_ambiguous_set_is_refused():
    with pytest.raises(InputError, match="ambiguous"):
        check_code(Code("tacl", ("relu", "mod3")))


@pytest.mark.parametrize("expression", ["tanh(x)", "prod(x)"])
def test_the_error_for_what_a_code_lacks_gives_a_line_that_mends_it(expression):
    text = f"input x\noutput y = {expression}\n"
    with pytest.raises(InputError, match="does not allow") as caught:
        model_bits(parse(text), PAPER)
    mended = parse(text + caught.value.mend.split(": ")[-1])
    assert decode(encode(mended, mended.header.code), "x", "y", mended.header.code) == mended


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bits 1", "bits 9", "cannot read bits 9"),
        ("bits 1", "", "not a stored bit string"),
        (code_line(PAPER), "", "no code line"),
        ('"j"', '"i"', "repeated"),
        ("\n1110100", "\n11x0100", r"a\.bits:6:3: x is not a bit"),
    ],
)
def test_a_bad_bit_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_bit_file(to_bit_file(ADDITION, PAPER).replace(old, new), "a.bits")


CLASSY = """format 2
code compact(classes = {back = ["a", "o"], "-back" = ["e"], absent = ["u"]})
outputs softmax
input a
input e
input o
output next_a "a" = favour
output next_e "e" = 5/7*a
output next_o "o" = favour
unit back = a + o
unit favour = tanh(2*back + prev(favour))
"""


def test_a_known_class_is_named_and_not_listed():
    network = parse(CLASSY)
    meanings = [field.meaning for field in fields(network, network.header.code)]
    assert {"back: the class 'back'", "favour: the class 'back'"} <= set(meanings)
    assert not [meaning for meaning in meanings if meaning.startswith(("o ->", "favour -> n"))]
    stored = to_bit_file(network, network.header.code)
    again = parse_bit_file(stored)
    assert stored.startswith("bits 2\n") and to_text(network).startswith("format 2\n")
    assert (again.edges, again.header) == (network.edges, network.header)


@given(networks(), st.lists(st.sets(st.sampled_from("#ab")), max_size=8))
def test_any_classes_decode(network, sets):
    classes = tuple((f"c{n}", tuple(sorted(members))) for n, members in enumerate(sets))
    code = replace(Code.named("compact"), classes=classes)
    ones = replace(network, edges=tuple(replace(e, weight=Weight()) for e in network.edges))
    assert decode(encode(ones, code), "#ab", "#ab", code) == replace(ones, header=Header(code=code))


@given(networks(), st.integers(0))
def test_a_compact_string_with_a_flipped_bit_is_refused_or_is_its_own_code(network, place):
    code = Code.named("compact")
    bits = encode(network, code)
    place %= len(bits)
    bits = bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]
    try:
        other = decode(bits, "#ab", "#ab", code)
    except InputError:
        return
    assert encode(other, code) == bits
