"""One self-contained HTML page about a network and the search that found it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from mdlang.analysis import Trace
from mdlang.analysis.plots import heat_map
from mdlang.codes import itemised
from mdlang.compiler import CompiledNetwork
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError
from mdlang.language import to_text
from mdlang.network import Code, Network
from mdlang.pictures import draw
from mdlang.pictures.plots import figure_bytes
from mdlang.report.curves import front_figure, progress_figure

_TRACE_STEPS = 12
_TRACE_UNITS = 30


def report_html(
    *,
    network: Network,
    corpus: Corpus | None = None,
    problem: Any = None,
    steered: bool = False,
    data_bits: float,
    progress: Sequence[tuple[float, int, float]],
    front: Sequence[tuple[Network, int, float]],
    verdict: object,
    facts: Mapping[str, str],
) -> str:
    """`progress` has (seconds, candidates, total bits), `front` (network, model, data bits)."""
    corpus = corpus or problem.corpus
    assert corpus
    code = network.header.code or Code()
    parts = itemised(network, code)
    model_bits = sum(parts.values())
    timeline = [(seconds, bits) for seconds, _, bits in progress if math.isfinite(bits)]
    front = sorted(front, key=lambda entry: entry[1])
    sizes = [(model, model + data) for _, model, data in front if math.isfinite(data)]
    chosen = (model_bits, model_bits + data_bits)
    pages = Environment(
        loader=PackageLoader("mdlang.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(bits=_bits, mdl=to_text)
    return pages.get_template("page.html").render(
        network=network,
        drawing=_drawing(network),
        code=code,
        parts=parts,
        model_bits=model_bits,
        data_bits=data_bits,
        steps=corpus.steps,
        trace=_plotted(heat_map(_short_trace(network, corpus))),
        progress=_plotted(progress_figure(timeline)) if timeline else None,
        last=progress[-1] if progress else None,
        front=front,
        front_plot=_plotted(front_figure(sizes, chosen)) if sizes else None,
        verdict=verdict,
        facts=facts,
    )


def _bits(amount: float) -> str:
    return f"{amount:,.2f}" if math.isfinite(amount) else "infinite"


def _drawing(network: Network) -> str:
    try:
        return _inlined(draw(network, "svg"))
    except InputError as error:
        return f"No drawing: {error.message}."


def _plotted(figure: Figure) -> Markup:
    return _inlined(figure_bytes(figure, "svg"))


def _inlined(svg: bytes) -> Markup:
    """Graphviz and matplotlib have escaped the text in it."""
    return Markup(svg[svg.index(b"<svg") :].decode())


def _short_trace(network: Network, corpus: Corpus) -> Trace:
    """The longest example that fits, with the most kinds of token, or else the start of one."""

    def merit(tokens: tuple[int, ...]) -> tuple[bool, int, int]:
        return len(tokens) <= _TRACE_STEPS, len(set(tokens[:_TRACE_STEPS])), len(tokens)

    tokens = max((example.tokens for example in corpus.examples), key=merit)[:_TRACE_STEPS]
    symbols = tuple(corpus.alphabet.tokens[token] for token in tokens)

    def need(number: int) -> tuple[bool, bool]:
        unit = network.units[number]
        return number in network.remembered, unit.symbol is None or unit.symbol in symbols

    shown = sorted(sorted(range(len(network.units)), key=need, reverse=True)[:_TRACE_UNITS])
    values = CompiledNetwork(network, corpus.alphabet.vectors_for(network), shown).run([tokens])
    return Trace(symbols, tuple(network.units[number].name for number in shown), values)
