"""Find the file in a folder that a summary's words point to."""

import math
from collections import Counter
from collections.abc import Mapping

from filesum.languages import language_of
from filesum.sentences import topic

# What a word counts for in the file's name, in a top-level name, and anywhere.
_WEIGHTS = (1.0, 0.5, 1.0)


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
