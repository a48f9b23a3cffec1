"""What a code host is told: remarks on places, whichever command found them."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from filesum.findings.finding import Refusal
from filesum.project.cache import digest
from filesum.project.config import git_top


@dataclass(frozen=True)
class Place:
    """A point in a file, or some whole lines of it."""

    path: Path
    line: int
    column: int | None = None
    end_line: int | None = None
    label: str = ""  # What is there, such as a function's name.


@dataclass(frozen=True)
class Remark:
    """One finding, and the other places that it is about."""

    code: str
    message: str
    place: Place
    related: tuple[Place, ...] = ()
    # Tells it from the file's other remarks of this code, and outlives moved lines.
    identity: str = ""


@dataclass(frozen=True)
class Topic:
    """A rule, as a host's page describes it."""

    name: str
    text: str  # Markdown.

    @property
    def summary(self) -> str:
        """The first paragraph, on one line."""
        return " ".join(self.text.partition("\n\n")[0].split())


@dataclass(frozen=True)
class Review:
    """All that one run has to say."""

    remarks: Sequence[Remark]
    errors: Sequence[Refusal] = ()
    notes: Sequence[str] = ()
    topics: Mapping[str, Topic] = field(default_factory=dict)  # By code.


def unicode(text: str) -> str:
    """Escape the bytes of a name that is not UTF-8, which strict parsers refuse."""
    return text.encode(errors="backslashreplace").decode()


class Checkout:
    """Names files as a host does: from the repository's top, wherever we are run."""

    def __init__(self) -> None:
        self._here = Path.cwd()
        self._top_of = cache(git_top)
        # An image without git gets its files as an archive.
        places = map(os.environ.get, ("GITHUB_WORKSPACE", "CI_PROJECT_DIR"))
        self._workspaces = [Path(place).resolve() for place in places if place]

    def name(self, path: Path) -> str:
        """Return a POSIX path, which is absolute only if no top holds the file."""
        tops = self._top_of(self._here), self._top_of(path.parent)
        for top in (*tops, *self._workspaces, self._here):
            if top and path.is_relative_to(top):
                return path.relative_to(top).as_posix()
        return path.as_posix()

    def fingerprinted(self, remarks: Sequence[Remark]) -> Iterator[tuple[Remark, str]]:
        """Give each remark a hash of its own, by which a host knows it next time."""
        seen: Counter[tuple[str, ...]] = Counter()
        for remark in remarks:
            key = self.name(remark.place.path), remark.code, remark.identity
            seen[key] += 1
            yield remark, digest(key, seen[key])
