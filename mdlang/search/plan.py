"""All that a search is told: the training corpus and the settings, and no task unless steered."""

from collections.abc import Callable, Sequence
from dataclasses import replace as replace_in
from functools import cached_property
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from mdlang import limits
from mdlang.circuits.idle import without_idle_activations
from mdlang.codes import check_code, model_bits
from mdlang.compiler.smooth import SMOOTH
from mdlang.compiler.tree import PrefixTree, prefix_tree
from mdlang.config.search import SearchSettings
from mdlang.config.tasks import AnyTask
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.language import parse, to_text
from mdlang.network import OPEN_CODES, Classes, Code, Header, Network, Reading, TaskLine
from mdlang.parts import Composed
from mdlang.scoring.size_principle import string_saving
from mdlang.scoring.tails import Tails, tails_of
from mdlang.search.class_names import with_classes_in_use, with_named_classes
from mdlang.search.genes import Genes, has_long_weight, to_genes, to_network
from mdlang.search.rewritings import Rewritings
from mdlang.search.state import Found
from mdlang.search.tables.interface import interface_of

Made = TypeVar("Made")
FEW_OUTPUTS = 10
_EDGES_A_UNIT = 3
_BYTES_A_NODE = 600  # the tree itself, besides the columns


class Prior(Struct, frozen=True):
    code: Code
    reading: Reading


class Steering(Struct, frozen=True):
    """The task's machine is `written` as one, or else `built` in plain units, or not used."""

    task: AnyTask
    built: Genes | None = None
    written: bool = False

    @property
    def is_aided(self) -> bool:
        return self.written or self.built is not None


