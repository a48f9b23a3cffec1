"""Rank a folder's docstrings, to show the model those that best give its voice."""

from collections import Counter
from collections.abc import Set
from pathlib import PurePath

from filesum.languages import language_of
from filesum.sentences import topic, words

COUNT = 5
# Fitted on the training projects, to predict which summary is most like the authors'.
_NAME_WEIGHT = 0.4
_DECLARED_WEIGHT = 0.6


class Folder:
    """The files of one folder, by name."""

    def __init__(self) -> None:
        self.summaries: dict[str, str] = {}
        self._words: dict[str, tuple[set[str], set[str]]] = {}
        self._topics: dict[str, set[str]] = {}

    def add(self, name: str, summary: str, code: str) -> None:
        """Record a file. Its summary may be empty."""
        stem = PurePath(name).stem
        declared = " ".join([stem, *language_of(name).declarations(code)])
        self.summaries[name] = summary
        self._words[name] = set(words(stem)), topic(declared)

    def neighbours(self, own: str) -> tuple[tuple[str, str], ...]:
        """Return the (file name, summary) pairs most relevant to a file.

        These are of files that are named, import and define alike, and whose
        summaries are typical of the folder. The file's own summary plays no part.
        """
        others = {n: text for n, text in self.summaries.items() if text and n != own}
        for text in others.values():
            if text not in self._topics:
                self._topics[text] = topic(text)
        uses = Counter(word for text in others.values() for word in self._topics[text])
        nothing: tuple[set[str], set[str]] = set(), set()
        own_name, own_declared = self._words.get(own, nothing)

        def relevance(other: str) -> float:
            name, declared = self._words.get(other, nothing)
            said = self._topics[others[other]]
            typical = sum(uses[word] - 1 for word in said) / (len(said) + 1)
            return (
                _NAME_WEIGHT * _likeness(own_name, name)
                + _DECLARED_WEIGHT * _likeness(own_declared, declared)
                + typical / len(others)
            )

        chosen: dict[str, str] = {}
        for name in sorted(others, key=lambda name: (-relevance(name), name)):
            if len(chosen) < COUNT:
                chosen.setdefault(others[name], name)
        return tuple((name, text) for text, name in chosen.items())


def _likeness(one: Set[str], other: Set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)
