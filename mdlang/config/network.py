"""The keys of `[network]`."""

from mdlang.config.section import Count, Section
from mdlang.network import Activation, Code, CodeName, Reading


class NetworkSettings(Section, frozen=True):
    """A key that is left out falls to a network's `code` line, then to the code's default."""

    code: CodeName | None = None
    activations: tuple[Activation, ...] | None = None
    products: bool | None = None
    costs: dict[Activation, Count] | None = None
    outputs: Reading | None = None

    def over(self, base: Code | None) -> Code:
        base = base or Code.named(self.code or "paper")
        activations = base.activations if self.activations is None else self.activations
        kept_costs = tuple(cost for cost in base.costs if cost[0] in activations)
        return Code(
            self.code or base.name,
            activations,
            base.products if self.products is None else self.products,
            kept_costs if self.costs is None else tuple(self.costs.items()),
            base.classes if self.code in (None, base.name) else (),
        )
