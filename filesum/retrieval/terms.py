"""Turn code, prose and queries into the terms that search compares."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

from Stemmer import Stemmer

from filesum.sentences import words

_LONGEST = 80  # A longer run of letters is data, such as a hash.
_TOKEN = re.compile(r"\w+")
# These scripts put no spaces between words, so pairs of characters stand for them.
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_LITTLE = frozenset(
    """a about after an and are as at be been before but by can code could did do does
    for from has have how i if in into is it its me my of on or our should so that the
    their them then there these they this to us was we were what when where whether
    which who why will with would you your""".split()  # noqa: SIM905
)
_ABOUT_A_NAME = {"class", "def", "defined", "definition", "function", "method"}


def terms(text: str) -> list[str]:
    """Return a term for each word, and one for each whole name of several words."""
    return [*chain.from_iterable(map(_terms_of, _tokens(text)))]


def asked(query: str) -> list[str]:
    """Return a query's terms, each once, without its little words if it has others."""
    return [*dict.fromkeys(terms(" ".join(_telling(query))))]


def joined(query: str) -> list[str]:
    """Return the terms that neighbouring words would make if they were one name."""
    pairs = map("".join, pairwise(_telling(query)))
    return [*dict.fromkeys(_stem(pair.casefold().replace("_", "")) for pair in pairs)]


def name_asked(query: str) -> list[str]:
    """Return the parts of the dotted name that is all a query asks for, if any."""
    names = re.findall(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*", query)
    if len(names) > 1:
        names = [name for name in names if name.lower() not in _LITTLE | _ABOUT_A_NAME]
    return re.split(r"\.|::|#", names[0]) if len(names) == 1 else []


def _telling(query: str) -> list[str]:
    tokens = _tokens(query)
    return [token for token in tokens if token.lower() not in _LITTLE] or tokens


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        text = _UNSPACED.sub(_in_pairs, unicodedata.normalize("NFKC", text))
    return _TOKEN.findall(text)


def _in_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


@lru_cache(maxsize=1 << 16)
def _terms_of(token: str) -> tuple[str, ...]:
    if len(token) > _LONGEST:
        return ()
    parts = words(token) if token.isascii() else token.casefold().split("_")
    parts = [part for part in parts if part]
    return tuple(map(_stem, [*parts, "".join(parts)] if len(parts) > 1 else parts))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    # Threads may not share a stemmer, and a new one costs next to nothing.
    return str(Stemmer("english", 0).stemWord(word))
