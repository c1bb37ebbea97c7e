"""A round of learning rules: at first a race of alignments, and then work on the best so far."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from mdlang.interface.aligner import Alignment
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.rewriting import Pair, piece_of
from mdlang.network import Header, Network
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import Rewriter
from mdlang.search.plan import Plan
from mdlang.search.proposals import Round
from mdlang.search.rewriting import alignment
from mdlang.search.rewriting.classes import alternating
from mdlang.search.rewriting.contexts import Contexts, Members, Words
from mdlang.search.rewriting.induction import Induction
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rounding import rounded
from mdlang.search.rewriting.starts import recurring, starts
from mdlang.search.rewriting.wiring import Wiring, rules_in, tier_in

_FEW_PLACES = 5_000  # with so few, there is time to finish every alignment
_RACED_PLACES = 12_000  # the first round sees a sample of this size
_MOST_MASSES = 5_000_000  # places times outputs, past which no chunk is added
# A later round rebuilds rules some number of times, which is smaller where there are more steps.
_FEWEST, _MOST, _STEPS_REBUILT = 20, 150, 1_000_000
# After some rounds both directions work on the run's best, and at once where theirs is not close.
_OWN_ROUNDS, _CLOSE = 2, 1.05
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
    for _ in Induction(Model(contexts, {}, frozenset()), np.random.default_rng(0)).sketch():
        pass


def _is_rules(network: Network | None) -> bool:
    return network is not None and network.header.inputs == "rewriting"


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
        number, _, best, own, best_bits, own_bits, _ = self._round
        backwards = backwards and self._given.lag is None
        if own is None:
            induction = yield from self._race(backwards)
        elif number < _OWN_ROUNDS or _is_rules(best):
            assert best and best_bits and own_bits
            is_close = own_bits.total_bits < _CLOSE * best_bits.total_bits
            start = own if not _is_rules(best) or (number < _OWN_ROUNDS and is_close) else best
            # What this island found meanwhile may serve the other's network too.
            is_akin = own != start and own.header.backwards == start.header.backwards
            induction = Induction(self._model_of(start, own.outputs if is_akin else ()), self._rng)
            yield None
            if is_akin:
                contexts = induction.model.contexts
                yield from induction.borrow(rules_in(own, contexts.words, contexts.slots))
            yield from induction.improve(
                max(_FEWEST, min(_MOST, _STEPS_REBUILT // len(induction.model.totals)))
            )
        else:
            return  # another kind of network is shorter
        yield self._network(induction.model)

    def _race(self, backwards: bool) -> Generator[Network | None, None, Induction]:
        """Each alignment gets a sketch, and the shortest is finished."""
        given, places = self._given.pairs, self._places
        kept = self._rng.permutation(len(given))[: max(1, len(given) * _RACED_PLACES // places)]
        sample = [given[n] for n in sorted(kept)]
        best: Induction | None = None
        for sizes, chunks in starts([pair for pair, _ in sample], backwards):
            words = Words(sample, self._pairs, backwards, chunks)
            cut = words.cut(np.concatenate([each[::-1] if backwards else each for each in sizes]))
            induction = Induction(self._model(words, cut, (), None), self._rng)
            if best is None:
                yield self._network(induction.model)  # so that a run of any length has an answer
            yield from induction.sketch()
            if places <= _FEW_PLACES:
                yield from induction.finish()
                yield from induction.improve(2 * _FEWEST)
            if best is None or induction.model.bits < best.model.bits:
                best = induction
                yield self._network(best.model)
        assert best
        if places > _FEW_PLACES:
            yield from best.finish()
        return best

    def _model(self, words: Words, cut: Alignment, tier: Members, network: Network | None) -> Model:
        slots = words.slots(tier or alternating(words.read, words.letters)[0], self._given.lag)
        classes = (set(members) for _, members in self._plan.classes)
        features = frozenset(words.numbered(c) for c in classes if c <= words.number.keys())
        weights = rules_in(network, words, slots) if network else {}
        return Model(Contexts(words, cut, slots), weights, features)

    def _model_of(self, network: Network, more_outputs: Sequence[str] = ()) -> Model:
        rewriter = Rewriter(Predictor(network, alphabet_for(network)))
        backwards = network.header.backwards
        examples = rewriter.examples(self._given.pairs)
        aligned = [rewriter.layout.read_back(tokens, targets)[1] for tokens, targets, _ in examples]
        chunks = {
            piece for piece in map(piece_of, (*network.outputs, *more_outputs)) if len(piece) > 1
        }
        room = max(0, _MOST_MASSES // sum(map(len, aligned)) - len(network.outputs))
        # Pieces that recur may become outputs, unless suffixes are shorter spelt.
        spells_suffixes = 2 * sum(pieces[-1].is_spelt for pieces in aligned) > len(aligned)
        spelt = (
            p.symbols
            for each in aligned
            for p in each[: -1 if spells_suffixes else None]
            if p.is_spelt
        )
        chunks.update(recurring([piece[::-1] if backwards else piece for piece in spelt], 3)[:room])
        words = Words(self._given.pairs, self._pairs, backwards, chunks)
        flat = [piece for pieces in aligned for piece in pieces]
        cut = words.cut(
            np.array([len(piece.symbols) for piece in flat]), np.array([p.is_spelt for p in flat])
        )
        model = self._model(words, cut, words.numbered(tier_in(network)), network)
        model.fit_all()
        return model

    def _network(self, model: Model) -> Network:
        contexts, weights = model.contexts, rounded(model)
        code, spaced = self._plan.priors[0].code, self._given.spaced
        header = Header(code=code, outputs="softmax", inputs="rewriting", spaced=spaced)
        wiring = Wiring(contexts.words, contexts.slots, weights, self._given.lag)
        return wiring.network(header, model.unused, self._plan.classes)
