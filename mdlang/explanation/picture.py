"""An automaton as a drawing."""

from collections import defaultdict

from mdlang.explanation.automata import Automaton
from mdlang.pictures.states import draw_states
from mdlang.verifier.verdict import one_word


def draw_automaton(automaton: Automaton, format: str = "svg") -> bytes:
    """An arrow has its symbols with their chances or, after a slash, their answers."""
    arrows: dict[tuple[str, str], list[str]] = defaultdict(list)
    for t in automaton.transitions:
        aside = f" / {one_word(t.answer)}" if t.answer else f" ({t.chance:.2g})" if t.chance else ""
        arrows[t.source, t.target].append(one_word(t.symbol) + aside)
    ends = {state: f"end {p:.2g}" if p else "" for state, p in automaton.accept.items()}
    return draw_states(automaton.states, ends, arrows, format)
