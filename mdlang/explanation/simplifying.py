"""`simplify`: the same network, rewritten for a reader."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from mdlang import limits
from mdlang.circuits.formulas import Formulas, formulas_of, in_order, network_of, ordered, renamed
from mdlang.circuits.ranges import Range, ranges_of_inputs
from mdlang.circuits.tidying import scaled, tidied
from mdlang.codes import model_bits, widened
from mdlang.config.problem import Problem
from mdlang.config.reader import TaskLike, resolve
from mdlang.errors import InputError
from mdlang.explanation.behaviour import Behaviour
from mdlang.explanation.guesses import Guess, guesses, usual_tolerance
from mdlang.explanation.naming import Watched, identifier, name_for, scales
from mdlang.explanation.words.accounts import NamedAccount, UnitAccount, accounts, has_own_corpus
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import alphabet_for
from mdlang.names import plain_units
from mdlang.network import ACTIVATIONS, BOUNDARY, Code, Network
from mdlang.parts import Composed, compose
from mdlang.parts import tidying as parts_tidying
from mdlang.verifier.deadline import Deadline

GUESSING_WORK = 20_000
SAMPLED_STEPS = 300_000
_MOST_FORMAL_TOKENS = 5  # with more, a language is taken for words even if an automaton fits
_MOST_EDGES_DESCRIBED = 5_000
_EVOLVED_NAME = re.compile(r"[hcu][0-9]+_*")


@dataclass(frozen=True)
class Simplified:
    """`formulas` are those of `network`, unless that is written with parts."""

    network: Network
    formulas: Formulas
    units: tuple[UnitAccount, ...]


def simplify(network: Network, task: TaskLike | None = None, **settings: object) -> Network:
    """The network with the same chances on every input, rewritten to be read. It may cost more.

    A task or corpus, read with these `settings`, only helps to name its units.
    """
    problem = resolve(task, network, **settings)
    if isinstance(network, Composed):
        tidy = compose(parts_tidying.tidied(network.parts), network.header)
        return simplified(tidy, problem, None, SAMPLED_STEPS).network
    alphabet, guess = alphabet_of(network, problem), None
    if can_be_guessed(problem, alphabet):
        behaviour = Behaviour(network, alphabet, Deadline(math.inf), GUESSING_WORK)
        guess = next(guesses(behaviour, usual_tolerance(alphabet)), None)
    return simplified(network, problem, guess, SAMPLED_STEPS).network


def alphabet_of(network: Network, problem: Problem) -> Alphabet:
    has_data = problem.task is None and has_own_corpus(problem)
    alphabet = problem.corpus.alphabet if has_data else problem.known_alphabet
    alphabet = alphabet or alphabet_for(network)
    is_unsaid = not (problem.task or has_data or network.header.inputs)
    if is_unsaid and alphabet.targets == "bit" and BOUNDARY in network.inputs:
        alphabet = Alphabet.of_labels(network.inputs)  # one output, and an input for the start
    alphabet.vectors_for(network)  # refuses a network that does not fit
    return alphabet


def can_be_guessed(problem: Problem, alphabet: Alphabet) -> bool:
    """No task of symbols reads numbers, or has # inside a labelled string."""
    has_labels = alphabet.labelled and has_own_corpus(problem)
    if has_labels and any(0 in example.tokens[1:] for example in problem.corpus.examples):
        return False
    return not alphabet.numeric and alphabet.feed not in ("numbers", "rewriting")


def reads_words(alphabet: Alphabet) -> bool:
    return alphabet.predicts and len(alphabet.tokens) > _MOST_FORMAL_TOKENS


