"""Format 3: the text of classes, families and machines."""

from hypothesis import given, settings
from part_strategies import awkward_alphabets, composed_networks

from mdlang.language import formatted, parse, to_text


@settings(max_examples=40)
@given(composed_networks() | composed_networks(awkward_alphabets))
def test_written_parts_read_back_and_are_tidy(network):
    text = to_text(network)
    assert parse(text) == network, text
    assert formatted(text) == text
