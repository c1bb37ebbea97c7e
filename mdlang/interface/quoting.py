"""Symbols as they are written in a .mdl file."""

import json


def quoted(text: str) -> str:
    """A JSON string in which only what cannot be seen is escaped."""
    literal = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in literal)