def simplified(
    network: Network,
    problem: Problem,
    guess: Guess | None,
    steps: int,
    input_range: Range | None = None,
) -> Simplified:
    """The units of a network on words are described, on about `steps` steps."""
    alphabet, header = alphabet_of(network, problem), network.header
    if isinstance(network, Composed):
        return _with_named_units(
            network, problem, steps if _is_wordy(guess, problem, alphabet) else 0
        )
    network = _named_for_symbols(network)
    fed = ranges_of_inputs(network, alphabet)
    fed = dict.fromkeys(fed, input_range) if input_range else fed
    split = formulas_of(network)
    chosen = {unit.name for unit in network.units if not _EVOLVED_NAME.fullmatch(unit.name)}
    nameless = {name for name, f in split.items() if f.role == "unit" and name not in chosen}
    formulas = tidied(split, fed, nameless)
    factors = scales(formulas, fed, Watched(formulas, header, alphabet, guess), alphabet.numeric)
    if factors:
        formulas = tidied(scaled(formulas, factors), fed, nameless)
    if not _can_be_written(formulas):
        formulas = split
    described: list[NamedAccount] = []
    if _is_wordy(guess, problem, alphabet) and len(network.edges) <= _MOST_EDGES_DESCRIBED:
        hidden = [name for name, formula in formulas.items() if formula.role == "unit"]
        described = accounts(formulas, hidden, header, problem, alphabet, steps)
        formulas = scaled(
            formulas, {each.account.name: Fraction(-1) for each in described if each.negated}
        )
    watched = Watched(formulas, header, alphabet, guess)
    wishes = _wishes(described, nameless)
    if len(formulas) <= limits.SEARCH_UNITS:
        left = [name for name in in_order(formulas) if name in nameless and name not in wishes]
        wishes |= {name: name_for(name, formulas, watched, guess) for name in left}
    named = renamed(formulas, wishes)
    new_name = dict(zip(formulas, named, strict=True))
    plain = network_of(ordered(named), header)
    if header.code:
        plain = replace(plain, header=replace(header, code=_code_for(plain, header.code)))
    return Simplified(
        plain, named, tuple(replace(u, name=new_name[u.name]) for _, _, u in described)
    )


def _is_wordy(guess: Guess | None, problem: Problem, alphabet: Alphabet) -> bool:
    """Whether accounts of the units would say more than the guess."""
    if guess and guess.pattern:
        return False
    is_vague = guess is None or guess.allows_anything
    return reads_words(alphabet) or (is_vague and has_own_corpus(problem) and alphabet.predicts)


def _with_named_units(network: Composed, problem: Problem, steps: int) -> Simplified:
    """The parts stay as they are written. Only units with numbers for names get new ones."""
    parts, header, alphabet = network.parts, network.header, alphabet_of(network, problem)
    hidden = [unit.name for unit, _ in parts.equations if unit.role == "unit"]
    if not (hidden and steps) or len(network.edges) > _MOST_EDGES_DESCRIBED:
        return Simplified(network, {}, ())
    told = accounts(formulas_of(network), hidden, header, problem, alphabet, steps, signed=False)
    names = parts_tidying.new_names(parts, _wishes(told, filter(_EVOLVED_NAME.fullmatch, hidden)))
    units = tuple(replace(u, name=names.get(u.name, u.name)) for _, _, u in told)
    return Simplified(compose(parts_tidying.renamed(parts, names), header), {}, units)


def _wishes(described: Sequence[NamedAccount], nameless: Iterable[str]) -> dict[str, str]:
    wishes, nameless = {each.name: identifier(wish) for wish, _, each in described}, set(nameless)
    named = ((name, wish) for name, wish in wishes.items() if name in nameless)
    return {name: wish for name, wish in named if wish and not wish.endswith("after")}


def _named_for_symbols(network: Network) -> Network:
    """Inputs and outputs that have only numbers for names take those of their symbols."""
    units, taken = list(network.units), {unit.name for unit in network.units}
    for place, plain in enumerate(plain_units(network.inputs, network.outputs, 0)):
        if _EVOLVED_NAME.fullmatch(units[place].name) and plain.name not in taken:
            units[place] = replace(units[place], name=plain.name)
    return replace(network, units=tuple(units))


def _can_be_written(formulas: Formulas) -> bool:
    numbers = [n for f in formulas.values() for n in (f.bias, *f.terms.values())]
    too_long = 10**limits.WEIGHT_DIGITS
    return all(abs(n.numerator) < too_long and n.denominator < too_long for n in numbers)


def _code_for(network: Network, code: Code) -> Code:
    """The code with what the network uses, or with everything if that alone would be ambiguous."""
    wider = widened(code, network)
    try:
        model_bits(network, wider)
    except InputError:
        return replace(wider, name="paper", activations=ACTIVATIONS)
    return wider


def cost_remark(network: Network, plain: Network, problem: Problem) -> str:
    code = problem.network_settings.over(network.code)
    before, after = (model_bits(each, _code_for(each, code)) for each in (network, plain))
    change = f"{abs(after - before):,} {'more' if after > before else 'fewer'} than"
    compared = "as many as" if after == before else change
    return f"Simplified: {after:,} model bits, {compared} the original's {before:,}."
