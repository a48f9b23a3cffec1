"""Choose the docstrings of nearby files that show the model a project's voice."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from filesum.sentences import words

COUNT = 3


def choose(path: str, summaries: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return the (file name, summary) pairs most relevant to ``path``.

    ``summaries`` holds the documented files of its folder, by file name.
    """
    own = PurePosixPath(path).name
    own_words = set(words(own)) - {"py"}

    def distance(name: str) -> tuple[float, bool, int, str]:
        theirs = set(words(name)) - {"py"}
        shared = len(own_words & theirs) / (len(own_words | theirs) or 1)
        shared += 0.4 * (name == "__init__.py")
        common = next(
            (i for i, (a, b) in enumerate(zip(own, name, strict=False)) if a != b), 0
        )
        return -shared, len(summaries[name]) > 82, -common, name

    names = [name for name, summary in summaries.items() if summary and name != own]
    return tuple(
        (name, summaries[name]) for name in sorted(names, key=distance)[:COUNT]
    )
