import gzip
from itertools import product
from pathlib import Path

import pytest
from records import RECORDS

from mdlang.config.reader import load_task, parse_task
from mdlang.corpus.data import Example, labelled
from mdlang.language import parse
from mdlang.verifier import verify

FLARE = Path(__file__).parents[1] / "examples" / "flare"
LANGUAGES = {
    "counting": 'pattern = "a^n b^m c^(n+m)"\nleast = 0',
    "dyck": "",
    "regex": 'pattern = "(ab|c)*"',
    "grammar": "rules = \"S -> 'a' S 'a' | 'b' S 'b' | 'c' |\"",
}
PARITY = 'input start "#"\ninput zero "0"\ninput one "1"\nunit ones = prev(ones) + one\n'


def task_of(name, keys):
    return parse_task(f'[task]\nname = "{name}"\n{keys}', Path("t.toml")).task


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_string_is_accepted_if_the_language_can_produce_it(name):
    language = task_of(name, LANGUAGES[name])
    task = task_of(name, LANGUAGES[name] + "\nrecognise = true")
    for string in (
        s for n in range(5) for s in product(range(1, len(task.alphabet.tokens)), repeat=n)
    ):
        belongs = language.can_produce(Example((0, *string), (*string, 0)))
        assert task.can_produce(labelled(string, belongs))
        assert not task.can_produce(labelled(string, not belongs))
    examples = task.sample(100, 1).examples
    assert all(map(task.can_produce, examples))
    assert sum(example.targets[-1] for example in examples) == 50


def test_a_quantifier_is_recognised_string_by_string():
    examples = task_of("exactly", "n = 2\nrecognise = true").sample(50, 1).examples
    assert all((e.tokens.count(2) == 2) == e.targets[-1] for e in examples)


def test_a_recogniser_is_judged_by_its_likelier_label():
    unsure = parse(PARITY + "unit odd = mod2(ones)\noutput accept = 2/5 + 1/5*odd")
    assert verify(unsure, FLARE / "parity.toml", prove=True).verdict == "proved"
    assert verify(unsure, FLARE / "parity.toml", tolerance=0.1).verdict == "refuted"


def test_the_shortest_wrong_string_is_given():
    verdict = verify(
        parse(PARITY + "output accept = step(ones)"), FLARE / "parity.toml", prove=True
    )
    found = verdict.counterexample
    assert (found.input, found.shortest) == (("#", "1", "1"), True)
    assert found.fault == "a string outside the language is not rejected"
    assert str(verdict).endswith("parity.toml --until-proved")


@pytest.mark.parametrize("name", ["recognise_an_bn", "recognise_dyck_2"])
def test_a_recogniser_that_forgets_a_dead_end_is_refuted(name):
    text = (Path(__file__).parents[1] / "tools" / "right_networks" / f"{name}.mdl").read_text()
    assert verify(parse(text.replace("prev(dead) + ", "")), prove=True).verdict == "refuted"


@pytest.mark.parametrize("file", sorted(FLARE.iterdir()), ids=lambda file: file.stem)
def test_the_flare_tasks_agree_with_its_labels(file, lines=300):
    folder = RECORDS.parent / "flare" / file.stem / "train"
    if not folder.is_dir():
        pytest.skip("FLaRe's data is not beside the checkout")
    task = load_task(file).task
    with (
        gzip.open(folder / "main.tok.gz", "rt") as strings,
        gzip.open(folder / "labels.txt.gz") as labels,
    ):
        for _, string, label in zip(range(lines), strings, labels, strict=False):
            tokens = [task.alphabet.token_of[symbol] for symbol in string.split()]
            assert task.can_produce(labelled(tokens, int(label))), string
