"""Recognisers that accept no string but perhaps the empty one, which no task can say."""

from dataclasses import replace

from mdlang.config import tasks
from mdlang.explanation.judging import Judge
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Edge, Network, Unit, Weight
from mdlang.verifier import Verdict

_SECONDS = 2.0


def of_rejection(judge: Judge, alphabet: Alphabet) -> tuple[str, Verdict] | None:
    """The answer, with the verdict on the opposite network, which accepts all the other strings."""
    symbols = alphabet.tokens[1:]
    if not symbols or not judge.deadline.left:
        return None
    opposite = replace(judge, network=_opposite(judge.network), settled=None)
    moves = tuple((state, symbol, "begun") for state in ("empty", "begun") for symbol in symbols)
    for answer, rejected in (
        ("The network accepts nothing.", ("empty", "begun")),
        ("The network accepts only the empty string.", ("begun",)),
    ):
        task = tasks.Automaton(moves, rejected, recognise=True)
        verdict = opposite.verdict(task, judge.tolerance, _SECONDS)
        if verdict.bound and not verdict.counterexample:
            return answer, verdict
    return None


def _opposite(network: Network) -> Network:
    (old,) = network.output_units
    units, new = list(network.units), len(network.units)
    units[old] = replace(units[old], role="unit", symbol=None)
    units.append(Unit("not accepted", "output", network.outputs[0], bias=Weight()))
    edges = [*network.edges, Edge(old, new, weight=Weight(-1))]
    return Network.build(units, edges, network.header)
