"""The keys of `[corpus]`."""

from mdlang.config.section import Count, Positive, Share
from mdlang.corpus.options import FileOptions


class CorpusSettings(FileOptions, frozen=True):
    size: Positive = 100
    seed: Count = 1
    file: str | None = None
    noise: Share = 0
    held_out: str | None = None
    held_out_size: Count = 1000
    features: str | None = None
