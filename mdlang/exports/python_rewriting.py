"""What a Python export adds for a network that says `inputs rewriting`."""

from mdlang.interface.alphabet import NOTHING
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.rewriting import IDLE, LONGEST_SPELT, MORE, SPACE, START, UNSEEN, Layout, echo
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


def spell(fed):
    """A piece, and its chance. Each symbol of it is added to `fed`."""
    piece, chance, last = [], 1.0, MORE
    while True:
        fed.append({echo!a} + last if {echo!a} + last in INPUTS else IDLE)
        said = run_steps(fed)[-1]
        last = max((name for name in said if name != MORE and " " not in name), key=said.get)
        last = NOTHING if len(piece) == {longest} else last
        chance *= said[last]
        if last == NOTHING:
            return piece, chance
        piece.append(last)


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
    own = (symbol if symbol in LETTERS else UNSEEN for symbol in word)
    unchanged = [NOTHING, *(s if s in OUTPUTS else NOTHING for s in own), NOTHING]  # wins a tie
    for barred in (MORE, None):
        names = [
            max((n for n in (kept, *said) if n in said and n != barred), key=said.get)
            for kept, said in zip(unchanged, places)
        ]
        chance = math.prod(said[name] for said, name in zip(places, names))
        pieces = [[] if name == NOTHING else name.split(" ")[::way] for name in names]
        for place in reversed(range(len(names))):
            if names[place] == MORE:
                pieces[place], likely = spell(fed)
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
        longest=LONGEST_SPELT,
    )
