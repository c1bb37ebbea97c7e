"""The `annealed` strategy: one island heats its network, cools it, and keeps what is better."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mdlang.errors import InputError
from mdlang.search import menu, tuning
from mdlang.search.context import NativeSearch, Rows, genes_of
from mdlang.search.genes import Genes, to_genes
from mdlang.search.native.anneal import anneal
from mdlang.search.native.records import SLACK_SLOTS
from mdlang.search.plan import Plan
from mdlang.search.shares import menu_slots
from mdlang.search.state import Epoch, Found, Island

_STRETCH = 2_500  # candidates between looks at the clock
_STRETCH_BLOCKS = 2_500_000  # and the most blocks that they may score


class Phase(NamedTuple):
    candidates: int
    hottest: float
    coldest: float
    least_chance: float
    blocks: int
    size_tax: float = 0.0
    strict: bool = True  # whether growth must pay at once


class Annealing(NativeSearch):
    gentle_share = tuning.GENTLE_SHARE

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        super().__init__(plan, epoch, rng)
        context, self._epoch, self._rng = self._context, epoch, rng
        self._island = epoch.island
        # A proposal gets gentle cycles alone, while they gain: heat would melt the parts that only
        # pay together.
        self._is_polishing = epoch.island.method == "polished"
        self._best_row = context.row(())
        moves = context.work["moves"]
        shares = menu.WEIGHT_SHARES if context.plan.settings.frozen else menu.SHARES
        moves["menu"] = menu_slots(shares)
        moves["slack"] = [-math.log((n + 0.5) / SLACK_SLOTS) for n in range(SLACK_SLOTS)]

    def run(self, candidates: int) -> Iterator[int]:
        tried = 0
        while tried < candidates:
            origin = self._origin()
            if self._island.current is None:
                self.score(origin)
                yield tried
            row = self._context.row(origin)
            reached = None
            for phase in self._phases():
                reached = None
                for count, found in self._cool(row, phase, candidates - tried):
                    tried += count
                    reached = found if found and found.beats(reached) else reached
                    yield tried
            self._settle(reached)

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        """An island whose network leans on rounding starts afresh."""
        current = self._island.current
        is_false = current and any(abs(current.total_bits - f.total_bits) < 1e-6 for f in refused)
        island = replace(Island() if is_false else self._island, prior=self._context.prior)
        goes_on = self._is_polishing and island.current
        return replace(island, method="polished" if goes_on else "annealed"), b""

    def _can_hold(self, found: Found) -> bool:
        plan = self._context.plan
        return found.prior == self._context.prior and not found.text and plan.has_room(found.genes)

    def _as_units(self, found: Found) -> Genes | None:
        """Of a network with parts, if there is room for them."""
        plan = self._context.plan
        with suppress(InputError):
            genes = to_genes(plan.network_of(found), plan.tree.alphabet)
            return genes if found.prior == self._context.prior and plan.has_room(genes) else None
        return None

    def score(self, genes: Genes) -> None:
        """Put a network on the front, if it belongs there."""
        phase = Phase(0, 1.0, 1.0, tuning.COLD_LEAST_CHANCE, self._context.blocks.count)
        next(self._cool(self._context.row(genes), phase, 0))

    def _origin(self) -> Genes:
        return self._island.current.genes if self._island.current else self._fresh()

    def _fresh(self) -> Genes:
        plan, best = self._context.plan, self._epoch.best
        if best and best.text and self._rng.random() < tuning.ADOPT:
            return self._as_units(best) or self._blank()
        if plan.starts:
            return plan.starts[int(self._rng.random() * len(plan.starts))]
        return self._blank()

    def _blank(self) -> Genes:
        plan, plain = self._context.plan, int(self._context.work["space"]["activation"][0])
        return plan.fixed_units, 0, *[plain] * plan.fixed_units

    def _spread(self, factor: float) -> float:
        return float(factor ** (2 * self._rng.random() - 1))

    def _excess(self) -> float:
        blocks, current = self._context.blocks, self._island.current
        if current:
            return current.total_bits - blocks.floor
        classes = max(2, len(self._context.plan.tree.alphabet.classes))
        return 100 + float(blocks.seen[-1]) * math.log2(classes) - blocks.floor

    def _phases(self) -> Iterator[Phase]:
        everything = self._context.blocks.count
        gentle = self._island.stale > 0 and self._rng.random() < self.gentle_share
        gentle |= self._is_polishing
        hot = tuning.HEAT * self._spread(tuning.HEAT_SPREAD)
        hot *= (self._excess() / tuning.HEAT_EXCESS) ** tuning.HEAT_EXPONENT
        hot = min(hot * tuning.GENTLE_HEAT, tuning.GENTLE_HOTTEST) if gentle else hot
        warm, cold_candidates = hot * tuning.WARM, int(tuning.CYCLE * tuning.COLD_SHARE)
        least_chance = tuning.LEAST_CHANCE * self._spread(tuning.LEAST_CHANCE_SPREAD)
        blocks = min(everything, int(tuning.HOT_BLOCKS * self._spread(tuning.HOT_BLOCKS_SPREAD)))
        hot_candidates, cold = tuning.CYCLE - cold_candidates, min(warm, tuning.COLD)
        if gentle:
            yield Phase(hot_candidates, hot, warm, least_chance, everything, strict=False)
        else:
            yield Phase(hot_candidates, hot, warm, least_chance, blocks, tuning.SIZE_TAX)
        yield Phase(cold_candidates, warm, cold, tuning.COLD_LEAST_CHANCE, everything)

    def _cool(self, row: Rows, phase: Phase, most: int) -> Iterator[tuple[int, Found | None]]:
        context, blocks = self._context, self._context.blocks
        seen = np.maximum(blocks.seen, 1)
        part = float(seen[phase.blocks - 1] / seen[-1])
        share = np.minimum(seen / seen[phase.blocks - 1], 1)
        blocks.forecasts["slope"] = share**-tuning.SLOPE
        margins = tuning.MARGIN_NOISE * np.sqrt(seen[phase.blocks - 1] * (1 - share) / share) + 1e-6
        program = context.work["scorer"]["program"]
        program["blocks"], program["least_chance"] = phase.blocks, phase.least_chance
        moves = context.work["moves"]
        moves["part"], moves["excess"], moves["size_tax"] = part, self._excess(), phase.size_tax
        moves["neutral_bits"] = tuning.NEUTRAL_BITS * phase.strict
        moves["must_gain"] = tuning.MUST_GAIN * phase.strict
        temperature = phase.hottest * part
        cooling = (phase.coldest / phase.hottest) ** (1 / max(phase.candidates, 1))
        total = min(phase.candidates, most)
        stretch = max(1, min(_STRETCH, _STRETCH_BLOCKS // phase.blocks))
        for done in range(0, max(total, 1), stretch):
            count = min(stretch, total - done)
            model, data, temperature = anneal(
                context.workspaces,
                row,
                self._best_row,
                context.front_rows,
                blocks.forecasts,
                margins,
                count,
                temperature,
                cooling,
            )
            found = Found(model, data, genes_of(self._best_row), context.prior)
            yield count, found if data < math.inf else None

    def _after(self, reached: Found | None) -> Island:
        island = self._island
        current, record, stale = island.current, island.record, island.stale + 1
        if reached:
            if current is None or reached.total_bits < record - 0.5:
                record, stale = reached.total_bits, 0
            slack = -tuning.DRIFT * self._excess() * math.log(1 - self._rng.random())
            if current is None or reached.total_bits < current.total_bits + slack:
                current = reached
        return Island(current=current, record=record, stale=stale)

    def _settle(self, reached: Found | None) -> None:
        island = self._after(reached)
        current, record, stale = island.current, island.record, island.stale
        if self._is_polishing:
            self._island, self._is_polishing = island, stale < tuning.PATIENT_CYCLES
            return
        best, floor = self._epoch.best, self._context.blocks.floor
        nearness = min(1.0, (best.total_bits - floor) / (record - floor)) if best and current else 0
        if stale < tuning.PATIENT_CYCLES * (1 + tuning.FAVOUR * nearness**tuning.FAVOUR_EXPONENT):
            self._island = island
        elif best and self._rng.random() < tuning.ADOPT and self._can_hold(best):
            self._island = Island(current=best, record=best.total_bits)
        else:
            self._island = Island()
