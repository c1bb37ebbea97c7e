"""What each release stored opens whole: networks, bit strings and run folders."""

import json
import re
import shutil
from pathlib import Path

import pytest

import mdlang
from mdlang.codes import encode
from mdlang.language.bit_file import load_bit_file

STORED = Path(__file__).parent / "stored"
RUNS = sorted(path.parent for path in STORED.rglob("task.toml"))
each_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: run.relative_to(STORED).as_posix())


def recorded_bits(path):
    model, data = re.search(r"# (\d+) model \+ (-?[\d.]+) data", path.read_text()).groups()
    return int(model), float(data)


@each_run
def test_stored_networks_score_as_their_release_said(run):
    for path in (run / "run").glob("*.mdl"):
        score, (model, data) = (
            mdlang.score(mdlang.load(path), run / "task.toml"),
            recorded_bits(path),
        )
        assert (score.model_bits, score.data_bits) == (model, pytest.approx(data, abs=0.006))


@each_run
def test_stored_bits_are_the_stored_network(run):
    stored, decoded = mdlang.load(run / "run" / "best.mdl"), load_bit_file(run / "best.bits")
    assert decoded.header == stored.header
    if stored.code.name == "parts":  # which numbers states and families in its own order
        assert encode(decoded, decoded.code) == encode(stored, stored.code)
        assert (
            mdlang.score(decoded, run / "task.toml").total_bits
            == mdlang.score(stored, run / "task.toml").total_bits
        )
    else:
        assert decoded.edges == stored.edges


@each_run
def test_a_stored_run_resumes_with_its_own_prior(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "stored") / "run"
    stored, before = mdlang.load(folder / "best.mdl"), sum(recorded_bits(folder / "best.mdl"))
    more = json.loads((folder / "run.json").read_text())["candidates"] + 1_000
    result = mdlang.evolve(
        folder.parent / "task.toml", out=folder, resume=True, candidates=more, workers=1
    )
    assert result.candidates == more
    assert result.total_bits <= before + 0.006
    assert result.network.header.code.name == stored.header.code.name
    assert result.network.header.inputs == stored.header.inputs


def test_a_stored_population_goes_on_as_it_did_in_its_release(tmp_path):
    folder = shutil.copytree(STORED / "format-1-genetic", tmp_path / "stored")
    result = mdlang.evolve(
        folder / "task.toml", out=folder / "run", resume=True, candidates=9_000, workers=1
    )
    assert (result.model_bits, result.data_bits) == (68, pytest.approx(173.63, abs=0.006))


def test_a_run_whose_targets_shared_one_precision_keeps_it(tmp_path):
    stored = shutil.copytree(STORED / "format-2" / "decimals", tmp_path / "stored")
    corpus, best = stored / "numbers.jsonl", stored / "run" / "best.mdl"
    before = mdlang.score(mdlang.load(best), corpus, precision="shared")
    assert (before.model_bits, before.data_bits) == recorded_bits(best)
    result = mdlang.evolve(corpus, out=stored / "run", resume=True, candidates=4_000, workers=1)
    assert (result.candidates, result.total_bits) == (4_000, before.total_bits)
