"""From a path or a caller's data to the reader that suits it."""

from pathlib import Path

from mdlang.corpus.file import CorpusFile
from mdlang.corpus.options import FileOptions
from mdlang.corpus.sequence_file import SequenceFile
from mdlang.corpus.sources import open_source
from mdlang.corpus.sources.records import Data
from mdlang.corpus.word_file import WordFile
from mdlang.interface.alphabet import Alphabet


def open_corpus(given: Path | Data, options: FileOptions, known: Alphabet | None) -> CorpusFile:
    source = open_source(given, options, known)
    are_sequences = source.format == "sequences" or (known and known.feed == "numbers")
    return (SequenceFile if are_sequences else WordFile)(source, options, known)
