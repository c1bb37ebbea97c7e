"""The .mdl language, and networks as JSON and as stored bits."""

from mdlang.language.json_case import from_json, to_json
from mdlang.language.reader import load, parse
from mdlang.language.writer import formatted, to_text

__all__ = ["formatted", "from_json", "load", "parse", "to_json", "to_text"]
