"""From source to tokens: identifiers, globals, and condensing."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filesum.languages.python.outline import Outline
from filesum.model.inputs import Source, Vocabulary, encode
from filesum.model.settings import ModelSettings

import tiny

VOCABULARY = Vocabulary(tiny.tokenizer()._tokenizer, 0, 0, 2)


def initials(encoded, positions):
    return "".join(
        VOCABULARY.tokenizer.decode(encoded.tokens[at:]).lstrip()[0] for at in positions
    )


def test_identifiers_and_globals_are_marked_at_their_first_token():
    text = (
        "from A import B  # X é 日本\n"
        "C = 'Y 🙂'\n"
        "class D:\n"
        "    def E(F, Zzzz): return B.G + Zzzz\n"
        "def Über(): pass\n"
    )
    encoded = encode(Source(text), VOCABULARY, ModelSettings())
    assert encoded.global_tokens[0] == 0
    assert initials(encoded, encoded.global_tokens[1:]) == "ABCDBÜ"
    assert initials(encoded, encoded.identifier_tokens) == "EFZGZ"


def test_over_the_cap_definitions_win_and_cover_the_whole_file():
    text = "".join(f"def D{n}(): U, U\n" for n in range(100))
    settings = ModelSettings(budget=4096, global_tokens=9, identifier_tokens=20)
    encoded = encode(Source(text), VOCABULARY, settings)
    assert initials(encoded, encoded.global_tokens[1:]) == "D" * 8
    assert initials(encoded, encoded.identifier_tokens) == "D" * 20
    assert encoded.global_tokens[1] < 15
    assert encoded.global_tokens[-1] > len(encoded.tokens) - 15


def test_condensing_keeps_the_end_of_a_file_and_drops_bodies_first():
    body = "    total = total + 12345\n" * 200
    text = "".join(
        f'def {name}(x):\n    """About {name}."""\n{body}' for name in ("first", "last")
    )
    encoded = encode(Source(text, "a/b.py"), VOCABULARY, ModelSettings(budget=96))
    seen = VOCABULARY.tokenizer.decode(encoded.tokens)
    assert seen.startswith("# a/b.py\n")
    assert 'def last(x):\n    """About last."""' in seen


def test_condensing_spends_nothing_on_boilerplate_or_on_a_line_said_before():
    body = "    total = total + 12345\n" * 200
    text = (
        "#   http://www.apache.org/licenses/LICENSE-2.0\n\n"
        "from __future__ import annotations\n"
        "# Third party imports\nimport yaml\n"
        "log = logging.getLogger(__name__)\n"
        + "@overload\ndef load(x): ...\n" * 9
        + f'def load(x):\n    """Load it."""\n{body}'
    )
    assert Outline(text).best(4).text.split("\n") == [
        "",
        "import yaml",
        "def load(x):",
        '    """Load it."""',
    ]
    everything = Outline(text).best(10_000).text
    assert not re.search("LICENSE|__future__|Third|getLogger", everything)


def test_neighbours_past_half_the_budget_are_dropped_whole_and_last_first():
    nearby = tuple((f"n{at}.py", "About things.") for at in range(5))
    source = Source("x = 1\n", "a.py", nearby)
    encoded = encode(source, VOCABULARY, ModelSettings(budget=110))
    assert VOCABULARY.tokenizer.decode(encoded.tokens) == (
        "# a.py\n# n0: About things.\n# n1: About things.\nx = 1\n"
    )


PIECES = [
    "def f(",
    "class É:",
    "\n",
    "    ",
    '"""',
    "x = ",
    "日",
    "#",
    ")",
    "\ud800",
    "\r",
]


@given(st.lists(st.sampled_from(PIECES), max_size=80), st.integers(32, 90))
def test_any_text_fits_the_budget_with_disjoint_marks(pieces, budget):
    text = "".join(pieces)
    source = Source(text, text, (("a.py", text),))
    encoded = encode(source, VOCABULARY, ModelSettings(budget=budget))
    marks = encoded.global_tokens + encoded.identifier_tokens
    assert len(set(marks)) == len(marks)
    assert max(marks) < len(encoded.tokens) <= budget


@pytest.mark.parametrize("text", ["x = " + "a+" * 5000 + "a", "x = " + "[" * 5000])
def test_deep_source_is_encoded(text):
    assert 1 < len(encode(Source(text), VOCABULARY, ModelSettings()).tokens) <= 256


def read(source, budget, version):
    settings = ModelSettings(budget=budget, input_version=version)
    tokens = encode(source, VOCABULARY, settings).tokens
    assert len(tokens) <= budget
    return VOCABULARY.tokenizer.decode(tokens)


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("parser.add_argument('--to', help='where the photos go')\n", "photos go"),
        ("def main():\n" + "    x = 1\n" * 40 + "    upload(x)\n", "upload(x)"),
        ("if ready:\n" + "    1\n" * 40 + "    upload(x)\n", "upload(x)"),
        ("@app.route('/cart')\ndef show():\n    pass\n", "@app.route('/cart')"),
        ("class Order(Model):\n    total = Money()\n", "total"),
    ],
)
def test_the_second_outline_shows_what_a_file_does(text, cue):
    text += "".join(f"def f{n}():\n    return {n}\n" for n in range(6))
    assert cue in Outline(text, 2).best(11).text
    assert cue not in Outline(text, 1).best(11).text


def test_only_the_second_input_names_a_package_s_modules_and_ends_on_the_cue():
    package = Source("", "shop/__init__.py", modules=("cart", "tax"))
    assert read(package, 200, 1) == "# shop/__init__.py\n"
    seen = read(package, 200, 2)
    assert seen.startswith("# shop/__init__.py\n# Package of: cart, tax\n")
    assert seen.endswith("summary of this whole file:\n")


@given(
    st.lists(
        st.sampled_from(
            [
                *("def main():\n", "class A:\n", "    ", "\n", "@route(", ")", "x = "),
                *("print('say it now é')", "f(help='to be sure')", "# it is so\n", '"'),
            ]
        ),
        max_size=40,
    ).map("".join),
    st.integers(32, 120),
)
def test_the_second_input_fits_any_budget_whatever_the_text(text, budget):
    read(Source(text, "a/b.py", modules=("cart",) * 40), budget, 2)
