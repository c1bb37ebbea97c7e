"""An automaton with the short ways in which its language can be said."""

from typing import NamedTuple

from mdlang.explanation import automata
from mdlang.explanation.phrases import counted
from mdlang.explanation.regular.regex import regex_of
from mdlang.explanation.regular.wording import in_words
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Machine
from mdlang.network import Classes

_PLAIN_REGEX = 12  # characters: one that is no longer is easier to read than any words


class Regular(NamedTuple):
    """`constraints` follow "the strings with"."""

    machine: Machine
    regex: str | None = None
    constraints: str | None = None
    allows_anything: bool = False

    @property
    def strings(self) -> str:
        """As the object of "accepts"."""
        states = counted(len(self.machine.states), "state")
        if self.allows_anything:
            chances = f", with chances from {states}" if len(self.machine.states) > 1 else ""
            return f"every string of its symbols{chances}"
        if self.constraints and not (self.regex and len(self.regex) <= _PLAIN_REGEX):
            return f"the strings with {self.constraints} ({states})"
        language = f"the regular language {self.regex}" if self.regex else "a regular language"
        return f"{language} ({states})"


def regular(machine: Machine, alphabet: Alphabet, classes: Classes, work: int) -> Regular:
    """Each search for constraints does so much work."""
    if automata.is_transducer(machine):
        return Regular(machine)
    acceptor, symbols = automata.acceptor(machine), alphabet.tokens[1:]
    if len(acceptor.states) == 1 and len(acceptor.table) == len(symbols):
        return Regular(machine, regex_of(acceptor), allows_anything=True)
    return Regular(machine, regex_of(acceptor), in_words(acceptor, symbols, classes, work))
