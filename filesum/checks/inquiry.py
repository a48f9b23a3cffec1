"""What the rules about references are given to look at, and what they answer."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from filesum.errors import RefusedError
from filesum.project import loading
from filesum.project.cache import digest

if TYPE_CHECKING:
    from filesum.checks.timeline import Timeline
    from filesum.languages.record import Module


@dataclass(frozen=True)
class Loss:
    """A reference that was true while the docstring had it, and is not now."""

    rule: str
    lost: str  # The reference's text, or the beginning of it that no longer holds.
    said: str  # What became of it, in words.
    became: str  # What to write in its place, or "".
    causes: list[str]  # The files in which it was last true.
    broken_in: str  # The commit, or "" if that is still to come.
    # A word and a pattern. Code anywhere that matches them may make it true after all.
    unless: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Origin:
    """The oldest commit from which a docstring has had a reference without a break."""

    age: int
    path: str  # Of the docstring's file, then.


@dataclass
class Inquiry:
    """One docstring's file. ``watched`` collects what an answer depends on."""

    path: str
    module: "Module"
    timeline: "Timeline"
    watched: set[tuple[str, str]] = field(default_factory=set)

    def watch(self, path: str, word: str = "") -> bool:
        """Depend on whether a file exists, or on its lines that hold a word."""
        self.watched.add((path, word))
        return True

    def watch_again(self, taken: list[list[str]]) -> None:
        """Depend on all that an earlier answer did."""
        self.watched |= {(path, word) for path, word, _ in taken}


class Marks:
    """Tell without git whether what an answer depended on has changed."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.of = cache(self._mark)

    def taken(self, watched: set[tuple[str, str]]) -> list[list[str]]:
        """Return each path and word with its present mark."""
        return [[path, word, self.of(path, word)] for path, word in sorted(watched)]

    def hold(self, taken: list[list[str]], but: str = "") -> bool:
        """Say whether every mark is as it was, but for those of one file."""
        return all(p == but or self.of(p, word) == mark for p, word, mark in taken)

    def _mark(self, path: str, word: str) -> str:
        if not word:
            return "there" * os.path.lexists(self._top / path)
        try:
            data, lines = loading.read(self._top / path), []
        except RefusedError:
            return ""
        if not word.isascii():  # The encoding is unknown, so any change may matter.
            return digest(data)
        end, wanted = 0, word.encode()
        while (at := data.find(wanted, end)) >= 0:
            start, end = (
                data.rfind(b"\n", 0, at) + 1,
                data.find(b"\n", at) + 1 or len(data),
            )
            lines.append(data[start:end])
        return digest(b"".join(lines))[:12]
