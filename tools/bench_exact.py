"""What exact answers cost, in CPU seconds.

A network that stays in float64 is timed against the same run with no checks, on kernels that are
already compiled. The others are timed whole, from the network to the answer.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import mdlang
from mdlang.compiler import CompiledNetwork, read_outputs, step_bits
from mdlang.compiler.scored import ScoredSteps
from mdlang.config.reader import resolve
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.feeds import alphabet_for
from mdlang.network import Edge, Network, Unit, Weight
from mdlang.scoring.predictor import NUMBERS_AT_ONCE, Predictor, in_batches

ROOT = Path(__file__).parents[1]
STAYING = (
    "examples/addition.mdl",
    "examples/arithmetic.mdl",
    "examples/evolved/an_bn_step.mdl",
    "tools/right_networks/dyck_2.mdl",
    "tools/right_networks/recognise_dyck_2.mdl",
    "tools/right_networks/softmax_an_bn.mdl",
)
WORDS = ROOT / "tests/stored/format-2/words"


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def unchecked_bits(compiled: CompiledNetwork, network: Network, corpus: Corpus) -> float:
    """`Predictor.bits`, on a kernel with no checks."""
    bits = 0.0
    for batch in in_batches(corpus.examples, NUMBERS_AT_ONCE // len(corpus.alphabet.classes)):
        scored = ScoredSteps.of(batch)
        outputs = compiled.run([example.tokens for example in batch])
        if len(scored.rows) < len(outputs):
            outputs = outputs.take(scored.rows, axis=0)
        read = read_outputs(outputs, network.reading)
        bits += float(step_bits(read, scored.targets, corpus.alphabet) @ scored.times)
    return bits


def overhead(name: str, network: Network, corpus: Corpus, repeats: int) -> None:
    times = -(-200_000 // sum(len(example.tokens) for example in corpus.examples))
    corpus = Corpus(corpus.alphabet, corpus.examples * times)
    steps = sum(len(example.tokens) for example in corpus.examples)
    vectors = corpus.alphabet.vectors_for(network)
    compiled = CompiledNetwork(network, vectors, network.output_units)
    plain = partial(unchecked_bits, compiled, network, corpus)
    checked = partial(Predictor(network, corpus.alphabet).bits, corpus.examples)
    # Each goes first once in a round, so that a drift in the machine's speed cancels.
    rounds = [list(map(seconds, (plain, checked, checked, plain))) for _ in range(repeats)]
    ratio = median((b + c) / (a + d) for a, b, c, d in rounds)
    least = min(first for first, *_ in rounds)
    print(f"{name:<44}{1e9 * least / steps:6.0f} ns a step unchecked, {ratio - 1:+.1%}")


def automaton(states: int, symbols: int) -> Network:
    """A relu unit for each move, as a machine expands to, and a stack of all that was read."""
    rng, names = random.Random(1), ["#", *map(chr, range(97, 96 + symbols))]
    units = [Unit(f"in{n}", "input", name) for n, name in enumerate(names)]
    units += [Unit(f"out{n}", "output", name, bias=Weight()) for n, name in enumerate(names)]
    stack, first = len(units), len(units) + 2
    units += [Unit("stack"), Unit("top", activation="mod2")]
    units += [Unit(f"state{n}") for n in range(states)]
    edges = [Edge(0, first), Edge(stack, stack, True, Weight.of(2)), Edge(1, stack)]
    edges += [Edge(stack, stack + 1), Edge(stack + 1, symbols)]
    for state in range(states):
        for symbol in range(1, symbols):
            move = len(units)
            units.append(Unit(f"move{move}", activation="relu", bias=Weight(-1)))
            edges += [Edge(first + state, move, True), Edge(symbol, move)]
            edges += [Edge(move, first + rng.randrange(states))]
            edges += [Edge(move, symbols + rng.randrange(symbols))]
    return Network.build(units, edges)


def random_strings(network: Network, count: int, length: int) -> Sequence[Example]:
    rng, symbols = random.Random(1), range(1, len(network.inputs))
    strings = (rng.choices(symbols, k=length - 1) for _ in range(count))
    return [Example((0, *string), (*string, 0)) for string in strings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    for name in STAYING:
        network = mdlang.load(ROOT / name)
        overhead(name, network, resolve(None, network).corpus, options.repeats)
    fitted, words = mdlang.load(WORDS / "run/best.mdl"), resolve(WORDS / "task.toml").corpus
    overhead("a network fitted to words", fitted, words, options.repeats)

    asb, dyck = (mdlang.load(ROOT / f"tests/rounding/{name}.mdl") for name in ("asb", "dyck2"))
    deep: dict[str, Callable[[], object]] = {
        "a stack 10,000 deep, in base 8": partial(mdlang.predict, asb, "a" * 10_000 + "b" * 10_001),
        "a stack 10,000 deep, in base 2": partial(
            mdlang.surprisal, dyck, ["([" * 5_000 + "])" * 5_000]
        ),
    }
    for name, work in deep.items():
        print(f"{name:<44}{seconds(work):6.2f} s")
    large = automaton(900, 11)
    print(f"{len(large.units):,} units and {len(large.edges):,} edges, on 20,000 steps:")
    for count, length, how in (
        (500, 40, "in float64"),
        (20, 1000, "past it"),
        (1, 20_000, "past it"),
    ):
        examples = random_strings(large, count, length)
        taken = seconds(lambda: Predictor(large, alphabet_for(large)).bits(examples))  # noqa: B023
        print(f"{f'  strings of {length:,}, {how}':<44}{taken:6.2f} s")


if __name__ == "__main__":
    main()
