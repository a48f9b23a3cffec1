"""What makes a line fit to be a docstring: its form, and that it invents nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from filesum.sentences import FILLER, stem, topic, words

# A phrase that ends in one of these was cut short.
_UNFINISHED = frozenset(
    """a an the and or of for to with by from as at into via is are its that which
    using such their e.g i.e between within than""".split()  # noqa: SIM905
)
_GENERIC = "code helper support utility utilities"
_LISTED_TWICE = re.compile(r"\b(\w+ing)(?:,| and| \w+ing)+ \1\b", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w]*(?:\.[^\W\d]\w+)*|\d[\w.]*\w|\d")


@dataclass(frozen=True)
class Evidence:
    """The text that a summary may take names from: file, path and neighbours."""

    written: str
    text: str  # Lower case.
    spaced: str  # Its words, each between spaces.
    stems: frozenset[str]

    @classmethod
    def of(cls, *texts: str) -> "Evidence":
        """Index the given texts."""
        text = "\n".join(texts)
        said = words(text)
        stems = frozenset(map(stem, set(said)))
        return cls(text, text.lower(), f" {' '.join(said)} ", stems)

    def has(self, name: str) -> bool:
        """Say whether the name, or its singular, occurs in the evidence."""
        if name.istitle() and name.isalpha() and stem(name.lower()) in self.stems:
            return True
        forms = name.lower(), name.lower().removesuffix("s")
        return any(all(map(self._has_part, form.split("."))) for form in forms)

    def _has_part(self, part: str) -> bool:
        """A name must be made of whole words: "Dantic" is not in "pydantic"."""
        if len(part) > 4:
            letters = " ?".join("".join(words(part)))
            return part in self.text and bool(re.search(f" {letters}s? ", self.spaced))
        return set(map(stem, words(part))) <= self.stems


def invented(text: str, evidence: Evidence) -> list[str]:
    """Return the identifiers, products and expansions that the evidence lacks."""
    missing = []
    for match in _NAME.finditer(text):
        name = match[0]
        is_prose = name.isalpha() and (name[1:].islower() or len(name) == 1)
        is_prose &= name.islower() or match.start() == 0
        if not is_prose and not evidence.has(name):
            missing.append(name)
    for match in re.finditer(r"\(([A-Z]{2,})s?\)", text):
        expansion = words(text[: match.start()])[-len(match[1]) :]
        missing += [word for word in expansion if stem(word) not in evidence.stems]
    return missing


def respells(text: str, evidence: Evidence) -> bool:
    """Say whether the text has "PyDantic" where the evidence writes "Pydantic"."""
    return any(
        name.removesuffix("s") not in evidence.written
        and re.search(rf"\b{name.capitalize()}\b", evidence.written)
        for name in re.findall(r"\b[A-Z]+[a-z]+[A-Z][A-Za-z]*\b", text)
    )


def foreign(own: str, neighbours: Sequence[str]) -> set[str]:
    """Return the stems that just one neighbour's summary has, and the file lacks.

    Words that neighbours share are the project's voice. These are another file's topic.
    """
    uses = Counter(word for summary in neighbours for word in topic(summary))
    once = {word for word, count in uses.items() if count == 1}
    return once and once - topic(f"{own} {_GENERIC}")


def claims_tests(text: str) -> bool:
    """Say whether the text begins by calling its file a set of tests."""
    return (
        re.match(r"(?:\w+ )?(?:tests|test cases) (?:for|of)\b", text.lower())
        is not None
    )


def shared_opening(summaries: Sequence[str]) -> str:
    """Return the words, two or more, with which several summaries all begin."""
    columns = zip(*(summary.split()[:-1] for summary in summaries), strict=False)
    shared = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, columns)]
    return " ".join(shared) if len(summaries) > 1 and len(shared) > 1 else ""


def repeats(text: str) -> bool:
    """Say whether the text stutters: a word twice running, or a pair said again."""
    said = re.findall(r"[\w.]*\w", text.lower())
    pairs = [pair for pair in pairwise(said) if not FILLER.issuperset(pair)]
    content = [word for word in said if word not in FILLER]
    return (
        any(second in (first, f"{first}s") for first, second in pairwise(said))
        or any(first == second for first, second in pairwise(content))
        or len(set(pairs)) < len(pairs)
        or any(content.count(word) > 2 for word in content)
        or _LISTED_TWICE.search(text) is not None
    )


def is_circular(text: str) -> bool:
    """Say whether the phrase ends on the word that it began with."""
    said = [word.removesuffix("s") for word in text.lower().rstrip(".").split()]
    return len(said) > 1 and said[0] == said[-1]


def restates(text: str, path: str) -> bool:
    """Say whether the text tells nothing that the file's path does not."""
    return bool(path) and topic(text) <= topic(f"{path} {_GENERIC}")


def is_whole(text: str) -> bool:
    """Say whether the text is one finished phrase that ends in a full stop."""
    said = text.removesuffix(".").split()
    return (
        len(said) >= 2
        and re.search(r"[\w)\]'`+*]\.$", text) is not None
        and said[-1] not in _UNFINISHED
        and said[0].lower() != "this"
        and text[0].isalnum()
        and not re.search(r"\. [A-Z]", text)
        and all(
            text.count(left) == text.count(right) for left, right in ("()", "[]", "{}")
        )
        and text.count("`") % 2 == 0
    )
