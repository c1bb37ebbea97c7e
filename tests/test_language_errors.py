import pytest
from golden_files import assert_golden

from mdlang import limits
from mdlang.errors import InputError
from mdlang.language import load, parse, reader

INPUTS = "input x\ninput y\n"
MISTAKES = [
    "output o = sigmod(x)",
    "output o = count + 1\nunit counts = x",
    "output o = X",
    "output o = a\nunit a = x + b\nunit b = prev(a) + 2*a",
    "output o = o + x",
    "output o = x*y",
    "output o = 2*x*prev(y)",
    "output o = 1/0",
    "output o = 0/3*x",
    "output o = 0*x",
    "output o = x*2",
    "output o = x/2",
    "output o = 2x",
    "output o = x y",
    "output o = x^2",
    "output o = x**2",
    "output o = 0,5*x",
    "output o = relu(0,5*x)",
    "output o = 1.5/2*x",
    "output o = 2*(x + y)",
    "output o = relu(x",
    "output o = relu(x  # why",
    "output o = relu(x))",
    "output o = x +",
    "output o = x\n  + y",
    "output o = x;",
    "output o = x // why",
    "output o = x \u2212 y",
    "output o = 2\u00d7x",
    "output o = x\u200b",
    "output o = x + 1 + 2",
    "output o = x + 2*x",
    "output o = prod(x, x)",
    "output o = prod(x, y) + x",
    "output o = prod(x + 1, y)",
    "output o = prod(2, y)",
    "output o = -prod(x, y)",
    "output o = relu(x) + 1",
    "output o = -relu(x)",
    "output o = relu(relu(x))",
    "output o = relu x",
    "output o = relu()",
    "output o = prev(2*x)",
    "output o = prev(prev(x))",
    "output o = in",
    "output o x + y",
    "output o 'a' = x",
    'output o "a = x',
    "output o \u201ca\u201d = x",
    'output o "" = x',
    r'output o "\q" = x',
    r'output o "\ud800" = x',
    'output o "a"\noutput p "a"',
    "output 1 = x",
    "output step = x",
    "output x = y",
    "ouptut o = x",
    "o = x",
    "outputs o = x",
    'unit h "h" = x',
    "input z = x + y",
    "input z = 2*in",
    "input z = in + in",
    "unit h = x",
    "format 4\nwhatever {comes} later",
    "task addition\ntask identity",
    "task",
    "task counting pattern = 1",
    'task counting(pattern = "a", pattern = "b")',
    "task counting(stop = 1/3)",
    'task dyck(pairs = ["()")',
    "code papre",
    "code paper(activation = [])",
    "code paper(activations = [relu])",
    'code paper(activations = ["relu", "sigmod"])',
    "code paper(activations = [])",
    "code paper(products = 1)",
    "code paper(costs = {tanh = 3})",
    "code paper(costs = {relu = 1.5})",
    "code paper(costs = {relu = 1, RELU = 2})",
    'code tacl(activations = ["relu", "mod3"])',
    "outputs raw",
]


def message_for(text):
    with pytest.raises(InputError) as caught:
        parse(text, "net.mdl")
    return str(caught.value)


def test_each_mistake_has_its_message():
    messages = [message_for(INPUTS + mistake) for mistake in MISTAKES]
    assert_golden("language/errors.txt", "\n\n".join(messages) + "\n")


def test_a_message_never_carries_an_escape_character():
    for text in ("\x1b[31m", "input \x1b[31m", 'code paper(activations = ["\\u001b[31m"])'):
        assert "\x1b" not in message_for(text)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("unit h\n" * (limits.UNITS + 1), "units"),
        ("unit h = " + "x + " * limits.EDGES + "x", "edges"),
        ("unit h = " + "9" * (limits.WEIGHT_DIGITS + 1), "digits"),
        ("unit h = " + "relu(" * (limits.NESTING + 1), "nested"),
        ("task t(a = " + "[" * limits.NESTING, "nested"),
        ("\n" * 1_000_000, "lines"),
        ("input x" + " " * 1_000_000, "characters"),
    ],
    ids=lambda text: text[:12],
)
def test_a_file_past_a_limit_is_refused_unparsed(text, what, monkeypatch):
    monkeypatch.setattr(reader, "_statement", None)
    assert f"too many {what}" in message_for(text)


@pytest.mark.parametrize("number", ["1e400", "1e-400", "1e99999999999"])
def test_an_exponent_counts_as_digits(number):
    assert "too many digits" in message_for(f"{INPUTS}output o = {number}")


def test_a_file_that_is_not_utf8_is_named(tmp_path):
    path = tmp_path / "wide.mdl"
    path.write_text("input x\noutput o", encoding="utf-16")
    with pytest.raises(InputError, match=r"wide\.mdl: this is not UTF-8"):
        load(path)
