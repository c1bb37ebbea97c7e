"""Feed damaged inputs to each reader. Only InputError may come out, and within 2 CPU-seconds.

python tools/fuzz.py --seconds 120 mdl machines json pattern paper tacl parts task
"""

import argparse
import random
import re
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from mdlang.codes import decode, encode, widened
from mdlang.config import tasks
from mdlang.config.reader import parse_task, resolve
from mdlang.corpus.features import read_features
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError
from mdlang.exports import export
from mdlang.files import shipped
from mdlang.language import formatted, load, parse, to_text
from mdlang.language.bit_file import parse_bit_file, to_bit_file
from mdlang.language.json_case import parse_json
from mdlang.network import ACTIVATIONS, Code, Network
from mdlang.specs.counting import counting

MOST_SECONDS = 2.0
EXAMPLES = shipped("examples")
CORPORA = Path(__file__).parents[1] / "tests" / "files"
CORPUS_SETTINGS: list[Mapping[str, object]] = [
    *[{}] * 6,
    *({"format": name} for name in ("labelled", "pairs", "dictionary", "csv")),
    *({"format": "inflections"}, {"format": "sequences"}, {"group": 1}, {"heading": 1}),
    *({"column": 2}, {"column": "word"}, {"counts": "last"}, {"split": "ipa"}, {"hash": "symbol"}),
]
PIECE = re.compile(r'\w+|"[^"\n]*"|.', re.DOTALL)
AWKWARD = (
    *"\0\t\r\n\x1b\x1c\x85\xa0\u2028\u200b\ufeff\u0301\u0130\u00b2\u0663\u2212\U0001f600",
    *"\"'\\#()[]{}=,.+-*/^_",
    *("0", "-1", "1/0", "1e999", "1e-999", "nan", "inf", "true", "null", "[]", "{}", '""'),
    *("->", ":", "+=", "if", "not", "end", "other", "symbols", "for", "say", "push", "\nstate q\n"),
    *("999", "1000000", str(2**63), "9" * 400, "9" * 5000, r'"\ud800"', r'"\u0000"', "2000-01-01"),
)
EVERY_HEADER = """\
format 1
task dyck(pairs = ["()", "[]"], nest = 0.3, table = {a = {"b c" = -1}})  # a comment
code tacl(activations = ["linear", "relu", "step"], products = true, costs = {relu = 4})
outputs softmax
input  start "#" = relu(prod(in, -2/4*prev(end)) + 0.5)
output end   "#" = step(start)
output other     = 1 - end
"""
EVERY_PART = """\
format 3
exceptions 1/64
symbols a b "(" 0
writes z
class two = a b
class all = two "(" 0  # a comment
machine m
  counter n k
  stack pending
  queue heard
  test level if n = k and not empty heard
  state first
    accept 9/10 if n > 2*k - 1
    say z if top a: odds 3
    two if top two: odds 4, pop, push mark, say -> second
    "(" 0: n += 2*k - a, k = 0, push a b, enqueue, say n + 1
    other
  state second
    symbols if not front 0: dequeue, say z
    end if empty pending
unit seen[x] = relu(x - y + prev(seen[x]) + 1/2) for x in two, y in b a
unit h = prod(m, level, first, prev(seen), "(") + 1
output[y] += -2*step(seen[x] + prev(output[y])) for x in two, y in "(" z
output[all] += h + two + input[a 0]
"""
SEQUENCES = [
    '{"input": [[1, 0.5], [2, 1]], "target": [1.5, 4.5]}\n{"input": [[3, 3]], "target": [null]}\n',
    '{"input": ["a", "b"], "target": [null, "x"]}\n{"input": ["b"], "target": ["y"]}\n',
    '{"input": [1, -2, 3], "target": 2}\n{"input": [4], "target": [[4]]}\n',
]
PATTERNS = ["(1|01|001)*0{0,2}", "(?i)[a-c]+(?:x|\\.y?)\\d{2,3}", "^(?P<n>ab|c)*?d$"]
GRAMMARS = [
    "S -> NP 'runs' | NP 'sleeps'\nNP -> 'the' N RC\nRC -> 'that' NP 'sees' [0.3] |\nN -> 'dog'\n",
    "%start S\nS -> 'a' S 'a' [1/4] | \"b\" S 'b' | 'c' |  # a comment\n",
    "S -> '(' S ')' S [0.3] | [0.7]\n",
]


