"""A network in other languages."""

from mdlang.exports.targets import export
