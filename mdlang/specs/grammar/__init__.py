"""A probabilistic context-free grammar: a machine where it fits one, and else its own parses."""

from mdlang.specs.grammar.chances import with_chances
from mdlang.specs.grammar.parses import Parses
from mdlang.specs.grammar.pushdown import machine_of
from mdlang.specs.grammar.rules import read_rules
from mdlang.specs.task import Task


def grammar(text: str) -> Task:
    parses = Parses(with_chances(read_rules(text)))
    return machine_of(parses) or parses
