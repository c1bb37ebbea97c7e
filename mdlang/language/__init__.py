"""The .mdl language, and networks as JSON and as stored bits."""

from mdlang.language.json_case import from_json, to_json
from mdlang.language.reader import load, parse
from mdlang.language.writer import formatted, to_text
