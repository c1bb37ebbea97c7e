"""Networks that align words themselves: their steps, their rules, and the account of those."""

import math
import random
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlang
from mdlang.codes import decode, encode, model_bits
from mdlang.config.reader import resolve
from mdlang.corpus.data import Example
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError
from mdlang.interface.aligner import SPELT, Aligner
from mdlang.interface.feeds import alphabet_for
from mdlang.interface.rewriting import Layout, Pair, Piece
from mdlang.network import Code, Header
from mdlang.parts import INPUT, latch
from mdlang.runs.planning import plan_for
from mdlang.scoring.predicting import FilePredictions
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.running import Runner
from mdlang.search.class_names import with_classes_in_use
from mdlang.search.objective import weighed
from mdlang.search.proposals import Round
from mdlang.search.rewriting.alignment import by_stems
from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.proposer import from_the_left, from_the_right
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.tree import Tree
from mdlang.search.rewriting.unwiring import rules_in
from mdlang.search.rewriting.wiring import Wiring
from mdlang.search.rewriting.words import ALWAYS, EMPTY, Slot, Words

EXAMPLES = Path(__file__).parents[1] / "examples"
RNG = random.Random(1)
STEMS = sorted(
    {"".join(RNG.choice("ptkmns") + RNG.choice("aiu") for _ in range(3)) for _ in range(60)}
)
# Before a word it spells "ge", and after one "t".
SPELLING = """
inputs rewriting(lag = 1)
outputs softmax
symbols a e g t " ◌"
reads "⋊" "→∅" "→⋯" "→g" "⟨PST⟩"
writes "∅" "⋯" "g e"
unit past = "⟨PST⟩" + prev(past)
output[s] += 9*prev(s) for s in symbols
output["∅"] += 5
output["g e"] += 9*prod(past, prev("⋊"))
output["⋯"] += 9*prod(past, prev("#"))
output[t] += 9*"→⋯"
""".replace('" ◌"', '"◌"')


def written(tmp_path, rows, name="pairs.tsv"):
    (tmp_path / name).write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return tmp_path / name


def learnt(path, propose=from_the_left, **keys):
    plan = plan_for(resolve(path, **keys), 1)
    *_, last = propose(plan, Round(0, random.Random(0), None, None))
    return plan.network_of(weighed(plan, last))


def said(network, *words):
    return [mdlang.predict(network, word).word for word in words]


@given(st.text("ab", max_size=2), st.text("ab", max_size=4), st.integers(0, 99))
def test_the_alignment_is_the_cheapest_there_is(word, result, seed):
    pieces = {(): 0, ("a",): 1, ("a", "b"): 2}
    places = len(word) + 2
    bits = np.random.default_rng(seed).uniform(0, 6, (places, 4))

    def cost(place, piece, is_spelt):
        if is_spelt:
            return bits[place, 3] + 1.5 * (len(piece) + 1)
        return bits[place, pieces[piece]] if piece in pieces else math.inf

    def cut(ends):
        return list(enumerate(tuple(result[i:j]) for i, j in pairwise((0, *ends))))

    least = min(
        sum(min(cost(*each, True), cost(*each, False)) for each in cut((*ends, len(result))))
        for ends in combinations_with_replacement(range(len(result) + 1), places - 1)
    )
    aligner = Aligner([Pair(tuple(word), tuple(result))], pieces)
    sizes, numbers = aligner.align(bits, np.arange(places), 3, 1.5)
    found = zip(cut(np.cumsum(sizes)), numbers == SPELT, strict=True)
    assert sum(cost(*each, is_spelt) for each, is_spelt in found) == pytest.approx(least)


