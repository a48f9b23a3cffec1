"""Put paths, counts and a repository's own text into words that are safe to show."""

import os
import re
from pathlib import Path


def printable(text: str) -> str:
    """Escape line breaks, control sequences and direction marks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def inert(text: str) -> str:
    """Return a printable line that no CI runner takes for a command.

    GitHub obeys ``::name`` at the start. It obeys ``##[name`` anywhere, as Azure and
    TeamCity do ``##vso[`` and ``##teamcity[``.
    """
    line = printable(text)
    if "##" in line:
        line = re.sub(r"(?i)##(?=(?:vso|teamcity)?\[)", r"#\\u0023", line)
    if line.lstrip().startswith("::"):
        line = line.replace(":", "\\u003a", 1)
    return line


def shown(path: Path) -> str:
    """Return a path as the user would type it from here."""
    here = os.getcwd().rstrip(os.sep) + os.sep  # noqa: PTH109 (It runs for each file.)
    return str(path).removeprefix(here).replace(os.sep, "/")


def counted(count: int, noun: str) -> str:
    """Return "1 file" or "2 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
