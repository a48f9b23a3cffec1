"""Steered decoding, and the tests of a line's form that steer it."""

from dataclasses import replace

import pytest
import torch

from filesum.model import checkpoint, phrasing
from filesum.model.choice import Line, rank, suggest
from filesum.model.generate import _steered, generate
from filesum.model.inputs import Source
from filesum.model.settings import ModelSettings, read_manifest

import tiny

SOURCES = [Source(row["code"], row["path"]) for row in tiny.rows()[::4]]


@pytest.fixture(scope="module")
def model(trained):
    settings = read_manifest(trained).model
    return checkpoint.load(trained, settings, torch.device("cpu"), "fp32")


def texts(found):
    return [[line.text for line in lines] for lines in found]


@pytest.mark.parametrize("width", [24, 30, 73])
def test_every_candidate_is_a_whole_line_within_the_width(model, width):
    for lines in texts(generate(model, SOURCES, [width] * len(SOURCES))):
        assert lines
        assert all(len(line) <= width and phrasing.is_whole(line) for line in lines)


def test_a_file_gets_the_same_lines_alone_as_in_a_batch(model):
    together = texts(generate(model, SOURCES, [73] * len(SOURCES)))
    assert together == [texts(generate(model, [each], [73]))[0] for each in SOURCES]


@pytest.mark.parametrize(
    ("nearby", "guard", "kept"),
    [
        (["Parse each feed."], True, False),
        (["Parse each feed."], False, True),
        (["Parse each feed.", "Parse each order."], True, True),  # The project's voice.
    ],
)
def test_the_guard_forbids_a_word_of_only_one_neighbour(model, nearby, guard, kept):
    model = replace(model, settings=replace(model.settings, guard_topic=guard))
    source = replace(SOURCES[0], neighbours=tuple(zip("ab", nearby, strict=False)))
    assert "each" not in source.code
    (lines,) = texts(generate(model, [source], [73]))
    assert any("each" in line.split() for line in lines) == kept


@pytest.mark.parametrize(
    ("summaries", "opening"),
    [
        (["Acme plugin for mail.", "Acme plugin for chat rooms."], "Acme plugin for"),
        (["Acme plugin for mail.", "Acme plugin for mail."], "Acme plugin for"),
        (["Acme plugin for mail.", "Acme plugin for chat.", "Acme tools."], ""),
        (["Acme plugin for mail."], ""),
        ([], ""),
    ],
)
def test_an_opening_counts_only_when_all_neighbours_share_it(summaries, opening):
    assert phrasing.shared_opening(summaries) == opening


def test_a_shared_opening_is_favoured_except_for_a_package(model, monkeypatch):
    def likelihood(path):
        source = Source(SOURCES[0].code, path, nearby)
        return rank(generate(model, [source], [73])[0])[0].log_probability

    words = texts(generate(model, SOURCES[:1], [73]))[0][0].split()
    nearby = tuple((name, " ".join([*words[:2], name])) for name in "ab")
    paths = SOURCES[0].path, "__init__.py"
    module, package = map(likelihood, paths)
    monkeypatch.setattr("filesum.model.generate._VOICE", 0.0)
    assert module > likelihood(paths[0])
    assert package == likelihood(paths[1])


@pytest.mark.parametrize(
    ("code", "path", "expected"),
    [
        ("def test_sum(): ...", "sums.py", True),
        ("class Sums:\n    async def  testSum(self): ...", "sums.py", True),
        (
            "def mark():\n    '''Use as in\n\n    def test_sum(): ...\n    '''",
            "m.py",
            False,
        ),
        ("# def test_sum(): ...\nNEW = 'def test_it(): pass'", "sums.py", False),
        ("", "tests/sums.py", True),
        ("", "sums_test.py", True),
        ("def pytest_configure(): ...", "_pytest/unittest.py", False),
        ("def testify(): ...", "contests/latest.py", False),
    ],
)
def test_only_a_file_of_tests_may_be_called_one(model, code, path, expected):
    search = _steered(model, 73, Source(code, path))
    assert search.may_grow("Unit tests", " for") == expected
    assert search.may_grow("Helpers for tests", " of")


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("# Models for Feedparser.", False),
        ("# Models for Feedparser.\nclass FeedParser: ...", True),
        ("import feedparser", True),  # The file does not say how it is spelt.
    ],
)
def test_a_name_keeps_the_capitals_that_the_file_gives_it(model, code, allowed):
    search = _steered(model, 73, Source(code, "models.py"))
    assert search.may_grow("Models for Feed", "Parser") == allowed
    assert search.may_end("Models for FeedParser.") == allowed
    assert search.may_end("Models for Feedparser.")