@given(st.lists(st.text("aeg", max_size=3), min_size=2, max_size=5), st.booleans())
def test_steps_give_back_their_pair(texts, backwards):
    text = SPELLING.replace("lag = 1", 'lag = 1, from = "right"') if backwards else SPELLING
    layout = Layout(alphabet_for(mdlang.parse(text)))
    pieces = [Piece(tuple(each), tuple(each) not in layout.pieces) for each in texts]
    known = Pair(("t",) * (len(texts) - 2), tuple("".join(texts)), ("PST",))
    assert layout.read_back(*layout.steps(known, pieces)) == (known, pieces)


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.booleans())
def test_random_rules_are_a_network_with_the_same_chances(seed, backwards):
    rng = random.Random(seed)

    def string():
        return tuple(rng.choices("abci", k=rng.randint(0, 5)))

    tags = [(), ("N",), ("V", "PL"), ("N", "PL")]
    pairs = [Pair(string(), string(), tags[n % 4]) for n in range(12)]
    words = Words([(pair, 1) for pair in pairs], pairs, backwards, [("a", "b")])
    slots = words.slots(words.numbered("ai"), None)
    ends = [sorted(rng.choices(range(len(p.result) + 1), k=len(p.source) + 1)) for p in pairs]
    sizes = [np.diff([0, *own, len(p.result)]) for own, p in zip(ends, pairs, strict=True)]
    contexts = Contexts(words, words.cut(np.concatenate(sizes)), slots)
    weights = {}
    for _ in range(5):
        slot, outputs = rng.randrange(len(slots)), range(words.outputs)
        target = Target(tuple(sorted(rng.sample(outputs, rng.randint(1, 2)))))
        if slot != ALWAYS and len(domain := words.domain(slots[slot])) > 1 and rng.random() < 0.5:
            target = Target.paired(slot, {n: rng.choice(outputs) for n in domain[:2]})
        rule = Rule(target)
        for slot in rng.sample(range(1, len(slots)), rng.randint(0, 2)):
            domain = words.domain(slots[slot])
            some = tuple(sorted(rng.sample(domain, rng.randint(1, len(domain)))))
            rule = rule.where(slot, rng.choice([some, some, (EMPTY,)]))
        weights[rule] = rng.choice([-3, 2, 5])
    header = Header(None, Code.named("parts"), "softmax", "rewriting")
    network = mdlang.parse(str(Wiring(words, slots, weights, None).network(header, (), ())))
    assert rules_in(network, words, slots) == weights
    bits = encode(network, header.code)
    decoded = decode(bits, network.inputs, network.outputs, header.code, network.header)
    assert encode(mdlang.parse(str(decoded)), header.code) == bits
    for place in rng.sample(range(len(bits)), 10):
        flipped = bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]
        with suppress(InputError):
            other = decode(flipped, network.inputs, network.outputs, header.code, network.header)
            assert encode(other, header.code) == flipped
    layout, examples = Layout(alphabet_for(network)), []
    for pair, own in zip(words.pairs, sizes, strict=True):
        cut = [pair.result[i:j] for i, j in pairwise([0, *np.cumsum(own)])]
        steps = layout.steps(pair, [Piece(piece, piece not in words.pieces) for piece in cut])
        examples.append(Example(*steps))
    expected = Model(contexts, weights, frozenset()).surprisals().sum()
    for each in (network, decoded):
        assert Predictor(each, layout.alphabet).bits(examples) == pytest.approx(expected)


def ending_rules():
    pairs = [Pair(tuple(stem), (*stem, "s")) for stem in STEMS]
    words = Words([(pair, 1) for pair in pairs], pairs, False, ())
    slots = words.slots(words.numbered("aiu"), 0)
    contexts = Contexts(words, words.cut(np.concatenate(by_stems(pairs))), slots)

    def rule(output, ending):
        asked = [(slots.index(Slot("read", -n)), s) for n, s in enumerate(ending[::-1]) if s != "_"]
        conditions = tuple((slot, words.numbered(symbol)) for slot, symbol in asked)
        return Rule(Target(words.numbered(output)), conditions)

    def bits(*rules):
        header = Header(None, Code.named("parts"), "softmax", "rewriting")
        network = Wiring(words, slots, dict.fromkeys(rules, 8), None).network(header, (), ())
        return model_bits(network, header.code)

    return contexts, rule, bits


def test_an_ending_is_cheap_where_it_extends_another_and_has_no_gap():
    _, rule, bits = ending_rules()
    first = rule("s", "ta#"), rule("t", "umi#")
    extending, apart, gapped = (
        bits(*first, rule("s", ending)) - bits(*first) for ending in ("ita#", "iku#", "i_u#")
    )
    assert extending < 14 < 18 < gapped < apart < 30


def test_the_search_prices_rules_as_the_code_does_in_any_order():
    contexts, rule, bits = ending_rules()
    rules = [
        rule(*each.split())
        for each in ["t umi#", "s #", "s a#", "n ta#", "s ka#", "s ika#", "k a_u#"]
    ]
    tree, empty = Tree(contexts), Tree(contexts).bits
    tree.add(rules[0])
    before = tree.bits
    for each in rules[1:]:
        tree.add(each)
    weights_bits = 8  # of six more that are all alike
    assert tree.bits - before + weights_bits == pytest.approx(bits(*rules) - bits(rules[0]), abs=4)
    for each in rules:
        tree.remove(each)
    assert tree.bits == pytest.approx(empty)


