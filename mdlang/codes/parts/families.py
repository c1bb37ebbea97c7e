"""Families, and the sources that terms name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mdlang import limits
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import USUAL, Memo, Naturals, Urn, one_of, padded, place_of
from mdlang.codes.parts.values import Values, ordered
from mdlang.machines.machine import Symbols
from mdlang.network import ROLES, Weight, symbol_order
from mdlang.parts import INPUT, OUTPUT, Family, Member, Parts, Term

BLANK = Family(OUTPUT, ((),), ())
_MOST_LISTS = 64
_KINDS = (6, 1, 4, 3, 6, 4)  # an input, an output, a hidden unit, a machine's, a turn, or a sum
_MACHINES, _TURN, _SUM = 3, 4, 5


def in_order(family: Family) -> Family:
    """With its turns in the order of its first list."""
    turns = sorted(zip(*family.lists, strict=True), key=lambda turn: symbol_order(turn[0]))
    return replace(family, lists=tuple(zip(*turns, strict=True))) if turns else family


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
        self._is_hidden, self._has_pair, self._has_bias = Urn(tape), Urn(tape), Urn(tape)
        self._is_recurrent, self._is_input = Urn(tape), Urn(tape)
        self._is_one = {product: Urn(tape) for product in (False, True, None)}
        self._kinds, self._lengths = Urn(tape, _KINDS), Naturals(tape)
        self._sources = Memo[str | Member](tape, {}, 2 * USUAL)

    def head(self, given: Family, name: str) -> Family:
        """Its lists. `name` is for it if it has units of its own."""
        is_hidden, values = self._is_hidden.flag(given.name != OUTPUT), self._values
        among = self._every if is_hidden else self._symbols[OUTPUT]
        first = given.lists[0]
        if self._tape.flag(len(set(first)) < len(first), 1, 63):
            count = self._tape.count(len(first), limits.UNITS, "symbols in a list")
            lists = [values.paired(first, count or 1, among)]
        else:
            lists = [values.symbols(first, among)]
        while self._has_pair.flag(len(given.lists) > len(lists)):
            limits.require_within(len(lists) + 1, _MOST_LISTS, "paired lists")
            paired = given.lists[len(lists)] if len(given.lists) > len(lists) else ()
            lists.append(values.paired(paired, len(lists[0]), self._every))
        if is_hidden:
            self._symbols[name] = lists[0]
        self._tape.note("wiring", f"{given.name}: for {' '.join(first)}")
        return Family(name if is_hidden else OUTPUT, tuple(lists), ())

    def body(self, given: Family, head: Family) -> Family:
        tape, values = self._tape, self._values
        activation, product = values.shape(given.activation, given.product)
        count = self._lengths.code(len(given.terms) + 1) - 1
        limits.require_within(count, limits.EDGES, "terms")
        tape.note("activations", f"{given.name}: {activation}, of {count} terms")
        terms = []
        for source, weight, recurrent in padded(given.terms, count, Term("")):
            source = self._sources.code(self.plain(source), lambda new: self._source(new, head))
            if isinstance(source, Member) and source.of in range(len(head.lists), _MOST_LISTS):
                raise tape.refuse("a term names a list that its family lacks")
            recurrent = self._is_recurrent.flag(recurrent)
            tape.note("wiring", f"{given.name}: a source")
            terms.append(Term(source, self._weight(weight, product), recurrent))
            tape.note("weights", f"{given.name}: {weight}")
        bias = values.weight(given.bias or Weight()) if self._has_bias.flag(given.bias) else None
        tape.note("biases", f"{given.name}: bias {bias or 0}")
        scale = self._weight(given.scale, None) if head.name == OUTPUT else Weight()
        tape.note("weights", f"{given.name}: times {scale}")
        return Family(head.name, head.lists, tuple(terms), activation, product, bias, scale)

    def _weight(self, weight: Weight, in_product: bool | None) -> Weight:
        is_one = self._is_one[in_product].flag(weight == Weight())
        return Weight() if is_one else self._values.weight(weight)

    def plain(self, source: str | Member) -> str | Member:
        if isinstance(source, str):
            return self._renamed.get(source, source)
        family = source.family
        if family not in (INPUT, OUTPUT):
            family = self._renamed.get(family, family)
        return Member(family, source.of if isinstance(source.of, int) else ordered(source.of))

    def _source(self, source: str | Member, head: Family) -> str | Member:
        if isinstance(source, str):
            kind, member = self._kind_of.get(source, 0), Member(INPUT, 0)
        else:
            kind, member = _TURN if isinstance(source.of, int) else _SUM, source
        kind = self._kinds.choose(kind)
        if kind <= _MACHINES:
            return one_of(self._tape, str(source), self._named[kind])
        if kind == _SUM:
            return self.sum(member)
        turn = place_of(member.of, range(len(head.lists)))
        return Member(self._family(member), self._tape.uniform(turn, len(head.lists)))

    def _family(self, member: Member) -> str:
        if self._is_input.flag(member.family == INPUT):
            return INPUT
        return one_of(self._tape, member.family, [*self._symbols][1:])

    def sum(self, member: Member) -> Member:
        family = self._family(member)
        symbols: Symbols = () if isinstance(member.of, int) else member.of
        if len(set(symbols)) < len(symbols):
            raise self._tape.refuse("a sum has a symbol twice")
        return Member(family, self._values.symbols(symbols, self._symbols[family]))
