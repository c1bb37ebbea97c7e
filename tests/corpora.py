"""What a corpus holds, in a form that a test can state."""

from mdlang.config.reader import resolve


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