def test_a_line_that_is_no_rule_is_coded_beside_the_rules():
    lines = "output[a] += 1/2*prod(past, g)\noutput[e] += relu(a - t)\noutput[e] += 40*a\n"
    network, code = mdlang.parse(SPELLING + lines), Code.named("parts")
    decoded = decode(encode(network, code), network.inputs, network.outputs, code, network.header)
    words = ["tag PST", "gate", "eat PST"]
    assert [mdlang.predict(decoded, w) for w in words] == [
        mdlang.predict(network, w) for w in words
    ]


def test_a_written_network_spells_and_passes_on_what_is_new():
    network = mdlang.parse(SPELLING)
    assert said(network, "tag PST", "tag", "tüg\tPST") == ["getagt", "tag", "getügt"]
    with pytest.warns(UserWarning, match="the tag 'FUT' is new"):
        assert said(network, "tag PST;FUT") == ["getagt"]
    text = SPELLING.replace('"⋊" "→∅"', '"⋊"')
    with pytest.raises(InputError, match="needs an input for →∅"):
        mdlang.predict(mdlang.parse(text), "tag")


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_python_export_rewrites_alike(side):
    text = SPELLING.replace("lag = 1", f'lag = 1, from = "{side}"')
    text = text.replace('= "⟨PST⟩"', '= "⟨PST;V⟩"') + 'reads "⟨V⟩" "⟨PST;V⟩"'
    network, module = mdlang.parse(text), {}
    exec(mdlang.export(network, "python"), module)
    assert [module["rewrite"]("tüg", ["V", "PST"])] == said(network, "tüg V;PST") != ["tüg"]
    with pytest.raises(ValueError, match="call rewrite"):
        module["run"]("tag")


@pytest.mark.parametrize(
    ("lines", "result"),
    [
        ("output[a] += 9*prev(t)", "tet"),
        ('output[a] += 5*prev("#")', "teta"),
        # After t, which is a little likelier than g, nothing in particular comes.
        (
            'output["⋯"] += 9*prev("#")\noutput[g] += 8*"→⋯"\nreads "→t"\noutput["∅"] += -5*"→t"',
            "tetg",
        ),
    ],
    ids=["a tie keeps a letter", "a tie adds an affix", "the likeliest whole is spelt"],
)
def test_the_result_is_chosen_alike_in_the_python_export(lines, result):
    network, module = mdlang.parse(SPELLING + lines), {}
    exec(mdlang.export(network, "python"), module)
    assert said(network, "tet") == [module["rewrite"]("tet")] == [result]


def test_a_rewriting_is_tested_against_a_function():
    network = mdlang.parse(
        SPELLING.replace(' "⟨PST⟩"\n', "\n").replace('"⟨PST⟩" + prev(past)', "1")
    )
    assert mdlang.verify(network, against=lambda word: f"ge{word}t", bound=4).counterexample is None
    fault = mdlang.verify(network, against=lambda word: f"ge{word.replace('at', 'et')}t", bound=4)
    assert "".join(fault.counterexample.input) == "at"


def test_every_result_has_a_chance_and_together_they_have_no_more_than_all(tmp_path):
    results = ["".join(each) for size in range(1, 5) for each in product("aegt", repeat=size)]
    path = written(tmp_path, [("a", result, "PST") for result in results])
    bits = mdlang.surprisal(mdlang.parse(SPELLING), path)
    assert np.isfinite(bits).all()
    assert results[bits.argmin()] == "geat"
    assert 0.8 < (2**-bits).sum() <= 1


def test_an_output_of_several_symbols_pays_for_its_spelling():
    short, long = (
        mdlang.parse(SPELLING.replace('"g e"', f'"{each}"')) for each in ("g e", "g e e e e")
    )
    gained = model_bits(long, Code.named("parts")) - model_bits(short, Code.named("parts"))
    assert 3 < gained < 3 * math.log2(6) + 1


