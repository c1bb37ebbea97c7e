"""A round of learning rules: at first a race of alignments, and then work on the best so far."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from mdlang.interface.aligner import Alignment
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.rewriting import Pair, Piece, Symbols, piece_name, piece_of
from mdlang.network import Header, Network
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import Rewriter
from mdlang.search.plan import Plan
from mdlang.search.proposals import Round
from mdlang.search.rewriting import alignment
from mdlang.search.rewriting.classes import alternating
from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.induction import Induction
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rounding import rounded
from mdlang.search.rewriting.starts import recurring, starts
from mdlang.search.rewriting.tables import tabulated
from mdlang.search.rewriting.unwiring import rules_in, tier_in
from mdlang.search.rewriting.wiring import Wiring
from mdlang.search.rewriting.words import HERE, Members, Words

_FEW_PLACES = 5_000  # with so few, there is time to finish every alignment
_RACED_PLACES = 12_000  # the first round sees a sample of this size
_IN_THE_RACE = 1.2  # times the fewest bits, after one sketch
_MOST_MASSES = 5_000_000  # places times outputs, past which no chunk is added
_FEWEST, _MOST, _STEPS_REBUILT = 20, 150, 1_000_000  # rebuildings, and those times steps
# After some rounds both directions work on the run's best, and at once where theirs is not close.
_OWN_ROUNDS, _CLOSE = 2, 1.05
_RESTART = 3  # of so many rounds without a gain, the last begins from nothing
_NEW_CHUNKS_SHARE = 0.3  # of the later rounds
_PLACES_A_PAUSE, _MOST_SKIPPED = 100_000, 12


def from_the_left(plan: Plan, round: Round) -> Iterator[Network | None]:
    return _Learner(plan, round).proposals(backwards=False)


def from_the_right(plan: Plan, round: Round) -> Iterator[Network | None]:
    return _Learner(plan, round).proposals(backwards=True)


def warm_up(plan: Plan) -> None:
    pairs = [Pair(tuple(word), (*word, "s")) for word in ("ab", "ba", "abb", "bab") * 4]
    words = Words([(pair, 1.0) for pair in pairs], pairs, False, ())
    sizes = np.concatenate(alignment.by_stems(pairs))
    contexts = Contexts(words, words.cut(sizes), words.slots(words.letters[:1], None))
    model = Model(contexts, {}, frozenset())
    tabulated(model, (), HERE, 1.0)
    for _ in Induction(model, np.random.default_rng(0)).sketch():
        pass


def _rebuildings(model: Model) -> int:
    """In one round. They are fewer where there are more steps."""
    return max(_FEWEST, min(_MOST, _STEPS_REBUILT // len(model.totals)))


def _chunks_of(network: Network) -> set[Symbols]:
    return {piece for piece in map(piece_of, network.outputs) if len(piece) > 1}


class _Learner:
    def __init__(self, plan: Plan, round: Round) -> None:
        assert plan.rewritings
        self._plan, self._round, self._given = plan, round, plan.rewritings
        self._pairs = [pair for pair, _ in self._given.pairs]
        self._places = sum(len(pair.source) + 2 for pair in self._pairs)
        self._rng = np.random.default_rng(round.rng.getrandbits(64))

    def proposals(self, backwards: bool) -> Iterator[Network | None]:
        """A round may pause only so often, so some pauses are skipped where the work is light."""
        every = max(1, min(_MOST_SKIPPED, _PLACES_A_PAUSE // self._places))
        for n, network in enumerate(self._proposals(backwards)):
            if network or n % every == 0:
                yield network

    def _proposals(self, backwards: bool) -> Iterator[Network | None]:
        own, backwards = self._round.own, backwards and self._given.lag is None
        if own is None:
            induction = yield from self._race(backwards)
        elif (start := self._start()) is None:
            return
        elif self._round.stale % _RESTART == _RESTART - 1:
            induction = yield from self._race(backwards)
            yield from induction.improve(_rebuildings(induction.model))
        else:
            induction = yield from self._improve(start, own)
        yield self._network(induction.model)

    def _start(self) -> Network | None:
        """The network to work on, or none once another kind of network has stayed the shorter."""
        number, _, best, own, best_bits, own_bits, _ = self._round
        if not (best and best_bits and own_bits and best.header.inputs == "rewriting"):
            return own if number < _OWN_ROUNDS else None
        is_close = own_bits.total_bits < _CLOSE * best_bits.total_bits
        return own if number < _OWN_ROUNDS and is_close else best

    def _improve(self, start: Network, own: Network) -> Generator[None, None, Induction]:
        """What this island found meanwhile may serve the other's network too."""
        can_lend = own != start and own.header.backwards == start.header.backwards
        induction = Induction(self._model_of(start, own if can_lend else start), self._rng)
        contexts = induction.model.contexts
        yield None
        if can_lend:
            yield from induction.borrow(rules_in(own, contexts.words, contexts.slots))
        yield from induction.improve(_rebuildings(induction.model), self._round.stale)
        return induction

    def _race(self, backwards: bool) -> Generator[Network | None, None, Induction]:
        """Each alignment gets a sketch. The closest get another, and the shortest is finished."""
        entrants: list[Induction] = []
        for induction in self._entrants(backwards):
            if not entrants:
                yield self._network(induction.model)  # so that a run of any length has an answer
            yield from induction.sketch()
            if all(induction.model.bits < other.model.bits for other in entrants):
                yield self._network(induction.model)
            entrants.append(induction)
        least = min(induction.model.bits for induction in entrants)
        entrants = [each for each in entrants if each.model.bits < _IN_THE_RACE * least]
        for induction in entrants:
            yield from induction.sketch()
            if self._places <= _FEW_PLACES:
                yield from induction.finish()
                yield from induction.improve(2 * _FEWEST)
                yield self._network(induction.model)
        best = min(entrants, key=lambda induction: induction.model.bits)
        if self._places > _FEW_PLACES:
            yield self._network(best.model)
            yield from best.finish()
        return best

    def _entrants(self, backwards: bool) -> Iterator[Induction]:
        given = self._given.pairs
        size = max(1, len(given) * _RACED_PLACES // self._places)
        sample = [given[n] for n in sorted(self._rng.permutation(len(given))[:size])]
        for sizes, chunks in starts([pair for pair, _ in sample], backwards):
            words = Words(sample, self._pairs, backwards, chunks, self._given.spaced)
            cut = words.cut(np.concatenate([each[::-1] if backwards else each for each in sizes]))
            yield Induction(self._model(words, cut), self._rng)

    def _model(
        self, words: Words, cut: Alignment, network: Network | None = None, unused: Members = ()
    ) -> Model:
        tier = words.numbered(tier_in(network)) if network else ()
        tier = tier or words.vowels or alternating(words.read, words.letters)[0]
        slots = words.slots(tier, self._given.lag)
        classes = (set(members) for _, members in self._plan.classes)
        features = frozenset(words.numbered(c) for c in classes if c <= words.number.keys())
        weights = rules_in(network, words, slots) if network else {}
        return Model(Contexts(words, cut, slots), weights, features, unused)

    def _model_of(self, network: Network, lender: Network) -> Model:
        """As the scorer aligns it. The lender's chunks are numbered too, but are no outputs."""
        rewriter = Rewriter(Predictor(network, alphabet_for(network)))
        backwards = network.header.backwards
        examples = rewriter.examples(self._given.pairs)
        aligned = [rewriter.layout.read_back(tokens, targets)[1] for tokens, targets, _ in examples]
        new = self._new_chunks(aligned, len(network.outputs))
        own = _chunks_of(network) | {piece[::-1] if backwards else piece for piece in new}
        others = _chunks_of(lender) - own
        words = Words(self._given.pairs, self._pairs, backwards, own | others, self._given.spaced)
        pieces = [piece for each in aligned for piece in each]
        cut = words.cut(
            np.array([len(piece.symbols) for piece in pieces]),
            np.array([piece.is_spelt and piece.symbols not in new for piece in pieces]),
        )
        model = self._model(words, cut, network, words.numbered(map(piece_name, others)))
        model.fit_all()
        return model

    def _new_chunks(self, aligned: Sequence[Sequence[Piece]], outputs: int) -> set[Symbols]:
        """Now and then, some pieces that are often spelt; but no suffix, if most of those are."""
        if self._rng.random() > _NEW_CHUNKS_SHARE:
            return set()
        if 2 * sum(pieces[-1].is_spelt for pieces in aligned) > len(aligned):
            aligned = [pieces[:-1] for pieces in aligned]
        spelt = [piece.symbols for pieces in aligned for piece in pieces if piece.is_spelt]
        room = max(0, _MOST_MASSES // self._places - outputs)
        return {piece for piece in recurring(spelt, 3)[:room] if self._rng.random() < 0.5}

    def _network(self, model: Model) -> Network:
        contexts, weights = model.contexts, rounded(model)
        code, spaced = self._plan.priors[0].code, self._given.spaced
        header = Header(code=code, outputs="softmax", inputs="rewriting", spaced=spaced)
        wiring = Wiring(contexts.words, contexts.slots, weights, self._given.lag)
        return wiring.network(header, model.unused, self._plan.classes)
