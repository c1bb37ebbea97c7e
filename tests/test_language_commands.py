import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mdlang.cli import app
from mdlang.errors import InputError
from mdlang.language import load, parse
from mdlang.parts import Composed

ADDITION = Path(__file__).parents[1] / "examples" / "addition.mdl"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    shutil.copy(ADDITION, tmp_path / "adder.mdl")
    monkeypatch.chdir(tmp_path)


def mdlang(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_the_version_is_the_installed_one():
    assert mdlang("--version").stdout == f"mdlang {version('mdlang')}\n"


def test_fmt_checks_then_rewrites():
    path = Path("messy.mdl")
    path.write_text("input x # in\noutput y=x")
    assert mdlang("fmt --check messy.mdl").exit_code == 1
    assert path.read_text() == "input x # in\noutput y=x"
    assert json.loads(mdlang("fmt messy.mdl adder.mdl --json").stdout) == {"changed": ["messy.mdl"]}
    assert path.read_text() == "input  x  # in\noutput y = x\n"
    assert mdlang("fmt --check messy.mdl").exit_code == 0


def test_fmt_changes_nothing_when_any_file_is_bad():
    Path("messy.mdl").write_text("input x\noutput y=x")
    Path("bad.mdl").write_text("input x\noutput y=z")
    with pytest.raises(InputError, match=r"bad\.mdl:2:10"):
        mdlang("fmt messy.mdl bad.mdl")
    assert Path("messy.mdl").read_text() == "input x\noutput y=x"


def test_encode_then_decode():
    mdlang("encode adder.mdl --fields --out adder.bits")
    decoded = parse(mdlang("decode adder.bits").stdout)
    assert (decoded.edges, decoded.header.task) == (
        load(ADDITION).edges,
        load(ADDITION).header.task,
    )


def test_a_task_file_picks_the_code():
    six = '["linear", "relu", "sigmoid", "square", "floor", "step"]'
    Path("task.toml").write_text(
        f'[task]\nname = "addition"\n[network]\ncode = "tacl"\nactivations = {six}'
    )
    assert json.loads(mdlang("encode adder.mdl --json").stdout)["model_bits"] == 134
    result = json.loads(mdlang("encode adder.mdl task.toml --fields --json").stdout)
    assert result["model_bits"] == 126
    assert "".join(field["bits"] for field in result["fields"]) == result["bits"]


def test_export_then_import():
    Path("adder.json").write_text(mdlang("export adder.mdl --to json").stdout)
    assert parse(mdlang("import adder.json").stdout) == load(ADDITION)


def test_the_ending_picks_the_picture_format():
    mdlang("draw adder.mdl --out adder.DOT")
    assert Path("adder.DOT").read_text().startswith("digraph")


@pytest.mark.parametrize("command", ["encode", "decode", "import", "export", "draw"])
def test_nothing_is_overwritten_unasked(command):
    with pytest.raises(InputError, match="--force"):
        mdlang(f"{command} adder.mdl --out adder.mdl")
    assert load("adder.mdl") == load(ADDITION)


def test_the_ending_picks_the_export_unless_one_is_named():
    mdlang("export adder.mdl --out adder.TEX")
    assert Path("adder.TEX").read_text() == mdlang("export adder.mdl --to latex").stdout
    mdlang("export adder.mdl --to json --out adder.py")
    assert Path("adder.py").read_text() == mdlang("export adder.mdl").stdout


def test_expand_and_export_give_the_same_plain_units():
    shutil.copy(ADDITION.parent / "machines" / "dyck_2.mdl", "dyck.mdl")
    written, plain = load("dyck.mdl"), parse(mdlang("expand dyck.mdl").stdout)
    assert not isinstance(plain, Composed)
    assert (plain.units, plain.edges, plain.code) == (written.units, written.edges, written.code)
    mdlang("export dyck.mdl --out dyck.json")
    assert parse(mdlang("import dyck.json").stdout) == plain


def test_bits_keep_parts_in_the_parts_code_alone():
    shutil.copy(ADDITION.parent / "machines" / "dyck_2.mdl", "dyck.mdl")
    mdlang("encode dyck.mdl --fields --out parts.bits")
    assert Path("parts.bits").read_text().startswith("bits 3\n")
    (machine,) = parse(mdlang("decode parts.bits").stdout).parts.machines
    assert machine.stack and len(machine.states) == 1
    mdlang("encode dyck.mdl --code compact --out compact.bits")
    assert parse(mdlang("decode compact.bits").stdout).edges == load("dyck.mdl").edges
