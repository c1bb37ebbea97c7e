import json
import math
import re
from html.parser import HTMLParser
from pathlib import Path

from mdlang.config.reader import resolve
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.language import load, parse, to_text
from mdlang.report import report_html

ADDITION = load(Path(__file__).parents[1] / "examples" / "addition.mdl")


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


def report(network, corpus, **given):
    parts = {"data_bits": 0.666, "progress": [], "front": [], "verdict": None, "facts": {}}
    return Page(report_html(network=network, corpus=corpus, **parts | given))


def test_the_page_has_every_part_and_needs_no_other_file():
    page = report(
        ADDITION,
        resolve(None, ADDITION).corpus,
        progress=[(0.0, 0, math.inf), (0.1, 10, 2800.0), (2.5, 12_000, 134.67)],
        front=[(ADDITION, 134, 0.666), (parse("input x\noutput y"), 10, 2800.0)],
        verdict="proved",
        facts={"seed": "7"},
    )
    assert page.tags.count("svg") == 4
    assert {to_text(ADDITION), "proved", "134.00", "0.67", "134.67", "seed", "7"} <= set(page.texts)
    assert "10 model + 2,800.00 data = 2,810.00 bits" in page.texts
    assert all(link.startswith(("#", "data:")) for link in page.links)


def test_hostile_text_stays_text_and_absent_parts_are_left_out():
    symbols = ["</svg><script>", "$x$", "&lt;script&gt;", "{{ 7*7 }}"]
    network = parse(
        "".join(
            f"input i{n} {json.dumps(symbol)}\noutput o{n} {json.dumps(symbol)} = i{n}\n"
            for n, symbol in enumerate(symbols)
        )
    )
    corpus = Corpus(Alphabet.one_hot(symbols, symbols), (Example((0, 1, 2, 3) * 9, (0,) * 36),))
    page = report(
        network, corpus, data_bits=math.inf, verdict="<script>1", facts={"<script>2": "<script>3"}
    )
    assert "script" not in page.tags
    assert {*symbols, "<script>1", "<script>2", "<script>3", "infinite"} <= set(page.texts)
    assert page.tags.count("svg") == 2
