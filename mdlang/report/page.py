"""One self-contained HTML page about a network and the search that found it."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from mdlang.codes import itemised
from mdlang.config.problem import Problem
from mdlang.errors import InputError
from mdlang.explanation.driver import Effort, explained
from mdlang.explanation.listing import automaton_lines
from mdlang.explanation.picture import draw_automaton
from mdlang.explanation.roles import build_of
from mdlang.explanation.simplifying import cost_remark
from mdlang.language import to_text
from mdlang.network import Code, Network
from mdlang.parts import Composed, parts_of
from mdlang.pictures import draw
from mdlang.report.curves import front_curve, progress_curve
from mdlang.report.evidence import Evidence
from mdlang.report.grids import along_an_example, weight_grids
from mdlang.scoring.marking import Accuracy, percent
from mdlang.scoring.ranking import BitsAStep
from mdlang.tables import printable
from mdlang.verifier import Verdict
from mdlang.verifier.deadline import Deadline

# Every run ends with a report, so its explanation gets a small part of what `explain` spends.
_SECONDS = 1.2
_GUESSING_WORK = 5_000
_SAMPLED_STEPS = 40_000
_MOST_EDGES_DRAWN = 36
_MOST_ARROWS_DRAWN = 80
_MOST_LINES = 120


def report_html(
    *,
    network: Network,
    problem: Problem,
    data_bits: float,
    progress: Sequence[tuple[float, int, float]],
    front: Sequence[tuple[Network, int, float]],
    verdict: Verdict | None,
    facts: Mapping[str, str],
    steered: bool = False,
    notes: Sequence[str] = (),
    bits_a_step: BitsAStep | None = None,
    accuracy: Accuracy | None = None,
) -> str:
    """`progress` has (seconds, candidates, total bits), `front` (network, model, data bits).

    `verdict` is on the problem's task, and a `steered` search was guided by that task's verifier.
    `notes` are warnings and remarks of the run.
    """
    effort = Effort(Deadline.after(_SECONDS), _GUESSING_WORK, _SAMPLED_STEPS)
    explanation = explained(network, problem, effort, verdict=verdict)
    plain, automaton = explanation.simplified, explanation.machine
    # Only for plain strings do the run's own figures say all that the page would measure.
    ranked = bits_a_step if problem.corpus.alphabet.predicts and not problem.task else None
    parts_written = plain.parts if isinstance(plain, Composed) else None
    is_tangle = _terms(plain) > _MOST_EDGES_DRAWN
    machines = parts_of(network).machines
    is_automaton = bool(automaton) and len(machines) == 1 and not explanation.roles
    is_drawn = not (is_tangle or is_automaton)  # the automaton has a drawing of its own
    code = network.code or Code()
    parts = itemised(network, code)
    model_bits = sum(parts.values())
    timeline = [(seconds, bits) for seconds, _, bits in progress if math.isfinite(bits)]
    front = sorted(front, key=lambda entry: entry[1])
    sizes = [(model, model + data) for _, model, data in front if math.isfinite(data)]
    chosen = (model_bits, model_bits + data_bits)
    with ThreadPoolExecutor() as pool:  # each waits for a process of Graphviz's
        drawing = pool.submit(_drawn, lambda: draw(_connected(plain))) if is_drawn else None
        states = None
        if automaton and len({(m.source, m.target) for m in automaton.moves}) <= _MOST_ARROWS_DRAWN:
            states = pool.submit(_drawn, lambda: draw_automaton(automaton, network))
        evidence = Evidence(network, problem)
        examples, surprises = evidence.cases()
        return page_template().render(
            explanation=explanation,
            verdict=verdict,
            steered=steered,
            notes=notes,
            alphabet=problem.corpus.alphabet,
            evidence=evidence,
            ranked=ranked,
            rivals=list(evidence.rivals(ranked)) if problem.corpus.alphabet.predicts else [],
            accuracy=accuracy,
            made_up=evidence.made_up(),
            examples=examples,
            surprises=surprises,
            transitions="\n".join(automaton_lines(automaton, network)) if automaton else None,
            network=network,
            written=parts_written,
            is_automaton=is_automaton,
            builds=[f"{m.name} has {build_of(m)}" for m in machines],
            cost=None if parts_written else cost_remark(network, plain, problem),
            weights=list(weight_grids(plain)) if is_tangle and not parts_written else [],
            along=along_an_example(plain, problem.corpus),
            code=code,
            parts=parts,
            model_bits=model_bits,
            data_bits=data_bits,
            steps=round(problem.corpus.steps),
            progress=progress_curve(timeline) if timeline else None,
            last=progress[-1] if progress else None,
            front=front,
            front_plot=front_curve(sizes, chosen) if sizes else None,
            facts=facts,
            drawing=drawing and drawing.result(),
            states=states and states.result(),
        )


@cache
def page_template() -> Template:
    """Compiling it takes a moment, which a caller with time to spare may spend early."""
    pages = Environment(
        loader=PackageLoader("mdlang.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(bits=_bits, percent=percent, printable=printable)
    pages.filters.update(mdl=to_text, opening=_opening)
    pages.get_template("parts.html")
    return pages.get_template("page.html")


def _opening(text: str) -> str:
    """The first lines of a long file."""
    lines = text.splitlines(keepends=True)
    more = len(lines) - _MOST_LINES
    return "".join(lines[:_MOST_LINES]) + f"... and {more:,} more lines" if more > 0 else text


def _bits(amount: float, places: int = 2) -> str:
    return f"{amount:,.{places}f}" if math.isfinite(amount) else "infinite"


def _terms(network: Network) -> int:
    """As it is written. A drawing shows only so much of each machine, however large."""
    parts = parts_of(network)
    return sum(len(e.terms) for e in parts.equations) + sum(len(f.terms) for f in parts.families)


def _connected(network: Network) -> Network:
    """For a drawing: without the inputs that nothing reads."""
    if isinstance(network, Composed):
        return network
    read = {edge.source for edge in network.edges} or {0}
    kept = [n for n, unit in enumerate(network.units) if unit.role != "input" or n in read]
    place = {old: new for new, old in enumerate(kept)}
    edges = (replace(e, source=place[e.source], target=place[e.target]) for e in network.edges)
    return replace(network, units=tuple(network.units[n] for n in kept), edges=tuple(edges))


def _drawn(svg: Callable[[], bytes]) -> str:
    try:
        picture = svg()
    except InputError as error:
        return f"No drawing: {error.message}."
    return Markup(picture[picture.index(b"<svg") :].decode())  # Graphviz has escaped its text
