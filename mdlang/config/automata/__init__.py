"""Finite automata in other tools' files, as tasks."""

from pathlib import Path

from mdlang import limits
from mdlang.config.automata.att import read_att
from mdlang.config.automata.listing import Listing
from mdlang.config.tasks import Automaton
from mdlang.files import read_text

ENDINGS = (".att", ".dot", ".gv")


def read_automaton(path: Path) -> Automaton:
    listing = Listing(str(path), read_text(path, limits.TASK_BYTES))
    if path.suffix.lower() == ".att":
        read_att(listing)
    else:
        from mdlang.config.automata.dot import read_dot  # its parser is slow to load

        read_dot(listing)
    return listing.task()
