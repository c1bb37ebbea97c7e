"""All that a search is told: the training corpus and the settings, and nothing of the task."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from mdlang import limits
from mdlang.codes import check_code, model_bits
from mdlang.config.search import SearchSettings
from mdlang.corpus.data import Corpus
from mdlang.corpus.tree import PrefixTree, prefix_tree
from mdlang.errors import InputError
from mdlang.network import Code, Header, Network, Reading, TaskLine
from mdlang.scoring.exact_bits import agree, exact_data_bits
from mdlang.search.genes import Genes, to_genes, to_network
from mdlang.search.idle import without_idle_activations
from mdlang.search.state import Found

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

    @property
    def code(self) -> Code:
        return self.priors[0].code

    @property
    def reading(self) -> Reading:
        return self.priors[0].reading

    @property
    def fixed_units(self) -> int:
        return len(self.tree.alphabet.inputs) + len(self.tree.alphabet.outputs)

    @cached_property
    def most_units(self) -> int:
        largest = max([self.fixed_units, *(genes[0] for genes in self.starts)])
        return min(largest + self.settings.hidden_units, limits.SEARCH_UNITS)

    @cached_property
    def most_edges(self) -> int:
        largest = max([0, *(genes[1] for genes in self.starts)])
        return min(largest + _EDGES_A_UNIT * self.most_units, limits.SEARCH_EDGES)

    @property
    def columns(self) -> int:
        """The inputs, and each unit's values in a parent and in its child."""
        return len(self.tree.alphabet.inputs) + 2 * self.most_units

    def network(self, genes: Genes, task: TaskLine | None = None) -> Network:
        return to_network(genes, self.tree.alphabet, Header.of(task, self.code, self.reading))

    def readable(self, found: Found, task: TaskLine | None) -> Network:
        """The network as it is shown. One that grew from the user's own keeps its activations."""
        network = self.network(found.genes, task)
        if self.starts or "linear" not in self.code.activations:
            return network
        plain = without_idle_activations(network, self.tree.alphabet)
        return plain if model_bits(plain, self.code) == found.model_bits else network

    def confirms(self, found: Found) -> bool:
        """Whether exact arithmetic gives the data bits that float64 gave."""
        bits = exact_data_bits(self.network(found.genes), self.tree)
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
    alphabet = corpus.alphabet
    units = len(alphabet.inputs) + len(alphabet.outputs)
    limits.require_within(units, limits.SEARCH_UNITS, "inputs and outputs to search with")
    empty = Plan(PrefixTree(alphabet, [], [], []), tuple(priors), settings, seed, tuple(starts))
    most_nodes = limits.SEARCH_BYTES // (8 * empty.columns + _BYTES_A_NODE)
    return Plan(prefix_tree(corpus, most_nodes), empty.priors, settings, seed, empty.starts)


def start_genes(network: Network, corpus: Corpus, code: Code) -> Genes:
    """Refuses a network that the corpus or the code has no place for."""
    model_bits(network, code)
    if network.reading == "softmax":
        raise InputError("the search does not read outputs by softmax", mend="remove that line")
    return to_genes(network, corpus.alphabet)
