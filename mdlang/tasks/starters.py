"""Files to start from: a commented task file for each task, and the shipped examples."""

from pathlib import Path

from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import shipped, write_whole
from mdlang.tasks.keys import folded

_STRINGS = "size = 100              # strings to sample"
_STEPS = "size = 1000             # steps of one unbroken stream"
# For each task: what it is, its keys, and the line that sizes its corpus.
_TASKS = {
    "identity": ("Repeat each bit of a random stream.", "", _STEPS),
    "previous": ("Say the bit before each bit of a random stream.", "", _STEPS),
    "exactly": ("Strings of 0s with exactly n 1s.", "n = 1\n", _STEPS),
    "at_least": ("Strings of 0s with at least n 1s.", "n = 1\n", _STEPS),
    "between": ("Strings of 0s with m to n 1s.", "m = 3\nn = 6\n", _STEPS),
    "counting": (
        "Blocks of symbols whose lengths depend on each other.",
        """\
pattern = "a^n b^n"     # or, say, "a^n b^2n" or "a^n b^m c^(n+m)"
stop = 0.3              # each variable grows by 1 until it stops, with this chance
least = 1               # the smallest value of a variable
""",
        _STRINGS,
    ),
    "dyck": (
        "Well-nested brackets.",
        """\
pairs = ["()", "[]"]    # an opening and a closing character for each kind
nest = 0.3              # the chance of opening a bracket at any step; below 0.5
""",
        _STRINGS,
    ),
    "addition": (
        "Binary addition, least significant digit first.",
        "below = 20              # train on every pair of numbers below this\n",
        "# size has no effect here: `below` sets the corpus",
    ),
    "arithmetic": (
        "The value of an expression such as (5 - (2 + 6)), due at its last token.",
        """\
lengths = [1, 2, 4, 5, 7]   # numerals in an expression
branching = "random"    # or "left" or "right"
numerals = "numeric"    # one input holds the number; "tokens" gives each numeral an input
""",
        "size = 100              # expressions of each length",
    ),
    "automaton": (
        "A probabilistic finite automaton. This one makes strings with an even number of 1s.",
        """\
# [from, symbol, to, chance]. The chance may be a fraction in quotes, such as "1/3". What a state's
# chances leave is shared evenly by its transitions without one and, if it accepts, by ending.
transitions = [
    ["even", "0", "even", 0.4],
    ["even", "1", "odd", 0.4],
    ["odd", "0", "odd"],
    ["odd", "1", "even"],
]
accept = ["even"]       # the states in which a string may end
start = "even"
""",
        _STRINGS,
    ),
}
_TEMPLATE = """\
# {about}

[task]
name = "{name}"
{keys}
[corpus]
{size}
seed = 1
# file = "strings.txt"  # read the corpus from a file instead, relative to this one
# held_out = "test.txt" # a test file; without one, a fresh sample of held_out_size
# held_out_size = 1000
# noise = 0.05          # the share of training targets to corrupt

[network]
# Also to be had: floor, step, tanh, mod2, mod3, abs.
activations = ["linear", "relu", "sigmoid", "square"]
products = false        # whether a unit may multiply its edges
code = "paper"          # how a network is measured in bits; or "tacl"

[search]
strategy = "annealed"   # or "paper", the paper's genetic algorithm
"""


def commented_task_file(name: str) -> str:
    if folded(name) not in _TASKS:
        raise InputError(f"there is no task {name!r}", mend=did_you_mean(name, _TASKS))
    about, keys, size = _TASKS[folded(name)]
    return _TEMPLATE.format(about=about, name=folded(name), keys=keys, size=size)


def examples() -> dict[str, str]:
    """Each shipped file by its path within the folder, with the comment on its first line."""
    folder = shipped("examples")
    found = {}
    for path in sorted(folder.rglob("*.*")):
        first = path.read_text("utf-8").partition("\n")[0]
        found[path.relative_to(folder).as_posix()] = first[2:] if first.startswith("# ") else ""
    return found


def copy_examples(folder: Path, replace: bool) -> None:
    """Copy all of them, or none if one would replace a file that differs from it."""
    contents = {folder / name: (shipped("examples") / name).read_bytes() for name in examples()}
    try:
        for path, content in contents.items():
            if not replace and path.exists() and path.read_bytes() != content:
                raise InputError(
                    "it exists already", Place(str(path)), "pass --force to replace it"
                )
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", Place(str(path))) from None
