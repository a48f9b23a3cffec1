"""Find the file in a folder, or in a project, that a summary's words point to."""

import math
from collections import Counter
from collections.abc import Mapping
from posixpath import dirname

from filesum.languages import language_of
from filesum.languages.record import Module
from filesum.sentences import topic

# What a word counts for in the file's name, in a top-level name, and anywhere.
_WEIGHTS = (1.0, 0.5, 1.0)
# A file that has this much of its summary, by rarity, needs no rival from afar.
_AT_HOME = 0.6


class Rivals:
    """The words of a folder's files, given by file name and without docstring."""

    def __init__(self, codes: Mapping[str, str]) -> None:
        self._words = {
            name: (
                topic(name),
                topic(" ".join(language_of(name).top_names(code))),
                topic(f"{name} {code}"),
            )
            for name, code in codes.items()
        }
        self._files_with = [
            Counter(word for places in self._words.values() for word in places[at])
            for at in range(len(_WEIGHTS))
        ]

    def of(self, name: str, summary: str) -> str | None:
        """Return the file that matches the summary best, if that is another."""
        said = sorted(topic(summary))

        def match(other: str) -> tuple[float, bool, str]:
            places = zip(_WEIGHTS, self._words[other], self._files_with, strict=True)
            total = sum(
                weight * math.log((len(self._words) + 1) / files_with[word])
                for weight, has, files_with in places
                for word in said
                if word in has
            )
            return total, other == name, other

        best = max(self._words, key=match)
        return None if best == name else best


class FarRivals:
    """The words in the paths and definitions of a whole project's files."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._count = len(modules)
        self._files_with: dict[str, list[tuple[str, float]]] = {}
        for path, module in modules.items():
            main = topic(" ".join([path, *module.public]))
            for word in main | topic(" ".join(module.defined)):
                found = self._files_with.setdefault(word, [])
                found.append((path, 1.0 if word in main else 0.5))

    def of(self, path: str, summary: str, code: str) -> str | None:
        """Return another folder's file that has more of the summary than ``code``."""
        rarity = {
            word: math.log((self._count + 1) / len(self._files_with[word]))
            for word in sorted(topic(summary) & self._files_with.keys())
        }
        at_home = sum(rarity[word] for word in topic(f"{path} {code}") & rarity.keys())
        if at_home >= _AT_HOME * sum(rarity.values()):
            return None
        matches: dict[str, float] = {}
        for word, weight in rarity.items():
            for other, share in self._files_with[word]:
                matches[other] = matches.get(other, 0) + weight * share
        best = max(matches, key=lambda other: (matches[other], other))
        is_rival = dirname(best) != dirname(path) and matches[best] > at_home
        return best if is_rival else None
