"""The languages that filesum reads, and which of them a file is in."""

from pathlib import PurePath

from filesum.languages import python
from filesum.languages.record import Language

PYTHON: Language = python
LANGUAGES = (PYTHON,)
SUFFIXES = tuple(suffix for each in LANGUAGES for suffix in each.SUFFIXES)


def language_of(path: str | PurePath) -> Language:
    """Go by the suffix. A script that has none, like code with no path, is Python."""
    return next((e for e in LANGUAGES if str(path).endswith(e.SUFFIXES)), PYTHON)
