"""The AT&T text format of OpenFst, foma and HFST: a line for each transition and final state."""

import re

from mdlang.config.automata.listing import Listing

_WEIGHT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\+?inf(inity)?", re.IGNORECASE)
_FORMS = "write a transition as `0 1 a` or `0 1 a a`, and an accepting state as `1`"


def read_att(listing: Listing) -> None:
    """The first line's state is the start. Weights are passed over, but an infinite one forbids."""
    rows = [(n, row) for n, line in enumerate(listing.text.split("\n"), 1) if (row := line.split())]
    fourths = [row[2:] for _, row in rows if len(row) == 4]
    # `0 1 2 3` may read 2 and write 3, or read 2 at the weight 3. The rest of the file must say.
    is_weighted = all(_WEIGHT.fullmatch(last) for _, last in fourths) and (
        any(len(row) == 3 for _, row in rows)
        or any(not (read.isdecimal() and last.isdecimal()) for read, last in fourths)
    )
    has_weights = (is_weighted and bool(fourths)) or any(len(row) == 5 for _, row in rows)
    for line, row in rows:
        states, rest = (row[:1], row[1:]) if len(row) < 3 else (row[:2], row[2:])
        if len(row) > 5 or not all(state.isdecimal() for state in states):
            raise listing.error(line, "this is neither a transition nor a state's number", _FORMS)
        has_weight = len(row) in (2, 5) or (len(row) == 4 and is_weighted)
        weight, states = rest.pop() if has_weight else "0", [s.lstrip("0") or "0" for s in states]
        if not _WEIGHT.fullmatch(weight):
            raise listing.error(line, f"{weight[:40]!r} is not a weight", _FORMS)
        if len(set(rest)) > 1:
            message = f"this transition reads {rest[0][:40]!r} and writes {rest[1][:40]!r}"
            raise listing.error(line, message, "give an acceptor, as fstproject makes one")
        listing.start = listing.start or states[0]
        if "inf" in weight.lower():
            continue
        if rest:
            listing.add_move(line, states[0], rest[0], states[1])
        elif weight.isdecimal() and float(weight) and not has_weights:
            raise listing.error(line, "this transition has no symbol", _FORMS)
        else:
            listing.accepting.setdefault(states[0], line)