def test_a_latch_is_cheap_and_decodes():
    line = "unit last[s] = step(2*prev(s) + prev(last[s]) - prev(input[a e])) for s in a e\n"
    code, plain = Code.named("parts"), mdlang.parse(SPELLING + line)
    other = mdlang.parse(SPELLING + line.replace("2*", "3*"))
    assert model_bits(plain, code) + 15 < model_bits(other, code)
    decoded = decode(encode(plain, code), plain.inputs, plain.outputs, code, plain.header)
    assert decoded.parts.families[0] == latch("family1", ("a", "e"), INPUT, recurrent=True)


@pytest.mark.parametrize("weight", ["9", "19/2"], ids=["as a rule", "as any other line"])
def test_a_table_with_repeats_decodes(weight):
    line = f'output[x] += {weight}*y for x in t a t a g, y in g t a e "◌"\n'
    plain, code = mdlang.parse(SPELLING + line), Code.named("parts")
    decoded = decode(encode(plain, code), plain.inputs, plain.outputs, code, plain.header)
    assert mdlang.predict(decoded, "gateü") == mdlang.predict(plain, "gateü")


def test_harmony_is_found_past_its_exceptions_and_scores_as_the_search_said():
    result = mdlang.evolve(EXAMPLES / "inessive.toml", seed=1, candidates=15_000, workers=1)
    assert result.accuracy.held_out >= 0.95
    assert said(result.network, "kapitilinesi", "köpitilinesi", "bure") == [
        "kapitilinesissa",
        "köpitilinesissä",
        "bureessa",
    ]
    score = mdlang.score(result.network, EXAMPLES / "inessive.toml")
    assert score.total_bits == pytest.approx(result.total_bits)


def test_tags_share_a_prefix_and_a_suffix(tmp_path):
    marks = [("POS", "NEG"), ("SG", "PL"), ("PRS", "PST"), ("ACT", "PASS")]
    cells = [cell for cell in product(*marks) if cell != ("NEG", "PL", "PRS", "ACT")]

    def form(stem, cell):
        return ("no " if "NEG" in cell else "") + stem + ("len" if "PL" in cell else "")

    rows = [(stem, form(stem, cell), ";".join(cell)) for cell in cells for stem in STEMS[:6]]
    path = written(tmp_path, rows)
    network = learnt(path, format="inflections")
    asked = written(
        tmp_path, [("word", "tags"), ("tuz", "NEG;PL;PRS;ACT"), ("ka mi", "POS;DU")], "new.tsv"
    )
    predicted = FilePredictions(Runner(network), asked)
    assert [each.text for _, each in predicted] == ["no tuzlen", "ka mi"]
    assert "new.tsv:3: the tag 'DU' is new" in next(predicted.warnings())
    assert next(lines_of(resolve(path, format="inflections").corpus)) == "\t".join(rows[0])


def test_doubling_is_one_rule_that_holds_for_a_letter_never_doubled(tmp_path):
    lasts = "bcdfgklmnprstvz"
    doubled = [(s + c, s + c + c + "ed") for n, c in enumerate(lasts) for s in STEMS[2 * n :][:2]]
    plain = [(s + "r" + c, s + "r" + c + "ed") for s in STEMS[:5] for c in lasts + "x"]
    network = learnt(written(tmp_path, doubled + plain))
    assert said(network, "pumix", "pumirx") == ["pumixxed", "pumirxed"]


def test_the_vowels_are_a_cheap_class():
    def bits(members):
        text = SPELLING.replace("a e g t", "a e i o u b d g k l m n p r s t")
        return model_bits(
            mdlang.parse(f"{text}output[a] += 9*input[{members}]"), Code.named("parts")
        )

    assert bits("a e i o u") + 4 < bits("a e o") < bits("a k s") - 2


def test_spaced_sounds_come_back_spaced(tmp_path):
    sounds = {"k": "k s", "m": ""}
    rows = [(stem, " ".join(" ".join(sounds.get(s, s) for s in stem).split())) for stem in STEMS]
    assert said(learnt(written(tmp_path, rows), format="pairs"), "kamu") == ["k s a u"]


