import json
import math
import re
from html.parser import HTMLParser
from pathlib import Path

from mdlang.config.reader import resolve
from mdlang.language import load, parse, to_text
from mdlang.report import report_html
from mdlang.scoring.marking import marked
from mdlang.verifier import verify

EXAMPLES = Path(__file__).parents[1] / "examples"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if re.search("href|src", key)]

    def handle_data(self, data):
        self.texts.append(data)


def report(network, problem, **given):
    parts = {"data_bits": 0.666, "progress": [], "front": [], "verdict": None, "facts": {}}
    return Page(report_html(network=network, problem=problem, **parts | given))


def test_the_page_has_every_part_and_needs_no_other_file(monkeypatch):
    monkeypatch.setattr("mdlang.report.page._SECONDS", 60)
    network = load(EXAMPLES / "evolved" / "exactly_1.mdl")
    page = report(
        network,
        resolve(None, network),
        progress=[(0.0, 0, math.inf), (0.1, 10, 2800.0), (2.5, 12_000, 84.67)],
        front=[(network, 84, 0.666), (parse("input x\noutput y"), 10, 2800.0)],
        verdict=verify(network, prove=True),
        facts={"seed": "7"},
        steered=True,
    )
    texts = [text.strip() for text in page.texts if text.strip()]
    opening = texts[texts.index("The network generates the regular language 0*10* (2 states).") :]
    assert opening[1] == "proved"
    assert opening.index("bigram: one symbol back") < opening.index("What it does")
    assert page.tags.count("svg") == 4
    assert {to_text(network).strip(), "84.00", "0.67", "84.67", "seed", "7", "in_q0"} <= set(texts)
    assert "10 model + 2,800.00 data = 2,810.00 bits" in texts
    assert any("specification steered this search" in text for text in texts)
    assert all(link.startswith(("#", "data:")) for link in page.links)


def test_a_tangle_is_tables_and_hostile_text_stays_text(tmp_path):
    symbols = ["#", "</svg><script>", "$x$", "&lt;script&gt;", "{{7*7}}", "<script>", '"><script>']
    every = " + ".join(f"{n + 1}/9*i{n}" for n in range(len(symbols)))
    network = parse(
        f"code compact\noutputs softmax\nunit h1 = tanh({every} - prev(h1))\n"
        + "".join(
            f"input i{n} {symbol}\noutput o{n} {symbol} = {every} + {n + 1}*h1\n"
            for n, symbol in enumerate(map(json.dumps, symbols))
        )
    )
    (tmp_path / "words.txt").write_text(f"{' '.join(symbols[1:])}\n$x$ <script>\n")
    problem = resolve(tmp_path / "words.txt")
    page = report(network, problem, data_bits=math.inf, facts={"<script>2": "<script>3"})
    assert "script" not in page.tags
    assert {*symbols, "<script>2", "<script>3", "infinite"} <= set(page.texts)
    assert page.tags.count("caption") == 3
    assert not any("steered this" in text for text in page.texts)


def test_the_worst_held_out_sequence_of_a_numeric_network_comes_first(tmp_path):
    (tmp_path / "train.jsonl").write_text('{"input": [1, 2], "target": [1, 3]}')
    (tmp_path / "test.jsonl").write_text(
        '{"input": [4, 5], "target": [4, 9]}\n{"input": [7, 8], "target": [7, 99]}'
    )
    network = parse("outputs numeric\ninput x\noutput y = x + prev(y)")
    problem = resolve(tmp_path / "train.jsonl", held_out=tmp_path / "test.jsonl")
    page = report(network, problem, accuracy=marked(network, problem.corpus, problem.held_out))
    texts = [text.strip() for text in page.texts if text.strip()]
    assert any("total = total + x" in text for text in texts)
    assert texts[texts.index("of the held-out data") + 1] == "50.0%"
    assert texts[texts.index("First mistakes, held out") + 3 :][:3] == ["7 8", "15", "99"]
    surprises = texts[texts.index("What surprised it most") :]
    assert surprises[surprises.index("bits a step") + 1 :][:4] == ["7", "8", "15", "99"]
