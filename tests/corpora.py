"""What a corpus holds, in a form that a test can state."""

import re
import shlex

from mdlang.config.reader import resolve
from mdlang.corpus.writing import lines_of


def held(given, **keys):
    """Each string with spaces between its symbols, then any targets; and how often it occurs."""
    problem = resolve(given, **keys)
    alphabet, found = problem.corpus.alphabet, {}
    assert problem.notes
    for tokens, targets, times in problem.corpus.examples:
        text = " ".join(alphabet.tokens[token] for token in tokens[alphabet.added_steps :])
        if not alphabet.predicts:
            text += ">" + " ".join(alphabet.target_name(t) for t in targets if t is not None)
        found[text] = times
    return found


def once(*strings):
    return dict.fromkeys(strings, 1)


def keys_of(flags):
    words = shlex.split(flags)
    values = (int(word) if word.isdigit() else word for word in words[1::2])
    return dict(zip((word[2:].replace("-", "_") for word in words[::2]), values, strict=True))


def advised(error):
    return re.findall(r"--[a-z-]+ (?:'[^']*'|[^\s,]+)(?: --[a-z-]+ [^\s,]+)*", error.mend or "")


def written(given, **keys):
    """The lines that `sample` prints, each once."""
    return " / ".join(dict.fromkeys(lines_of(resolve(given, **keys).corpus, heading=False)))
