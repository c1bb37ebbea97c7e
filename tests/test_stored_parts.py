"""Stored files with machines, classes and families keep their meaning and their length."""

import json
from pathlib import Path

import pytest

from mdlang import exact, load
from mdlang.codes import model_bits
from mdlang.network import Code

WRITTEN = Path(__file__).parent / "stored" / "format-3" / "written"


def outputs_after(network, vectors):
    evaluator = exact.Evaluator(network)
    state, rows = evaluator.start, []
    for vector in vectors:
        values = evaluator.step(state, vector)
        state = evaluator.state(values)
        rows.append(" ".join(str(values[unit]) for unit in network.output_units))
    return rows


@pytest.mark.parametrize("path", sorted(WRITTEN.glob("*.mdl")), ids=lambda path: path.stem)
def test_it_has_the_outputs_and_the_bits_that_its_release_gave(path):
    network, expected = load(path), json.loads((WRITTEN / "expected.json").read_text())[path.stem]
    assert outputs_after(network, expected["inputs"]) == expected["outputs"]
    bits = {name: model_bits(network, Code.named(name)) for name in expected["bits"]}
    assert bits == expected["bits"]
