"""The manual's examples, run page by page in a folder that holds only a copy of examples/."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import mdlang
from mdlang.config.reader import load_task

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    """Blocks marked `console` or `text` need a set-up or a cluster, or are output."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def shown_output(page, language):
    """The lines of each `text` or `mdl` block that directly follows a block of commands."""
    pattern = rf"^```{language}\n(?:(?!```).*\n)*```\n((?:```(?:text|mdl)\n(?:(?!```).*\n)*```\n)+)"
    shown = "".join(re.findall(pattern, page.read_text("utf-8"), re.M)).splitlines()
    return [line for line in shown if not line.startswith("```") and line.strip() != "..."]


@each_page
@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are written for bash")
def test_the_examples_run(page, tmp_path):
    if page.stem == "baselines" and not find_spec("torch"):
        pytest.skip("needs the torch extra")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, program in (("sh", ["bash", "-e"]), ("python", [sys.executable])):
        command = [*program, "-c", "".join(blocks(page, language))]
        ran = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        for line in shown_output(page, language):
            assert line in ran.stdout + ran.stderr
    for text in blocks(page, "mdl"):
        assert mdlang.parse(text).units
    for text in blocks(page, "toml"):
        (tmp_path / "shown.toml").write_text(text, "utf-8")
        assert load_task(tmp_path / "shown.toml").search_settings


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{file}#{anchor}"


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/evolved/*.mdl")), ids=lambda f: f.name)
def test_an_evolved_example_has_its_command_and_the_bits_that_it_states(file):
    origin, bits = file.read_text("utf-8").splitlines()[:2]
    assert origin.startswith(f"# Evolved: mdlang evolve {file.stem}.toml --seed ")
    score = mdlang.score(mdlang.load(file), ROOT / "examples" / f"{file.stem}.toml")
    assert bits.startswith(f"# {score.model_bits} model + {score.data_bits:.2f} data")
