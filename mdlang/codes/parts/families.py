"""Families, and the sources that terms name."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from mdlang import limits
from mdlang.codes.parts.lists import Lists
from mdlang.codes.parts.rewriting import InputKinds
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import Habits, Naturals, Urn, one_of, padded, place_of
from mdlang.codes.parts.values import Values, ordered
from mdlang.machines.machine import Symbols
from mdlang.network import ROLES, Activation, Weight, symbol_order
from mdlang.parts import INPUT, OUTPUT, Family, Member, Parts, Term, latch

BLANK = Family(OUTPUT, ((),), ())
_MOST_LISTS = 64
# Where a source is from, if not from a family by its name: it is an input, an output, a hidden unit
# or a machine's; or it is of the line's own family, of the one before, or of a late one.
_ITSELF, _BEFORE, _LATE = range(4, 7)
_ORIGIN_WEIGHTS = {False: (2, 1, 3, 3, 12, 12, 1), True: (2, 1, 4, 4, 1, 1, 1)}  # by is_output
_INPUT_WEIGHT, _FAMILY_WEIGHT = 16, 8
_EARLY_FAMILIES = 64
# What is added to outputs is often a whole number of nats. The first weight is for all else.
_STRENGTH_WEIGHTS = (16, 16, *[4] * 15, *[2] * 16)
_USUAL, _UNUSUAL = (1, 7), (7, 1)  # of a flag's being unset, and set


def in_order(family: Family) -> Family:
    """With its turns in the order of its first list."""
    turns = sorted(zip(*family.lists, strict=True), key=lambda turn: [*map(symbol_order, turn)])
    return replace(family, lists=tuple(zip(*turns, strict=True))) if turns else family


def _in_order(term: Term) -> Term:
    source = term.source
    if isinstance(source, str) or isinstance(source.of, int):
        return term
    return term._replace(source=source._replace(of=ordered(source.of)))


class Families:
    """`renamed` has the plain name of each given one, and `readable` those that machines offer."""

    def __init__(
        self,
        tape: Tape,
        values: Values,
        bare: Parts,
        readable: Sequence[str],
        renamed: Mapping[str, str],
    ) -> None:
        self._tape, self._values, self._renamed = tape, values, renamed
        self._symbols = {INPUT: ordered([*bare.inputs]), OUTPUT: ordered([*bare.outputs])}
        self._every = ordered([*bare.inputs.keys() | bare.outputs.keys()])
        roles = [[unit.name for unit, _ in bare.equations if unit.role == role] for role in ROLES]
        self._named = [*roles, list(readable)]
        self._kind_of = {name: kind for kind, names in enumerate(self._named) for name in names}
        self.lists = Lists(
            tape, values, [bare.every_symbol, *InputKinds.of([*bare.inputs]).known()]
        )
        self._urns: dict[Hashable, Urn] = {}
        self._lengths = {is_output: Naturals(tape) for is_output in (False, True)}
        self._origins = {is_output: Habits[str | int](tape) for is_output in (False, True)}
        self._is_recurrent = Habits[bool](tape)
        self._strengths = Urn(tape, _STRENGTH_WEIGHTS)
        self._previous = BLANK
        self._before: dict[str, str] = {}

    def _flag(self, is_set: object, context: Hashable, weights: Sequence[int] = (4, 4)) -> bool:
        if context not in self._urns:
            self._urns[context] = Urn(self._tape, weights)
        return self._urns[context].flag(is_set)

    def head(self, given: Family, name: str) -> Family:
        """Its lists. `name` is for it if it has units of its own."""
        previous, first = self._previous, given.lists[0]
        is_hidden = self._flag(given.name != OUTPUT, ("hidden", previous.name == OUTPUT))
        among = self._every if is_hidden else self._symbols[OUTPUT]
        could_recur = (previous.name != OUTPUT) == is_hidden and previous.lists[0]
        if could_recur and self._flag(first == previous.lists[0], ("again", is_hidden)):
            lists = [previous.lists[0]]
        else:
            members = self.lists.code([*set(first)], among, is_hidden, is_target=True)
            more = 0
            if self._flag(len(members) < len(first), ("repeats", len(members) > 1), (15, 1)):
                more = 1 + self._tape.count(
                    len(first) - len(members) - 1, limits.UNITS, "symbols in a list"
                )
            lists = [self._repeated(first, members, more)]
        while self._flag(
            len(given.lists) > len(lists), ("paired", len(lists) == 1 < len(lists[0])), (6, 2)
        ):
            limits.require_within(len(lists) + 1, _MOST_LISTS, "paired lists")
            paired = given.lists[len(lists)] if len(given.lists) > len(lists) else ()
            members = self.lists.code([*set(paired)], self._every, "paired")
            lists.append(self._values.arranged(paired, len(lists[0]), members))
        if is_hidden:
            self._before[name], self._symbols[name] = next(reversed(self._symbols)), lists[0]
        self._tape.note("wiring", f"{given.name}: for {' '.join(first)}")
        self._previous = Family(name if is_hidden else OUTPUT, tuple(lists), ())
        return self._previous

    def _repeated(self, given: Symbols, members: Symbols, more: int) -> Symbols:
        """A list in order, told by the places at which its symbol changes."""
        count = len(members) + more
        changes = [n for n, (one, other) in enumerate(pairwise(given)) if one != other]
        ends = [-1, *self._tape.places(changes, len(members) - 1, count - 1), count - 1]
        return tuple(
            s for s, (a, b) in zip(members, pairwise(ends), strict=True) for _ in range(a, b)
        )

    def body(self, given: Family, head: Family) -> Family:
        tape, is_output = self._tape, head.name == OUTPUT
        if not is_output and self._values.is_free("step") and (latch := self._latch(given, head)):
            return latch
        count = self._lengths[is_output].code(len(given.terms) + 1) - 1
        limits.require_within(count, limits.EDGES, "terms")
        activation, product = self._shape(given, is_output, count)
        is_sum = activation == "linear" and not product
        tape.note("activations", f"{given.name}: {activation}, of {count} terms")
        terms: list[Term] = []
        origin: Hashable = None
        for source, weight, recurrent in padded(given.terms, count, Term("")):
            origin, source = self._source(self.plain(source), head, origin)
            recurrent = self._is_recurrent.choose(recurrent, (False, True), origin, 4)
            tape.note("wiring", f"{given.name}: a source")
            if is_output and is_sum:
                terms.append(Term(source, self._strength(weight), recurrent))
            else:
                terms.append(Term(source, self._weight(weight, product), recurrent))
            tape.note("weights", f"{given.name}: {weight}")
        bias = None
        if self._flag(given.bias, ("bias", count > 0), _UNUSUAL if count else _USUAL):
            coded = self._strength if is_output and is_sum else self._values.weight
            bias = coded(given.bias or Weight())
        tape.note("biases", f"{given.name}: bias {bias or 0}")
        scale = Weight()
        if is_output:
            scale = self._weight(given.scale, True) if is_sum else self._strength(given.scale)
        tape.note("weights", f"{given.name}: times {scale}")
        return Family(head.name, head.lists, tuple(terms), activation, product, bias, scale)

    def _latch(self, given: Family, head: Family) -> Family | None:
        """One that keeps the last of its symbols, as a tier does, costs only what it reads."""
        source, _, recurrent = given.terms[0] if given.terms else Term("")
        read = source.family if isinstance(source, Member) else ""
        plain = replace(given, terms=tuple(map(_in_order, given.terms)))
        if not self._flag(
            plain == latch(given.name, given.lists[0], read, recurrent), "latch", (6, 2)
        ):
            return None
        origin, source = self._source(self.plain(source), head, None)
        if not isinstance(source, Member) or source.of != 0 or len(head.lists) > 1:
            raise self._tape.refuse("a latch reads something other than its own symbols")
        recurrent = self._is_recurrent.choose(recurrent, (False, True), origin, 4)
        self._tape.note("wiring", f"{given.name}: keeps the last of its symbols")
        return latch(head.name, head.lists[0], source.family, recurrent)

    def _shape(self, given: Family, is_output: bool, count: int) -> tuple[Activation, bool]:
        usually = _USUAL if is_output or count < 2 else (4, 4)
        is_linear, context = given.activation == "linear", (is_output, count < 2)
        if not self._values.is_free("linear") or not self._flag(
            is_linear, ("linear", context), usually
        ):
            return self._values.shape(given.activation, given.product)
        usually = _UNUSUAL if count < 2 else (2, 6) if is_output else (4, 4)
        return "linear", self._flag(given.product, ("product", context), usually)

    def _weight(self, weight: Weight, is_factor: bool) -> Weight:
        is_one = self._flag(weight == Weight(), ("one", is_factor), _USUAL if is_factor else (4, 4))
        return Weight() if is_one else self._values.weight(weight)

    def _strength(self, weight: Weight) -> Weight:
        is_listed = weight.denominator == 1 and weight.numerator < len(_STRENGTH_WEIGHTS)
        if size := self._strengths.choose(weight.numerator if is_listed else 0):
            return Weight(1 if self._flag(weight.sign > 0, "sign", (2, 6)) else -1, size)
        return self._values.weight(weight)

    def plain(self, source: str | Member) -> str | Member:
        if isinstance(source, str):
            return self._renamed.get(source, source)
        family = source.family
        if family not in (INPUT, OUTPUT):
            family = self._renamed.get(family, family)
        return Member(family, source.of if isinstance(source.of, int) else ordered(source.of))

    def _source(
        self, source: str | Member, head: Family, after: Hashable
    ) -> tuple[str | int, str | Member]:
        """With its origin, which is told in the light of the one that it comes `after`."""
        names, is_output = [*self._symbols], head.name == OUTPUT
        near = {} if is_output else {self._before[head.name]: _BEFORE, head.name: _ITSELF}
        near.pop(OUTPUT, None)
        early = [name for name in names[:_EARLY_FAMILIES] if name not in near]
        if isinstance(source, str):
            member, origin = Member(INPUT, 0), cast(str | int, self._kind_of.get(source, 0))
        else:
            member = source
            origin = source.family if source.family in early else near.get(source.family, _LATE)
        weights = [*_ORIGIN_WEIGHTS[is_output]]
        weights += ({INPUT: _INPUT_WEIGHT, OUTPUT: 1}.get(name, _FAMILY_WEIGHT) for name in early)
        origin = self._origins[is_output].choose(
            origin, [*range(_LATE + 1), *early], after, weights
        )
        if isinstance(origin, str):
            family = origin
        elif origin < _ITSELF:
            return origin, one_of(self._tape, str(source), self._named[origin])
        elif origin == _LATE:
            family = one_of(self._tape, member.family, names[_EARLY_FAMILIES:])
        else:
            family = one_of(self._tape, "", [name for name in near if near[name] == origin])
        context = is_output, after is None, len(head.lists[0]) > 1, len(head.lists)
        usually = (7, 1) if len(head.lists[0]) == 1 else (2, 6)
        if self._flag(isinstance(member.of, int), ("turn", context), usually):
            turns = range(len(head.lists))
            if isinstance(member.of, int) and member.of not in turns:
                raise self._tape.refuse("a term names a list that its family lacks")
            return origin, Member(
                family, self._tape.uniform(place_of(member.of, turns), len(turns))
            )
        return origin, self._sum_of(family, member)

    def sum(self, member: Member) -> Member:
        """One that a free unit reads."""
        if self._flag(member.family == INPUT, "input"):
            return self._sum_of(INPUT, member)
        return self._sum_of(one_of(self._tape, member.family, [*self._symbols][1:]), member)

    def _sum_of(self, family: str, member: Member) -> Member:
        symbols: Symbols = () if isinstance(member.of, int) else member.of
        if len(set(symbols)) < len(symbols):
            raise self._tape.refuse("a sum has a symbol twice")
        return Member(family, self.lists.code(symbols, self._symbols[family], family))
