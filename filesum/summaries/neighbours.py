"""Rank a folder's docstrings, to show the model those that best give its voice."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import NamedTuple

from filesum.languages import language_of
from filesum.sentences import topic, words

COUNT = 5
# Fitted on the training projects, to predict which summary is most like the authors'.
_NAME_WEIGHT = 0.4
_DECLARED_WEIGHT = 0.6
# Up to this many summaries, all are ranked for each file. Past it only a shortlist is,
# so that the cost stays linear in the folder's size.
_RANK_ALL = 400
_MOST_TYPICAL = 48
_ALIKE = 160

_topic = lru_cache(1 << 16)(topic)


class _Words(NamedTuple):
    name: Set[str] = frozenset()
    declared: Set[str] = frozenset()


class Folder:
    """The files of one folder, by name."""

    def __init__(self) -> None:
        self.summaries: dict[str, str] = {}  # To change one, call `say`.
        self._words: dict[str, _Words] = {}
        self._said: Counter[str] = Counter()
        self._index: _Index | None = None

    def add(self, name: str, summary: str, code: str) -> None:
        """Record a file. Its summary may be empty."""
        self._words[name] = _words(name, code)
        self.say(name, summary)

    def say(self, name: str, summary: str) -> None:
        """Change a file's summary. One that was never added stays out of sight."""
        if name in self._words:
            self._said[_plain(self.summaries.get(name, ""))] -= 1
            self._said[_plain(summary)] += 1
            self.summaries[name], self._index = summary, None

    def has(self, summary: str, besides: str) -> bool:
        """Say whether a file other than ``besides`` has this summary."""
        is_own = _plain(self.summaries.get(besides, "")) == _plain(summary)
        return self._said[_plain(summary)] > is_own

    def neighbours(
        self, own: str, code: str | None = None
    ) -> tuple[tuple[str, str], ...]:
        """Return the (file name, summary) pairs most relevant to a file.

        These are of files that are named, import and define alike, and whose
        summaries are typical of the folder. The file's own summary plays no part.
        ``code`` stands in for what was added under the name, if anything was.
        """
        index = self._index = self._index or _Index(self.summaries, self._words)
        mine = self._words.get(own, _Words()) if code is None else _words(own, code)
        own_topic = index.topics.get(own, set())
        others = len(index.topics) - (own in index.topics)

        def relevance(other: str) -> float:
            said, theirs = index.topics[other], self._words[other]
            typical = (index.echoes[other] - len(said & own_topic)) / (len(said) + 1)
            return (
                _NAME_WEIGHT * _likeness(mine.name, theirs.name)
                + _DECLARED_WEIGHT * _likeness(mine.declared, theirs.declared)
                + typical / others
            )

        names = index.topics if others <= _RANK_ALL else index.shortlist(own, mine)
        chosen: dict[str, str] = {}
        for _, name in sorted((-relevance(n), n) for n in names if n != own):
            chosen.setdefault(self.summaries[name], name)
            if len(chosen) == COUNT:
                break
        return tuple((name, text) for text, name in chosen.items())


class _Index:
    """What is the same for every file that asks, until a summary changes."""

    def __init__(self, said: Mapping[str, str], known: Mapping[str, _Words]) -> None:
        self._said = {name: text for name, text in sorted(said.items()) if text}
        self._known = known
        self.topics = {name: _topic(text) for name, text in self._said.items()}
        uses = Counter(word for each in self.topics.values() for word in each)
        # How often the other summaries use the words of each.
        self.echoes = {
            name: sum(uses[word] - 1 for word in each)
            for name, each in self.topics.items()
        }

    def shortlist(self, own: str, mine: _Words) -> set[str]:
        """Return the most typical files, and those that share the rarest words."""
        found: set[str] = set()
        sharing = (self._having.get(word, []) for word in sorted(_every(mine)))
        for names in sorted(sharing, key=len):
            if (room := _ALIKE - len(found)) <= 0:
                break
            # Of too many, take those nearest in the alphabet.
            start = max(min(bisect_left(names, own) - room // 2, len(names) - room), 0)
            found.update(names[start : start + room])
        return found.union(self._typical)

    @cached_property
    def _having(self) -> dict[str, list[str]]:
        having = defaultdict(list)
        for name in self._said:
            for word in _every(self._known[name]):
                having[word].append(name)
        return having

    @cached_property
    def _typical(self) -> list[str]:
        first: dict[str, str] = {}
        for name in sorted(
            self._said, key=lambda n: -self.echoes[n] / (len(self.topics[n]) + 1)
        ):
            first.setdefault(self._said[name], name)
        return [*first.values()][:_MOST_TYPICAL]


def _words(name: str, code: str) -> _Words:
    stem = PurePath(name).stem
    declared = " ".join([stem, *language_of(name).declarations(code)])
    return _Words(set(words(stem)), topic(declared))


def _every(known: _Words) -> Iterable[str]:
    return {*known.name, *known.declared}


def _plain(summary: str) -> str:
    return summary.lower().rstrip(".")


def _likeness(one: Set[str], other: Set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)