def test_running_out_of_memory_makes_the_batch_smaller(model, monkeypatch):
    expected = texts(generate(model, SOURCES, [73] * len(SOURCES)))
    prefill = model.network.prefill

    def small(batches, beam, steps):
        if sum(len(batch.tokens) for batch in batches) > 2:
            raise torch.OutOfMemoryError
        return prefill(batches, beam, steps)

    monkeypatch.setattr(model.network, "prefill", small)
    assert texts(generate(model, SOURCES, [73] * len(SOURCES))) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Tools for the.",
        "This does it.",
        "Parse (x.",
        "Parse feeds",
        "One. Two more.",
        "X.",
    ],
)
def test_broken_phrases_are_not_whole(line):
    assert phrasing.is_whole("Parse feeds (RSS).")
    assert not phrasing.is_whole(line)


@pytest.mark.parametrize(
    "line",
    [
        "Parse parse it.",
        "Feed feeds and their parser.",
        "Feed tools and feed tools.",
        "Reading, writing and reading feeds.",
    ],
)
def test_stutters_are_seen(line):
    assert phrasing.repeats(line)
    assert not phrasing.repeats("Read the feed and write the page.")
    assert not phrasing.repeats("Turn a string into a byte string.")
    assert not phrasing.repeats("Write a feed as a page.")


@pytest.mark.parametrize("line", ["Feeds for Atom feeds.", "Feed classes and feeds."])
def test_a_line_that_ends_where_it_began_is_seen(line):
    assert phrasing.is_circular(line)
    assert not phrasing.is_circular("Feeds and feed readers.")


@pytest.mark.parametrize("line", ["Feed parsing utilities.", "The parser for feeds."])
def test_a_line_that_only_restates_the_path_is_seen(line):
    assert phrasing.restates(line, "feeds/parser.py")
    assert not phrasing.restates(line, "feeds/atom.py")


def test_ranked_by_its_total_a_line_pays_for_each_thing_that_it_adds():
    short, long = Line("Parse feeds.", -4.0, 4), Line("Parse and draw feeds.", -5.4, 6)
    assert rank([short, long]) == [long, short]
    settings = ModelSettings(certainty="total", confidence_offset=4.0)
    found = suggest([long, short], settings)
    assert (found.lines, found.confidence) == ((short.text, long.text), 0.5)


def test_restating_the_path_loses_a_close_race_only():
    bare = Line("Feed parser.", -4.0, 4, restates_path=True)
    close, far = Line("Parse Atom feeds.", -4.4, 4), Line("Draw feeds.", -9.0, 4)
    assert rank([far, bare, close]) == [close, bare, far]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Wrap the FeedParser for RSS feeds.", []),
        ("Wrap the FeedReader for Django.", ["FeedReader", "Django"]),
        ("Wrap the Feedparser, or feed_parser_url.", ["feed_parser_url"]),
        ("Models for Dantic and EedParser in Pydantic.", ["Dantic", "EedParser"]),
        ("Wrap FeedPar and rss_ur.", ["FeedPar", "rss_ur"]),
        ("Read really simple syndication (RSS).", ["really", "simple", "syndication"]),
    ],
)
def test_names_that_the_file_lacks_are_invented(line, names):
    evidence = phrasing.Evidence.of("class FeedParser(pydantic.Model): rss_url = 1")
    assert phrasing.invented(line, evidence) == names
