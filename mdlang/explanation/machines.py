"""Explaining a network that is written with machines, by reading them."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from mdlang.explanation import automata, sentences
from mdlang.explanation.direct import factors, read_off
from mdlang.explanation.guesses import named_transducer, usual_tolerance
from mdlang.explanation.phrases import counted, listed
from mdlang.explanation.regular.language import Regular, regular
from mdlang.explanation.result import Explanation, task_keys
from mdlang.explanation.roles import build_of, roles, tally_of
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Network, Unit
from mdlang.parts import Composed, Term, compose, parts_of
from mdlang.parts.tidying import tidied
from mdlang.verifier.deadline import Deadline, OutOfTimeError

_READ_OFF = "on every input of every length: it is read off the network's machine"
_MOST_UNITS_TIDIED = 2_000


def without_exceptions(network: Network) -> Network:
    if not (parts := parts_of(network)).exceptions:
        return network
    return compose(replace(parts, exceptions=Fraction(0)), network.header)


def of_finite_machines(
    network: Composed,
    alphabet: Alphabet,
    tolerance: float | None,
    deadline: Deadline,
    work: int,
) -> Explanation | None:
    """Exceptions aside. Unless a tolerance is given, any move of a machine is allowed."""
    if alphabet.predicts and any(unit.role == "unit" for unit, _ in network.parts.equations):
        return None  # its free units have more to say than its states
    # Only the parts are read, so the plain units need not be made again.
    ruled = replace(network, parts=replace(network.parts, exceptions=Fraction(0)))
    usual, classes = usual_tolerance(alphabet), network.parts.classes
    limit = tolerance or (0 if alphabet.predicts else usual)
    each: dict[str, Regular] = {}
    whole, components = None, factors(ruled) if alphabet.recognises else {}
    with suppress(OutOfTimeError):
        for name, component in components.items():
            if found := read_off(component, alphabet, limit, deadline):
                each[name] = regular(found.machine, alphabet, classes, work)
        whole = read_off(ruled, alphabet, limit, deadline)
    told = Explanation(
        "automaton",
        "proved",
        "",
        (_READ_OFF + ("s" if len(network.parts.machines) > 1 else ""),),
        network,
        tolerance or usual,
        roles={name: f"A machine that accepts {one.strings}." for name, one in each.items()},
    )
    is_product = len(each) == len(components) > 1
    together = "; and ".join(filter(None, (one.constraints for one in each.values())))
    if not (is_product and all(one.constraints for one in each.values())):
        together = ""
    if not whole:
        strings = f"with {together}" if together else f"that {listed(each)} all accept"
        answer = f"The network accepts the strings {strings}."
        return replace(told, answer=answer, constraints=together or None) if is_product else None
    language = regular(whole.machine, alphabet, classes, work)
    if constraints := min(filter(None, [together, language.constraints]), key=len, default=None):
        language = language._replace(constraints=constraints)
    settings = named_transducer(whole.machine, alphabet) or automata.task_of(
        whole.machine, alphabet
    )
    return replace(
        with_automaton(told, language),
        answer=f"The network {sentences.automaton_does(language, settings, alphabet)}.",
        tolerance=tolerance or min(usual, float(f"{whole.least / 2:.1g}")),
        task=task_keys(settings),
    )


def with_automaton(base: Explanation, language: Regular) -> Explanation:
    machine, regex, constraints, _ = language
    states = len(machine.states)
    return replace(base, machine=machine, states=states, regex=regex, constraints=constraints)


def as_written(base: Explanation, network: Composed, alphabet: Alphabet) -> Explanation:
    """Where no known pattern fits: what the machines are made of."""
    parts = network.parts
    first, *others = parts.machines
    why, states = ("there is no pattern to verify",), None if others else len(first.states)
    base = Explanation(
        "machine",
        "unknown",
        "",
        why,
        base.simplified,
        base.tolerance,
        states=states,
        units=base.units,
    )
    is_recogniser = _is_its_machine(network) and alphabet.recognises
    if is_recogniser and (tally := tally_of(first, alphabet.tokens[1:])):
        answer = f"The network accepts the strings in which {tally}, where #x counts the x's."
        return replace(base, answer=answer, verdict="proved", grounds=(_READ_OFF,))
    made = f"{counted(len(parts.machines), 'machine')}: " if others else "a machine with "
    made += "; ".join(
        f"{machine.name}, with {build_of(machine)}" if others else build_of(machine)
        for machine in parts.machines
    )
    hidden = sum(unit.role == "unit" for unit, _ in parts.equations)
    if hidden or parts.families:
        lines = counted(hidden + len(parts.families), "line")
        answer = f"The network has {made}, beside {lines} of free units."
    else:
        answer = f"The network is {made}."
    gist = f" {sentences.gist(base.units)}" if base.units else ""
    return replace(base, answer=answer + gist)


def _is_its_machine(network: Composed) -> bool:
    parts = network.parts
    (output, terms), *others = parts.equations[len(parts.inputs) :]
    is_bare = output == Unit(output.name, "output", output.symbol) and not (
        others or parts.families
    )
    return is_bare and len(parts.machines) == 1 and terms == (Term(parts.machines[0].name),)


def with_parts(told: Explanation, network: Composed, alphabet: Alphabet) -> Explanation:
    """With the roles of counters and stores, the rate of exceptions, and a small network tidied."""
    parts, answer, grounds = network.parts, told.answer, told.grounds
    if parts.exceptions and told.kind != "none":
        anything = "any symbol may come" if alphabet.predicts else "the answer is left to chance"
        answer += f" As an exception, at a rate of {parts.exceptions}, {anything}."
        if told.verdict != "unknown" and not alphabet.numeric:
            grounds += ("that is of the network without its exceptions",)
    roles_told = told.roles | roles(parts)
    plain = told.simplified
    if len(plain.units) <= _MOST_UNITS_TIDIED:
        plain = compose(tidied(parts_of(plain)), plain.header)
    return replace(told, answer=answer, grounds=grounds, roles=roles_told, simplified=plain)