class Plan(Struct, frozen=True, dict=True):
    tree: PrefixTree
    priors: tuple[Prior, ...]
    settings: SearchSettings
    seed: int
    starts: tuple[Genes, ...] = ()
    classes: Classes = ()  # of symbols, from the user's feature table
    steering: Steering | None = None
    rewritings: Rewritings | None = None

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
        """The prior under which weights are fitted by gradient, if any: the first."""
        code, settings, alphabet = self.priors[0].code, self.settings, self.tree.alphabet
        is_smooth = self.priors[0].reading == "softmax" and "linear" in code.activations
        is_free = settings.strategy == "annealed" and not settings.frozen and not self.steering
        can_start = not alphabet.has_channels and all(
            map(self.can_fit, map(self.network, self.starts))
        )
        return 0 if is_smooth and is_free and can_start and alphabet.feed == "symbols" else None

    @cached_property
    def annealed(self) -> int | None:
        """The prior under which networks are mutated. Among many outputs, gradients do better."""
        last, alphabet = len(self.priors) - 1, self.tree.alphabet
        if alphabet.feed == "rewriting":
            return None
        has_few_outputs = len(alphabet.outputs) <= FEW_OUTPUTS and not self.classes
        has_own_prior = last > 0 and not alphabet.predicts and not self.classes
        return last if self.fitted is None or has_own_prior or has_few_outputs else None

    @cached_property
    def tabled(self) -> int | None:
        """The prior under which machines are annealed, if the code and the corpus allow them."""
        alphabet, settings = self.tree.alphabet, self.settings
        is_free = settings.strategy == "annealed" and not settings.frozen and not self.starts
        is_possible = self.has_parts and is_free and interface_of(self.tree)
        return self.prior_for(alphabet.readings[0]) if is_possible else None

    @cached_property
    def labelled(self) -> dict[tuple[int, ...], dict[int, int | float]]:
        """Each distinct labelled string, with its #, and how often it has each label."""
        return {self.tree.path(last): times for last, times in enumerate(self.tree.counts) if times}

    @cached_property
    def labels(self) -> dict[tuple[int, ...], int]:
        """The same without the #, and with the commonest label."""
        return {path[1:]: max(t, key=t.__getitem__) for path, t in self.labelled.items()}

    @cached_property
    def tails(self) -> Tails:
        return tails_of(self.labels, len(self.tree.alphabet.tokens))

    @property
    def has_parts(self) -> bool:
        return self.priors[0].code.name == "parts"

    def prior_for(self, reading: Reading) -> int | None:
        return next((n for n, prior in enumerate(self.priors) if prior.reading == reading), None)

    def can_fit(self, network: Network) -> bool:
        """Whether its units are smooth sums, its inputs only given and its outputs only read."""
        outputs, units = network.output_units, network.units
        return (
            all(unit.activation in SMOOTH and not unit.product for unit in units)
            and all(unit.activation == "linear" for unit in units[: outputs.stop])
            and not any(unit.bias for unit in units[: outputs.start])
            and not any(e.source in outputs or e.target < outputs.start for e in network.edges)
        )

    @property
    def fixed_units(self) -> int:
        return len(self.tree.alphabet.inputs) + len(self.tree.alphabet.outputs)

    @property
    def _given(self) -> list[Genes]:
        built = self.steering.built if self.steering else None
        return [*self.starts, built] if built else [*self.starts]

    @cached_property
    def most_units(self) -> int:
        largest = max([self.fixed_units, *(genes[0] for genes in self._given)])
        return min(largest + (self.settings.hidden_units or 0), limits.SEARCH_UNITS)

    @cached_property
    def most_edges(self) -> int:
        largest = max([0, *(genes[1] for genes in self._given)])
        return min(largest + _EDGES_A_UNIT * self.most_units, limits.SEARCH_EDGES)

    def has_room(self, genes: Genes) -> bool:
        return genes[0] <= self.most_units and genes[1] <= self.most_edges

    @property
    def columns(self) -> int:
        """The inputs, and each unit's values in a parent and in its child."""
        return len(self.tree.alphabet.inputs) + 2 * self.most_units

    def network(self, genes: Genes, prior: int = 0, task: TaskLine | None = None) -> Network:
        return to_network(genes, self.tree.alphabet, replace_in(self.header(prior), task=task))

    def header(self, prior: int) -> Header:
        code, reading = self.priors[prior].code, self.priors[prior].reading
        return self.tree.alphabet.stated(Header.of(None, code, reading))

    def network_of(self, found: Found, task: TaskLine | None = None) -> Network:
        if not found.text:
            return self.network(found.genes, found.prior, task)
        network = parse(found.text)
        return replace_in(network, header=replace_in(network.header, task=task))

    def found(self, network: Network, model: int, data: float) -> Found:
        """A network with its exact bits, as the search keeps it. `data` are its targets' bits."""
        prior = self.prior_for(network.reading) or 0
        code = self.priors[prior].code
        if not isinstance(network, Composed) and not has_long_weight(network):
            return Found(model, data, to_genes(network, self.tree.alphabet), prior)
        if not data and self.tree.alphabet.labelled:
            data -= string_saving(network, self.tails, self.tree.alphabet)
        if isinstance(network, Composed):
            code = with_classes_in_use(code, network)
        header = replace_in(network.header, task=None, code=code)
        return Found(model, data, (), prior, to_text(replace_in(network, header=header)))

    def readable(self, found: Found, task: TaskLine | None) -> Network:
        """The network as it is shown. One that grew from the user's own keeps its activations."""
        network, code = self.network_of(found, task), self.priors[found.prior].code
        if found.text:
            return network
        network = with_named_classes(network, self.classes)
        if self.starts or "linear" not in code.activations:
            return network
        plain = without_idle_activations(network, self.tree.alphabet)
        return plain if model_bits(plain, code) == found.model_bits else network


def make_plan(
    corpus: Corpus,
    priors: Sequence[Prior],
    settings: SearchSettings,
    seed: int,
    starts: Sequence[Genes] = (),
    classes: Classes = (),
    steering: Steering | None = None,
    rewritings: Rewritings | None = None,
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
        is_cheap = any(p.code.name in OPEN_CODES or p.reading == "softmax" for p in priors)
        settings = replace(settings, hidden_units=48 if is_cheap else 16)
    alphabet = corpus.alphabet
    symbols = max(len(alphabet.inputs), len(alphabet.outputs)) - 1  # not counting the boundary
    limits.require_within(symbols, limits.SYMBOLS, "symbols to search with")
    bare = PrefixTree(alphabet, [], [], [])
    empty = Plan(bare, tuple(priors), settings, seed, tuple(starts), classes, steering, rewritings)
    if classes and empty.fitted is None and not rewritings:
        mend = "leave them out, or use softmax outputs, the default strategy and a smooth start"
        raise InputError("features are of use only where weights are fitted by gradient", mend=mend)
    columns = 0 if empty.annealed is None else empty.columns
    most_nodes = limits.SEARCH_BYTES // (8 * columns + _BYTES_A_NODE)
    return replace(empty, tree=prefix_tree(corpus, most_nodes))


def start_genes(network: Network, alphabet: Alphabet, code: Code) -> Genes:
    """Refuses a network that the alphabet or the code has no place for."""
    model_bits(network, code)
    return to_genes(network, alphabet)