class Target(NamedTuple):
    read: Callable[[str], object]
    samples: Sequence[str]


def read_mdl(text: str) -> None:
    network, tidy = parse(text), formatted(text)
    assert parse(tidy) == network == parse(to_text(network)), "formatting changed the network"
    assert formatted(tidy) == tidy, "formatting is not idempotent"


def read_json(text: str) -> None:
    network = parse_json(text)
    assert parse(to_text(network)) == network, "the imported network does not read back"


def read_bits(code: Code, text: str) -> None:
    """A stored bit string, or the bare bits of a network with two inputs and an output."""
    if text.startswith("bits"):
        parse_bit_file(text)
    else:
        assert encode(decode(text, "xy", "z", code), code) == text, "not the canonical string"


def read_parts_bits(text: str) -> None:
    """A stored bit string. Most damage leaves bits over, so the network that they begin is read."""
    try:
        network = parse_bit_file(text)
    except InputError as error:
        if not (left := re.search(r"with ([\d,]+) of the bits left over", error.message)):
            raise
        head, _, bits = text.partition("\n\n")
        bits = re.sub(r"#.*|\s", "", bits)[: -int(left[1].replace(",", ""))]
        network = parse_bit_file(f"{head}\n\n{bits}")
    assert parse(to_text(network)) == network, "the decoded network does not read back"


def bits_target(code: Code, networks: Sequence[Network]) -> Target:
    stored = [to_bit_file(network, widened(code, network)) for network in networks]
    bare = [encode(network, code) for network in networks]
    return Target(partial(read_bits, code), [*stored, *bare * 3])


def _read(path: Path, text: str) -> None:
    """Under settings that the text picks, so that a fault shows again with the same text."""
    problem = resolve(path, **CORPUS_SETTINGS[len(text) % len(CORPUS_SETTINGS)])
    assert problem.notes and next(lines_of(problem.corpus)) is not None


def read_corpus(ending: str, text: str) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, f"corpus{ending}").write_bytes(text.encode())
        _read(Path(folder, f"corpus{ending}"), text)


def read_flare(text: str) -> None:
    """The strings, a row of = and the labels."""
    with TemporaryDirectory() as folder:
        for name, part in zip(("main.tok", "labels.txt"), text.split("===\n"), strict=False):
            Path(folder, name).write_bytes(part.encode())
        _read(Path(folder), text)


