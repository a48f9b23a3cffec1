"""The search over tokens, on a stand-in that is a table of what follows what."""

from types import SimpleNamespace

import numpy as np
import pytest

from filesum.model.choice import rank
from filesum.model.generate import generate
from filesum.model.inputs import Source, Vocabulary
from filesum.model.settings import ModelSettings


class Characters:
    def encode(self, text, add_special_tokens):
        offsets = [(at, at + 1) for at in range(len(text))]
        return SimpleNamespace(ids=[*text.encode()], offsets=offsets)

    def decode(self, tokens):
        return bytes(tokens).decode()


class StandIn:
    """Knows, for each source, some lines and how likely they are."""

    vocabulary = Vocabulary(Characters(), first=0, start=1, end=2)
    settings = ModelSettings(beam=2, context=False)

    def __init__(self, lines, fits=99):
        self.lines, self.fits = lines, fits

    def capacity(self, length):
        return 8

    def prefill(self, inputs, beam, steps, read):
        if len(inputs) > self.fits:
            raise MemoryError
        codes = [bytes(each.tokens[1:]).decode() for each in inputs]
        self.files = [(self.lines[code], [""] * beam) for code in codes]
        return self

    def keep(self, files):
        self.files = [self.files[at] for at in files]

    def step(self, tokens, parents):
        odds = np.full((*tokens.shape, 128), 1e-9, np.float32)
        for at, (lines, texts) in enumerate(self.files):
            texts[:] = [
                texts[p] + chr(t) for p, t in zip(parents[at], tokens[at], strict=True)
            ]
            for row, text in zip(odds[at], texts, strict=True):
                for line, share in lines.items():
                    if (whole := f"\1{line}\2").startswith(text) and whole != text:
                        row[ord(whole[len(text)])] += share
        return np.log(odds / odds.sum(-1, keepdims=True))


def best(model, width=73):
    found = generate(model, [*map(Source, model.lines)], [width] * len(model.lines))
    return [rank(lines)[0].text for lines in found]


def test_the_beam_finds_the_line_that_greedy_decoding_misses():
    lines = {"Read mail.": 0.3, "Read news.": 0.3, "Send mail.": 0.4}
    assert best(StandIn({"x": lines})) == ["Send mail."]


@pytest.mark.parametrize(
    ("code", "width", "expected"),
    [
        ("Django", 73, "Views for Django."),
        ("flask", 73, "Web views."),
        ("Django", 12, "Web views."),
    ],
)
def test_a_line_that_invents_or_is_too_long_loses(code, width, expected):
    lines = {"Views for Django.": 0.7, "Web views.": 0.3}
    assert best(StandIn({code: lines}), width) == [expected]


@pytest.mark.parametrize("fits", [99, 2, 1])
def test_files_keep_their_own_lines_as_others_finish_or_memory_runs_out(fits):
    lines = ["Do it.", "Read the morning news.", "Add up.", "Send all mail.", "Go on."]
    model = StandIn({"x" * (n + 1): {line: 1} for n, line in enumerate(lines)}, fits)
    assert best(model) == lines


def test_a_single_file_that_does_not_fit_is_an_error():
    with pytest.raises(MemoryError):
        best(StandIn({"x": {"Do it.": 1}}, fits=0))
