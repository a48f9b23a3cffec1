"""What the rules about references are given to look at, and what they answer."""

from dataclasses import dataclass, field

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
    module: Module
    timeline: Timeline
    watched: set[tuple[str, str]] = field(default_factory=set)

    def watch(self, path: str, word: str = "") -> bool:
        """Depend on whether a file exists, or on its lines that hold a word."""
        self.watched.add((path, word))
        return True

    def watch_again(self, taken: list[list[str]]) -> None:
        """Depend on all that an earlier answer did."""
        self.watched |= {(path, word) for path, word, _ in taken}