def test_a_class_of_features_is_cheap_and_names_a_rule(tmp_path):
    stems = [stem + last for stem in STEMS[:8] for last in "ptkmnbd"]
    path = written(tmp_path, [(s, s + ("s" if s[-1] in "ptk" else "z")) for s in stems])
    signs = [(s, "-" if s in "ptkf" else "+") for s in "aiuptkfmnbdsz"]
    features = written(tmp_path, [("", "voice"), *signs], "features.tsv")
    plan = plan_for(resolve(path, features=str(features)), 1)
    *_, last = from_the_left(plan, Round(0, random.Random(0), None, None))
    found = weighed(plan, last)
    network = plan.network_of(found)
    assert found.model_bits == model_bits(network, network.code)
    assert found.model_bits < model_bits(network, Code.named("parts"))
    told = mdlang.explain(network, resolve(path, features=str(features)))
    assert told.rules[0].text == "∅ → s / [-voice] _ #"


def test_a_class_that_a_rule_lacks_stays_in_the_code_line():
    network = mdlang.parse(SPELLING + 'output[a] += 3*input[a e "◌"]\n')
    code = replace(Code.named("parts"), classes=(("stop", ("g", "t")), ("idle", ("a", "g"))))
    kept = with_classes_in_use(code, network)
    assert kept.classes == code.classes[:1]
    assert model_bits(network, kept) == model_bits(network, code)


def test_stress_from_the_right_is_read_from_the_right(tmp_path):
    words = ["".join(each) for size in range(2, 6) for each in product("HL", repeat=size)]
    path = written(tmp_path, [(word, ("xo" * 9)[-len(word) :]) for word in words])
    network = learnt(path, from_the_right)
    assert 'from = "right"' in str(network)
    assert said(network, "HLLHLHHLLHL") == ["oxoxoxoxoxo"]


def test_variation_empty_results_and_missing_tags_are_noted(tmp_path):
    rows = [(stem, stem + "s", "N;PL") for stem in STEMS]
    rows += [(STEMS[0], STEMS[0], "N;PL"), ("ta", "∅", "N;PL"), ("ti", "ti", "")]
    notes = "\n".join(resolve(written(tmp_path, rows), format="inflections").notes)
    for note in ("taken for variation: 1", "result is empty: 1", "no tags: 1"):
        assert note in notes


def test_tags_may_stand_in_the_first_column(tmp_path):
    path = written(tmp_path, [("N;PL", stem, stem + "s") for stem in STEMS])
    (first, _), *_ = resolve(path, format="inflections").pairs
    assert first == (tuple(STEMS[0]), tuple(STEMS[0] + "s"), ("N", "PL"))


def test_a_symbol_that_has_a_meaning_of_its_own_is_refused_with_its_line(tmp_path):
    path = written(tmp_path, [("pa", "pas"), ("ta", "tas"), ("k⋯", "k⋯s")])
    with pytest.raises(InputError, match=r"pairs\.tsv:3: the symbol '⋯'"):
        resolve(path).check_files()


def test_devoicing_is_told_as_one_rule():
    told = mdlang.explain(mdlang.load(EXAMPLES / "evolved" / "devoicing.mdl"))
    assert told.verdict == "checked"
    assert [rule.text for rule in told.rules] == ["{b d g z} → {p t k s} / _ #"]


def test_rules_are_told_with_their_words_and_exceptions(tmp_path):
    rows = [("tag", "getagt", "PST"), ("ate", "geatet", "PST"), ("eta", "geeta", "PST")]
    path = written(tmp_path, [*rows, ("tag", "tag", "")])
    told = mdlang.explain(mdlang.parse(SPELLING), path)
    assert [(rule.text, rule.words, rule.exceptions) for rule in told.rules] == [
        ("∅ → ge / # _ in PST", 3, ()),
        ("∅ → t / _ # in PST", 3, ("eta → geeta",)),
    ]
    assert "all 4 words of the corpus" in told.grounds[0]


def test_rules_that_there_is_no_time_for_are_said_to_be_missing():
    letters = "abcdefghijklmnopqrstuvwxyz"
    lines = ["inputs rewriting", "outputs softmax", f'symbols {" ".join(letters)} " ◌"']
    lines += ['reads "⋊" "→∅"', 'writes "∅" "⋯"', 'output["∅"] += 1']
    lines += [f"output[{b}] += 9*{a}" for a, b in pairwise(letters + "a")]
    network = mdlang.parse("\n".join(lines))
    hurried, whole = (mdlang.explain(network, seconds=seconds) for seconds in (1e-9, 1e6))
    assert (hurried.verdict, whole.verdict) == ("unknown", "checked")
    assert ["time ran out" in " ".join(told.grounds) for told in (hurried, whole)] == [True, False]
