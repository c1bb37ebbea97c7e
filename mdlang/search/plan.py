"""All that a search is told: the training corpus and the settings, and nothing of the task."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from mdlang import limits
from mdlang.codes import check_code, model_bits
from mdlang.config.search import SearchSettings
from mdlang.corpus.data import Corpus
from mdlang.corpus.tree import PrefixTree, prefix_tree
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Code, Header, Network, Reading, TaskLine
from mdlang.scoring.exact_bits import agree, exact_data_bits
from mdlang.search.genes import Genes, to_genes, to_network
from mdlang.search.idle import without_idle_activations
from mdlang.search.state import Found

Made = TypeVar("Made")
FEW_OUTPUTS = 10
_EDGES_A_UNIT = 3
_BYTES_A_NODE = 600  # the tree itself, besides the columns


class Prior(Struct, frozen=True):
    code: Code
    reading: Reading


class Plan(Struct, frozen=True, dict=True):
    tree: PrefixTree
    priors: tuple[Prior, ...]
    settings: SearchSettings
    seed: int
    starts: tuple[Genes, ...] = ()

    @cached_property
    def _kept(self) -> dict[object, Any]:
        return {}

    def kept(self, make: Callable[["Plan", int], Made], prior: int) -> Made:
        """What a worker makes once for a prior, and uses in every epoch."""
        if (make, prior) not in self._kept:
            self._kept[make, prior] = make(self, prior)
        made: Made = self._kept[make, prior]
        return made

    @cached_property
    def fitted(self) -> int | None:
        """The prior under which weights are fitted by gradient, if any."""
        return None

    @cached_property
    def annealed(self) -> int | None:
        """The prior under which networks are mutated. Among many outputs, gradients do better."""
        if self.fitted is None:
            return 0
        last = len(self.priors) - 1
        return last if last or len(self.tree.alphabet.outputs) <= FEW_OUTPUTS else None

    @property
    def fixed_units(self) -> int:
        return len(self.tree.alphabet.inputs) + len(self.tree.alphabet.outputs)

    @cached_property
    def most_units(self) -> int:
        largest = max([self.fixed_units, *(genes[0] for genes in self.starts)])
        return min(largest + (self.settings.hidden_units or 0), limits.SEARCH_UNITS)

    @cached_property
    def most_edges(self) -> int:
        largest = max([0, *(genes[1] for genes in self.starts)])
        return min(largest + _EDGES_A_UNIT * self.most_units, limits.SEARCH_EDGES)

    def has_room(self, genes: Genes) -> bool:
        return genes[0] <= self.most_units and genes[1] <= self.most_edges

    @property
    def columns(self) -> int:
        """The inputs, and each unit's values in a parent and in its child."""
        return len(self.tree.alphabet.inputs) + 2 * self.most_units

    def network(self, genes: Genes, prior: int = 0, task: TaskLine | None = None) -> Network:
        header = Header.of(task, self.priors[prior].code, self.priors[prior].reading)
        return to_network(genes, self.tree.alphabet, header)

    def readable(self, found: Found, task: TaskLine | None) -> Network:
        """The network as it is shown. One that grew from the user's own keeps its activations."""
        network, code = self.network(found.genes, found.prior, task), self.priors[found.prior].code
        if self.starts or "linear" not in code.activations:
            return network
        plain = without_idle_activations(network, self.tree.alphabet)
        return plain if model_bits(plain, code) == found.model_bits else network

    def confirms(self, found: Found) -> bool:
        """Whether exact arithmetic gives the data bits that float64 gave."""
        bits = exact_data_bits(self.network(found.genes, found.prior), self.tree)
        return bits is not None and agree(bits, found.data_bits)


def make_plan(
    corpus: Corpus,
    priors: Sequence[Prior],
    settings: SearchSettings,
    seed: int,
    starts: Sequence[Genes] = (),
) -> Plan:
    for prior in priors:
        check_code(prior.code)
    if settings.mutation + settings.crossover > 1 + 1e-9:
        raise InputError("[search] mutation and crossover are chances that sum to more than 1")
    if settings.frozen and not (starts and all(genes[1] for genes in starts)):
        raise InputError(
            "[search] frozen moves only weights, so it needs networks that have some",
            mend='name them: start = ["mine.mdl"]',
        )
    if settings.hidden_units is None:  # a cheap code has use for more
        is_cheap = any(p.code.name == "compact" or p.reading == "softmax" for p in priors)
        settings = replace(settings, hidden_units=48 if is_cheap else 16)
    alphabet = corpus.alphabet
    units = len(alphabet.inputs) + len(alphabet.outputs)
    limits.require_within(units, limits.SEARCH_UNITS, "inputs and outputs to search with")
    empty = Plan(PrefixTree(alphabet, [], [], []), tuple(priors), settings, seed, tuple(starts))
    most_nodes = limits.SEARCH_BYTES // (8 * empty.columns + _BYTES_A_NODE)
    return Plan(prefix_tree(corpus, most_nodes), empty.priors, settings, seed, empty.starts)


def start_genes(network: Network, alphabet: Alphabet, code: Code) -> Genes:
    """Refuses a network that the alphabet or the code has no place for."""
    model_bits(network, code)
    return to_genes(network, alphabet)