def read_workbook(text: str) -> None:
    """The cells of CSV, with those that look like numbers stored as such."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for line in ILLEGAL_CHARACTERS_RE.sub("", text).split("\n")[:200]:
        cells = line.split(",")[:200]
        sheet.append([float(c) if re.fullmatch(r"[0-9]{1,20}", c) else c for c in cells])
    with TemporaryDirectory() as folder:
        book.save(Path(folder, "corpus.xlsx"))
        _read(Path(folder, "corpus.xlsx"), text)


def read_language(kind: Callable[[str], tasks.AnyTask], text: str) -> None:
    task = kind(text).build()
    if getattr(task, "mean_steps", 0) < 1_000:  # or else sampling rightly takes long
        assert all(map(task.can_produce, task.sample(2, 1).examples)), "a sample is not valid"


def read_feature_table(text: str) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "features.csv").write_bytes(text.encode())
        table = read_features(Path(folder, "features.csv"))
        table.classes(list(table.signs))


def corpus_target(ending: str) -> Target:
    samples = [file.read_text("utf-8") for file in sorted(CORPORA.glob(f"*{ending}"))]
    return Target(partial(read_corpus, ending), samples)


def targets() -> dict[str, Target]:
    files = sorted(EXAMPLES.glob("*.mdl"))
    networks = [*map(load, files), parse(EVERY_HEADER)]
    machines = [*(file.read_text("utf-8") for file in sorted(EXAMPLES.glob("machines/*.mdl")))]
    machines += [EVERY_PART] * 3
    in_parts = [
        to_bit_file(each, Code.named("parts")) for each in [*networks, *map(parse, machines)]
    ]
    endings = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".dict")
    return {
        **{f"corpus{ending}": corpus_target(ending) for ending in endings},
        "sequences": Target(partial(read_corpus, ".jsonl"), SEQUENCES),
        "flare": Target(read_flare, ["0 1 1\n\n1 0\n0 # 1\n===\n1\n0\n0\n1\n"]),
        "workbook": Target(read_workbook, corpus_target(".csv").samples),
        "regex": Target(partial(read_language, tasks.Regex), PATTERNS),
        "grammar": Target(partial(read_language, tasks.Grammar), GRAMMARS),
        "features": Target(read_feature_table, [",back,round\na,+,-\no,+,+\ne,-,-\nt,0,0\n"]),
        "mdl": Target(read_mdl, [*(file.read_text("utf-8") for file in files), EVERY_HEADER]),
        "machines": Target(read_mdl, machines),
        "parts": Target(read_parts_bits, in_parts),
        "json": Target(read_json, [export(network, "json") for network in networks]),
        "pattern": Target(
            lambda text: counting(text, Fraction(3, 10), 1),
            ["a^n b^n", "a^n b^2n", "a^n b^m c^(n+m)", "a b^(2n+1) c^3 d^(n+2m+k) e^k"],
        ),
        "paper": bits_target(Code("paper", ACTIVATIONS, products=True), networks),
        "tacl": bits_target(Code("tacl", ACTIVATIONS), networks),
        "task": Target(
            lambda text: parse_task(text, EXAMPLES / "fuzzed.toml").network_settings.over(None),
            [file.read_text("utf-8") for file in sorted(EXAMPLES.glob("*.toml"))],
        ),
    }


def pieces_of(text: str) -> list[str]:
    """Words, texts and signs; a run of bits goes bit by bit."""
    return [
        part
        for piece in PIECE.findall(text)
        for part in (piece if len(piece) > 9 and not piece.strip("01") else [piece])
    ]


def damaged(samples: Sequence[list[str]], chance: random.Random) -> str:
    pieces = list(chance.choice(samples))
    for _ in range(chance.choice((1, 1, 1, 2, 3, 8))):
        start = chance.randrange(len(pieces) + 1)
        stop = start + chance.choice((0, 1, 1, 1, 2, 10))
        other = chance.choice(samples)
        borrowed = chance.randrange(len(other))
        pieces[start:stop] = chance.choice(
            (
                [],
                [chance.choice(AWKWARD)],
                [chance.choice(other)],
                other[borrowed : borrowed + chance.randrange(30)],
                [piece.swapcase() for piece in pieces[start:stop]],
                pieces[start:stop] * chance.choice((2, 2, 2, 30, 2000)),
            )
        )
    return "".join(pieces)


def too_slow(*_: object) -> None:
    raise TimeoutError(f"over {MOST_SECONDS} CPU-seconds")


def fuzz(name: str, target: Target, seconds: float, seed: int) -> int:
    """The number of faults. Each kind is printed once, with the input that showed it."""
    chance, samples = random.Random(seed), list(map(pieces_of, target.samples))
    outcomes: Counter[str] = Counter()
    seen: set[tuple[str, int | None]] = set()
    slowest, end = 0.0, time.process_time() + seconds
    while time.process_time() < end:
        text, start = damaged(samples, chance), time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        try:
            try:
                target.read(text)
                outcomes["accepted"] += 1
            except InputError as error:
                str(error).encode()
                outcomes["refused"] += 1
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except Exception as error:
            outcomes["faults"] += 1
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (frame.filename, frame.lineno) not in seen:
                seen.add((frame.filename, frame.lineno))
                print(f"{name}: {text!a:.2000}\n{traceback.format_exc(limit=-4):.3000}")
        slowest = max(slowest, time.process_time() - start)
    counts = ", ".join(f"{outcomes[key]:,} {key}" for key in ("accepted", "refused", "faults"))
    print(f"{name}: {counts}; slowest {slowest:.2f} s", flush=True)
    return outcomes["faults"]


def main() -> None:
    known = targets()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"by default all: {', '.join(known)}")
    parser.add_argument("--seconds", type=float, default=120, help="CPU-seconds for each reader")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.readers) - set(known):
        parser.error(f"unknown reader: {', '.join(sorted(unknown))}")
    signal.signal(signal.SIGVTALRM, too_slow)
    names = options.readers or known
    faults = sum(fuzz(name, known[name], options.seconds, options.seed) for name in names)
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
