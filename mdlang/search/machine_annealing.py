"""An island that anneals machines."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from msgspec.structs import replace

from mdlang.errors import InputError
from mdlang.machines.machine import Machine
from mdlang.network import Network
from mdlang.parts import compose, parts_of
from mdlang.search.objective import weighed
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Found, Island, pareto
from mdlang.search.tables import tuning
from mdlang.search.tables.conversion import Table, fill
from mdlang.search.tables.cycles import Cycles
from mdlang.search.tables.extraction import extracted
from mdlang.search.tables.finishing import Finished, finished, recogniser, shortest_writing
from mdlang.search.tables.interface import interface_of
from mdlang.search.tables.native import genes
from mdlang.search.tables.steps import accepted_strings, walks_of
from mdlang.search.tables.workshop import Workshop


def _shops(plan: Plan, _prior: int) -> list[Workshop]:
    """For the corpus and, where it has yes and no labels, for its accepted strings alone."""
    alphabet, interface = plan.tree.alphabet, interface_of(plan.tree)
    assert interface
    sources = [(interface, plan.tree)]
    if alphabet.labelled and alphabet.targets == "bit":
        sources.append(accepted_strings(plan.tree))
    shops = []
    for interface, tree in sources:
        if not (walks := walks_of(interface, tree)):
            break
        shops.append(Workshop(interface, alphabet, walks))
    return shops


class MachineAnnealing:
    """A label says little of where a machine goes wrong, and each symbol of an accepted string
    much. So with labels, cycles on the accepted strings alone take turns with the others."""

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        self._plan, self._epoch, self._rng = plan, epoch, rng
        self._prior, self._found = epoch.island.prior, list[Found]()
        shops = plan.kept(_shops, self._prior)
        self._cycles = [Cycles(shop, rng, epoch.island.age) for shop in shops]
        self._finished: set[float] = set()
        self._narrowest: Machine | None = None

    def run(self, candidates: int) -> Iterator[int]:
        tried = 0
        if self._cycles:
            self._resume()
            yield tried
        while self._cycles and tried < candidates:
            cycles = self._rng.choice(self._cycles)
            before = cycles.best
            for count in cycles.cycle(self._epoch.length - tried, candidates - tried):
                tried += count
                yield min(tried, candidates - 1)
            if cycles is not self._cycles[0] and cycles.best is not before:
                assert cycles.best is not None
                self._offer(narrow := recogniser(cycles.shop, cycles.best))
                self._narrowest = narrow
        yield candidates

    def _resume(self) -> None:
        """From the island's own tables, and from the run's best network of whatever kind."""
        for cycles, stored in zip(self._cycles, self._epoch.island.tables, strict=False):
            cycles.offer(cycles.shop.unpacked(stored))
        own, best = self._cycles[0], self._epoch.best
        self._finished = {round(reached.bits, 4) for reached in own.reached}
        for cycles in self._cycles:
            if cycles.best is None:
                cycles.offer(cycles.shop.blank())
        if best and best.table:
            table = own.shop.unpacked(best.table)
            self._finished.add(round(own.shop.weigh(table), 4))
            own.offer(table)
        elif best and best.total_bits < own.least - tuning.FINISHED_WITHIN:
            self._adopt(self._plan.network_of(best), is_plain=not best.text)

    def _adopt(self, network: Network, is_plain: bool) -> None:
        own, machines = self._cycles[0], parts_of(network).machines
        if len(machines) == 1:
            self._offer(machines[0])
        elif is_plain and self._epoch.island.age % tuning.EXTRACTING == 0:
            own.offer(extracted(network, self._plan.tree, own.shop))

    def _offer(self, machine: Machine) -> None:
        own = self._cycles[0]
        table, interface = own.shop.blank(), own.shop.interface
        refuses = interface.kind == genes.LABELS and own.shop.alphabet.targets == "bit"
        if fill(table, machine, interface, refuses):
            own.offer(table)

    def _finish(self) -> None:
        """The code itself weighs the few tables that are best by the annealer's reckoning."""
        own, best = self._cycles[0], self._epoch.best
        ranked = sorted(own.reached, key=lambda reached: reached.bits)
        distinct: dict[float, Table] = {round(each.bits, 4): each.table for each in ranked}
        own.reached.clear()
        known = filter(None, [*self._found, best])
        bar = min([math.inf, *(found.model_bits + max(0, found.data_bits) for found in known)])
        code, priced = self._plan.priors[self._prior].code, []
        for bits, table in [*distinct.items()][: tuning.MOST_FINISHED]:
            is_near = bits < own.least + tuning.FINISHED_WITHIN and bits < tuning.HOPELESS * bar
            if is_near and bits not in self._finished:
                self._finished.add(bits)
                priced.append((finished(own.shop, table, code), table))
        for each, table in sorted(priced, key=lambda pair: pair[0].total_bits):
            self._keep(each, table)

    def _keep(self, machine: Finished, table: Table) -> None:
        """Writing it out is slow, so only if it is the best, or may be by the size principle."""
        plan, (parts, model, data) = self._plan, machine
        known = filter(None, [*self._found, self._epoch.best])
        may_save = not data and plan.tree.alphabet.labelled
        if may_save or all(machine.total_bits < found.total_bits - 1e-9 for found in known):
            with suppress(InputError):  # it is past a limit of the language
                found = plan.found(compose(parts, plan.header(self._prior)), model, data)
                self._found.append(replace(found, table=Workshop.packed(table)))

    def _weigh_narrowest(self, machine: Machine) -> None:
        """Labels alone would widen it, and know nothing of what it saves on the strings."""
        plan, prior = self._plan, self._prior
        parts, _ = shortest_writing(
            machine, Fraction(0), plan.tree.alphabet, plan.priors[prior].code
        )
        with suppress(InputError):
            if found := weighed(plan, compose(parts, plan.header(prior))):
                self._found.append(found)

    def front(self) -> list[Found]:
        if self._cycles:
            self._finish()
        if self._narrowest:
            self._weigh_narrowest(self._narrowest)
            self._narrowest = None
        return [*pareto(self._found)]

    def least_total(self) -> float:
        return min((found.total_bits for found in self._found), default=math.inf)

    def leave(self, refused: set[Found]) -> tuple[Island | None, bytes]:
        tables = tuple(Workshop.packed(c.best) for c in self._cycles if c.best is not None)
        if not tables:
            return None, b""
        record = self._cycles[0].least
        return Island(record=record, method="machines", prior=self._prior, tables=tables), b""
