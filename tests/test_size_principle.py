import math
import random
from itertools import product

import pytest

import mdlang
from mdlang.interface.alphabet import Alphabet
from mdlang.parts import expanded, parts_of
from mdlang.parts.verdicts import acceptor
from mdlang.scoring.size_principle import _Census
from mdlang.scoring.tails import Tail, tails_of

HEAD = "format 3\ninputs strings\nreads a b\nmachine rule\n  counter n\n  state only\n"
END = "    b if n > 0 : n -= 1\n    accept if n = 0\noutput accept = rule\n"
ANY_DEPTH = mdlang.parse(f"{HEAD}    a : n += 1\n{END}")
TWO_DEEP = mdlang.parse(f"{HEAD}    a if n < 2 : n += 1\n{END}")
MIRROR = mdlang.parse(
    """format 3
inputs strings
reads a b
machine rule
  stack pending
  state before
    a if not top a : push
    a if top a : pop -> after
    b : push
  state after
    a if top a : pop
    b if top b : pop
    accept if empty
output accept = rule
"""
)


@pytest.mark.parametrize("network", [ANY_DEPTH, TWO_DEEP, MIRROR], ids=["any", "two", "stack"])
def test_the_chances_of_all_tails_sum_to_at_most_one(network):
    alphabet, parts, total = Alphabet.of_labels("ab"), parts_of(network), 0.0
    tails, (machine,) = tails_of({(1, 2, 2, 1): 1, (2, 1, 1): 0}, 3), parts.machines
    for rest in product((1, 2), repeat=5):
        at = machine.start
        for token in (1, *rest):
            move = at and machine.open_move(at, alphabet.tokens[token])
            at = move.after(at) if move else None
        one = tails._replace(tails=(Tail((1, *rest), 5, int(acceptor(parts)((at,)))),))
        saving = _Census(parts.machines, acceptor(parts), one, alphabet).saving()
        total += 2**saving * math.prod(tails.shares[token] for token in rest)
    assert total == pytest.approx(1) if network is not MIRROR else 0.5 < total < 1 + 1e-9


def corpus():
    """Brackets two deep, and random strings that are unbalanced at any depth."""
    rng, labels = random.Random(0), {}
    for _ in range(200):
        blocks = ("a" + "ab" * rng.randrange(4) + "b" for _ in range(rng.randint(3, 8)))
        labels["".join(blocks)] = 1
        labels["".join(rng.choices("ab", k=2 * rng.randint(5, 15) + 1))] = 0
    return [*map(list, labels)], [*labels.values()]


def test_the_narrower_of_two_right_recognisers_is_the_shorter():
    strings, labels = corpus()
    wide, narrow = (mdlang.score(each, strings, labels=labels) for each in (ANY_DEPTH, TWO_DEEP))
    assert wide.accuracy == narrow.accuracy == 1
    assert wide.model_bits < narrow.model_bits
    assert narrow.total_bits < wide.total_bits - 100
    assert narrow.data_bits == -narrow.saved_on_strings


def test_nothing_is_saved_with_a_wrong_label_or_by_plain_units():
    strings, labels = corpus()
    lenient = mdlang.parse(
        str(TWO_DEEP).replace("inputs strings", "inputs strings\nexceptions 1/64")
    )
    assert mdlang.score(lenient, strings, labels=[0, *labels[1:]]).saved_on_strings == 0
    assert mdlang.score(expanded(TWO_DEEP), strings, labels=labels).data_bits == 0
