"""Task files, and the task line that says the same."""

from dataclasses import replace
from pathlib import Path

import pytest

from mdlang.config import tasks
from mdlang.config.reader import load_task, parse_task, resolve
from mdlang.config.starters import commented_task_file
from mdlang.errors import InputError
from mdlang.language import from_json, load, parse, to_json, to_text
from mdlang.network import Code, Header

EXAMPLES = Path(__file__).parents[1] / "examples"
ADDER = load(EXAMPLES / "addition.mdl")
COUNTING = '[task]\nname = "counting"\npattern = "a^n b^n"\n'


def read(text):
    return parse_task(text, Path("t.toml"))


def test_letter_case_of_keys_and_names_does_not_matter():
    problem = read(
        '[Task]\nNAME = "At-Least"\nN = 2\n[NETWORK]\nActivations = ["ReLU", "Linear"]\n'
        'Code = "TACL"\ncosts = {RELU = 3}\n[Search]\nstrategy = "Paper"\n'
    )
    assert problem.task_settings == tasks.AtLeast(2)
    code = Code("tacl", ("linear", "relu"), costs=(("relu", 3),))
    assert problem.network_settings.over(None) == code
    assert problem.search_settings.strategy == "paper"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (COUNTING + "stpo = 0.3", 4, "did you mean stop"),
        (COUNTING + "stop = 1.5", 4, "stop: expected a number < 1"),
        (COUNTING + "stop = nan", 4, "stop: expected a number"),
        (COUNTING + 'stop = "0.3"', 4, "expected a number, got text"),
        (COUNTING + "stop = 0,3", 4, "not TOML"),
        (COUNTING + "size = 10", 4, r"belongs under \[corpus\]"),
        (COUNTING + "nest = 0.3", 4, "counting has no key 'nest'"),
        (COUNTING + "[corpos]\nsize = 3", 4, "did you mean corpus"),
        (COUNTING + "[corpus]\n\nsize = 0", 6, ">= 1"),
        (COUNTING + "[corpus]\nseed = 0xffffffffffffffffff", 5, "64 bits"),
        (COUNTING + "[corpus]\nsize = true", 5, "whole number"),
        (COUNTING + '[corpus]\nfile = "absent.txt"', 5, "no file 'absent.txt'"),
        (COUNTING + '[network]\nactivations = ["rleu"]', 5, "did you mean relu"),
        (COUNTING + "[network]\nactivations = []", 5, "no activation"),
        (COUNTING + '[search]\nstrategy = "anealed"', 5, "did you mean annealed"),
        (COUNTING + "[corpus]\nseed = 1\nSeed = 2", 5, "given twice"),
        ('[task]\nname = "countng"', 2, "did you mean counting"),
        ('[task]\nname = "counting"', 2, "needs the key 'pattern'"),
        ('[task]\nname = "counting"\npattern = "a^^n"', 3, "cannot read the pattern"),
        ('[task]\nname = "counting"\npattern = "a^n \\u001b^n"', 3, "U.001B"),
        ('[task]\nname = "dyck"\npairs = ["( "]', 3, "two characters"),
        ('[task]\nname = "between"\nm = 4\nn = 2', 3, "is above"),
        ('\nname = "dyck"', 2, r"belongs under \[task\]"),
        ('task.name = "dyck"\ntask.nets = 1', 2, "did you mean nest"),
        ("[task]\nn = 1", 1, "needs a name"),
    ],
)
def test_a_fault_is_placed_and_a_mend_offered(text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert (caught.value.place.file, caught.value.place.line) == ("t.toml", line)


@pytest.mark.parametrize("name", tasks.TASKS)
def test_a_starter_file_has_every_key_and_its_task_travels_in_a_network(name):
    text = commented_task_file(name)
    problem = read(text)
    assert all(f"\n{key} = " in text for key in tasks.TASKS[name].__struct_fields__)
    network = replace(ADDER, header=Header(problem.task_line))
    for copy in (parse(to_text(network)), from_json(to_json(network))):
        assert resolve(None, copy).task_settings == problem.task_settings


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_every_example_has_a_corpus(path):
    assert load_task(path).corpus.steps >= 100


def test_a_task_file_overrides_the_task_line_only_if_it_names_a_task():
    assert resolve(read("[corpus]\nseed = 4"), ADDER).task_settings == tasks.Addition()
    named = read('[task]\nname = "addition"\nbelow = 3')
    assert resolve(named, ADDER).task_settings == tasks.Addition(3)


def test_a_fault_in_a_task_line_is_said_to_be_there():
    with pytest.raises(InputError, match=r"(?s)task line.*did you mean below"):
        resolve(None, parse("task addition(belwo = 3)\ninput x\noutput y"))
