"""What a Python export adds for a network that says `inputs rewriting`."""

from mdlang.interface.alphabet import NOTHING
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.rewriting import (
    BEAM,
    IDLE,
    LONGEST_SPELT,
    MORE,
    SPACE,
    START,
    UNSEEN,
    Layout,
    echo,
)
from mdlang.interface.symbols import HASH, tag_symbol
from mdlang.network import BOUNDARY, Network

_REWRITE = '''

LETTERS = {letters!a}
STAND_INS = {stand_ins!a}
LAG, BACKWARDS, GAP = {lag}, {backwards}, {gap!a}
EDGE, IDLE, MORE, NOTHING, UNSEEN = {marks}
run_steps = run


def run(steps):
    """What the network says after each step, of which one must be EDGE. See `rewrite`."""
    steps = list(steps)
    if all(isinstance(step, str) for step in steps) and EDGE not in steps:
        raise ValueError("this network reads more than the word: call rewrite(word)")
    return run_steps(steps)


def spell(fed, pieces, waiting):
    """The likeliest pieces for the places that are waiting, by a beam search, with their chance."""
    best, beam = (-1.0, pieces), [(1.0, pieces, waiting, fed, MORE)]
    while beam:
        longer = []
        for chance, pieces, waiting, fed, last in beam:
            fed = [*fed, {echo!a} + last if {echo!a} + last in INPUTS else IDLE]
            said, place = run_steps(fed)[-1], waiting[-1]
            if len(waiting) > 1:
                longer.append((chance * said[NOTHING], pieces, waiting[:-1], fed, MORE))
            elif chance * said[NOTHING] > best[0]:
                best = chance * said[NOTHING], pieces
            for name in said if len(pieces[place]) < {longest} else ():
                if name not in (MORE, NOTHING) and " " not in name:
                    spelt = [*pieces[:place], [*pieces[place], name], *pieces[place + 1 :]]
                    longer.append((chance * said[name], spelt, waiting, fed, name))
        longer.sort(key=lambda each: -each[0])
        beam = [each for each in longer[:{beam}] if each[0] > best[0]]
    return best


def answer(said, letter, barred):
    """The likeliest for a letter, or for an edge. In a tie, a letter is kept and an affix added."""
    names = [name for name in said if name != barred]
    if letter is None:
        return max(names, key=lambda name: (said[name], name != NOTHING))
    return max([letter if letter in said else NOTHING, *names], key=said.get)


def rewrite(word, tags=()):
    """The likeliest result of a word, which is text or a list of symbols."""
    way = -1 if BACKWARDS else 1
    word = [STAND_INS.get(symbol, symbol) for symbol in word][::way]
    tags = [tag for tag in dict.fromkeys(tags) if {tag!a}.format(tag) in INPUTS]
    fed = [{tag!a}.format(tag) for tag in tags]
    if len(tags) > 1:
        cell = {tag!a}.format(";".join(sorted(tags)))
        fed.append(cell if cell in INPUTS else IDLE)
    fed += [EDGE, *(symbol if symbol in LETTERS else UNSEEN for symbol in word), "#", *[IDLE] * LAG]
    places, found = run_steps(fed)[-len(word) - 2 :], []
    own = [None, *(symbol if symbol in LETTERS else UNSEEN for symbol in word), None]
    for barred in (MORE, None):
        names = [answer(said, letter, barred) for said, letter in zip(places, own)]
        chance = math.prod(said[name] for said, name in zip(places, names))
        pieces = [[] if name in (NOTHING, MORE) else name.split(" ")[::way] for name in names]
        if MORE in names:
            likely, pieces = spell(fed, pieces, [n for n, name in enumerate(names) if name == MORE])
            chance *= likely
        found.append((chance, pieces))
    own = zip([UNSEEN, *word, UNSEEN], max(found, key=lambda each: each[0])[1])
    result = [letter if symbol == UNSEEN else symbol for letter, piece in own for symbol in piece]
    typed = {{stand_in: symbol for symbol, stand_in in STAND_INS.items()}}
    return GAP.join(typed.get(symbol, symbol) for symbol in result[::way])
'''


def rewriting_functions(network: Network) -> str:
    header = network.header
    return _REWRITE.format(
        letters=tuple(sorted(Layout(alphabet_for(network)).letters)),
        stand_ins={" ": SPACE, BOUNDARY: HASH},
        lag=header.lag,
        backwards=header.backwards,
        gap=" " if header.spaced else "",
        marks=", ".join(map(ascii, (START, IDLE, MORE, NOTHING, UNSEEN))),
        echo=echo(""),
        tag=tag_symbol("{}"),
        beam=BEAM,
        longest=LONGEST_SPELT,
    )
