"""Format 3: each slip gets its line and its likely mend."""

from dataclasses import replace

import pytest
from golden_files import assert_golden

from mdlang import limits
from mdlang.errors import InputError
from mdlang.language import parse, reader
from mdlang.machines.machine import OTHER, Move
from mdlang.parts import compose

BARE = "symbols a b\nmachine m\n state q\n"
FULL = "symbols a b c\nclass two = a b\nmachine m\n counter n\n stack pending\n state first\n"
CLASSES = "symbols b d p t k\nclass voiced = b d\nclass voiceless = p t k\n"
LABELS = "inputs strings\nreads a b\n"
MOVES = [
    "a -> frist",
    "a -> second",
    "a if n > 0\nb\na if n > 1",
    "two\nb: n += 1",
    "other\nother",
    "a a",
    "d",
    "a 4",
    "a: 4",
    "a 1/2",
    "a push",
    "a n += 1",
    "a first",
    "a => first",
    "a \N{RIGHTWARDS ARROW} first",
    "first -> first",
    "a -> first: n += 1",
    "a -> first if n > 0",
    "a ->",
    "a, b",
    "a:",
    "(",
    "'a'",
    "\N{LEFT DOUBLE QUOTATION MARK}a\N{RIGHT DOUBLE QUOTATION MARK}",
    "# -> first",
    "start",
    "a other",
    "else",
    "a if n == 0",
    "a if n",
    "a if n > 0 or empty",
    "a if n > 0 && empty",
    "a if n > 0 pop",
    "a if n > 0, empty",
    "a if 0 < n < 3",
    "a if k > 0",
    "a if n > 0.5",
    "a if n % 2 = 0",
    "a if n*n > 1",
    "a if top",
    "a if top = a",
    "a if pending = a",
    "a if pending empty",
    "a if empty n",
    "a: push b\nb if top c",
    "a b c: push two",
    "a: push pending",
    "a: push, pop",
    "a: pop a",
    "a: pop, pop",
    "a: odds 2 push",
    "a: odds 0",
    "a: odds",
    "a: odds = 2",
    "a: n++",
    "a: n += 1 if n > 0",
    "a: n += 1, n += 1",
    "a: enqueue",
    "other: push",
    "a: say d",
    "a: say 0 1",
    "accept",
    "accept when n = 0",
    "test zero n = 0",
    "stat second",
    "state second:",
    "state second accept",
    "state first",
    "state 2",
    "counter k = 1",
    "counter top",
    "stack another",
    "a\noutput[a] += 1\nb -> first",
    "unit h = pending",
    "unit h = m",
]
MISTAKES = [
    *(FULL + move for move in MOVES),
    BARE + "a: pop",
    BARE + "a if empty",
    "symbols a b\nmachine m\n a -> q",
    "symbols a b\nmachine m",
    "symbols a b\nstate q",
    "machine m\n state q\n  a\n  end",
    "symbols a, b",
    "symbols ( )",
    "symbols a a",
    "symbols a end",
    "symbols = a b",
    LABELS + "machine m\n state q\n  a\n  accept",
    LABELS + "machine m\n state q\n  a\n  end\noutput accept = q",
    LABELS + "machine m\n state q\n  a\noutput accept = m",
    "reads a b\nmachine m\n state q\n  a\n  accept\noutput accept = m",
    "reads 0 1\nmachine m\n state q\n  0\n  accept\noutput good = m",
    "reads a b\noutput accept = step(a)",
    "symbols a b\nmachine m\n state q\n  a\n  accept\noutput accept = m",
    "reads i j\nmachine m\n state q\n  011: say 1\noutput sum = m",
    CLASSES + "output[y] += prev(x) for x in voiced, y in voiceless",
    CLASSES + "output[x] = prev(x) for x in symbols",
    CLASSES + "output[x] += prev(x)",
    CLASSES + "output[voiced] += prev(x) for x in voiceless",
    CLASSES + "output[x] += prev(x) for x in voicd",
    CLASSES + "output[x] += prev(x) for x in b, d",
    CLASSES + "output[x] += prev(x) for x in voiced for y in voiced",
    CLASSES + "output[x] += seen[x] for x in voiced",
    CLASSES + "output[x] += output[x] for x in voiced",
    CLASSES + "output b += 1",
    CLASSES + "unit seen[x] = x + seen[x] for x in voiced",
    CLASSES + "unit seen[x] = x for x in voiced\nunit h = seen[p]",
    CLASSES + "unit seen = x for x in voiced",
    CLASSES + "unit h = voiced + input[b d]",
    CLASSES + "class stops b d p",
    CLASSES + "class stops = b d g",
    CLASSES + "class stops = voiced b",
    CLASSES + 'output o "b" = prod(b, d)\noutput[b] += b',
    CLASSES + "exceptions 2",
    CLASSES + "exceptions 1%",
    CLASSES + "exceptions 1/8\nexceptions 1/4",
    CLASSES + "outputs softmax\nexceptions 1/8",
]


def message_for(text):
    with pytest.raises(InputError) as caught:
        parse(text, "net.mdl")
    return str(caught.value)


def test_each_mistake_has_its_message():
    messages = list(map(message_for, MISTAKES))
    assert_golden("language/parts_errors.txt", "\n\n".join(messages) + "\n")


def test_too_many_moves_are_refused_unparsed(monkeypatch):
    monkeypatch.setattr(reader, "_statement", None)
    assert "too many units" in message_for(BARE + "a\n" * limits.UNITS)
    assert "too many words in lists" in message_for("class c =" + " a" * 2 * limits.EDGES)


MANY = "symbols " + " ".join(f"s{n}" for n in range(1_000)) + "\n"


@pytest.mark.parametrize(
    ("text", "line", "what"),
    [
        (
            MANY + "machine m\n" + "".join(f"state q{n}\nsymbols\n" for n in range(101)),
            204,
            "moves",
        ),
        (MANY + "".join(f"unit f{n}[x] = x for x in symbols\n" for n in range(19)), 19, "units"),
        (MANY + "class big = " + "symbols " * 2_000, 2, "symbols in lists"),
    ],
    ids=["moves", "units", "lists"],
)
def test_an_expansion_past_a_limit_names_its_line(text, line, what):
    message = message_for(text)
    assert message.startswith(f"net.mdl:{line}:") and f"too many {what}" in message


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moves": (Move("q", OTHER, "q", answer=()),)}, "no one symbol to say"),
        ({"tests": (("always", ()),)}, "has no guard"),
    ],
)
def test_a_machine_that_bits_can_hold_but_no_text_can_is_refused(changes, message):
    parts = parse(BARE + "end").parts
    with pytest.raises(InputError, match=message):
        compose(replace(parts, machines=(replace(parts.machines[0], **changes),)))
